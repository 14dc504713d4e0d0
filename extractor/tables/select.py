"""From records to tables: choosing the papers, then the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from extractor.errors import ExtractorError
from extractor.markup import plain
from extractor.records.record import Record
from extractor.schema.tree import Schema
from extractor.sources.inputs import parse_date
from extractor.tables import survey
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames
from extractor.tables.papers import PaperColumns
from extractor.tables.table import TABLE_NAMES, Table


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which papers a table shows: those that meet every condition given. Case is ignored."""

    task: str | None = None  # all of these words
    benchmark: str | None = None
    collection: str | None = None
    since: str | None = None  # the date added
    where: Sequence[str] = ()  # each COLUMN=VALUE


@dataclass
class Tables:
    records: list[Record]
    schema: Schema
    aliases: Aliases

    @cached_property
    def columns(self) -> PaperColumns:
        return PaperColumns(self.schema, self.aliases)

    @cached_property
    def surveyed(self) -> list[survey.SurveyedPaper]:
        return survey.survey(self.records, self.aliases) if self.schema.has_paper_fields else []

    @property
    def names(self) -> tuple[str, ...]:
        return TABLE_NAMES if self.schema.has_paper_fields else TABLE_NAMES[:1]

    def get(self, name: str) -> Table:
        if name not in self.names:
            raise ExtractorError(f"No table '{name}'. This schema has: {', '.join(self.names)}.")
        if name == "papers":
            return self.columns.table(self.records)
        if name == "matrix":
            return survey.matrix_table(self.surveyed, len(self.records))
        build = survey.results_table if name == "results" else survey.benchmarks_table
        return build(self.surveyed)

    def filtered(self, wanted: Filter) -> "Tables":
        tests: list[Callable[[Record], object]] = [self._where(entry) for entry in wanted.where]
        if wanted.task:
            tests.append(lambda record: self._has_task(record, wanted.task or ""))
        if wanted.benchmark:
            name = BenchmarkNames([p.record for p in self.surveyed], self.aliases).of(
                wanted.benchmark
            )
            ids = {paper.record["id"] for paper in self.surveyed if name in paper.roles}
            tests.append(lambda record: record["id"] in ids)
        if collection := (wanted.collection or "").casefold():
            tests.append(lambda record: collection in record["collection"].casefold())
        if day := parse_date(wanted.since, "--since"):
            tests.append(lambda record: record["added"] >= day)
        kept = [record for record in self.records if all(test(record) for test in tests)]
        return Tables(kept, self.schema, self.aliases)

    def _has_task(self, record: Record, words: str) -> bool:
        task = plain(str((record["fields"] or {}).get("task") or ""))
        both = f"{task} {self.aliases.shown('tasks', task)}".casefold()
        return all(word in both for word in words.casefold().split())

    def _where(self, condition: str) -> Callable[[Record], bool]:
        name, equals, value = (part.strip() for part in condition.partition("="))
        if not equals:
            raise ExtractorError(f"--where takes COLUMN=VALUE, not '{condition}'.")
        extras = dict.fromkeys(name for record in self.records for name in record["extra"])
        headers = self.columns.built_in + list(map(self.columns.extra_header, extras))
        read = self.columns.reader(find_column(name, headers))

        def matches(record: Record) -> bool:
            cell = read(record)
            return ("" if cell is None else str(cell)).strip().casefold() == value.casefold()

        return matches


def find_column(name: str, headers: list[str]) -> str:
    found = [header for header in headers if header.casefold() == name.strip().casefold()]
    if not found:
        raise ExtractorError(f"No column '{name}'. There are: {', '.join(headers)}.")
    return name if name in found else found[0]
