"""Putting cells on worksheets."""

import re
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from extractor.paper import Cell
from extractor.tables.table import Column, Look, Number, Table, fit_for_cell
from extractor.tables.writers.openpyxl_insides import cells_of, copy_style, put_text, style_of, tint

LONGEST_LINK, MOST_LINKS, LONGEST_TITLE = 2000, 65_530, 31  # Excel's limits
MOST_LINES, LINE_HEIGHT = 10, 15
ROWS_SAMPLED_FOR_A_WIDTH = 300
CONFLICT_COLOUR, DOUBT_COLOUR = "F8C9C4", "FFF1C2"
NOTE = Column("note", "", widest=110)

_HEADER_FONT = Font("Calibri", 11, bold=True, color="FFFFFF")
_HEADER_FILL = PatternFill("solid", fgColor="24486B")
_READ_ONLY_HEADER_FILL = PatternFill("solid", fgColor="76828F")
_READ_ONLY_FONT = Font("Calibri", 11, color="5D6B79")
_READ_ONLY_FILL = PatternFill("solid", fgColor="F1F3F5")
_LINK_FONT = Font("Calibri", 11, color="0563C1", underline="single")


def new_workbook() -> Any:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "extractor"
    return book


def sheet_title(table_name: str) -> str:
    return table_name.replace("_", " ").capitalize()[:LONGEST_TITLE]


class SheetWriter:
    def __init__(self, sheet: Any, is_editable: bool = False) -> None:
        """On a sheet that people edit, the columns that they cannot edit are grey."""
        self.sheet, self.is_editable = sheet, is_editable
        self._styles: dict[tuple[str, bool], Any] = {}
        self._widths = {size.min: size.width for size in sheet.column_dimensions.values()}
        self._lines: dict[int, int] = {}  # that each row needs
        self._links = sum(bool(cell.hyperlink) for cell in cells_of(sheet).values())

    def put(self, row: int, number: int, column: Column, value: Cell) -> Any:
        cell = self.sheet.cell(row, number)
        if isinstance(value, str):
            put_text(cell, fit_for_cell(value))
            if column.look is Look.WRAPPED:
                self._make_room(row, number, value)
        else:
            cell.value = value
        if column.look is Look.LINK:
            self._link(cell, str(value))
        if not cell.has_style:
            # Without the quote prefix, Excel makes such text a formula when someone edits it.
            needs_prefix = isinstance(value, str) and value[:1] in ("=", "+", "-", "@")
            if (column.key, needs_prefix) not in self._styles:
                self._apply_look(cell, column)
                cell.quotePrefix = needs_prefix
                self._styles[column.key, needs_prefix] = style_of(cell)
            copy_style(self._styles[column.key, needs_prefix], cell)  # faster than part by part
        if isinstance(value, Number):
            cell.number_format = f"{0:.{value.decimals}f}"
        return cell

    def _make_room(self, row: int, number: int, text: str) -> None:
        width = 0.9 * (self._widths.get(number) or 30)
        if len(text) > width or "\n" in text:
            lines = sum(1 + int(len(line) / width) for line in text.split("\n"))
            self._lines[row] = max(self._lines.get(row, 0), min(lines, MOST_LINES))

    def _link(self, cell: Any, text: str) -> None:
        is_link = re.fullmatch(r"https?://\S+", text) and len(text) < LONGEST_LINK
        if is_link and self._links < MOST_LINKS:
            cell.hyperlink = cell.value
            self._links += 1
        elif cell.hyperlink:
            cell.hyperlink = None

    def _apply_look(self, cell: Any, column: Column) -> None:
        # "fill" keeps a long link from spilling over its neighbours.
        horizontal = "fill" if column.look is Look.LINK else None
        wraps = column.look in (Look.WRAPPED, Look.CODE)
        cell.alignment = Alignment(horizontal, "top", wrap_text=wraps)
        if column.look is Look.LINK:
            cell.font = _LINK_FONT
        if column.look is Look.CODE:
            cell.number_format = "@"
        if self.is_editable and not column.parse:
            cell.font, cell.fill = _READ_ONLY_FONT, _READ_ONLY_FILL

    def put_header(self, row: int, number: int, column: Column, cells: list[Cell]) -> None:
        cell = self.put(row, number, Column("header", "", parse=str), column.header)
        cell.font = _HEADER_FONT
        cell.fill = (
            _READ_ONLY_HEADER_FILL if self.is_editable and not column.parse else _HEADER_FILL
        )
        if self.is_editable and not column.parse:  # for its empty cells, which are not written
            self.sheet.column_dimensions[get_column_letter(number)].fill = _READ_ONLY_FILL
        sample = cells[:ROWS_SAMPLED_FOR_A_WIDTH]
        lengths = sorted(len(str(value)) for value in sample if value is not None)
        all_but_the_longest = lengths[len(lengths) * 19 // 20] if lengths else 0
        for_the_header = min(len(column.header), 22) + 4  # with room for the filter's button
        self.set_width(number, max(for_the_header, min(all_but_the_longest + 3, column.widest)))

    def put_note(self, number: int, note: str) -> None:
        """Beside the table, where no filter or reader takes it for a row."""
        self.set_width(number, NOTE.widest)
        self.put(1, number, NOTE, note)

    def set_width(self, number: int, width: float) -> None:
        self.sheet.column_dimensions[get_column_letter(number)].width = self._widths[number] = width

    def fit_rows(self) -> None:
        for row, lines in self._lines.items():  # not every program does so by itself
            size = self.sheet.row_dimensions[row]
            size.height = max(size.height or 0, LINE_HEIGHT * lines)


def add_sheet(book: Any, table: Table, position: int | None = None) -> Any:
    sheet = book.create_sheet(sheet_title(table.name), position)
    writer = SheetWriter(sheet)
    for number, column in enumerate(table.columns, start=1):
        writer.put_header(1, number, column, [row[number - 1] for row in table.rows])
    for row, cells in enumerate(table.rows, start=2):
        for number, (column, value) in enumerate(zip(table.columns, cells, strict=True), start=1):
            if value is not None:
                writer.put(row, number, column, value)
    in_doubt = (sheet.cell(row + 2, column + 1) for row, column in table.cells_in_doubt())
    tint(sheet, in_doubt, DOUBT_COLOUR)
    if table.note:
        writer.put_note(len(table.columns) + 2, table.note)
    writer.fit_rows()
    last_row = max(len(table.rows), 1) + 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.columns))}{last_row}"
    sheet.freeze_panes = "C2" if table.name in ("papers", "results") else "B2"
    return sheet
