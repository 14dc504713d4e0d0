"""The tables that a set of records gives, by name."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.records.apply import Applier
from extractor.records.corrections import PAPERS, Corrections, Place
from extractor.records.record import Record
from extractor.records.rows import RESULTS, RowList, row_lists
from extractor.schema.tree import Schema
from extractor.tables import survey
from extractor.tables.aliases import Aliases
from extractor.tables.lists import list_table, results_table
from extractor.tables.matrix import matrix_table
from extractor.tables.names import BenchmarkNames
from extractor.tables.papers import PaperColumns
from extractor.tables.table import Column, RowId, Table
from extractor.tables.wording import Audience


@dataclass
class Tables:
    records: list[Record]
    schema: Schema
    aliases: Aliases
    from_inputs: frozenset[str] = frozenset()  # the names of the columns that inputs brought
    audience: Audience = Audience.AUTHORS
    # Those of the whole workspace, which a filter leaves as they are.
    known_benchmarks: frozenset[str] = frozenset()
    _built: dict[str, Table] = field(default_factory=dict, init=False)

    @cached_property
    def paper_columns(self) -> PaperColumns:
        return PaperColumns(self.schema, self.aliases)

    @cached_property
    def columns(self) -> list[Column]:
        """Those of the papers table."""
        return self.paper_columns.all(self.records, self.from_inputs)

    @cached_property
    def row_lists(self) -> dict[str, RowList]:
        return {row_list.table: row_list for row_list in row_lists(self.schema)}

    @cached_property
    def benchmark_names(self) -> BenchmarkNames:
        return BenchmarkNames(self.records if self.schema.has_paper_fields else [], self.aliases)

    @cached_property
    def surveyed(self) -> list[survey.SurveyedPaper]:
        if not self.schema.has_paper_fields:
            return []
        return survey.survey(
            self.records, self.row_lists[RESULTS], self.benchmark_names, self.audience
        )

    @property
    def names(self) -> list[str]:
        summaries = ["benchmarks", "matrix"] if self.schema.has_paper_fields else []
        return [PAPERS, *self.row_lists, *summaries]

    def get(self, name: str) -> Table:
        if name not in self.names:
            raise ExtractorError(f"No table '{name}'. This schema has: {', '.join(self.names)}.")
        if name not in self._built:
            self._built[name] = self._build(name)
        return self._built[name]

    def _build(self, name: str) -> Table:
        if name == PAPERS:
            return self.paper_columns.table(self.records, self.from_inputs)
        if name == RESULTS and self.schema.has_paper_fields:
            return results_table(self.surveyed)
        if name in self.row_lists:
            return list_table(self.records, self.row_lists[name])
        if name == "matrix":
            return matrix_table(self.surveyed, len(self.records), self.audience)
        return survey.benchmarks_table(self.surveyed)

    def of(self, records: list[Record]) -> "Tables":
        return replace(self, records=records)


class Extracted:
    """Records as the model gave them, from which tables are made with one set of corrections."""

    def __init__(self, records: list[Record], schema: Schema, aliases: Aliases) -> None:
        self.records = {record["id"]: record for record in records}
        self.applier = Applier(schema)
        from_inputs = frozenset(name for record in records for name in record["extra"])
        self.empty = Tables([], schema, aliases, from_inputs)

    def corrected(self, paper: str, corrections: Corrections) -> Record:
        return self.applier.corrected(self.records[paper], corrections.in_force(paper))

    def tables(self, corrections: Corrections) -> Tables:
        tables = self.empty.of([self.corrected(paper, corrections) for paper in self.records])
        for paper in tables.surveyed:  # a merged name depends on all the papers
            paper.record["benchmarks"] = list(paper.benchmarks.values())
        tables.known_benchmarks = frozenset(name for p in tables.surveyed for name in p.benchmarks)
        return tables

    def cell(self, place: Place, corrections: Corrections) -> Cell:
        """What one cell shows; None if the tables do not have it."""
        if place.paper not in self.records or place.table not in self.empty.names:
            return None
        record = self.corrected(place.paper, corrections)
        if place.table == PAPERS:
            columns = self.empty.paper_columns.all([record], self.empty.from_inputs)
            return next((c.show(record) for c in columns if c.key == place.key), None)
        table = self.empty.of([record]).get(place.table)
        if place.key not in [column.key for column in table.columns]:
            return None
        cells = dict(zip(table.ids, table.cells(place.key), strict=True))
        return cells.get(RowId(place.paper, place.row))
