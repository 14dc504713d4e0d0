"""Choosing the papers and figures that a table shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from extractor.markup import plain
from extractor.records.keys import BENCHMARKS, RESULTS
from extractor.records.record import Record
from extractor.records.rows import keeping_rows, rows_of
from extractor.sources.inputs import parse_date
from extractor.tables.catalogue import Tables
from extractor.tables.conditions import Conditions, parse_conditions
from extractor.tables.survey import reports_findings

Test = Callable[[Record], bool]
OneOrMore = str | Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A paper must meet every field that is given, and any one of a field's values."""

    task: OneOrMore = None  # all of these words
    benchmark: OneOrMore = None
    collection: OneOrMore = None
    since: str | None = None  # the date added
    where: OneOrMore = ()  # such as COLUMN=VALUE
    search: OneOrMore = None  # all of these words, in the title or abstract
    findings: bool = True  # False leaves out the figures of benchmark and analysis papers
    doubtful: bool = False  # only the papers, and of their figures only those, that are in doubt


def as_list(values: OneOrMore) -> list[str]:
    return list(filter(None, [values] if isinstance(values, str) else values or []))


def filtered(tables: Tables, wanted: Filter) -> Tables:
    lists = [tables.get(name) for name in tables.row_lists] if as_list(wanted.where) else []
    columns = tables.columns + [column for table in lists for column in table.columns]
    conditions = parse_conditions(as_list(wanted.where), columns)
    for each in conditions:
        if each.column.key == BENCHMARKS:
            each.spellings = tables.benchmark_names.of

    tests = [*_tests(tables, wanted)]
    tests += [_on_the_paper(each) for each in conditions if each.column in tables.columns]
    records = [record for record in tables.records if all(test(record) for test in tests)]
    for table in lists:
        on_rows = [each for each in conditions if each.column in table.columns]
        if on_rows:
            records = _with_matching_rows(records, tables, table.name, on_rows)
    if not wanted.findings and tables.schema.has_paper_fields:
        results = tables.row_lists[RESULTS]
        records = [keeping_rows(r, results, ()) if reports_findings(r) else r for r in records]
    for row_list in tables.row_lists.values() if wanted.doubtful else ():
        doubtful = {row.id for r in records for row in rows_of(r, row_list) if row.doubt}
        records = [keeping_rows(record, row_list, doubtful) for record in records]
    return tables.of(records)


def _tests(tables: Tables, wanted: Filter) -> Iterator[Test]:
    if tasks := as_list(wanted.task):
        yield lambda record: _has_words(_task(tables, record), tasks)
    if searches := as_list(wanted.search):
        yield lambda record: _has_words(plain(f"{record['title']} {record['abstract']}"), searches)
    if benchmarks := as_list(wanted.benchmark):
        names = {merged for name in benchmarks for merged in tables.benchmark_names.of(name)}
        ids = {paper.record["id"] for paper in tables.surveyed if names & paper.benchmarks.keys()}
        yield lambda record: record["id"] in ids
    if collections := [name.casefold() for name in as_list(wanted.collection)]:
        yield lambda record: any(name in record["collection"].casefold() for name in collections)
    if wanted.doubtful:
        yield lambda record: bool(record["doubts"])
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


def _with_matching_rows(
    records: list[Record], tables: Tables, name: str, conditions: list[Conditions]
) -> list[Record]:
    """The papers that have such a row, each with those rows alone."""
    table = tables.get(name)
    verdicts = [list(map(each.hold_for, table.cells(each.column.key))) for each in conditions]
    matching = [row for row, *holds in zip(table.ids, *verdicts, strict=True) if all(holds)]
    papers, rows = {row.paper for row in matching}, {row.row for row in matching}
    return [keeping_rows(r, tables.row_lists[name], rows) for r in records if r["id"] in papers]
