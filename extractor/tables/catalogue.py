"""The tables that a set of records gives, by name."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from extractor.errors import ExtractorError
from extractor.records.doubts import WITHOUT_PROBABILITIES
from extractor.records.keys import PAPERS, RESULTS
from extractor.records.record import Record
from extractor.records.rows import RowList, row_lists
from extractor.schema.tree import Schema
from extractor.tables import survey
from extractor.tables.aliases import Aliases
from extractor.tables.leaderboard import (
    LEADERBOARD,
    Focus,
    Standings,
    leaderboard_table,
    standings_of,
)
from extractor.tables.lists import list_table, results_table
from extractor.tables.matrix import matrix_table
from extractor.tables.names import BenchmarkNames
from extractor.tables.own_method import OwnFigure, own_scores
from extractor.tables.papers import PaperColumns
from extractor.tables.scores import scores_of
from extractor.tables.table import Column, Table
from extractor.tables.wording import Audience


@dataclass
class Tables:
    records: list[Record]
    schema: Schema
    aliases: Aliases
    from_inputs: frozenset[str] = frozenset()  # the names of the columns that inputs brought
    audience: Audience = Audience.AUTHORS
    own_figures: list[OwnFigure] = field(default_factory=list)
    focus: Focus = field(default_factory=Focus)
    # These are of the whole workspace, and a filter leaves them as they are.
    known_benchmarks: frozenset[str] = frozenset()
    total: int = 0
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

    @cached_property
    def standings(self) -> Standings:
        scores = [score for paper in self.surveyed for score in scores_of(paper, self.aliases)]
        scores += own_scores(self.own_figures, self.benchmark_names)
        return standings_of(scores, self.focus, self.audience)

    @property
    def caveat(self) -> str:
        """For wherever doubts are marked."""
        lack = any(record["lacks_probabilities"] for record in self.records)
        return WITHOUT_PROBABILITIES if lack else ""

    @property
    def names(self) -> list[str]:
        summaries = [LEADERBOARD, "benchmarks", "matrix"] if self.schema.has_paper_fields else []
        return [PAPERS, *self.row_lists, *summaries]

    def get(self, name: str) -> Table:
        if name not in self.names:
            raise ExtractorError(f"No table '{name}'. This schema has: {', '.join(self.names)}.")
        if name not in self._built:
            table = self._built[name] = self._build(name)
            if table.note and self.audience is Audience.AUTHORS:
                table.note = f"{table.note} {self.caveat}".strip()
        return self._built[name]

    def _build(self, name: str) -> Table:
        if name == PAPERS:
            return self.paper_columns.table(self.records, self.from_inputs)
        if name == RESULTS and self.schema.has_paper_fields:
            return results_table(self.surveyed, self.row_lists[name], self.focus.benchmarks)
        if name in self.row_lists:
            return list_table(self.records, self.row_lists[name])
        if name == "matrix":
            return matrix_table(self.surveyed, self.total, self.audience, self.aliases)
        if name == LEADERBOARD:
            return leaderboard_table(self.standings)
        return survey.benchmarks_table(self.surveyed)

    def of(self, records: list[Record]) -> "Tables":
        return replace(self, records=records)


def all_tables(
    records: list[Record], schema: Schema, aliases: Aliases, from_inputs: frozenset[str]
) -> Tables:
    """Of a whole workspace. Each record gets its merged names, which depend on all the papers."""
    tables = Tables(records, schema, aliases, from_inputs, total=len(records))
    for paper in tables.surveyed:
        paper.record["benchmarks"] = list(paper.benchmarks.values())
    tables.known_benchmarks = frozenset(name for p in tables.surveyed for name in p.benchmarks)
    return tables
