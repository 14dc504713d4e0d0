"""The scores that can be ranked, and which of a paper's belong in one row."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from extractor.grounding.names import name_key
from extractor.markup import plain
from extractor.own_results.choice import AN_AVERAGE
from extractor.own_results.vocabulary import METRIC, SPLIT
from extractor.records.keys import TABLE_RESULTS
from extractor.records.rows import Row
from extractor.tables.aliases import Aliases
from extractor.tables.metrics import Metric, metric_called
from extractor.tables.survey import SurveyedPaper, TiedFigure, reports_findings
from extractor.tables.table import Number

# A paper's figures up to 1 are fractions if others in their column are this many times as large.
TIMES_A_FRACTION = 10
_TELLING_PLACES = ((), ("grid",), ("grid", "row"), ("grid", "column"))
_SQUARED = re.compile(r"(?<=\d)\^2\b")
_UNIT = re.compile(r"(?<=\d)(?!e[-+]?\d) ?([^\W\d_].*)$")


class Measure(NamedTuple):
    """What a column of the leaderboard holds."""

    benchmark: str
    part: str
    metric: str  # its key
    is_a_fraction: bool = False


@dataclass(eq=False)
class Score:
    paper: str  # its id; empty for the user's own method
    method: str
    setting: str
    measure: Measure
    metric: Metric
    number: Number
    row: Row

    @property
    def rank(self) -> float:
        """The lowest is the best."""
        return self.number if self.metric.is_lower_better else -self.number


Line = dict[Measure, Score]


def scores_of(paper: SurveyedPaper, aliases: Aliases) -> Iterator[Score]:
    for figure in paper.figures:
        is_about_others = reports_findings(paper.record) and figure.row.at is not None
        if _is_one_score(figure.row) and not is_about_others:
            yield from scores_in(figure, paper.record["id"], paper.label, aliases)


def _is_one_score(row: Row) -> bool:
    values = row.values
    is_a_level = row.field in ("reported_scores", TABLE_RESULTS) and values["unit"] != "times"
    is_one_number = values["value"] is not None and values["high"] is None
    is_an_average = values.get("average") or AN_AVERAGE in values["benchmarks"]
    return is_a_level and is_one_number and values["bound"] == "exact" and not is_an_average


def scores_in(figure: TiedFigure, paper: str, method: str, aliases: Aliases) -> Iterator[Score]:
    """A split, such as test-dev, is a setting. Another part, such as 4K, has its own column."""
    values, part = figure.row.values, figure.part
    labels = _SQUARED.sub("²", plain(values.get("setting") or "")).split(", ")
    if SPLIT.search(part):
        labels, part = [*labels, part], ""
    text, name = plain(values["figure"]), values["metric"] or ""
    if split := SPLIT.match(name):
        labels.append(split[0].lower())
    setting = ", ".join(label for label in labels if label not in ("", method))
    unit = _UNIT.search(text) if values["unit"] == "other" else None
    if unit and not METRIC.search(name) and unit[1] not in name:  # 5 ms is not 5 s
        name = f"{name} ({unit[1]})" if name else unit[1]
    metric, number = metric_called(name, aliases), Number.printed_as(text, values["value"])
    for benchmark in figure.benchmarks:
        measure = Measure(benchmark, part, metric.key)
        yield Score(paper, method, setting, measure, metric, number, figure.row)


def grouped(scores: Iterable[Score], key: Callable[[Score], Hashable]) -> list[list[Score]]:
    groups = defaultdict(list)
    for score in scores:
        groups[key(score)].append(score)
    return list(groups.values())


def make_comparable(scores: list[Score]) -> None:
    for column in grouped(scores, lambda score: score.measure):
        # One paper's arrow holds for the papers that print none.
        is_lower_better = any(score.metric.is_lower_better for score in column)
        for score in column:
            score.metric = score.metric._replace(is_lower_better=is_lower_better)
        if column[0].metric.may_be_a_percentage:
            _set_fractions_apart(column)


def _set_fractions_apart(column: list[Score]) -> None:
    """One paper's 0.83 is another's 83, or its 0.83%. Neither is converted."""
    largest = max(score.number for score in column)
    for own in grouped(column, lambda score: (score.paper, score.method)):
        most = max(abs(score.number) for score in own)
        says_percent = any(score.row.values["unit"] == "percent" for score in own)
        if most <= 1 and largest > max(1, TIMES_A_FRACTION * most) and not says_percent:
            for score in own:
                score.measure = score.measure._replace(is_a_fraction=True)


def lines_of(scores: list[Score]) -> Iterator[Line]:
    """Each is of one method in one setting, with one number for a measure."""
    for same in grouped(scores, lambda s: (s.paper, s.method, name_key(s.setting))):
        for agreeing in _split_until_they_agree(same):
            yield {each[0].measure: each[0] for each in grouped(agreeing, lambda s: s.measure)}


def _split_until_they_agree(scores: list[Score]) -> list[list[Score]]:
    """Two numbers for one measure show that the setting's words do not tell all."""
    for parts in _TELLING_PLACES:
        groups = grouped(scores, partial(_place, parts))
        if all(map(_agree, groups)):
            return groups
    return [[score] for score in scores]


def _place(parts: tuple[str, ...], score: Score) -> tuple[object, ...]:
    cell = dict(score.row.cell or {})
    return tuple(map(cell.get, parts))


def _agree(line: list[Score]) -> bool:
    numbers = {(score.measure, score.number) for score in line}
    return len(numbers) == len({score.measure for score in line})
