"""Rows that a person added to a list, such as a figure from the full paper."""

from typing import Any

from extractor.paper import Cell
from extractor.records.corrections import FIELD, REMOVED, Place
from extractor.records.rows import RESULTS, RowList, new_row
from extractor.tables.amounts import VALUE
from extractor.tables.table import RowId
from extractor.tables.workbook.intake import Intake
from extractor.tables.workbook.sheet import SavedSheet


def take_new_row(
    intake: Intake, sheet: SavedSheet, paper: str, values: dict[str, Any], typed: dict[str, Cell]
) -> RowId | None:
    """`values` and `typed` are by key. None if the row lacks what it is about."""
    row_list = intake.saved.tables.row_lists[sheet.name]
    if (VALUE if row_list.has_figure else FIELD + row_list.lead.name) not in values:
        return None
    field = row_list.lists[0].name
    if row_list.table == RESULTS and intake.saved.tables.schema.has_paper_fields:
        compares = values.get(FIELD + "direction") or values.get(FIELD + "baseline")
        field = "reported_gains" if compares else "reported_scores"  # unless Type says otherwise
    headers = {key: column.header for key, column in sheet.columns.items()}
    cells = {key: (headers.get(key, "Value"), typed.get(key, v), v) for key, v in values.items()}
    return add_row(intake, row_list, paper, field, cells)


def add_row(
    intake: Intake,
    row_list: RowList,
    paper: str,
    field: str,
    cells: dict[str, tuple[str, Cell, Any]],
) -> RowId:
    """`cells` has a header, the cell and its value for each key."""
    values = {key: value for key, (_, _, value) in cells.items()}
    used = {place.row for place in intake.saved.corrections.places_of(paper)}
    subjects = _subjects_still_there(intake, row_list, paper)
    name, anchor = new_row(row_list, paper, field, values, used, subjects)
    for key, (header, cell, value) in cells.items():
        intake.take(Place(paper, key, row_list.table, name), header, cell, value, "", anchor=anchor)
    return RowId(paper, name)


def _subjects_still_there(intake: Intake, row_list: RowList, paper: str) -> list[object]:
    return [
        row_list.subject(anchor.item)
        for name, anchor in intake.saved.rows_of(row_list.table, paper).items()
        if not intake.merged.at(Place(paper, REMOVED, row_list.table, name))
    ]
