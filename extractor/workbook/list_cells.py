"""Typing in a Papers cell that lists rows, such as Reported gains, one to a line.

Each line is an edit to its own row, so that changing one leaves the other figures as they are.
"""

import re
from typing import NamedTuple

from extractor.edits.amounts import Parts, amount_in
from extractor.edits.editor import Editor, Typing
from extractor.edits.events import Place
from extractor.paper import Cell
from extractor.records.keys import AMOUNT, FIELD, VALUE
from extractor.records.rows import RowList
from extractor.tables.fields import as_words, parse_text
from extractor.tables.table import Column
from extractor.tables.wording import figure_in_full
from extractor.workbook.cells import comparable

_FIRST_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Taken(NamedTuple):
    is_by_line: bool  # if not, all of the cell was replaced, and it is plain text
    has_free_text: bool = False


def list_in(column: Column, editor: Editor) -> RowList | None:
    lists = editor.row_lists.values()
    return next((each for each in lists if column.key in [FIELD + n for n in each.names]), None)


def take_lines(editor: Editor, row_list: RowList, place: Place, cell: Cell) -> Taken:
    field = place.key.removeprefix(FIELD)
    history = [edit for edit in editor.log.edits_to(place.paper) if edit.place == place]
    if editor.standing(place) and history and history[0].replaced == comparable(cell):
        editor.reset(place)  # the original lines were typed back
        return Taken(is_by_line=True)

    written = _lines_as_written(editor, row_list, place.paper, field)
    kept, renumbered, added = _compare(written, parse_text(cell), row_list)
    is_by_line = bool(kept or renumbered)
    for name in written:
        row = Place(place.paper, "", row_list.table, name)
        if name in renumbered:
            old, new = renumbered[name]
            editor.type(row, [Typing(VALUE, "Value", new, Parts(value=new), comparable(old))])
        elif name not in kept and (is_by_line or editor.standing_in(row)):
            editor.remove(row)
    for line in added if is_by_line else ():
        typing = Typing(FIELD + row_list.lead, "Row", line, line)
        if row_list.has_figure:
            amount = amount_in(row_list.blank(field), row_list.lead) | {"figure": line}
            typing = Typing(AMOUNT, "Value", line, amount)
        editor.add(place.paper, row_list.table, [typing], field)
    return Taken(is_by_line, has_free_text=bool(added))


def _lines_as_written(editor: Editor, row_list: RowList, paper: str, field: str) -> dict[str, str]:
    """By the row's id."""
    node = row_list.lists[row_list.names.index(field)]
    rows = {
        name: row for name, row in editor.rows_of(paper, row_list).items() if row.field == field
    }
    return {
        name: comparable(
            figure_in_full(row.values) if row_list.is_results else as_words(node, row.values)
        )
        for name, row in rows.items()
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
                renumbered[name] = float(old[0]), float(new[0])
                lines.remove(line)
                break
    return kept, renumbered, lines


def _around(number: re.Match[str]) -> tuple[str, str]:
    return number.string[: number.start()], number.string[number.end() :]
