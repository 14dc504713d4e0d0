"""Which values a person should check, and why.

Grounding shows that a value is in the abstract, not that it is in the right place. Each check and
threshold here was kept because, on labelled abstracts, what it flags is often wrong.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, ClassVar

from extractor.grounding import Grounded
from extractor.grounding.figures import read_figures
from extractor.grounding.sentences import sentences
from extractor.markup import plain
from extractor.records.rows import FIGURE_TYPES
from extractor.schema.form import NOTHING_IS_MISSING
from extractor.schema.tree import Node, Schema

Confidence = dict[str, float]  # by a path in the answer; 1 where it is left out

LEAST_FOR_A_FIELD = {"task": 0.4, "method_name": 0.85, "benchmarks": 0.9, "baselines": 0.8}
LEAST_FOR_AN_OWN_FIELD = 0.5  # below that, more likely wrong than right
LEAST_FOR_A_ROW, LEAST_FOR_A_SETTING, LEAST_FOR_NO_GAP = 0.85, 0.4, 0.9
WEIGHT_OF_WORDING = 0.3  # a metric or baseline can be worded in several right ways

_UNSURE_OF = {
    "figure": "whether it is a gain, a score or no result",
    "benchmarks": "which benchmark it is on",
    "direction": "whether it is better or worse",
    "metric": "what it measures",
    "baseline": "what it is compared with",
    "setting": "its setting",
}
_SOUNDS_WORSE = re.compile(r"\b(?:drop|degrad|declin|loss of|worse|cost of|overhead|slower)\w*")

WITHOUT_PROBABILITIES = (
    "The model gave no token probabilities, so most of its mistakes have no doubt. "
    "A cell that is not marked has not been checked."
)


def doubts_about(
    grounded: Grounded, abstract: str, schema: Schema, confidence: Confidence | None
) -> dict[str, str]:
    doubts = {}
    for node in schema.fields:
        if schema.has_paper_fields and node.name in FIGURE_TYPES:
            continue
        least = LEAST_FOR_AN_OWN_FIELD if node.type in ("name", "choice", "flag") else 0
        if schema.has_paper_fields:
            least = 0 if node.name == "kind" else LEAST_FOR_A_FIELD.get(node.name, least)
        if dropped := [entry for entry in grounded.dropped if entry["field"] == node.name]:
            doubts[node.name] = f"'{dropped[0]['value']}' was dropped: {dropped[0]['reason']}"
        elif (confidence or {}).get(node.name, 1) < least:
            doubts[node.name] = f"low confidence {_of_what(node, grounded.fields[node.name])}"
    if schema.has_paper_fields:
        doubts |= _about_figures(grounded, abstract, confidence or {})
    return doubts


def _of_what(node: Node, value: Any) -> str:
    if value in (None, []):
        return "that the abstract names none"
    if node.many:
        return "that this list is right and complete"
    return "that the paper proposes this" if node.name == "method_name" else "in this value"


@dataclass(frozen=True)
class Gap:
    """The figures in an abstract that have a unit but no row, so that a result may be missing."""

    PATH: ClassVar = "reported_gains"  # in a record's doubts, for scores too
    figures: tuple[str, ...] = ()

    @classmethod
    def of(cls, grounded: Grounded, confidence: Confidence | None) -> "Gap":
        is_sure = (confidence or {}).get(NOTHING_IS_MISSING, 0) >= LEAST_FOR_NO_GAP
        return cls(() if is_sure else tuple(grounded.unclaimed))

    def without(self, values: Collection[object]) -> "Gap":
        def has_a_row(figure: str) -> bool:
            return any(reading.value in values for reading in read_figures(figure))

        return Gap(tuple(filterfalse(has_a_row, self.figures))) if values else self

    def as_doubts(self) -> dict[str, str]:
        return {self.PATH: "no row has " + "; ".join(self.figures)} if self.figures else {}


@dataclass
class _Figure:
    path: str
    item: dict[str, Any]
    at: int
    sentence: int
    confidence: Confidence  # by the name of each of its fields

    def sure_of(self, *names: str) -> float:
        return math.prod(self.confidence.get(name, 1) for name in names)


def _about_figures(grounded: Grounded, abstract: str, confidence: Confidence) -> dict[str, str]:
    answer = _Figures(grounded, abstract, confidence)
    reasons = ((figure.path, answer.doubt_about(figure)) for figure in answer.figures)
    return {path: reason for path, reason in reasons if reason}


class _Figures:
    """An answer's figures, each in its sentence."""

    def __init__(self, grounded: Grounded, abstract: str, confidence: Confidence) -> None:
        self.grounded, self.abstract = grounded, abstract
        self.figures = [
            self._figure(f"{name}.{index}", item, confidence)
            for name in FIGURE_TYPES
            for index, item in enumerate(grounded.fields[name])
        ]

    def _figure(self, path: str, item: dict[str, Any], confidence: Confidence) -> _Figure:
        at, origin = self.grounded.evidence[f"{path}.figure"][0], self.grounded.origins[path]
        own = {name: confidence.get(f"{origin}.{name}", 1) for name in _UNSURE_OF}
        return _Figure(path, item, at, self._sentence_at(at), own)

    def _sentence_at(self, place: int) -> int:
        return bisect_right(sentences(self.abstract), (place, math.inf)) - 1

    def doubt_about(self, figure: _Figure) -> str | None:
        """What code can see comes first, as it says more."""
        neighbours = [other for other in self.figures if other.sentence == figure.sentence]
        return (
            self._sounds_worse(figure)
            or self._leaves_a_benchmark_over(figure, neighbours)
            or self._reaches_far(figure)
            or _unsure(figure)
        )

    def _sounds_worse(self, figure: _Figure) -> str | None:
        start = max(figure.at - 40, sentences(self.abstract)[figure.sentence][0])
        word = _SOUNDS_WORSE.search(self.abstract, start, figure.at + 25)
        if word and figure.item.get("direction") == "better":
            return f"marked better, but beside '{word[0]}'"
        return None

    def _leaves_a_benchmark_over(self, figure: _Figure, neighbours: list[_Figure]) -> str | None:
        start, end = sentences(self.abstract)[figure.sentence]
        names = [entry["name"] for entry in self.grounded.fields["benchmarks"]]
        named = [name for name in names if name in self.abstract[start:end]]
        tied = {name for other in neighbours for name in other.item["benchmarks"]}
        left_over = [name for name in named if name not in tied or not figure.item["benchmarks"]]
        return f"its sentence names {plain(left_over[0])}; is it on that?" if left_over else None

    def _reaches_far(self, figure: _Figure) -> str | None:
        """A benchmark is often named just one sentence earlier."""
        farthest = {"metric": 0, "baseline": 0, "benchmarks.0": 1}
        for part, most in farthest.items():
            span = self.grounded.evidence.get(f"{figure.path}.{part}")
            if span and abs(self._sentence_at(span[0]) - figure.sentence) > most:
                return f"'{plain(self.abstract[slice(*span)])}' is taken from another sentence"
        return None


def _unsure(figure: _Figure) -> str | None:
    wording = figure.sure_of("metric", "baseline") ** WEIGHT_OF_WORDING
    if figure.sure_of("figure", "benchmarks", "direction") * wording < LEAST_FOR_A_ROW:
        weakest = min(("figure", "benchmarks", "direction"), key=figure.sure_of)
        if wording < figure.sure_of(weakest):
            weakest = min(("metric", "baseline"), key=figure.sure_of)
        return f"low confidence in {_UNSURE_OF[weakest]}"
    if figure.sure_of("setting") < LEAST_FOR_A_SETTING:
        return f"low confidence in {_UNSURE_OF['setting']}"
    return None
