"""Choosing a paper's own results with no language model."""

import math
from collections.abc import Iterator
from functools import cache

from extractor.own_results.benchmarks import benchmark_options, benchmarks_in_a_row
from extractor.own_results.choice import Choice
from extractor.own_results.comparisons import comparison_features
from extractor.own_results.linear import Features
from extractor.own_results.metrics import (
    metric_options,
    repeated_label,
    with_its_arrow,
    with_its_kind,
)
from extractor.own_results.own_rows import Rows
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.score_columns import score_features
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import SPREAD_OR_DIFFERENCE, WITHOUT
from extractor.own_results.wording import Measured, in_full, joined, row_settings, told_apart

# These are probabilities, set by cross-validation.
LEAST_FOR_A_RESULT, LEAST_FOR_NO_DOUBT = 0.25, 0.7  # of all its decisions being right
LEAST_FOR_A_METRIC, LEAST_FOR_A_NAME = 0.4, 0.2
NEARLY_THE_BEST = 0.7  # a table that compares has an own row and a score, however unsure each is
MOST_OWNNESS_OF_A_BENCHMARK = 0.7


class Decider:
    def __init__(self, facts: PaperFacts) -> None:
        self.facts, self.models = facts, facts.models
        self.score_chances, self.rows = cache(self._score_chances), cache(self._rows)
        self.view_chances, self._measured = cache(self._view_chances), cache(self._measure)

    def choices(self) -> Iterator[Choice]:
        for number, grid in enumerate(self.facts.tables.grids):
            is_an_ablation = "ablat" in grid.caption[:40].lower()
            if not is_an_ablation and (chances := self.view_chances(number)):
                view = max(chances, key=chances.__getitem__)
                if chances[view] > LEAST_FOR_A_RESULT:
                    own = [n for n in _likely(self.own_chances(view)) if not WITHOUT.search(n.text)]
                    choices = self.choices_in(number, view, own, self.rows(view).scores)
                    yield from (c for c in choices if c.benchmark and c.chance > LEAST_FOR_A_RESULT)

    def _view_chances(self, number: int) -> dict[View, float]:
        """That a grid is a comparison, as it stands and turned."""
        views = [view for view in self.facts.views if view.grid is self.facts.tables.grids[number]]
        return {v: self.models.probability("comparison", self.features_of(v)) for v in views}

    def _score_chances(self, view: View) -> dict[Line, float]:
        features = {line: score_features(view, line, self.facts) for line in view.measures}
        return {line: self.models.probability("score", each) for line, each in features.items()}

    def _rows(self, view: View) -> Rows:
        return Rows(view, _likely(self.score_chances(view)), self.facts)

    def own_chances(self, view: View) -> dict[Line, float]:
        features = self.rows(view).features
        return {line: self.models.probability("own row", each) for line, each in features.items()}

    def features_of(self, view: View) -> Features:
        [turned] = [v for v in self.facts.views if v.grid is view.grid and v is not view]
        own, scores = self.own_chances(view), self.score_chances(view)
        return comparison_features(self.rows(view), self.rows(turned), own, scores)

    def choices_in(
        self, number: int, view: View, own: list[Line], scores: list[Line]
    ) -> Iterator[Choice]:
        """With no benchmark where nothing suggests one."""
        own_chances, table_chance = self.own_chances(view), self.view_chances(number)[view]
        terms = [term for line in own for term in self.facts.terms_of(line.text)]
        settings = row_settings(view, own, scores, max(terms, key=self.facts.ownness, default=""))
        for line in own:
            in_the_row = benchmarks_in_a_row(view, line, self.facts)
            read = {score: self._measured(view, score, in_the_row) for score in scores}
            for score, measured in told_apart({s: each for s, (each, _) in read.items()}).items():
                address = view.address(line, score)
                if address not in line.figures:
                    continue
                chances = {
                    "that this table compares the method with others": table_chance,
                    "that this row is the paper's own method": own_chances[line],
                    "that this column holds results": self.score_chances(view)[score],
                    "in which benchmark it is on": read[score][1],
                }
                chance = math.prod(chances.values())
                if self.facts.highest_ownness < LEAST_FOR_A_NAME:
                    chances["that the paper has a method of its own in its tables"] = 0
                labels = [label for label in settings[line] if label != measured.benchmark]
                setting = joined([*labels, *measured.setting])
                yield Choice(number, *address, *measured[:2], setting, _doubt(chances), chance)

    def _measure(
        self, view: View, score: Line, in_the_row: tuple[str, ...]
    ) -> tuple[Measured, float]:
        """With how likely its benchmark is."""
        facts = self.facts
        options = {
            name: features
            for name, features in benchmark_options(view, score, in_the_row, facts).items()
            if facts.is_known(name) or facts.ownness_of(name) < MOST_OWNNESS_OF_A_BENCHMARK
        }
        chances = self.models.probabilities("benchmark", options)
        benchmark = max(filter(None, chances), key=chances.__getitem__, default="")
        metrics = self.models.probabilities("metric", metric_options(view, score, benchmark, facts))
        metric = max(metrics, key=metrics.__getitem__)
        is_stated = metric in score.text or _chance_of(metric, metrics) > LEAST_FOR_A_METRIC
        if not (metric and metric in score.text) and (
            repeated := repeated_label(view, score, benchmark)
        ):
            metric, is_stated = repeated, True
        measured = in_full(score, benchmark, metric if is_stated else "")
        metric = with_its_arrow(with_its_kind(measured.metric, view), score)
        return measured._replace(metric=metric), _chance_of(benchmark, chances)


def _chance_of(name: str, chances: dict[str, float]) -> float:
    """A longer or shorter wording counts towards it."""
    return sum(chances[other] for other in chances if other and (name in other or other in name))


def _likely(chances: dict[Line, float]) -> list[Line]:
    least = NEARLY_THE_BEST * max(chances.values())
    likely = [line for line, chance in chances.items() if chance > least]
    return [line for line in likely if not SPREAD_OR_DIFFERENCE.search(line.text)]


def _doubt(chances: dict[str, float]) -> str:
    if math.prod(chances.values()) >= LEAST_FOR_NO_DOUBT:
        return ""
    return f"low confidence {min(chances, key=chances.__getitem__)}"
