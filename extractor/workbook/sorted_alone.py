"""Noticing that one column was sorted without the others, which puts values on the wrong rows."""

from collections import Counter
from itertools import pairwise

from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.workbook.sheet import SavedRow, SavedSheet

# A person may well swap two values, or turn a few of yes and no around.
FEWEST_DISTINCT_VALUES = 3
TOO_MANY_FOR_CHANCE = 8
NEARLY_ALL = 0.8  # spreadsheets differ in how they order signs and digits


def check_rows_are_whole(sheet: SavedSheet) -> None:
    rows = list({row.id: row for row in sheet.rows if row.written}.values())
    changed = {key for row in rows for key in row.changed}
    moved = [key for key in sheet.columns if key in changed and _was_moved(sheet, rows, key)]
    if moved:
        # Where all the others seem to have moved, it is the one that names the rows.
        blamed = sheet.columns.get(moved[0] if len(moved) == 1 else sheet.identity)
        raise ExtractorError(
            f"the rows of its {sheet.sheet.title} sheet no longer match their IDs, as if the "
            f"column {blamed.header if blamed else 'ID'} had been sorted or moved alone; undo "
            "that in your spreadsheet program, or take a copy from backups/"
        )


def _was_moved(sheet: SavedSheet, rows: list[SavedRow], key: str) -> bool:
    changed = [row for row in rows if key in row.changed]
    # Within one paper, values may be put in another order on purpose.
    own = {(row.id and row.id.paper, row.written.get(key)) for row in changed}
    foreign = [row for row in changed if (row.id and row.id.paper, row.changed[key]) not in own]
    left = Counter(row.written.get(key, "") for row in changed)
    moved = Counter(row.changed[key] for row in foreign) & left
    del moved[""]
    if moved.total() < NEARLY_ALL * sum(bool(row.changed[key]) for row in foreign):
        return False
    if not sheet.columns[key].parse:
        return len(moved) >= 2  # nobody types in these

    first, last = changed[0].number, changed[-1].number
    span = [row.typed.get(key) for row in rows if first <= row.number <= last]
    signs = [
        len(moved) >= FEWEST_DISTINCT_VALUES,
        moved.total() >= TOO_MANY_FOR_CHANCE,
        _is_in_order(span),
    ]
    return sum(signs) >= 2


def _is_in_order(cells: list[Cell]) -> bool:
    keys = [
        (0, float(cell), "") if isinstance(cell, int | float) else (1, 0.0, cell.casefold())
        for cell in cells
        if cell is not None
    ]
    rises = [a < b for a, b in pairwise(keys) if a != b]
    return bool(rises) and max(rises.count(True), rises.count(False)) >= NEARLY_ALL * len(rises)
