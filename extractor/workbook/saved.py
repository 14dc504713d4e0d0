"""A workbook that someone has saved, with what we had written into it."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from extractor.edits.events import Conflict
from extractor.errors import ExtractorError
from extractor.records.keys import PAPERS
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.tree import Schema
from extractor.tables.aliases import Aliases
from extractor.tables.catalogue import Tables
from extractor.tables.conflicts import ID_COLUMN
from extractor.workbook import loading
from extractor.workbook.cells import comparable, grid_of, mark_of_sheet
from extractor.workbook.sheet import SavedSheet, as_written
from extractor.workbook.snapshot import SHEET, Snapshot, WrittenSheet, hidden_lines, id_of
from extractor.workbook.sorted_alone import check_rows_are_whole

CONFLICTS = "Conflicts"


class SavedWorkbook:
    """Raises ExtractorError, with a cause, for a file that must be left alone."""

    def __init__(
        self,
        content: bytes,
        schema: Schema,
        read_snapshot: Callable[[list[Any], Any], Snapshot],
        present: Callable[[], Tables],
    ) -> None:
        """`read_snapshot` takes the lines of the hidden sheet, and the workbook.

        `present` gives the tables as they stand, for a workbook that has lost that sheet.
        """
        self.content, self.digest = content, hashlib.sha256(content).hexdigest()
        self.book, self.drawings, self.cannot_be_kept = loading.load(content)
        if "Papers" not in self.book:
            raise ExtractorError("it has no sheet named Papers; give the sheet its name back")
        self.author: str = self.book.properties.lastModifiedBy or ""
        saved_at = self.book.properties.modified or datetime.now(UTC)
        self.saved_at = f"{saved_at:%Y-%m-%dT%H:%M:%S}Z"

        lines, snapshot = hidden_lines(self.book), None
        with suppress(LookupError, ValueError, TypeError, AttributeError, zlib.error):  # garbled
            snapshot = read_snapshot(lines, self.book)
        self.snapshot_id = id_of(lines) if snapshot else ""
        self.snapshot = snapshot or _as_if_just_written(present())
        if self.snapshot.schema and self.snapshot.schema != schema.definition():
            schema = schema_from_definition(self.snapshot.schema)
        self.tables = Tables([], schema, Aliases())  # for their columns
        self.sheets = {
            name: self._read_sheet(name, written)
            for name, written in self.snapshot.editable.items()
            if written.title in self.book
        }

    def _read_sheet(self, name: str, written: WrittenSheet) -> SavedSheet:
        all_of_papers = self.tables.paper_columns.built_in  # also those that are not always shown
        columns = all_of_papers if name == PAPERS else self.tables.get(name).columns
        title = written.title
        sheet = SavedSheet(name, self.book[title], written, columns, lambda: self._results[title])
        check_rows_are_whole(sheet)
        return sheet

    @cached_property
    def _results(self) -> Any:
        return loading.load_results(self.content)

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
                yield from (c for c in self.snapshot.seen.conflicts if c.id not in texts)


def _as_if_just_written(tables: Tables) -> Snapshot:
    """For a workbook whose hidden sheet was stripped."""
    table = tables.get(PAPERS)
    rows = {
        name.paper: list(map(as_written, table.columns, cells))
        for name, cells in zip(table.ids, table.rows, strict=True)
    }
    headers = {column.key: column.header for column in table.columns}
    return Snapshot(editable={PAPERS: WrittenSheet("Papers", headers, rows)})
