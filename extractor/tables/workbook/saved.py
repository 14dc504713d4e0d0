"""papers.xlsx, there and back.

A workbook that someone has saved is updated in place, so that their order, colours, comments,
formulas, columns and sheets stay without our having to understand them.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count, islice
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from extractor.errors import ExtractorError
from extractor.tables.papers import READ_ONLY
from extractor.tables.table import Table
from extractor.tables.workbook.snapshot import Snapshot, comparable, mark, sheet_mark, stored_value
from extractor.tables.writers.xlsx import SheetWriter, add_sheet, new_workbook
from extractor.workspace.folder import Corrections

PAPERS = "Papers"
# Parts of a file that openpyxl loses or only partly keeps.
_FRAGILE = {
    "xl/media/": "pictures",
    "xl/charts/": "charts",
    "xl/pivotTables/": "pivot tables",
    "xl/slicers/": "slicers",
    "xl/threadedComments/": "comment threads",
    "xl/drawings/drawing": "drawings",
}


@dataclass
class Edits:
    cells: Corrections = field(default_factory=dict)
    not_carried: list[str] = field(default_factory=list)
    removed_columns: list[str] = field(default_factory=list)  # of the user's own


def fresh_workbook(tables: list[Table], built_in: list[str]) -> Any:
    book = new_workbook()
    sheets = [add_sheet(book, table) for table in tables]
    rows = {comparable(row[0]): list(map(mark, row)) for row in tables[0].rows}
    marks = {sheet.title: _table_mark(t) for sheet, t in zip(sheets[1:], tables[1:], strict=True)}
    Snapshot(tables[0].columns, built_in, marks, rows).write(book)
    return book


def _table_mark(table: Table) -> str:
    return sheet_mark([[*table.columns, table.note or None], *table.rows])


class SavedWorkbook:
    """Raises ExtractorError, with a cause, for a file that must be left alone."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.book = self._load(data_only=False)
        self.snapshot = Snapshot.read(self.book)
        if PAPERS not in self.book:
            raise ExtractorError(f"it has no sheet named {PAPERS}; give the sheet its name back")
        self.sheet = self.book[PAPERS]
        top = enumerate(islice(self.sheet.values, 30), start=1)
        self.header_row = next((n for n, row in top if "ID" in map(comparable, row)), 0)
        if not self.header_row:
            raise ExtractorError(f"its {PAPERS} sheet has no ID column; put it back")
        self._rename_twins()

    def _rename_twins(self) -> None:
        """Of columns with one header, the one most like what we wrote keeps it."""
        twins: dict[str, list[Any]] = {"ID": []}  # first, as the others are matched by id
        for cell in self.sheet[self.header_row]:
            twins.setdefault(comparable(cell.value), []).append(cell)
        for header, cells in list(twins.items()):
            if header and len(cells) > 1:
                cells.sort(key=partial(self._likeness, header), reverse=True)
                names = (f"{header} (yours{f' {n}' * (n > 1)})" for n in count(1))
                for cell in cells[1:]:
                    cell.value = next(name for name in names if name not in twins)

    def _likeness(self, header: str, top: Any) -> int:
        if not self.snapshot or header not in self.snapshot.columns:
            return 0
        place, rows = self.snapshot.columns.index(header), self.snapshot.rows
        cells = {row: self.sheet.cell(row, top.column).value for row, _ in self._ids()}
        if header == "ID":
            return sum(comparable(value) in rows for value in cells.values())
        return sum(
            mark(cells[row]) == rows[name][place] for row, name in self._ids() if name in rows
        )

    def _load(self, data_only: bool) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(
                    io.BytesIO(self.content), data_only=data_only, rich_text=not data_only
                )
        except Exception as error:  # openpyxl reports damage with exceptions of any kind
            raise ExtractorError(
                f"it is damaged ({error}); restore it, or delete it to get a new one"
            ) from error

    @cached_property
    def _computed(self) -> Any:
        return self._load(data_only=True)[PAPERS]

    def _headers(self) -> dict[str, int]:
        cells = self.sheet[self.header_row]
        return {name: cell.column for cell in cells if (name := comparable(cell.value))}

    def _ids(self) -> Iterator[tuple[int, str]]:
        """Each row that holds anything, with its id."""
        column = self._headers()["ID"]
        for row in self.sheet.iter_rows(min_row=self.header_row + 1):
            if any(cell.value is not None for cell in row):
                yield row[0].row, comparable(row[column - 1].value)

    def edits(self, known_ids: list[str], built_in: list[str]) -> Edits:
        edits, headers = Edits(), self._headers()
        ids = {comparable(name): name for name in known_ids}
        snapshot = self.snapshot or Snapshot([], [], {}, {})
        if not self.snapshot:
            edits.not_carried.append(
                "its hidden record of what was written is gone, so edited cells cannot be found"
            )
            headers = {name: column for name, column in headers.items() if name not in built_in}
        met: set[str] = set()
        for row, name in self._ids():
            if name not in ids or name in met:
                why = "repeats an ID" if name in met else "has no known ID"
                edits.not_carried.append(
                    f"row {row} {why}, so it stays in the sheet but is not read"
                )
                continue
            met.add(name)
            written = dict(zip(snapshot.columns, snapshot.rows.get(name, ()), strict=False))
            for header, column in headers.items():
                cell = self.sheet.cell(row, column)
                value = cell.value
                if cell.data_type == "f":  # its result can change while its text does not
                    result = self._computed.cell(row, column).value
                    value = value if result is None else result
                    is_changed = result is not None or mark(value) != written.get(header, "")
                else:
                    is_changed = mark(value) != written.get(header, "")
                if is_changed and header not in READ_ONLY:
                    edits.cells.setdefault(ids[name], {})[header] = stored_value(value)
                elif is_changed and header != "ID":
                    edits.not_carried.append(f"{header} of {name} cannot be edited")
        if missing := snapshot.rows.keys() - met:
            edits.not_carried.append(
                f"deleted rows come back ({', '.join(sorted(missing)[:5])}); "
                "`extractor forget ID` removes a paper"
            )
        kept = {*headers, *snapshot.built_in}
        edits.removed_columns = [name for name in snapshot.columns if name not in kept]
        edits.not_carried += self._other_losses(snapshot, headers)
        return edits

    def _other_losses(self, snapshot: Snapshot, headers: dict[str, int]) -> Iterator[str]:
        if missing := [name for name in snapshot.built_in if name not in headers]:
            yield f"deleted or renamed columns come back ({', '.join(missing)}); hide them instead"
        for name, written in snapshot.sheets.items():
            if name in self.book and sheet_mark(self.book[name].values) != written:
                yield f"the {name} sheet is rebuilt, so changes to it are not kept; edit {PAPERS}"
        archive = zipfile.ZipFile(io.BytesIO(self.content))
        # LibreOffice writes an empty drawing for every sheet.
        parts = [
            p for p in archive.namelist() if "drawings" not in p or b"Anchor" in archive.read(p)
        ]
        fragile = [kind for at, kind in _FRAGILE.items() if any(p.startswith(at) for p in parts)]
        if fragile:
            yield f"{' and '.join(fragile)} may not survive rewriting"

    def updated(self, tables: list[Table], built_in: list[str]) -> Any:
        old = self.snapshot or Snapshot([], [], {}, {})
        for merged in list(self.sheet.merged_cells.ranges):
            if merged.max_row >= self.header_row:
                self.sheet.unmerge_cells(str(merged))
        for header, column in reversed(self._headers().items()):
            if header in old.built_in and header not in tables[0].columns:  # an earlier schema's
                self.sheet.delete_cols(column)
        wanted = {comparable(row[0]) for row in tables[0].rows}
        forgotten = old.rows.keys() - wanted
        self._remove_rows({row for row, name in self._ids() if name in forgotten})
        columns, rows = self._update_papers(tables[0], built_in)

        for name in old.sheets.keys() - {table.name.capitalize() for table in tables}:
            if name in self.book:
                del self.book[name]
        for table in tables[1:]:
            name, position = table.name.capitalize(), None
            if name in self.book and (name in old.sheets or not self.snapshot):
                position = self.book.sheetnames.index(name)
                del self.book[name]
            elif name in self.book:
                self.book[name].title = f"{name} (yours)"
            add_sheet(self.book, table, position)
        marks = {table.name.capitalize(): _table_mark(table) for table in tables[1:]}
        Snapshot(columns, built_in, marks, rows).write(self.book)
        return self.book

    def _remove_rows(self, gone: set[int]) -> None:
        if not gone:
            return
        last, width, gap = self.sheet.max_row, get_column_letter(self.sheet.max_column), 0
        for row in range(min(gone), last + 1):
            if row in gone:
                gap += 1
                continue
            self.sheet.move_range(f"A{row}:{width}{row}", rows=-gap, translate=True)
        self.sheet.delete_rows(last - gap + 1, gap)
        for cells in self.sheet.iter_rows(min_row=min(gone)):
            for cell in cells:
                if cell.hyperlink:
                    cell.hyperlink.ref = cell.coordinate

    def _update_papers(
        self, table: Table, built_in: list[str]
    ) -> tuple[list[str], dict[str, list[str]]]:
        writer, headers = SheetWriter(self.sheet), self._headers()
        places = {name: row for row, name in reversed(list(self._ids()))}
        last_row = max((row for row, _ in self._ids()), default=self.header_row)
        used = [c.column for row in self.sheet.iter_rows() for c in row if c.value is not None]
        last_column = max(used)
        for header in table.columns:
            if comparable(header) not in headers:
                headers[comparable(header)] = last_column = last_column + 1
                writer.put_header(self.header_row, last_column, table, header)
        sources = {comparable(header): place for place, header in enumerate(table.columns)}
        marks = {}
        for values in table.rows:
            name = comparable(values[0])
            if name not in places:
                places[name] = last_row = last_row + 1
            row = places[name]
            for header, column in headers.items():
                # A column of the user's is not in the table once its last value is undone.
                value = values[sources[header]] if header in sources else None
                cell = self.sheet.cell(row, column)
                is_own_formula = cell.data_type == "f" and header not in built_in
                if not is_own_formula and comparable(cell.value) != comparable(value):
                    writer.put(row, column, header, value)
            marks[name] = [mark(self.sheet.cell(row, column).value) for column in headers.values()]
        writer.finish(self.header_row, last_column, last_row, 2)
        return list(headers), marks
