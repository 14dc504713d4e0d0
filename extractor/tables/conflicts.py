"""Conflicts in words: a line for the terminal, and a table for the workbook."""

from extractor.markup import plain
from extractor.records.corrections import PAPERS, Conflict, Correction
from extractor.tables.table import Column, Look, Table, rows_for

HOW_TO_SETTLE = (
    "type the cell again, delete its row in the Conflicts sheet to keep what is shown, "
    "or choose in `extractor review`"
)


def conflict_id(conflict: Conflict) -> str:
    return f"c{conflict.other.id}"


def cell_name(conflict: Conflict) -> str:
    edit = max(conflict, key=lambda correction: correction.header != "Row")
    if edit.table == PAPERS or not edit.anchor:
        return edit.header
    first = next((value for value in edit.anchor.item.values() if value), "an added row")
    return f"{edit.header} of {plain(str(first))} in {edit.table.capitalize()}"


def _value(correction: Correction) -> str:
    if correction.is_withdrawn:
        return "(undone)"
    return "(empty)" if correction.cell is None else str(correction.cell)


def _author(correction: Correction) -> str:
    return ", ".join(filter(None, [correction.by or correction.source, correction.at[:10]]))


def side_of(correction: Correction) -> str:
    return f"'{_value(correction)}' ({_author(correction) or 'here'})"


def described(conflict: Conflict) -> str:
    kept, other = map(side_of, conflict)
    return f"Conflict in {conflict.kept.paper}, {cell_name(conflict)}: shown {kept}; other {other}"


ID_COLUMN = Column("conflict", "Conflict", conflict_id, look=Look.CODE)
_COLUMNS = [
    Column("id", "ID", lambda conflict: conflict.kept.paper, look=Look.CODE),
    Column("cell", "Cell", cell_name),
    Column("kept", "Shown", lambda conflict: _value(conflict.kept), widest=40),
    Column("kept_by", "Shown by", lambda conflict: _author(conflict.kept)),
    Column("other", "Other", lambda conflict: _value(conflict.other), widest=40),
    Column("other_by", "Other by", lambda conflict: _author(conflict.other)),
    ID_COLUMN,
]


def conflicts_table(conflicts: list[Conflict]) -> Table:
    note = f"Two people changed one cell. To settle it, {HOW_TO_SETTLE}."
    return Table("conflicts", _COLUMNS, rows_for(conflicts, _COLUMNS), note=note)
