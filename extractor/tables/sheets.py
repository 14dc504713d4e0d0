"""Putting tables on worksheets."""

import re
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.styles.cell_style import StyleArray
from openpyxl.utils import get_column_letter

from extractor.paper import Cell
from extractor.tables import Table, fit_for_cell

LONGEST_LINK = 2000
_LINK_COLUMNS = ("Link", "Code")
# These stay on one line, or a single row would fill the screen.
_UNWRAPPED = ("Abstract", "Authors", "Venue", "DOI", "IDs", "Used by", "Dropped", *_LINK_COLUMNS)
_WIDTHS = {"Title": 42, "Reported gains": 48, "Reported scores": 38, "Sentence": 90, "Used by": 70}


def new_workbook() -> Any:
    book = Workbook()
    book.remove(book.worksheets[0])
    return book


def _look(header: str) -> str:
    if header in _LINK_COLUMNS:
        return "link"
    return "id" if header == "ID" else "line" if header in _UNWRAPPED else "text"


class SheetWriter:
    def __init__(self, sheet: Any) -> None:
        self.sheet = sheet
        self._styles: dict[tuple[str, bool], Any] = {}
        top = Alignment(vertical="top", wrap_text=True)
        looks = [
            NamedStyle(
                "extractor header",
                font=Font("Calibri", 11, bold=True, color="FFFFFF"),
                fill=PatternFill("solid", fgColor="24486B"),
                alignment=Alignment(vertical="center", wrap_text=True),
            ),
            NamedStyle("extractor text", font=Font("Calibri", 11), alignment=top),
            NamedStyle("extractor id", font=Font("Calibri", 11), alignment=top, number_format="@"),
            NamedStyle("extractor line", Font("Calibri", 11), alignment=Alignment("left", "top")),
            NamedStyle(
                "extractor link",
                font=Font("Calibri", 11, color="0563C1", underline="single"),
                alignment=Alignment("fill", "top"),
            ),
        ]
        for look in looks:
            if look.name not in sheet.parent.named_styles:
                sheet.parent.add_named_style(look)

    def put(self, row: int, column: int, header: str, value: Cell) -> Any:
        cell = self.sheet.cell(row, column)
        if isinstance(value, str):
            # Past openpyxl's setter, which is slow and takes some text for formulas or errors.
            cell._value, cell.data_type = fit_for_cell(value), "s"
        else:
            cell.value = value
        if header in _LINK_COLUMNS:
            is_link = re.fullmatch(r"https?://\S+", str(value)) and len(str(value)) < LONGEST_LINK
            cell.hyperlink = cell.value if is_link else None
        if not cell.has_style:
            # Without the quote prefix, Excel makes such text a formula when someone edits it.
            key = header, isinstance(value, str) and value[:1] in ("=", "+", "-", "@")
            if key not in self._styles:
                cell.style, cell.quotePrefix = f"extractor {_look(header)}", key[1]
                self._styles[key] = cell._style
            cell._style = StyleArray(self._styles[key])  # several times faster than by name
        return cell

    def put_header(self, row: int, column: int, table: Table, header: str) -> None:
        self.put(row, column, "", header).style = "extractor header"
        place = table.columns.index(header)
        lengths = sorted(len(str(r[place])) for r in table.rows[:300] if r[place] is not None)
        typical = lengths[len(lengths) * 4 // 5] if lengths else 0
        width = max(min(len(header), 22) + 4, min(typical + 2, _WIDTHS.get(header, 30)))
        self.sheet.column_dimensions[get_column_letter(column)].width = width

    def finish(self, header_row: int, columns: int, last_row: int, frozen_columns: int) -> None:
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
    last_row = len(table.rows) + 1
    writer.finish(1, len(table.columns), last_row, 2 if table.name in ("papers", "results") else 1)
    if table.note:  # beside the table, where no filter or reader takes it for a row
        place = len(table.columns) + 2
        writer.put(1, place, "", table.note)
        writer.sheet.column_dimensions[get_column_letter(place)].width = 70
    return writer.sheet
