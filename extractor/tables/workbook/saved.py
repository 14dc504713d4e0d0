"""A workbook that someone has saved, with what we had written into it."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from extractor.errors import ExtractorError
from extractor.paper import digest
from extractor.records.corrections import PAPERS, Anchor, Conflict, Corrections
from extractor.schema.from_yaml import schema_from_definition
from extractor.tables.catalogue import Extracted, Tables
from extractor.tables.conflicts import ID_COLUMN, conflict_id
from extractor.tables.workbook import format_1, loading
from extractor.tables.workbook.cells import comparable, grid_of, mark_of_sheet
from extractor.tables.workbook.sheet import SavedSheet, as_written
from extractor.tables.workbook.snapshot import (
    SHEET,
    Snapshot,
    WrittenSheet,
    hidden_lines,
    unpacked_snapshot,
)
from extractor.tables.workbook.sorted_alone import check_rows_are_whole

CONFLICTS = "Conflicts"


class SavedWorkbook:
    """Raises ExtractorError, with a cause, for a file that must be left alone."""

    def __init__(self, content: bytes, extracted: Extracted, ours: Corrections) -> None:
        self.content, self.digest = content, hashlib.sha256(content).hexdigest()
        self.book, self.drawings, self.cannot_be_kept = loading.load(content)
        if "Papers" not in self.book:
            raise ExtractorError("it has no sheet named Papers; give the sheet its name back")
        self.author: str = self.book.properties.lastModifiedBy or ""
        saved_at = self.book.properties.modified or datetime.now(UTC)
        self.saved_at = f"{saved_at:%Y-%m-%dT%H:%M:%S}Z"

        lines = hidden_lines(self.book)
        self.snapshot_digest = digest(repr(lines))
        is_format_1 = bool(lines) and lines[0]["format"] == 1
        schema = extracted.empty.schema
        snapshot = format_1.old_snapshot(lines, schema) if is_format_1 else unpacked_snapshot(lines)
        self.has_snapshot = snapshot is not None
        self.snapshot = snapshot or _as_if_just_written(extracted.tables(ours))
        if self.snapshot.schema and self.snapshot.schema != schema.definition():
            schema = schema_from_definition(self.snapshot.schema)
        self.tables = Tables([], schema, extracted.empty.aliases)  # for their columns

        self.sheets = {
            name: self._read_sheet(name, written)
            for name, written in self.snapshot.editable.items()
            if written.title in self.book
        }
        self.corrections = Corrections(self.snapshot.corrections)  # those that its authors saw
        if is_format_1 and snapshot:
            shown = format_1.corrections_shown_in(self.sheets[PAPERS], extracted, ours)
            self.corrections = Corrections(shown)

    def _read_sheet(self, name: str, written: WrittenSheet) -> SavedSheet:
        results = partial(self._results, written.title)
        all_of_papers = self.tables.paper_columns.built_in  # also those that are not always shown
        columns = all_of_papers if name == PAPERS else self.tables.get(name).columns
        sheet = SavedSheet(name, self.book[written.title], written, columns, results)
        check_rows_are_whole(sheet)
        return sheet

    @cached_property
    def _book_of_results(self) -> Any:
        return loading.load_results(self.content)

    def _results(self, title: str) -> Any:
        return self._book_of_results[title]

    def changed_rebuilt_sheets(self) -> Iterator[str]:
        for title, written in self.snapshot.rebuilt.items():
            is_there = title in self.book and title != CONFLICTS
            if is_there and mark_of_sheet(self.book[title]) != written:
                yield title

    def own_sheets(self) -> list[str]:
        ours = {SHEET, *self.snapshot.rebuilt, *(s.title for s in self.snapshot.editable.values())}
        return [title for title in self.book.sheetnames if title not in ours]

    def deleted_conflicts(self) -> Iterator[Conflict]:
        """Deleting a conflict's row is how a person keeps the value that is shown."""
        if CONFLICTS in self.snapshot.rebuilt and CONFLICTS in self.book:
            rows = grid_of(self.book[CONFLICTS]).values()
            texts = {comparable(cell.value) for row in rows for cell in row.values()}
            if ID_COLUMN.header in texts:
                yield from (c for c in self.corrections.conflicts() if conflict_id(c) not in texts)

    def rows_of(self, table: str, paper: str) -> dict[str, Anchor]:
        """A paper's rows as they were written, by their ids."""
        return self._rows_by_paper.get((table, paper), {})

    @cached_property
    def _rows_by_paper(self) -> dict[tuple[str, str], dict[str, Anchor]]:
        rows: dict[tuple[str, str], dict[str, Anchor]] = {}
        for table, written in self.snapshot.editable.items():
            place = list(written.headers).index("id")
            for name, cells in written.rows.items() if table != PAPERS else ():
                rows.setdefault((table, cells[place]), {})[name] = self.snapshot.anchors[name]
        return rows


def _as_if_just_written(tables: Tables) -> Snapshot:
    """For a workbook whose hidden sheet was stripped."""
    table = tables.get(PAPERS)
    rows = {
        name.paper: list(map(as_written, table.columns, cells))
        for name, cells in zip(table.ids, table.rows, strict=True)
    }
    headers = {column.key: column.header for column in table.columns}
    return Snapshot(editable={PAPERS: WrittenSheet("Papers", headers, rows)})
