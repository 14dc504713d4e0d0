"""Linear models over named features. `training/fit_tables.py` writes their weights."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from extractor.grounding.names import name_key

Features = Mapping[str, float]

BIAS = "bias"
SHIPPED = Path(__file__).with_name("models.json")
_key = cache(name_key)


@dataclass
class Models:
    weights: dict[str, dict[str, float]]  # by decision, then by feature
    benchmarks: Mapping[str, int]  # how many labelled papers have each, by its name's key

    def times_known(self, name: str) -> int:
        return self.benchmarks.get(_key(name), 0)

    def probability(self, decision: str, features: Features) -> float:
        """Of yes, as against no."""
        return _shares([self._score(decision, {**features, BIAS: 1}), 0])[0]

    def probabilities(self, decision: str, options: Mapping[str, Features]) -> dict[str, float]:
        """Of each option, where one is to be chosen."""
        scores = [self._score(decision, features) for features in options.values()]
        return dict(zip(options, _shares(scores), strict=True))

    def _score(self, decision: str, features: Features) -> float:
        weights = self.weights[decision]
        return sum(weights.get(name, 0) * value for name, value in features.items())


def _shares(scores: list[float]) -> list[float]:
    highest = max(scores, default=0)
    odds = [math.exp(score - highest) for score in scores]
    return [each / sum(odds) for each in odds]


@cache
def shipped_models() -> Models:
    return Models(**json.loads(SHIPPED.read_text(encoding="utf-8")))


def share(truths: Iterable[object]) -> float:
    found = [bool(truth) for truth in truths]
    return sum(found) / len(found) if found else 0
