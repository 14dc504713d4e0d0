"""Putting tables on worksheets."""

import re
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.cell_style import StyleArray
from openpyxl.utils import get_column_letter

from extractor.paper import Cell
from extractor.tables.table import Table, fit_for_cell

LONGEST_LINK = 2000
MOST_LINES = 10
_LINK_COLUMNS = ("Link", "Code")
# These stay on one line, or a single row would fill the screen.
_UNWRAPPED = ("Abstract", "Authors", "Venue", "DOI", "IDs", "Dropped", *_LINK_COLUMNS)
_WIDTHS = {"Title": 42, "Reported gains": 48, "Reported scores": 38, "Sentence": 90, "Used by": 70}


def new_workbook() -> Any:
    book = Workbook()
    book.remove(book.worksheets[0])
    return book


def _apply_look(cell: Any, header: str) -> None:
    wraps = header not in _UNWRAPPED
    # "fill" keeps a long link from spilling over its neighbours.
    cell.alignment = Alignment("fill" if header in _LINK_COLUMNS else None, "top", wrap_text=wraps)
    if header in _LINK_COLUMNS:
        cell.font = Font("Calibri", 11, color="0563C1", underline="single")
    if header == "ID":
        cell.number_format = "@"


class SheetWriter:
    def __init__(self, sheet: Any) -> None:
        self.sheet = sheet
        self._styles: dict[tuple[str, bool], Any] = {}
        self._widths = {
            column: size.width
            for size in sheet.column_dimensions.values()
            for column in range(size.min or 1, min(size.max or 0, sheet.max_column) + 1)
        }
        self._lines: dict[int, int] = {}  # that each row needs

    def put(self, row: int, column: int, header: str, value: Cell) -> Any:
        cell = self.sheet.cell(row, column)
        if isinstance(value, str):
            # Past openpyxl's setter, which is slow and takes some text for formulas or errors.
            cell._value, cell.data_type = fit_for_cell(value), "s"
            width = 0.9 * (self._widths.get(column) or 30)
            if header not in _UNWRAPPED and (len(value) > width or "\n" in value):
                lines = sum(1 + int(len(line) / width) for line in value.split("\n"))
                self._lines[row] = max(self._lines.get(row, 0), min(lines, MOST_LINES))
        else:
            cell.value = value
        if header in _LINK_COLUMNS:
            is_link = re.fullmatch(r"https?://\S+", str(value)) and len(str(value)) < LONGEST_LINK
            cell.hyperlink = cell.value if is_link else None
        if not cell.has_style:
            # Without the quote prefix, Excel makes such text a formula when someone edits it.
            key = header, isinstance(value, str) and value[:1] in ("=", "+", "-", "@")
            if key not in self._styles:
                _apply_look(cell, header)
                cell.quotePrefix = key[1]
                self._styles[key] = cell._style
            cell._style = StyleArray(self._styles[key])  # many times faster than setting each part
        return cell

    def put_header(self, row: int, column: int, table: Table, header: str) -> None:
        cell = self.put(row, column, "", header)
        cell.font = Font("Calibri", 11, bold=True, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor="24486B")
        place = table.columns.index(header)
        lengths = sorted(len(str(r[place])) for r in table.rows[:300] if r[place] is not None)
        typical = lengths[len(lengths) * 19 // 20] if lengths else 0
        width = max(min(len(header), 22) + 4, min(typical + 3, _WIDTHS.get(header, 30)))
        self.set_width(column, width)

    def set_width(self, column: int, width: float) -> None:
        self.sheet.column_dimensions[get_column_letter(column)].width = self._widths[column] = width

    def finish(self, header_row: int, columns: int, last_row: int, frozen_columns: int) -> None:
        for row, lines in self._lines.items():  # not every program fits rows by itself
            self.sheet.row_dimensions[row].height = 15 * lines
        corner = f"{get_column_letter(columns)}{max(last_row, header_row + 1)}"
        self.sheet.auto_filter.ref = f"A{header_row}:{corner}"
        if not self.sheet.freeze_panes:
            self.sheet.freeze_panes = f"{get_column_letter(frozen_columns + 1)}{header_row + 1}"


def add_sheet(book: Any, table: Table, position: int | None = None) -> Any:
    writer = SheetWriter(book.create_sheet(table.name.capitalize(), position))
    for column, header in enumerate(table.columns, start=1):
        writer.put_header(1, column, table, header)
    for number, row in enumerate(table.rows, start=2):
        for column, (header, value) in enumerate(zip(table.columns, row, strict=True), start=1):
            if value is not None:
                writer.put(number, column, header, value)
    if table.note:  # beside the table, where no filter or reader takes it for a row
        writer.set_width(len(table.columns) + 2, 110)
        writer.put(1, len(table.columns) + 2, "", table.note)
    frozen = 2 if table.name in ("papers", "results") else 1
    writer.finish(1, len(table.columns), len(table.rows) + 1, frozen)
    return writer.sheet
