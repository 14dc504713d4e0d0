"""One paper as the page shows it: its cells and rows, as in the workbook."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extractor.edits.events import Conflict
from extractor.errors import ExtractorError
from extractor.grounding.sentences import sentence_around
from extractor.own_results.decide import Decider
from extractor.paper import Cell
from extractor.records.keys import FIELD, PAPERS, TABLE_RESULTS, TYPE
from extractor.records.record import Record, spans_in
from extractor.records.rows import Row, RowList, rows_by_path
from extractor.records.table_results import read_tables, table_path
from extractor.reviewing.table_view import TableView
from extractor.schema.tree import Node
from extractor.tables.catalogue import Tables
from extractor.tables.conflicts import cell_name, side_of
from extractor.tables.table import Column
from extractor.tables.wording import shortened, title_of
from extractor.tables.writers.pages import about, cell_shown, pieces
from extractor.tables.writers.text import as_text

LONGEST_CAPTION = 90


@dataclass
class PaperView:
    tables: Tables  # of this paper alone
    conflicts: dict[str, Conflict]  # by id
    decider: Decider  # for its PDF's tables
    has_pictures: bool
    former_rows: dict[int, list[Row]]  # by grid

    @property
    def record(self) -> Record:
        return self.tables.records[0]

    @cached_property
    def rows(self) -> dict[str, tuple[RowList, Row]]:
        """By their paths in the record."""
        lists = self.tables.row_lists.values()
        return {
            path: (each, row)
            for each in lists
            for path, row in rows_by_path(self.record, each).items()
            if (each.table, row.id) in self._cells  # a score that a table repeats shows only there
        }

    @cached_property
    def _lists_of_rows(self) -> list[str]:
        return [name for row_list in self.tables.row_lists.values() for name in row_list.names]

    @property
    def gaps(self) -> list[str]:
        """The lists that may lack a row."""
        doubted = [name for name in self._lists_of_rows if name in self.record["doubts"]]
        return [name for name in doubted if name != TABLE_RESULTS or not self.table_numbers]

    def row(self, name: str) -> tuple[RowList, Row]:
        for row_list, row in self.rows.values():
            if row.id == name:
                return row_list, row
        raise ExtractorError("That figure is no longer there.")

    @cached_property
    def table_numbers(self) -> list[int]:
        return read_tables(self.record)

    def table(self, number: int, is_turned: bool | None = None) -> TableView:
        rows, former = [row for _, row in self.rows.values()], self.former_rows.get(number, [])
        return TableView(number, self.decider, rows, former, is_turned)

    def column(self, table: str, key: str) -> Column:
        for column in self.tables.get(table).columns:
            if column.key == key and column.parse:
                return column
        raise ExtractorError(f"There is no column '{key}' to edit.")

    def text(self, table: str, key: str, row: str = "") -> str:
        return as_text(self._cells[table, row][key])

    @cached_property
    def _cells(self) -> dict[tuple[str, str], dict[str, Cell]]:
        tables = map(self.tables.get, (PAPERS, *self.tables.row_lists))
        return {
            (table.name, name.row): dict(zip((c.key for c in table.columns), cells, strict=True))
            for table in tables
            for name, cells in zip(table.ids, table.rows, strict=True)
        }

    def described(self) -> dict[str, Any]:
        record = self.record
        nodes = [node for node in self.tables.schema.fields if node.name not in self._lists_of_rows]
        rows = sorted(self.rows, key=lambda path: self.rows[path][1].at or len(record["abstract"]))
        return {
            "id": record["id"],
            "title": title_of(record),
            "about": " · ".join(filter(None, [about(record), record["error"]])),
            "link": record["url"],
            "pieces": pieces(record),
            "tables": [self._table(number) for number in self.table_numbers],
            "hasPictures": self.has_pictures,
            "conflicts": [self._conflict(name) for name in self.conflicts],
            "fields": [self._field(node) for node in nodes],
            "rows": [self._row(path) for path in rows],
            "gaps": [self._value(name) for name in self.gaps],
            "benchmarks": [name for paper in self.tables.surveyed for name in paper.benchmarks],
            "hasFigures": self.tables.schema.has_paper_fields,
        }

    def _value(self, path: str) -> dict[str, Any]:
        record = self.record
        spans = [span for key, span in spans_in(record).items() if f"{key}.".startswith(f"{path}.")]
        first = spans[0] if spans and path not in self.gaps else None
        return {
            "path": path,
            "doubt": record["doubts"].get(path),
            "isChecked": path in record["checked"],
            "evidence": first,
            "sentence": first and sentence_around(record["abstract"], first[0]),
        }

    def _cell(self, table: str, column: Column, row: str = "") -> dict[str, Any]:
        text = self.text(table, column.key, row)
        return {"key": column.key, "header": column.header, "text": text, "choices": column.choices}

    def _field(self, node: Node) -> dict[str, Any]:
        lead = node.fields[0] if node.fields else node
        return {
            **self._value(node.name),
            **self._cell(PAPERS, self.column(PAPERS, FIELD + node.name)),
            "isList": node.many,
            "type": lead.type,
            "missing": self.record["missing"].get(node.name),
        }

    def _row(self, path: str) -> dict[str, Any]:
        row_list, row = self.rows[path]
        table = row_list.table
        columns = self.tables.get(table).columns
        editable = [c for c in columns if c.parse and (c.key == TYPE or c.key.startswith(FIELD))]
        return {
            **self._value(path),
            "id": row.id,
            "table": table,
            "isResult": row_list.is_results,
            "cell": cell_shown(row),
            "figure": self.text(table, "figure", row.id) if row_list.has_figure else "",
            "cells": [self._cell(table, column, row.id) for column in editable],
        }

    def _table(self, number: int) -> dict[str, Any]:
        table = self.table(number)
        doubts = Counter(row.doubt for row in table.rows.values() if row.doubt)
        return {
            "path": table_path(number),
            "grid": number,
            "source": f"Table {table.grid.number}, p. {table.grid.page}",
            "caption": shortened(table.grid.caption, LONGEST_CAPTION),
            "rows": [row.id for row in table.rows.values()],
            "doubt": doubts.most_common(1)[0][0] if doubts else None,
            "isChecked": table_path(number) in self.record["checked"] and not doubts,
        }

    def _conflict(self, name: str) -> dict[str, Any]:
        _, kept, other = self.conflicts[name]
        return {
            "path": name,
            "header": cell_name(kept, other),
            "sides": [side_of(kept), side_of(other)],
        }
