"""Reading cells, and comparing them with what was written."""

import hashlib
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from extractor.paper import Cell
from extractor.tables.table import fit_for_cell

Grid = dict[int, dict[int, Any]]  # openpyxl's cells, by row and column


def grid_of(sheet: Any) -> Grid:
    """Only the cells that hold something."""
    from extractor.tables.writers.openpyxl_insides import cells_of

    grid: Grid = {}
    for (row, column), cell in cells_of(sheet).items():
        if cell.value is not None or cell.comment:
            grid.setdefault(row, {})[column] = cell
    return dict(sorted(grid.items()))


def as_stored(value: Any) -> Cell:
    """A value as JSON can hold it."""
    if isinstance(value, datetime | date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, int | float):
        return value
    return str(getattr(value, "text", value) or "").strip() or None


def as_typed(cell: Any) -> Cell:
    """What the person meant: they type 4.5%, and the spreadsheet stores 0.045."""
    value = cell.value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and "%" in cell.number_format.replace('"%"', "").replace("\\%", ""):
        return f"{value * 100:.12g}%"
    return as_stored(value)


def comparable(value: Any) -> str:
    """Blind to what programs change on their own: white space, escapes, a number's last digits."""
    if value is not None and not isinstance(value, str):
        value = as_stored(value)
    if value is None:
        return ""
    text = f"{value:.12g}" if isinstance(value, float) else fit_for_cell(str(value))
    if "_x" in text:
        text = text.replace("_x000D_", " ").replace("_x005F", "").replace("x005F_", "")
    is_one_tidy_line = text.isprintable() and "  " not in text
    return text.strip() if is_one_tidy_line else " ".join(text.split())


def mark(value: Any) -> str:
    """A short digest, for a cell whose text need not be known again."""
    text = comparable(value)
    return text and hashlib.blake2s(text.encode(), digest_size=4).hexdigest()


def mark_of_rows(rows: Iterable[Iterable[Any]]) -> str:
    """Sorting the rows does not change it."""
    lines = ("\t".join(comparable(cell) for cell in row if cell is not None) for row in rows)
    return hashlib.blake2s("\n".join(sorted(filter(str.strip, lines))).encode()).hexdigest()


def mark_of_sheet(sheet: Any) -> str:
    rows = grid_of(sheet).values()
    return mark_of_rows([cell.value for _, cell in sorted(row.items())] for row in rows)
