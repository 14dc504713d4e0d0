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
# A whole number is a candidate only beside a metric's name or a unit, or as an amount of change.
_METRIC = (
    r"(?:F-?1|m?AP|m?IoU|AUC|BLEU|ROUGE|METEOR|CIDEr|FID|FVD|PSNR|PPL|MAE|RMSE|WER|EM|Elo|NDS|PQ"
    r"|(?i:fps|score|accuracy|perplexity|error|rate|ratio|reward|factor|throughput))s?\b"
)
_LEADS_TO_A_RESULT = re.compile(
    rf"(?:\b{_METRIC} (?:of|is|to|by)(?: up to| over| about)? |(?<![\w+])\+|\bfrom \d[\d.,]* to )$"
)
_FOLLOWS_A_RESULT = re.compile(
    rf" {_METRIC}| ?(?:(?:milli|micro)seconds?|(?:GPU[ -])?hours?|degrees|meters?)\b"
    r"| ?(?:[kMG]bps|kg|Nm?)\b"
    r"| \w+(?:/s| per (?:second|minute|hour))| (?:faster|smaller|fewer|less)\b"
)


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
        if _may_be_a_result(text, reading):
            by_start.setdefault(reading.start, reading)
    return list(by_start.values())


def _may_be_a_result(text: str, number: Reading) -> bool:
    if number.unit != "other" or MEASURE.match(text, number.end):
        return True
    if _SIZE.match(text, number.end):
        return False
    return bool(
        "." in text[number.start : number.end]
        or _FOLLOWS_A_RESULT.match(text, number.end)
        or _LEADS_TO_A_RESULT.search(text, max(0, number.start - 40), number.start)
    )


def figure_starting(number: str) -> dict[str, Any]:
    """The JSON schema of one verdict's figure. The model adds the unit, or the rest of a range."""
    digits = DIGITS.search(number)
    start = (digits[0] if digits else "").replace(".", "[.]")
    return {"type": "string", "pattern": f'^{start}[^"]{{0,{LONGEST_UNIT}}}$'}
