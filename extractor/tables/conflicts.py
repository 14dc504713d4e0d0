"""Conflicts in words: a line for the terminal, and a table for the workbook."""

from extractor.edits.events import Conflict, Edit
from extractor.edits.fold import Waiting
from extractor.markup import plain
from extractor.records.keys import PAPERS
from extractor.tables.table import Column, Look, Table, rows_for

HOW_TO_SETTLE = (
    "type the cell again, delete its row in the Conflicts sheet to keep what is shown, "
    "or choose in `extractor review`"
)


def cell_name(*edits: Edit) -> str:
    edit = max(edits, key=lambda edit: edit.header != "Row")
    if edit.place.table == PAPERS or not edit.anchor:
        return edit.header
    first = next(filter(None, edit.anchor.values.values()), "an added row")
    return f"{edit.header} of {plain(str(first))} in {edit.place.table.capitalize()}"


def _value(edit: Edit) -> str:
    if edit.kind == "reset":
        return "(undone)"
    return "(empty)" if edit.cell is None else str(edit.cell)


def _author(edit: Edit) -> str:
    return ", ".join(filter(None, [edit.by or edit.source, edit.at[:10]]))


def side_of(edit: Edit) -> str:
    return f"'{_value(edit)}' ({_author(edit) or 'here'})"


def described(conflict: Conflict) -> str:
    place, kept, other = conflict
    sides = f"shown {side_of(kept)}; other {side_of(other)}"
    return f"Conflict in {place.paper}, {cell_name(kept, other)}: {sides}"


def why_it_waits(waiting: Waiting) -> str:
    edit, why = waiting
    return f"Waiting in {edit.place.paper}, {cell_name(edit)}: {side_of(edit)}, as {why}"


ID_COLUMN = Column("conflict", "Conflict", lambda conflict: conflict.id, look=Look.CODE)
_COLUMNS = [
    Column("id", "ID", lambda conflict: conflict.place.paper, look=Look.CODE),
    Column("cell", "Cell", lambda conflict: cell_name(conflict.kept, conflict.other)),
    Column("kept", "Shown", lambda conflict: _value(conflict.kept), widest=40),
    Column("kept_by", "Shown by", lambda conflict: _author(conflict.kept)),
    Column("other", "Other", lambda conflict: _value(conflict.other), widest=40),
    Column("other_by", "Other by", lambda conflict: _author(conflict.other)),
    ID_COLUMN,
]


def conflicts_table(conflicts: list[Conflict]) -> Table:
    note = f"Two people changed one cell. To settle it, {HOW_TO_SETTLE}."
    return Table("conflicts", _COLUMNS, rows_for(conflicts, _COLUMNS), note=note)
