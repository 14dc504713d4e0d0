"""What the model is asked for, and the field types that say how an answer is checked."""

from enum import Enum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Check(Enum):
    NAME = "name"  # in the abstract, or dropped
    PHRASE = "phrase"  # evidence where found, kept anyway
    FIGURE = "figure"  # in the abstract, or its whole object is dropped; code reads the number


Name = Annotated[str, Check.NAME]
Phrase = Annotated[str, Check.PHRASE]
Figure = Annotated[str, Check.FIGURE]


class Fields(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)


class Benchmark(Fields):
    name: Name = Field(description="Its short name")
    role: Literal["used", "introduced"] = Field(description="introduced if this paper creates it")


def _with_all_required(json_schema: dict[str, Any]) -> None:
    json_schema["required"] = list(json_schema["properties"])


class Score(Fields):
    # A model is asked for the setting, but an answer without one is not worth paying for again.
    model_config = ConfigDict(json_schema_extra=_with_all_required)

    figure: Figure = Field(description='The number with its unit as written, without "up to"')
    metric: Phrase | None = Field(description="What was measured; null if not stated")
    benchmarks: list[Name] = Field(description="The benchmarks this very figure was measured on")
    setting: Name | None = Field(
        default=None,
        description="A short phrase for whose figure it is (a variant, base model or rival) "
        "or its condition; never its benchmark, metric or baseline; null if there is none",
    )


class Gain(Score):
    baseline: Name | None = Field(description="What it is compared with; null if not stated")
    direction: Literal["better", "worse"] = Field(
        description="Less memory or error is better; a drop in accuracy is worse"
    )


class PaperFields(Fields):
    task: Phrase | None = Field(
        description="The problem the paper works on, as a noun phrase of 1 to 6 words "
        "that a survey would use as a row heading; not the method"
    )
    kind: Literal["method", "benchmark", "analysis", "theory"] = Field(
        description="The main contribution; a data set is a benchmark, "
        "and a study, survey or position is an analysis"
    )
    method_name: Name | None = Field(
        description="The short name of the method, model or system that this paper proposes; "
        "null if it has no proper name or the paper only introduces a benchmark"
    )
    benchmarks: list[Benchmark] = Field(
        description="Named benchmarks and data sets that the paper evaluates on or introduces; "
        "not metrics, models or tasks"
    )
    baselines: list[Name] = Field(description="Named methods or models that it compares against")
    reported_gains: list[Gain] = Field(
        description="Every measured figure that is a difference or ratio against something: "
        "an improvement, speed-up, reduction or drop"
    )
    reported_scores: list[Score] = Field(
        description="Every measured figure that is an absolute level of performance, "
        "such as accuracy or error; not a baseline's own score"
    )
