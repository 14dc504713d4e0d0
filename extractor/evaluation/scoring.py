"""Comparing grounded fields with labels. docs/accuracy.md gives the rules in words."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

HEADLINE_FIELDS = ("task", "method", "benchmarks", "gains")
_SMALL_WORDS = frozenset(["a", "an", "and", "for", "in", "of", "on", "the", "to", "with"])
_GENERIC_END = re.compile(r"\s+(?:algorithm|benchmarks?|data ?sets?|framework)$")
_NO_METHOD = "(none)"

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

    def add(self, paper: str, labels: dict[str, Any], fields: dict[str, Any]) -> None:
        """`fields` is empty for a paper with no answer."""
        for name, (found, expected) in _comparisons(labels, fields).items():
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


def _is_one_of(name: str, accepted: list[str]) -> bool:
    forms = {bare(form) for form in [name, *name.replace(")", "(").split("(")]}
    return any(bare(other) in forms for other in accepted if bare(other))


def _shares_most_words(phrase: str, other: str) -> bool:
    a, b = (
        {word.rstrip("s") for word in set(re.findall(r"\w+", text.lower())) - _SMALL_WORDS}
        for text in (phrase, other)
    )
    return bool(a and b) and 2 * len(a & b) / (len(a) + len(b)) > 0.5


def _single(given: Any, is_right: bool, accepted: list[str]) -> tuple[Items, Items]:
    return [accepted[0] if is_right else given], [accepted[0]]


def _comparisons(labels: dict[str, Any], fields: dict[str, Any]) -> dict[str, tuple[Items, Items]]:
    groups = [entry["names"] for entry in labels.get("benchmarks", [])]

    def first_name(name: str) -> str:
        return next((str(names[0]) for names in groups if _is_one_of(name, names)), name)

    def amounts(figures: list[dict[str, Any]]) -> Items:
        return [(abs(figure["value"]), figure["unit"]) for figure in figures]

    def links(figures: list[dict[str, Any]]) -> Items:
        return [(abs(f["value"]), first_name(n)) for f in figures for n in f.get("benchmarks", [])]

    task, method, kind = fields.get("task") or "", fields.get("method_name"), fields.get("kind")
    methods = labels.get("method") or []
    method_is_right = _is_one_of(method, methods) if method else bool(fields and not methods)
    task_is_right = any(_shares_most_words(task, other) for other in labels["task"])
    gains = fields.get("reported_gains", []), labels.get("gains", [])
    scores = fields.get("reported_scores", []), labels.get("scores", [])
    benchmarks = dict.fromkeys(first_name(entry["name"]) for entry in fields.get("benchmarks", []))
    baselines = fields.get("baselines", []), labels.get("baselines", [])
    return {
        "task": _single(task, task_is_right, labels["task"]),
        "method": _single(method, method_is_right, methods or [_NO_METHOD]),
        "kind": _single(kind, kind in labels["kind"], labels["kind"]),
        "benchmarks": (list(benchmarks), [names[0] for names in groups]),
        "baselines": (list(map(bare, baselines[0])), list(map(bare, baselines[1]))),
        "gains": (amounts(gains[0]), amounts(gains[1])),
        "scores": (amounts(scores[0]), amounts(scores[1])),
        "figure-benchmark links": (links(gains[0] + scores[0]), links(gains[1] + scores[1])),
    }
