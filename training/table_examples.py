"""From a paper's labelled tables to examples of each decision in `extractor.own_results`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from extractor.evaluation.scoring import is_one_of
from extractor.evaluation.table_scoring import (
    Block,
    LabelledColumn,
    LabelledRow,
    LabelledTables,
    number_in,
    tokens,
)
from extractor.grid import PaperTables, terms_in
from extractor.grounding.names import name_key
from extractor.own_results.benchmarks import IN_THE_HEADER, benchmark_options, benchmarks_in_a_row
from extractor.own_results.decide import Decider
from extractor.own_results.linear import BIAS, Features, Models
from extractor.own_results.metrics import metric_options
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.score_columns import score_features
from extractor.own_results.views import Line, View
from extractor.paper import Paper

WEIGHT_AS_IF_UNKNOWN = 0.4  # of an example whose benchmark is hidden from the vocabulary


class Example(NamedTuple):
    options: list[Features]
    are_right: list[bool]
    weight: float


@dataclass
class LabelledPaper:
    labels: LabelledTables
    paper: Paper
    tables: PaperTables

    def facts(self, models: Models) -> PaperFacts:
        return PaperFacts(self.paper.title, self.paper.abstract, self.tables, models)

    def benchmarks(self, wordings: int | None = 1) -> set[str]:
        columns = (column for block in self.labels.blocks for column in block.columns)
        keys = {name_key(name) for column in columns for name in column.benchmark[:wordings]}
        return keys - {"average"}


def _yes_or_no(features: Features, is_yes: bool, weight: float) -> Example:
    return Example([{**features, BIAS: 1}, {}], [is_yes, not is_yes], weight)


class Examples:
    """The vocabulary leaves out what this paper alone has added, as for a paper that is new."""

    def __init__(self, paper: LabelledPaper, models: Models) -> None:
        known = Counter(models.benchmarks) - Counter(paper.benchmarks())
        self.labels, self.facts = paper.labels, paper.facts(replace(models, benchmarks=known))
        hidden = paper.benchmarks(wordings=None)
        fewer = {key: count for key, count in known.items() if key not in hidden}
        self.unknowing = paper.facts(replace(models, benchmarks=fewer))
        self.decider = Decider(self.facts)
        self.own: dict[View, set[Line]] = defaultdict(set)
        self.scores: dict[View, dict[Line, tuple[Line, LabelledColumn]]] = defaultdict(dict)
        for block in self.labels.blocks:
            for row in block.rows:
                self._align(block, row)

    def _align(self, block: Block, row: LabelledRow) -> None:
        """Labels give numbers and no cells, so the line with most of them is taken."""
        figures = block.figures_in(row)
        wanted = Counter(value for _, value in figures)

        def fit(place: tuple[View, Line]) -> tuple[int, int, int, bool]:
            view, line = place
            shared = (Counter(map(number_in, line.figures.values())) & wanted).total()
            label, setting = tokens(row.label), tokens(row.setting)
            words = len(tokens(line.text) & label), len(tokens(" ".join(line.all_labels)) & setting)
            return shared, *words, not view.is_turned

        views = [view for view in self.facts.views if view.grid.number == block.table]
        best = max(((view, line) for view in views for line in view.methods), key=fit, default=None)
        if not figures or not best or 2 * fit(best)[0] < len(figures):
            return
        view, line = best
        self.own[view].add(line)
        free = {m: number_in(line.figures.get(view.address(line, m), "")) for m in view.measures}
        for column, value in figures:
            if measure := next((m for m in free if free[m] == value), None):
                del free[measure]
                self.scores[view][measure] = line, column

    def own_name(self) -> Iterator[Example]:
        """A word of the method's name counts if it tells the paper's rows from others."""
        terms = {term for name in self.labels.method for term in terms_in(name)}
        terms |= {term.replace(" ", "") for term in terms}
        rows: dict[str, list[bool]] = {}
        for view in self.facts.views:
            for line in view.methods:
                for term in self.facts.terms_of(line.text):
                    rows.setdefault(term, []).extend(
                        [line in self.own[view]] if view in self.own else []
                    )
        for term, are_own in rows.items():
            if are_own or term not in terms:
                is_own = term in terms and sum(are_own) > 0.7 * len(are_own)
                yield _yes_or_no(self.facts.term_features(term), is_own, 1 if are_own else 0.3)

    def score(self) -> Iterator[Example]:
        for view, own in self.own.items():
            for measure in view.measures:
                if any(view.address(line, measure) in line.figures for line in own):
                    features = score_features(view, measure, self.facts)
                    is_a_score = measure in self.scores[view]
                    yield _yes_or_no(features, is_a_score, len(view.measures) ** -0.5)

    def own_row(self) -> Iterator[Example]:
        for view, own in self.own.items():
            for line, features in self.decider.rows(view).features.items():
                yield _yes_or_no(features, line in own, len(view.methods) ** -0.7)

    def comparison(self) -> Iterator[Example]:
        for view in self.facts.views:
            yield _yes_or_no(self.decider.features_of(view), view in self.own, 1)

    def _columns(self) -> Iterator[tuple[View, Line, Line, LabelledColumn, float]]:
        for view, scores in self.scores.items():
            yield from ((view, m, *found, 1 / len(scores)) for m, found in scores.items())

    def benchmark(self) -> Iterator[Example]:
        for view, measure, line, column, weight in self._columns():
            for facts, share in ((self.facts, 1), (self.unknowing, WEIGHT_AS_IF_UNKNOWN)):
                options = benchmark_options(
                    view, measure, benchmarks_in_a_row(view, line, facts), facts
                )
                right = _right_benchmarks(options, column) or [""]
                are_right = [name in right for name in options]
                yield Example(list(options.values()), are_right, weight * share)

    def metric(self) -> Iterator[Example]:
        facts = self.facts
        for view, measure, line, column, weight in self._columns():
            benchmarks = benchmark_options(
                view, measure, benchmarks_in_a_row(view, line, facts), facts
            )
            for benchmark in _right_benchmarks(benchmarks, column)[:1]:
                options = metric_options(view, measure, benchmark, facts)
                right = [
                    name
                    for name in options
                    if name and column.metric and column.allows_metric(name)
                ]
                right = [name for name in right if IN_THE_HEADER in options[name]] or right or [""]
                yield Example(list(options.values()), [name in right for name in options], weight)


def _right_benchmarks(options: dict[str, Features], column: LabelledColumn) -> list[str]:
    """The header's name beats its suite's, unless it only names a part, as "4K" does of RULER."""
    right = list(filter(column.has_benchmark, options))
    in_the_header = [name for name in right if IN_THE_HEADER in options[name]]
    outside = [name for name in right if name not in in_the_header]
    usual = column.benchmark[0]
    suites = [name for name in outside if name_key(name) in name_key(usual)]
    is_a_part = bool(suites) and not any(is_one_of(name, [usual]) for name in in_the_header)
    return outside if is_a_part else in_the_header or outside
