"""One of a PDF's tables as the page shows it: lines of methods across lines of measures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extractor.errors import ExtractorError
from extractor.grid import Grid
from extractor.own_results.decide import Decider
from extractor.own_results.views import Address, Line, View
from extractor.own_results.vocabulary import bare
from extractor.records.keys import TABLE_RESULTS
from extractor.records.rows import Row
from extractor.records.table_results import result_in
from extractor.tables.writers.pages import grid_shown


@dataclass
class TableView:
    number: int  # of its grid, from 1
    decider: Decider
    all_rows: list[Row]  # of its paper
    former_rows: list[Row]  # those that it had last, whose labels a person may have set
    is_turned: bool | None = None  # unless the person has said, it is as its results suggest

    @property
    def grid(self) -> Grid:
        return self.decider.facts.tables.grids[self.number - 1]

    @cached_property
    def rows(self) -> dict[Address, Row]:
        return {
            (row.cell["row"] - 1, row.cell["column"] - 1): row
            for row in self.all_rows
            if row.cell and row.cell["grid"] == self.number
        }

    @cached_property
    def view(self) -> View:
        """The way round in which fewest lines of measures have several meanings."""
        is_there = 0 < self.number <= len(self.decider.facts.tables.grids)
        if not (is_there and (chances := self.decider.view_chances(self.number - 1))):
            raise ExtractorError("No figures were read in that table.")

        def misfit(view: View) -> tuple[bool, int, float]:
            meanings = [{_meaning(row) for row in self._rows_in(line)} for line in view.measures]
            mixed = sum(len(own) > 1 for own in meanings)
            return self.is_turned not in (None, view.is_turned), mixed, -chances[view]

        return min(chances, key=misfit)

    def _rows_in(self, line: Line) -> list[Row]:
        return [self.rows[address] for address in line.figures if address in self.rows]

    def taking(self, method: int | None, measure: int | None) -> list[Row]:
        """The rows that one more line brings. They are labelled like those beside them."""
        view, former = self.view, TableView(self.number, self.decider, self.former_rows, [])
        known = former if not self.rows and former.view is view else self
        own = [line for line in view.methods if known._rows_in(line) or line.number == method]
        scores = [line for line in view.measures if known._rows_in(line) or line.number == measure]
        if not own:
            raise ExtractorError("First click the paper's own row in the table.")
        scores = scores or self.decider.rows(view).scores or view.measures
        crossings = {view.address(line, score): (line, score) for line in own for score in scores}
        taken = []
        for choice in self.decider.choices_in(self.number - 1, view, own, scores):
            line, score = crossings[address := (choice.row, choice.column)]
            if address not in self.rows and (line.number == method or score.number == measure):
                result = result_in(self.decider.facts.tables, choice)
                values = result.values | known._shared(score, "benchmarks", "metric")
                values |= known._shared(line, "setting")
                taken.append(Row("", TABLE_RESULTS, values, {"figure": result.cell}))
        if not taken:
            raise ExtractorError("There is no further figure to take there.")
        return taken

    def _shared(self, line: Line, *names: str) -> dict[str, Any]:
        rows = self._rows_in(line)
        return {
            name: rows[0].values[name]
            for name in names
            if rows and all(row.values[name] == rows[0].values[name] for row in rows)
        }

    def described(self) -> dict[str, Any]:
        """Edges are shares of the picture's width and height."""
        grid, (left, bottom, right, top) = self.grid, self.grid.box

        def line_shown(line: Line) -> dict[str, Any]:
            label = " · ".join(filter(None, map(bare, line.all_labels)))
            rows = [row.id for row in self._rows_in(line)]
            return {"number": line.number, "label": label, "rows": rows}

        return grid_shown(grid) | {
            "isTurned": self.view.is_turned,
            "methods": list(map(line_shown, self.view.methods)),
            "measures": list(map(line_shown, self.view.measures)),
            "columnEdges": [(edge - left) / (right - left) for edge in grid.column_edges],
            "rowEdges": [(top - edge) / (top - bottom) for edge in grid.row_edges],
            "points": [right - left, top - bottom],
        }


def _meaning(row: Row) -> str:
    return repr((row.values["benchmarks"], row.values["metric"]))
