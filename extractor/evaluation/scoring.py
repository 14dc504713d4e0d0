"""Comparing grounded fields with labels. docs/training.md gives the rules in words."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extractor.evaluation.labels import Labels

HEADLINE_FIELDS = ("task", "method", "benchmarks", "gains")
_SMALL_WORDS = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to", "with"])
_GENERIC_END = re.compile(r"\s+(?:algorithm|benchmarks?|data ?sets?|framework)$")
_NO_METHOD = "(none)"
WRONG = "wrong: "  # before a row that no label bears out

Items = list[Hashable]


@dataclass
class Tally:
    right: int = 0
    found: int = 0
    expected: int = 0

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 1.0

    @property
    def recall(self) -> float:
        return self.right / self.expected if self.expected else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.expected) if self.found or self.expected else 1.0


@dataclass
class Scores:
    tallies: dict[str, Tally] = field(default_factory=dict)
    misses: list[str] = field(default_factory=list)

    @property
    def headline(self) -> float:
        return sum(self.tallies[name].f1 for name in HEADLINE_FIELDS) / len(HEADLINE_FIELDS)

    def add(self, paper: str, labels: Labels, fields: dict[str, Any]) -> None:
        """`fields` is empty for a paper with no answer."""
        for name, (found, expected) in comparisons(labels, fields).items():
            tally = self.tallies.setdefault(name, Tally())
            right = (Counter(found) & Counter(expected)).total()
            tally.right += right
            tally.found += len(found)
            tally.expected += len(expected)
            if not right == len(found) == len(expected):
                self.misses.append(f"{paper} {name}: found {found}, expected {expected}")


def bare(name: str) -> str:
    name = re.sub(r"\\(?:math|text)[a-z]*", "", _GENERIC_END.sub("", name.lower()))
    return "".join(c for c in name if c.isalnum() or c in "+*∞")


def is_one_of(name: str, accepted: list[str]) -> bool:
    forms = {bare(form) for form in [name, *name.replace(")", "(").split("(")]}
    return any(bare(other) in forms for other in accepted if bare(other))


def _words(text: str) -> set[str]:
    return {word.rstrip("s") for word in set(re.findall(r"\w+", text.lower())) - _SMALL_WORDS}


def _shares_most_words(phrase: str, other: str) -> bool:
    a, b = _words(phrase), _words(other)
    return bool(a and b) and 2 * len(a & b) / (len(a) + len(b)) > 0.5


def _would_mislead(given: str | None, labelled: str | None) -> bool:
    """A metric or baseline that is left out does not; one with no word in common does."""
    if not given or not labelled:
        return False
    return _words(given).isdisjoint(_words(labelled)) and bare(given) != bare(labelled)


class _Row(NamedTuple):
    """A figure as the results table shows it."""

    type: str  # better, worse or score
    value: float
    unit: str
    benchmarks: list[str]
    metric: str | None
    baseline: str | None

    def is_borne_out_by(self, label: "_Row") -> bool:
        return (
            (self.type, self.value, self.unit) == (label.type, label.value, label.unit)
            and set(self.benchmarks) == set(label.benchmarks)
            and not _would_mislead(self.metric, label.metric)
            and not _would_mislead(self.baseline, label.baseline)
        )

    def __str__(self) -> str:
        parts = [f"{self.value:g} {self.unit}", self.type, self.metric, *self.benchmarks]
        return ", ".join(filter(None, [*parts, self.baseline and f"vs {self.baseline}"]))


def _first_name(name: str, labels: Labels) -> str:
    groups = (entry.names for entry in labels.benchmarks)
    return next((names[0] for names in groups if is_one_of(name, names)), name)


def _rows(gains: list[dict[str, Any]], scores: list[dict[str, Any]], labels: Labels) -> list[_Row]:
    typed = [(gain.get("direction") or "better", gain) for gain in gains]
    typed += [("score", score) for score in scores]
    return [
        _Row(
            kind,
            abs(figure["value"]),
            figure["unit"],
            [_first_name(name, labels) for name in figure.get("benchmarks", [])],
            figure.get("metric"),
            figure.get("baseline"),
        )
        for kind, figure in typed
    ]


def _strictly(found: list[_Row], expected: list[_Row]) -> tuple[Items, Items]:
    """A right row is written as its label is, so that the two compare equal."""
    unclaimed = list(expected)
    written: Items = []
    for row in found:
        label = next(filter(row.is_borne_out_by, unclaimed), None)
        if label:
            unclaimed.remove(label)
        written.append(str(label) if label else f"{WRONG}{row}")
    return written, list(map(str, expected))


def _single(given: Any, is_right: bool, accepted: Sequence[str]) -> tuple[Items, Items]:
    return [accepted[0] if is_right else given], [accepted[0]]


def _amounts(rows: list[_Row], are_scores: bool) -> Items:
    return [(row.value, row.unit) for row in rows if (row.type == "score") == are_scores]


def _links(rows: list[_Row]) -> Items:
    return [(row.value, name) for row in rows for name in row.benchmarks]


def _settings(found: list[dict[str, Any]], labels: Labels) -> tuple[Items, Items]:
    """One is right if it shares a word with the setting that is labelled for the same figure."""
    labelled = [figure for figure in labels.gains + labels.scores if figure.setting]
    expected: Items = [" ".join(figure.setting) for figure in labelled]
    unclaimed = [((abs(f.value), f.unit), " ".join(f.setting)) for f in labelled]
    written: Items = []
    for figure in (figure for figure in found if figure.get("setting")):
        amount, setting = (abs(figure["value"]), figure["unit"]), figure["setting"]
        fitting = (s for a, s in unclaimed if a == amount and not _would_mislead(setting, s))
        if label := next(fitting, None):
            unclaimed.remove((amount, label))
        written.append(label or f"{WRONG}{setting}")
    return written, expected


def comparisons(labels: Labels, fields: dict[str, Any]) -> dict[str, tuple[Items, Items]]:
    """For each measure, what was found and what was expected."""
    task, method, kind = fields.get("task") or "", fields.get("method_name"), fields.get("kind")
    task_is_right = any(_shares_most_words(task, other) for other in labels.task)
    methods = labels.method or []
    method_is_right = is_one_of(method, methods) if method else bool(fields and not methods)
    benchmarks = [_first_name(entry["name"], labels) for entry in fields.get("benchmarks", [])]
    baselines = fields.get("baselines", [])

    gains, scores = fields.get("reported_gains", []), fields.get("reported_scores", [])
    found = _rows(gains, scores, labels)
    labelled = labels.model_dump(include={"gains", "scores"})
    expected = _rows(labelled["gains"], labelled["scores"], labels)
    return {
        "task": _single(task, task_is_right, labels.task),
        "method": _single(method, method_is_right, methods or [_NO_METHOD]),
        "kind": _single(kind, kind in labels.kind, labels.kind),
        "benchmarks": (list(dict.fromkeys(benchmarks)), [b.names[0] for b in labels.benchmarks]),
        "baselines": (list(map(bare, baselines)), list(map(bare, labels.baselines))),
        "gains": (_amounts(found, are_scores=False), _amounts(expected, are_scores=False)),
        "scores": (_amounts(found, are_scores=True), _amounts(expected, are_scores=True)),
        "figure-benchmark links": (_links(found), _links(expected)),
        "settings": _settings(gains + scores, labels),
        "result rows": _strictly(found, expected),
    }
