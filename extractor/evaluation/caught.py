"""How many of a model's mistakes the doubts point at."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from extractor.evaluation.labels import Labels
from extractor.evaluation.scoring import WRONG, comparisons
from extractor.records.rows import FIGURE_TYPES

_CELLS = {
    "task": "task",
    "method": "method_name",
    "benchmarks": "benchmarks",
    "baselines": "baselines",
}


@dataclass
class Catch:
    values: int = 0
    wrong: int = 0
    in_doubt: int = 0
    caught: int = 0  # wrong, and in doubt

    def add(self, is_right: bool, is_in_doubt: bool) -> None:
        self.values += 1
        self.wrong += not is_right
        self.in_doubt += is_in_doubt
        self.caught += is_in_doubt and not is_right

    @property
    def right_among_the_others(self) -> float:
        others = self.values - self.in_doubt
        return 1 - (self.wrong - self.caught) / others if others else 1.0


def add_catches(
    catches: dict[str, Catch], labels: Labels, fields: dict[str, Any], doubts: dict[str, str]
) -> None:
    """A cell is right only if all of it is."""
    compared = comparisons(labels, fields)
    for name, path in _CELLS.items():
        found, expected = compared[name]
        catches.setdefault(name, Catch()).add(Counter(found) == Counter(expected), path in doubts)
    paths = [f"{name}.{n}" for name in FIGURE_TYPES for n in range(len(fields[name]))]
    rows = catches.setdefault("result rows", Catch())
    for path, row in zip(paths, compared["result rows"][0], strict=True):
        rows.add(not str(row).startswith(WRONG), path in doubts)
