"""Choosing the papers and figures that a table shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from extractor.markup import plain
from extractor.records.keys import BENCHMARKS, RESULTS
from extractor.records.record import Record
from extractor.records.rows import RowList, keeping_rows, rows_of
from extractor.sources.inputs import parse_date
from extractor.tables.catalogue import Tables
from extractor.tables.conditions import Conditions, parse_conditions
from extractor.tables.leaderboard import Focus
from extractor.tables.metrics import is_asked_for, metric_called
from extractor.tables.own_method import OwnFigure
from extractor.tables.survey import reports_findings
from extractor.tables.table import RowId, Table

Test = Callable[[Record], bool]
OneOrMore = str | Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A paper must meet every field that is given, and any one of a field's values."""

    task: OneOrMore = None  # all of these words
    benchmark: OneOrMore = None
    metric: OneOrMore = None  # only the figures whose metric has all of these words
    collection: OneOrMore = None
    since: str | None = None  # the date added
    where: OneOrMore = ()  # such as COLUMN=VALUE
    search: OneOrMore = None  # all of these words, in the title or abstract
    findings: bool = True  # False leaves out the figures of benchmark and analysis papers
    doubtful: bool = False  # only the papers, and of their figures only those, that are in doubt
    new: bool = False  # only the papers of the latest run that added any
    leaderboard: bool = False  # only the figures that the leaderboard shows
    all_settings: bool = False  # in the leaderboard, rather than each paper's best

    def as_flags(self) -> list[str]:
        flags = []
        for name, value in vars(self).items():
            flag = "--" + name.replace("_", "-")
            if not isinstance(value, bool):
                flags += [f"{flag}={text}" for text in as_list(value)]
            elif value != getattr(Filter, name):
                flags.append(flag if value else f"--no-{name}")
        return flags


def as_list(values: OneOrMore) -> list[str]:
    return list(filter(None, [values] if isinstance(values, str) else values or []))


def filtered(tables: Tables, wanted: Filter) -> Tables:
    names = (name for each in as_list(wanted.benchmark) for name in tables.benchmark_names.of(each))
    focus = Focus(tuple(dict.fromkeys(names)), bool(wanted.metric), wanted.all_settings)
    lists = [tables.get(name) for name in tables.row_lists] if as_list(wanted.where) else []
    columns = tables.columns + [column for table in lists for column in table.columns]
    conditions = parse_conditions(as_list(wanted.where), columns)
    for each in conditions:
        if each.column.key == BENCHMARKS:
            each.spellings = tables.benchmark_names.of

    tests = [*_tests(tables, wanted, focus)]
    tests += [_on_the_paper(each) for each in conditions if each.column in tables.columns]
    records = [record for record in tables.records if all(test(record) for test in tests)]
    for table in lists:
        if on_rows := [each for each in conditions if each.column in table.columns]:
            records = _keeping(records, tables.row_lists[table.name], _matching(table, on_rows))
    own_figures = [own for own in tables.own_figures if _is_wanted(own, wanted, conditions, tables)]
    tables = replace(tables, records=records, focus=focus, own_figures=own_figures)
    if tables.schema.has_paper_fields:
        tables = _with_wanted_figures(tables, wanted)
    return _in_doubt(tables) if wanted.doubtful else tables


def _with_wanted_figures(tables: Tables, wanted: Filter) -> Tables:
    results, benchmarks = tables.row_lists[RESULTS], set(tables.focus.benchmarks)
    if not wanted.findings:
        records = tables.records
        tables = tables.of(
            [keeping_rows(r, results, ()) if reports_findings(r) else r for r in records]
        )
    if wanted.metric:
        rows = [
            RowId(paper.record["id"], figure.row.id)
            for paper in tables.surveyed
            for figure in paper.figures
            if not benchmarks or benchmarks.intersection(figure.benchmarks)
            if _has_the_metric(figure.row.values["metric"], wanted, tables)
        ]
        tables = tables.of(_keeping(tables.records, results, rows))
    if wanted.leaderboard:
        scores = (score for line in tables.standings.lines for score in line.values())
        rows = [RowId(s.paper, s.row.id) for s in scores if s.row.doubt or not wanted.doubtful]
        tables = tables.of(_keeping(tables.records, results, rows))
    return tables


def _in_doubt(tables: Tables) -> Tables:
    records = [record for record in tables.records if record["doubts"]]
    for row_list in tables.row_lists.values():
        doubtful = {row.id for r in records for row in rows_of(r, row_list) if row.doubt}
        records = [keeping_rows(record, row_list, doubtful) for record in records]
    return replace(tables, records=records, own_figures=[])


def _has_the_metric(written: str | None, wanted: Filter, tables: Tables) -> bool:
    metric = metric_called(written, tables.aliases)
    return any(
        is_asked_for(metric, text) or metric.key == metric_called(text, tables.aliases).key
        for text in as_list(wanted.metric)
    )


def _is_wanted(
    own: OwnFigure, wanted: Filter, conditions: list[Conditions], tables: Tables
) -> bool:
    """What is asked of papers does not apply to it."""
    on_it = [each for each in conditions if each.column.header in own]
    has_the_metric = not wanted.metric or _has_the_metric(own["Metric"], wanted, tables)
    return has_the_metric and all(each.hold_for(own[each.column.header]) for each in on_it)


def _tests(tables: Tables, wanted: Filter, focus: Focus) -> Iterator[Test]:
    if tasks := as_list(wanted.task):
        yield lambda record: _has_words(_task(tables, record), tasks)
    if searches := as_list(wanted.search):
        yield lambda record: _has_words(plain(f"{record['title']} {record['abstract']}"), searches)
    if names := set(focus.benchmarks):
        ids = {paper.record["id"] for paper in tables.surveyed if names & paper.benchmarks.keys()}
        yield lambda record: record["id"] in ids
    if collections := [name.casefold() for name in as_list(wanted.collection)]:
        yield lambda record: any(name in record["collection"].casefold() for name in collections)
    if wanted.new:
        is_the_first_run = not any(record["new"] for record in tables.records)
        yield lambda record: record["new"] or is_the_first_run
    if day := parse_date(wanted.since, "--since"):
        yield lambda record: record["added"] >= day


def _has_words(text: str, alternatives: list[str]) -> bool:
    text = text.casefold()
    return any(all(word in text for word in words.casefold().split()) for words in alternatives)


def _task(tables: Tables, record: Record) -> str:
    task = plain(str((record["fields"] or {}).get("task") or ""))
    return f"{task} {tables.aliases.shown('tasks', task)}"


def _on_the_paper(conditions: Conditions) -> Test:
    return lambda record: conditions.hold_for(conditions.column.show(record))


def _matching(table: Table, conditions: list[Conditions]) -> list[RowId]:
    verdicts = [list(map(each.hold_for, table.cells(each.column.key))) for each in conditions]
    return [row for row, *holds in zip(table.ids, *verdicts, strict=True) if all(holds)]


def _keeping(records: list[Record], row_list: RowList, rows: list[RowId]) -> list[Record]:
    """The papers that have one of these rows, each with those rows alone."""
    papers, ids = {row.paper for row in rows}, {row.row for row in rows}
    return [keeping_rows(record, row_list, ids) for record in records if record["id"] in papers]
