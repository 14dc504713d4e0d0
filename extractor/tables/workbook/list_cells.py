"""Typing in a Papers cell that lists rows, such as Reported gains, one to a line.

Each line is an edit to its own row, so that changing one leaves the other figures as they are.
"""

import re

from extractor.paper import Cell
from extractor.records.corrections import FIELD, Place
from extractor.records.rows import FIGURE_TYPES, RowList
from extractor.tables.amounts import VALUE
from extractor.tables.fields import as_words, parse_text
from extractor.tables.table import Column
from extractor.tables.wording import figure_in_full
from extractor.tables.workbook.cells import comparable
from extractor.tables.workbook.intake import Intake
from extractor.tables.workbook.new_rows import add_row
from extractor.tables.writers.xlsx import sheet_title

_FIRST_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def take_list_cell(intake: Intake, place: Place, column: Column, cell: Cell) -> bool:
    """False if the cell is no list of rows, or all of it was replaced: it is then plain text."""
    field = place.key.removeprefix(FIELD)
    holders = intake.saved.tables.row_lists.values()
    row_list = next((r for r in holders if field in [node.name for node in r.lists]), None)
    if not row_list or not place.key.startswith(FIELD):
        return False

    written = _lines_as_written(intake, row_list, place.paper, field)
    kept, renumbered, added = _compare(written, parse_text(cell), row_list)
    is_by_line = bool(kept or renumbered)
    for name in written.keys() - kept - renumbered.keys():
        if is_by_line or intake.saved.corrections.on_row(place.paper, name):
            intake.remove_row(place.paper, row_list.table, name, written[name])
    for name, (old, new) in renumbered.items():
        value = Place(place.paper, VALUE, row_list.table, name)
        intake.take(value, "Value", new, new, comparable(old))
    for line in added if is_by_line else ():
        cells = {FIELD + row_list.lead.name: (column.header, line, line)}
        add_row(intake, row_list, place.paper, field, dict(cells))
    if added and row_list.table in intake.saved.snapshot.editable:
        intake.notices.append(
            f"what you typed under {column.header} of {place.paper} is kept as text; "
            f"to get it into the other tables, edit it in the {sheet_title(row_list.table)} sheet"
        )
    return is_by_line


def _lines_as_written(intake: Intake, row_list: RowList, paper: str, field: str) -> dict[str, str]:
    """By the row's id."""
    [node] = [node for node in row_list.lists if node.name == field]
    is_a_figure = field in FIGURE_TYPES and intake.saved.tables.schema.has_paper_fields
    return {
        name: comparable(figure_in_full(row.item) if is_a_figure else as_words(node, row.item))  # type: ignore[arg-type]
        for name, row in intake.saved.rows_of(row_list.table, paper).items()
        if row.field == field
    }


def _compare(
    written: dict[str, str], text: str, row_list: RowList
) -> tuple[set[str], dict[str, tuple[float, float]], list[str]]:
    """The rows whose line is as it was, those whose number alone changed, and the new lines."""
    lines = [line for line in map(comparable, text.split("\n")) if line]
    kept = set()
    for name, line in written.items():
        if line in lines:
            kept.add(name)
            lines.remove(line)
    renumbered = {}
    for name in [name for name in written if name not in kept and row_list.has_figure]:
        old = _FIRST_NUMBER.search(written[name])
        for line in lines:
            new = _FIRST_NUMBER.search(line)
            if old and new and _around(old) == _around(new):
                sign = -1 if line[: new.start()].endswith(("-", "–")) else 1
                renumbered[name] = float(old[0]), sign * float(new[0])
                lines.remove(line)
                break
    return kept, renumbered, lines


def _around(number: re.Match[str]) -> tuple[str, str]:
    return number.string[: number.start()], number.string[number.end() :]
