"""Bringing one editable sheet up to date, in place. A new sheet is an empty one."""

from collections.abc import Collection, Iterator
from typing import Any

from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.worksheet.table import TableColumn

from extractor.edits.events import Place, shown_in
from extractor.edits.fold import Folded
from extractor.paper import Cell
from extractor.records.keys import AMOUNT, CHOICES, COMMENT, EXTRA, VALUE
from extractor.tables.table import Column, RowId, Table
from extractor.tables.writers.openpyxl_insides import clear_tints, tint
from extractor.tables.writers.xlsx import CONFLICT_COLOUR, DOUBT_COLOUR, SheetWriter
from extractor.workbook.cells import comparable
from extractor.workbook.remarks import HEADER, write_comment, write_drop_down
from extractor.workbook.sheet import SavedRow, SavedSheet, as_written
from extractor.workbook.shifting import Shift, shift
from extractor.workbook.snapshot import WrittenSheet


class SheetUpdate:
    def __init__(self, sheet: Any, saved: SavedSheet | None, table: Table) -> None:
        self.sheet, self.table = sheet, table
        self.shifts: list[Shift] = []
        self.is_saved = saved is not None
        self.header_row = saved.header_row if saved else 1
        self.columns: dict[str, Column] = dict(saved.columns) if saved else {}
        self.positions: dict[str, int] = dict(saved.positions) if saved else {}
        self.put_away = saved.still_put_away() if saved else set()
        self.rows: list[SavedRow] = list(saved.rows) if saved else []
        self.last_row = max(saved.grid) if saved else 1
        self.last_column = max(max(cells) for cells in saved.grid.values()) if saved else 0
        self.excel_table: Any = next(filter(self._holds_our_header, sheet.tables.values()), None)

    def _holds_our_header(self, excel_table: Any) -> bool:
        left, top, right, _ = range_boundaries(excel_table.ref)
        return top == self.header_row and (left or 1) <= self.positions["id"] <= (right or 1)

    def write(
        self, folded: Folded, hidden: Collection[str], empty: Collection[str]
    ) -> WrittenSheet:
        """By their keys: `hidden` are the columns that the user hid, and `empty` say nothing."""
        ours_to_hide = {c.key for c in self.table.columns if c.key not in self.positions}
        ours_to_hide |= self.put_away
        for merged in list(self.sheet.merged_cells.ranges):
            if merged.max_row >= self.header_row:
                self.sheet.unmerge_cells(str(merged))
        self._delete_columns()
        self._delete_rows()
        self.writer = SheetWriter(self.sheet, is_editable=True)
        self._write_headers(folded, hidden)
        self._add_rows()
        written = self._write_cells()
        for key in sorted(ours_to_hide.intersection(self.positions).difference(hidden)):
            self.sheet.column_dimensions[get_column_letter(self.positions[key])].hidden = (
                key in empty
            )
            written.put_away += [key] * (key in empty)
        self._write_remarks(folded)
        self._set_filter()
        self.writer.fit_rows()
        if not self.sheet.freeze_panes:
            self.sheet.freeze_panes = f"C{self.header_row + 1}"
        return written

    def _delete_columns(self) -> None:
        """Those of an earlier schema. The user's own stay, even with nothing in them."""
        wanted = {column.key for column in self.table.columns}
        gone = [key for key in self.columns if key not in wanted and not key.startswith(EXTRA)]
        change = Shift(of_rows=False, deleted=tuple(sorted(self.positions[key] for key in gone)))
        shift(self.sheet, change)
        self.shifts.append(change)
        for key in gone:
            del self.columns[key]
        self.positions = {key: change.moved(self.positions[key]) for key in self.columns}
        self.last_column -= len(gone)

    def _delete_rows(self) -> None:
        wanted = {None, *self.table.ids}
        for row in self.rows:
            if row.refused and row.id not in wanted:  # what was typed there is stored nowhere else
                row.id = None
        gone = {row.number for row in self.rows if row.id not in wanted}
        self.rows = [row for row in self.rows if row.number not in gone]
        self._shift_rows(Shift(of_rows=True, deleted=tuple(sorted(gone))))
        self.last_row -= len(gone)

    def _shift_rows(self, change: Shift) -> None:
        shift(self.sheet, change)
        self.shifts.append(change)
        for row in self.rows:
            row.number = change.moved(row.number)

    def _write_headers(self, folded: Folded, hidden: Collection[str]) -> None:
        taken = {column.header for column in self.table.columns}
        for key, column in self.columns.items():
            if column.header in taken and key.startswith(EXTRA):  # if the table lacks it
                self.columns[key] = Column(key, f"{column.header} (yours)", parse=column.parse)
        for column in self.table.columns:
            self.columns[column.key] = column
            if column.key not in self.positions:
                self.last_column += 1
                self.positions[column.key] = self.last_column
                cells = self.table.cells(column.key)
                self.writer.put_header(self.header_row, self.last_column, column, cells)
        for key, column in self.columns.items():
            number = self.positions[key]
            shown = self.sheet.cell(self.header_row, number).value
            if comparable(shown) != comparable(column.header):
                self.writer.put(self.header_row, number, Column("header", ""), column.header)
            if key in hidden and self.sheet.sheet_state == "visible":
                self.sheet.column_dimensions[get_column_letter(number)].hidden = True
            choices = folded.standing.get(Place("", CHOICES + key, self.table.name), [])
            write_drop_down(self.sheet, number, self.header_row, column, shown_in(choices))

    def _add_rows(self) -> None:
        """At the bottom, but above the row of totals if the user has one."""
        present = {row.id for row in self.rows}
        missing = [name for name in self.table.ids if name not in present]
        start = self.last_row + 1
        if self.excel_table and self.excel_table.totalsRowCount:
            start = range_boundaries(self.excel_table.ref)[3] or start
            self._shift_rows(Shift(of_rows=True, inserted_before=start, inserted=len(missing)))
        self.rows += [SavedRow(number, {}, id=name) for number, name in enumerate(missing, start)]
        self.last_row += len(missing)

    def _write_cells(self) -> WrittenSheet:
        keys = sorted(self.columns, key=self.positions.__getitem__)
        places = {column.key: place for place, column in enumerate(self.table.columns)}
        # A column of the user's is not in the table once its last value is gone.
        layout = [(self.columns[key], self.positions[key], places.get(key)) for key in keys]
        values = dict(zip(self.table.ids, self.table.rows, strict=True))
        written = {}
        for row in self.rows:
            if not row.id:
                continue
            texts, cells = [], values[row.id]
            for column, number, place in layout:
                value = None if place is None else cells[place]
                text = as_written(column, value)
                texts.append(text)
                if self._must_write(row, column, text):
                    self._put(row, number, column, value)
            written[row.id.row or row.id.paper] = texts
        return WrittenSheet(
            self.sheet.title, {key: self.columns[key].header for key in keys}, written
        )

    def _must_write(self, row: SavedRow, column: Column, text: str) -> bool:
        key = column.key
        if key in row.refused or (key in row.formulas and key.startswith(EXTRA)):
            return False
        if key not in row.typed:
            return bool(text)
        return as_written(column, row.typed[key]) != text

    def _put(self, row: SavedRow, number: int, column: Column, value: Cell) -> None:
        cell = self.writer.put(row.number, number, column, value)
        if row.cells and isinstance(value, int | float) and not column.key.startswith(EXTRA):
            cell.number_format = "General"  # or 4.5 would show as 450% where 4.5% was typed

    def _write_remarks(self, folded: Folded) -> None:
        numbers: dict[RowId | None, int] = {row.id: row.number for row in reversed(self.rows)}
        numbers[HEADER] = self.header_row

        def cells_at(*places: Place) -> Iterator[Any]:
            for paper, key, table, row in places:
                number = numbers.get(RowId(paper, row))
                position = self.positions.get(VALUE if key == AMOUNT else key.removeprefix(COMMENT))
                if table == self.table.name and number and position:
                    yield self.sheet.cell(number, position)

        for place, standing in folded.standing.items():
            for cell in cells_at(place) if place.key.startswith(COMMENT) else ():
                write_comment(cell, standing)
        if self.is_saved:
            clear_tints(self.sheet, [CONFLICT_COLOUR, DOUBT_COLOUR])
        tint(self.sheet, cells_at(*(c.place for c in folded.conflicts)), CONFLICT_COLOUR)
        doubtful = (Place(r.paper, key, self.table.name, r.row) for r, key in self.table.doubtful)
        tint(self.sheet, cells_at(*doubtful), DOUBT_COLOUR)

    def _set_filter(self) -> None:
        last_row = max(self.last_row, self.header_row + 1)
        if self.excel_table:
            self._grow_table(last_row)
        elif not self.sheet.tables:  # Excel calls a filter over any table corrupt
            self.sheet.auto_filter.ref = self._area(1, last_row)

    def _area(self, left: int, bottom: int) -> str:
        right = max(self.positions.values())
        return f"{get_column_letter(left)}{self.header_row}:{get_column_letter(right)}{bottom}"

    def _grow_table(self, last_row: int) -> None:
        """After "Format as Table". Excel wants the table to name each column as its header does."""
        table, totals = self.excel_table, self.excel_table.totalsRowCount or 0
        left, _, _, bottom = range_boundaries(table.ref)
        left, bottom = left or 1, (bottom if totals else None) or last_row
        earlier = {column.name: column for column in table.tableColumns}
        columns = []
        for number in range(left, max(self.positions.values()) + 1):
            cell = self.sheet.cell(self.header_row, number)
            name = str(cell.value if cell.value is not None else f"Column {number}")
            cell.value, cell.data_type = name, "s"
            columns.append(earlier.get(name) or TableColumn(id=1, name=name))
            columns[-1].id = len(columns)
        table.ref, table.tableColumns, table.sortState = self._area(left, bottom), columns, None
        if table.autoFilter:
            table.autoFilter.ref = self._area(left, bottom - totals)
        self.sheet.auto_filter.ref = None
