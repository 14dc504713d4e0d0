"""Choosing the papers that a table shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from extractor.errors import ExtractorError
from extractor.markup import plain
from extractor.records.record import Record
from extractor.sources.inputs import parse_date
from extractor.tables.catalogue import Tables
from extractor.tables.names import BenchmarkNames
from extractor.tables.table import find_column

Test = Callable[[Record], bool]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which papers a table shows: those that meet every condition given. Case is ignored."""

    task: str | None = None  # all of these words
    benchmark: str | None = None
    collection: str | None = None
    since: str | None = None  # the date added
    where: Sequence[str] = ()  # each COLUMN=VALUE


def filtered(tables: Tables, wanted: Filter) -> Tables:
    tests = list(_tests(tables, wanted))
    return tables.of([record for record in tables.records if all(test(record) for test in tests)])


def _tests(tables: Tables, wanted: Filter) -> Iterator[Test]:
    for condition in wanted.where:
        yield _where(tables, condition)
    if words := wanted.task:
        yield lambda record: _has_task(tables, record, words)
    if wanted.benchmark:
        names = BenchmarkNames([paper.record for paper in tables.surveyed], tables.aliases)
        name = names.of(wanted.benchmark)
        ids = {paper.record["id"] for paper in tables.surveyed if name in paper.roles}
        yield lambda record: record["id"] in ids
    if collection := (wanted.collection or "").casefold():
        yield lambda record: collection in record["collection"].casefold()
    if day := parse_date(wanted.since, "--since"):
        yield lambda record: record["added"] >= day


def _has_task(tables: Tables, record: Record, words: str) -> bool:
    task = plain(str((record["fields"] or {}).get("task") or ""))
    both = f"{task} {tables.aliases.shown('tasks', task)}".casefold()
    return all(word in both for word in words.casefold().split())


def _where(tables: Tables, condition: str) -> Test:
    name, equals, value = (part.strip() for part in condition.partition("="))
    if not equals:
        raise ExtractorError(f"--where takes COLUMN=VALUE, not '{condition}'.")
    column = find_column(name, tables.columns)

    def matches(record: Record) -> bool:
        cell = column.show(record)
        return ("" if cell is None else str(cell)).strip().casefold() == value.casefold()

    return matches
