"""A paper's own results from its tables, as rows of its record."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from extractor.grid import PaperTables, figure_in, value_of
from extractor.own_results.choice import Choice
from extractor.own_results.views import views_of
from extractor.paper import digest
from extractor.records.keys import TABLE_RESULTS
from extractor.records.record import FoundTable, Record, TableCell
from extractor.records.rows import Values

LETTERS_OF_A_CAPTION = 30
NOTHING_FOUND = "no result of its own was recognised in them"


@dataclass
class TableResult:
    values: Values
    cell: TableCell
    doubt: str


@dataclass
class TableReading:
    """All that a record says of a PDF's tables."""

    results: list[TableResult] = field(default_factory=list)
    tables: list[FoundTable] = field(default_factory=list)
    dropped: list[dict[str, str]] = field(default_factory=list)
    problem: str = ""

    def add_to(self, record: Record) -> None:
        record[TABLE_RESULTS] = [result.values for result in self.results]
        record["tables"] = self.tables
        record["dropped"] = record["dropped"] + self.dropped
        for number, result in enumerate(self.results):
            record["evidence"][f"{TABLE_RESULTS}.{number}.figure"] = result.cell
            if result.doubt:
                record["doubts"][f"{TABLE_RESULTS}.{number}"] = result.doubt
        if self.problem:
            record["doubts"][TABLE_RESULTS] = f"they were not read: {self.problem}"
        elif self.tables and not self.results:
            record["doubts"][TABLE_RESULTS] = NOTHING_FOUND


def reading_of(tables: PaperTables, pdf_digest: str, choices: Iterable[Choice]) -> TableReading:
    """A table's id goes by the file, as to have checked one version is not to know the next."""
    found, met = [], Counter[str]()
    for grid in tables.grids:
        name = grid.number + "".join(filter(str.isalpha, grid.caption))[:LETTERS_OF_A_CAPTION]
        met[name] += 1
        own_id = digest(f"{pdf_digest} {name} {met[name]}")[:8]
        found.append(
            FoundTable(id=own_id, table=grid.number, page=grid.page, is_read=bool(views_of(grid)))
        )
    results = [result_in(tables, choice) for choice in choices]
    return TableReading(results, found, problem=tables.problem)


def result_in(tables: PaperTables, choice: Choice) -> TableResult:
    """The number is copied from its cell."""
    grid = tables.grids[choice.grid]
    figure = figure_in(grid.cells[choice.row][choice.column])
    values = {
        "figure": figure,
        "value": abs(value_of(figure)),
        "high": None,
        "unit": "percent" if figure.endswith("%") else "other",
        "bound": "exact",
        "metric": choice.metric or None,
        "benchmarks": [choice.benchmark] if choice.benchmark else [],
        "setting": choice.setting or None,
        "table": grid.number,
        "page": grid.page,
    }
    row, column = choice.row + 1, choice.column + 1
    cell = TableCell(
        page=grid.page, table=grid.number, grid=choice.grid + 1, row=row, column=column
    )
    return TableResult(values, cell, choice.doubt)


def read_tables(record: Record) -> list[int]:
    """The numbers of the grids that have figures."""
    return [number for number, table in enumerate(record["tables"], start=1) if table["is_read"]]


def table_path(grid: int) -> str:
    """In a record's `checked`. Grids count from 1, and paths from 0."""
    return f"tables.{grid - 1}"
