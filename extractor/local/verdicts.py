"""The answer that the tuned model gives: a verdict on each number, in reading order.

A small model that lists the results by itself skips some, and must say "gain" before it has
looked at the number. So code finds the numbers, the grammar puts each in turn before the model,
and the model says what it is.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from extractor.grounding.figures import MEASURE, Reading, read_figures
from extractor.schema.builtin import Benchmark, Fields, Gain, PaperFields, Score

LONGEST_UNIT = 30  # characters
DIGITS = re.compile(r"\.?\d+(?:[.,]\d+)*")
_SIZE = re.compile(r"[BMKTDbk]\b")  # 1.5B parameters, 2.5D


class GainVerdict(Gain):
    type: Literal["gain"]


class ScoreVerdict(Score):
    type: Literal["score"]


class OtherVerdict(Fields):
    """A size, a setting, a version, or someone else's result."""

    figure: str
    type: Literal["other"]


class Verdicts(Fields):
    task: str | None
    kind: Literal["method", "benchmark", "analysis", "theory"]
    method_name: str | None
    benchmarks: list[Benchmark]
    baselines: list[str]
    figures: list[Annotated[GainVerdict | ScoreVerdict | OtherVerdict, Field(discriminator="type")]]

    def as_paper_fields(self) -> PaperFields:
        figures = [verdict.model_dump() for verdict in self.figures]
        return PaperFields.model_validate(
            self.model_dump()
            | {"reported_gains": [figure for figure in figures if figure["type"] == "gain"]}
            | {"reported_scores": [figure for figure in figures if figure["type"] == "score"]}
        )


def candidates(text: str) -> list[Reading]:
    """The numbers in plain text that may be results. A bare whole number seldom is."""
    by_start: dict[int, Reading] = {}
    for reading in read_figures(text):
        is_decimal = "." in text[reading.start : reading.end] and not _SIZE.match(text, reading.end)
        if reading.unit != "other" or is_decimal or MEASURE.match(text, reading.end):
            by_start.setdefault(reading.start, reading)
    return list(by_start.values())


def verdict_on(number: str, kinds: list[dict[str, Any]]) -> dict[str, Any]:
    """The JSON schema of one verdict. The model adds the unit, or the rest of a range."""
    digits = DIGITS.search(number)
    start = (digits[0] if digits else "").replace(".", "[.]")
    figure = {"type": "string", "pattern": f'^{start}[^"]{{0,{LONGEST_UNIT}}}$'}
    choices = []
    for kind in kinds:
        keys = kind["properties"]
        first = {"figure": figure, "type": keys["type"]}  # the order that the model was taught
        rest = {name: spec for name, spec in keys.items() if name not in first}
        choices.append(kind | {"properties": first | rest})
    return {"anyOf": choices}
