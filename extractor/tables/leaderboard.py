"""The leaderboard: a row for a paper in one setting, and a column for a benchmark's metric."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from extractor.tables.fields import header_for
from extractor.tables.metrics import usual_name
from extractor.tables.papers import DOUBTS
from extractor.tables.scores import Line, Measure, Score, grouped, lines_of, make_comparable
from extractor.tables.table import Column, Look, RowId, Table, rows_for
from extractor.tables.wording import Audience, source_of

LEADERBOARD = "leaderboard"
MOST_COLUMNS, MOST_COLUMNS_IN_A_DOCUMENT = 12, 6
NOTE = "Figures are as each paper reports them, under its own protocol."


class Focus(NamedTuple):
    """What a filter asked for, beyond the papers and figures that it left."""

    benchmarks: tuple[str, ...] = ()  # under their merged names
    has_metrics: bool = False
    all_settings: bool = False
    columns: tuple[str, ...] = ()  # the keys of those that were named, which then rank the rows


@dataclass
class Standings:
    columns: dict[Measure, list[Score]]
    lines: list[Line]  # from the best
    left_out: list[str]  # the methods whose scores are all in other columns


def standings_of(scores: list[Score], focus: Focus, audience: Audience) -> Standings:
    make_comparable(scores)
    columns = {column[0].measure: column for column in _chosen_columns(scores, focus, audience)}

    by_key = {_key(measure): measure for measure in columns}
    ranked_by = [by_key[key] for key in focus.columns] or list(columns)

    def place(line: Line) -> list[float]:
        return [line[measure].rank if measure in line else math.inf for measure in ranked_by]

    lines = [
        {measure: score for measure, score in line.items() if measure in columns}
        for line in lines_of(scores)
        if not line.keys().isdisjoint(ranked_by)
    ]
    lines.sort(key=place)
    if not focus.all_settings:
        best: dict[tuple[str, str], Line] = {}
        for line in lines:
            best.setdefault((_first(line).paper, _first(line).method), line)
        lines = list(best.values())
    filled = {measure: own for measure, own in columns.items() if any(measure in n for n in lines)}
    shown = {_first(line).paper for line in lines}
    wanted = (s for s in scores if s.measure.benchmark in focus.benchmarks or not focus.benchmarks)
    left_out = {score.paper: score.method for score in wanted if score.paper not in shown}
    return Standings(filled, lines, list(left_out.values()))


def _users(column: list[Score]) -> int:
    return len({(score.paper, score.method) for score in column})


def most_shared_first(columns: list[list[Score]]) -> list[list[Score]]:
    return sorted(columns, key=lambda column: (-_users(column), bool(column[0].measure.part)))


def _chosen_columns(scores: list[Score], focus: Focus, audience: Audience) -> list[list[Score]]:
    """What one paper alone reports is left out, if anything is shared."""

    def is_ours(column: list[Score]) -> bool:
        return any(not score.paper for score in column)

    def most_shared(columns: list[list[Score]], most: int) -> list[list[Score]]:
        named = [c for c in columns if focus.has_metrics and not c[0].measure.part]
        shared = [c for c in columns if _users(c) > 1 or c in named]
        chosen = most_shared_first(shared or columns)[: max(most, 1)]
        return chosen + [c for c in columns if is_ours(c) and c not in chosen]

    columns = grouped(scores, lambda score: score.measure)
    most = MOST_COLUMNS if audience is Audience.AUTHORS else MOST_COLUMNS_IN_A_DOCUMENT
    if not focus.benchmarks:
        return most_shared(columns, most)
    chosen = []
    for name in focus.benchmarks:
        on_it = [column for column in columns if column[0].measure.benchmark == name]
        chosen += most_shared(on_it, most // len(focus.benchmarks))
    return chosen


def _key(measure: Measure) -> str:
    return repr(tuple(measure))


def _first(line: Line) -> Score:
    return next(iter(line.values()))


def _sources(line: Line) -> str | None:
    sources = {source_of(score.row) or "Added by hand" for score in line.values() if score.paper}
    return "; ".join(sorted(sources)) or None


def _doubts(line: Line) -> str | None:
    return "\n".join(dict.fromkeys(s.row.doubt for s in line.values() if s.row.doubt)) or None


_METHOD = Column("label", "Method", lambda line: _first(line).method)
_SETTING = Column("setting", "Setting", lambda line: _first(line).setting or None, widest=40)
_SOURCE = Column("source", "Source", _sources)
_ID = Column("id", "ID", lambda line: _first(line).paper or None, look=Look.CODE)
_DOUBTS = Column(DOUBTS, "Doubts", _doubts, look=Look.ONE_LINE)


def leaderboard_table(standings: Standings) -> Table:
    taken = {column.header for column in (_METHOD, _SETTING, _SOURCE, _ID, _DOUBTS)}
    of_measures = {}
    for measure, scores in standings.columns.items():
        of_measures[measure] = _column(measure, scores, taken)
        taken.add(of_measures[measure].header)
    brief = [_METHOD, _SETTING, *of_measures.values(), _SOURCE]
    columns, lines = [*brief, _ID, _DOUBTS], standings.lines
    ids = [RowId(_first(line).paper, _first(line).row.id) for line in lines]
    doubtful = [
        (name, of_measures[measure].key)
        for name, line in zip(ids, lines, strict=True)
        for measure, score in line.items()
        if score.row.doubt
    ]
    keys = tuple(column.key for column in brief)
    return Table(LEADERBOARD, columns, rows_for(lines, columns), ids, NOTE, keys, doubtful=doubtful)


def heading_of(column: list[Score]) -> tuple[str, str]:
    """Its benchmark, and its metric."""
    benchmark, part, _, is_a_fraction = column[0].measure
    metric = usual_name(score.metric for score in column)
    if is_a_fraction:
        metric = f"{metric} (0–1)".strip()
    return f"{benchmark} ({part})" if part else benchmark, metric


def _column(measure: Measure, scores: list[Score], taken: set[str]) -> Column:
    benchmark, metric = heading_of(scores)
    arrow = "↓" if scores[0].metric.is_lower_better else "↑"
    return Column(
        key=_key(measure),
        header=header_for(f"{benchmark} {metric}".strip(), taken, " (benchmark)"),
        show=partial(_number, measure),
        look=Look.NUMBER,
        in_print=(benchmark, f"{metric}\u00a0{arrow}".strip()),
    )


def _number(measure: Measure, line: Line) -> float | None:
    return line[measure].number if measure in line else None
