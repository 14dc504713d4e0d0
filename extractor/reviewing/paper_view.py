"""One paper as the page shows it: its cells and rows, as in the workbook."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extractor.edits.events import Conflict
from extractor.errors import ExtractorError
from extractor.grid import Grid
from extractor.grounding.sentences import sentence_around
from extractor.records.keys import FIELD, PAPERS, TYPE
from extractor.records.record import Record, spans_in
from extractor.records.rows import Row, RowList, rows_by_path
from extractor.schema.tree import Node
from extractor.tables.catalogue import Tables
from extractor.tables.conflicts import cell_name, side_of
from extractor.tables.table import Column, RowId
from extractor.tables.wording import source_of, title_of
from extractor.tables.writers.pages import about, cell_shown, grids_shown, pieces
from extractor.tables.writers.text import as_text


@dataclass
class PaperView:
    tables: Tables  # of this paper alone
    conflicts: dict[str, Conflict]  # by id
    grids: list[Grid]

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
        }

    @cached_property
    def _lists_of_rows(self) -> list[str]:
        return [name for row_list in self.tables.row_lists.values() for name in row_list.names]

    @property
    def gaps(self) -> list[str]:
        """The lists that may lack a row."""
        return [name for name in self._lists_of_rows if name in self.record["doubts"]]

    def row(self, name: str) -> tuple[RowList, Row]:
        for row_list, row in self.rows.values():
            if row.id == name:
                return row_list, row
        raise ExtractorError("That figure is no longer there.")

    def column(self, table: str, key: str) -> Column:
        for column in self.tables.get(table).columns:
            if column.key == key and column.parse:
                return column
        raise ExtractorError(f"There is no column '{key}' to edit.")

    def text(self, table: str, key: str, row: str = "") -> str:
        shown = self.tables.get(table)
        return as_text(shown.cells(key)[shown.ids.index(RowId(self.record["id"], row))])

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
            "grids": grids_shown(self.grids, [row for _, row in self.rows.values()]),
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
            "takesWords": lead.type in ("name", "phrase"),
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
            "source": source_of(row) if row.cell else "",
            "cell": cell_shown(row),
            "figure": self.text(table, "figure", row.id) if row_list.has_figure else "",
            "cells": [self._cell(table, column, row.id) for column in editable],
        }

    def _conflict(self, name: str) -> dict[str, Any]:
        _, kept, other = self.conflicts[name]
        return {
            "path": name,
            "header": cell_name(kept, other),
            "sides": [side_of(kept), side_of(other)],
        }
