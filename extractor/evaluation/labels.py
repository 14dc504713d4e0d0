"""Labelled abstracts, in the format that docs/training.md describes."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.schema.builtin import PaperFields
from extractor.sources.common import Notice, clean
from extractor.sources.json_stream import json_values

Accepted = Annotated[list[str], Field(min_length=1)]  # the wordings that count, best first
Kind = TypeVar("Kind", bound=BaseModel)
NEARBY = r"[^\d.;]{1,16}"  # a few small words, and no figure


class LabelledBenchmark(BaseModel):
    names: Accepted
    role: Literal["used", "introduced"]


class LabelledFigure(BaseModel):
    figure: str
    value: float
    unit: str
    metric: str | None = None
    benchmarks: list[str] = []
    baseline: str | None = None
    direction: Literal["better", "worse"] = "better"
    setting: list[str] = []  # whose figure it is, then its condition

    def as_answer(self, abstract: str) -> dict[str, Any]:
        """The setting is one phrase: its pieces if they stand together, or else the first."""
        together = re.search(NEARBY.join(map(re.escape, self.setting)), abstract)
        setting = together[0] if together else self.setting[0]
        return self.model_dump() | {"setting": setting or None}


class Labels(BaseModel):
    task: Accepted
    kind: list[Literal["method", "benchmark", "analysis", "theory"]] = Field(min_length=1)
    method: list[str] | None = None
    benchmarks: list[LabelledBenchmark] = []
    baselines: list[str] = []
    gains: list[LabelledFigure] = []
    scores: list[LabelledFigure] = []

    def as_answer(self, abstract: str) -> PaperFields:
        """What a perfect model would say: the first of each set of accepted wordings."""
        return PaperFields.model_validate(
            {
                "task": self.task[0],
                "kind": self.kind[0],
                "method_name": self.method[0] if self.method else None,
                "benchmarks": [{"name": b.names[0], "role": b.role} for b in self.benchmarks],
                "baselines": self.baselines,
                "reported_gains": [gain.as_answer(abstract) for gain in self.gains],
                "reported_scores": [score.as_answer(abstract) for score in self.scores],
            }
        )


class Labelled(BaseModel, coerce_numbers_to_str=True):
    id: str = ""
    abstract: Annotated[str, AfterValidator(clean)]
    labels: Labels


def json_rows(path: Path) -> list[tuple[int, Any]]:
    """Every value in a JSON Lines file, with its line; an error for a file that has a bad one."""
    rows = list(json_values(read_text(path)))
    if notices := [row.message for row in rows if isinstance(row, Notice)]:
        raise ExtractorError(f"{path}: {notices[0]}")
    if not rows:
        raise ExtractorError(f"{path}: the file is empty")
    return [row for row in rows if not isinstance(row, Notice)]


def read_labelled(path: Path, kind: type[Kind]) -> list[Kind]:
    labelled = []
    for line, row in json_rows(path):
        try:
            labelled.append(
                kind.model_validate({"id": str(line)} | row if isinstance(row, dict) else row)
            )
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'the line'}: {first['msg']}"
            raise ExtractorError(
                f"{path}, line {line}: not a labelled paper ({cause}). See docs/training.md."
            ) from None
    return labelled
