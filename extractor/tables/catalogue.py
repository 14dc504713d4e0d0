"""The tables that a set of records gives, by name."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from extractor.errors import ExtractorError
from extractor.records.keys import PAPERS, RESULTS
from extractor.records.record import Record
from extractor.records.rows import RowList, row_lists
from extractor.schema.tree import Schema
from extractor.tables import survey
from extractor.tables.aliases import Aliases
from extractor.tables.lists import list_table, results_table
from extractor.tables.matrix import matrix_table
from extractor.tables.names import BenchmarkNames
from extractor.tables.papers import PaperColumns
from extractor.tables.table import Column, Table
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
        return row_lists(self.schema)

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
            return results_table(self.surveyed, self.row_lists[name])
        if name in self.row_lists:
            return list_table(self.records, self.row_lists[name])
        if name == "matrix":
            return matrix_table(self.surveyed, len(self.records), self.audience)
        return survey.benchmarks_table(self.surveyed)

    def of(self, records: list[Record]) -> "Tables":
        return replace(self, records=records)


def all_tables(
    records: list[Record], schema: Schema, aliases: Aliases, from_inputs: frozenset[str]
) -> Tables:
    """Of a whole workspace. Each record gets its merged names, which depend on all the papers."""
    tables = Tables(records, schema, aliases, from_inputs)
    for paper in tables.surveyed:
        paper.record["benchmarks"] = list(paper.benchmarks.values())
    tables.known_benchmarks = frozenset(name for p in tables.surveyed for name in p.benchmarks)
    return tables
