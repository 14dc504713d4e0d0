"""Comments and drop-downs. They are stored like edits, so they reach every copy of the workbook."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from extractor.records.corrections import CHOICES, COMMENT, HIDDEN, Correction, Corrections, Place
from extractor.tables.table import Column, RowId, fit_for_cell
from extractor.tables.workbook.cells import comparable
from extractor.tables.workbook.intake import Intake
from extractor.tables.workbook.sheet import SavedSheet
from extractor.tables.workbook.shifting import LAST_ROW

HEADER = RowId("")
LONGEST_DROP_DOWN = 255  # Excel's limit, in characters


def comment_text(standing: list[Correction]) -> str:
    """Comments do not conflict: those that two people made on one cell are shown together."""
    texts = {str(c.value): c.by for c in standing if not c.is_withdrawn}
    if len(texts) == 1:
        return next(iter(texts))
    return "\n\n".join(f"{author}: {text}" if author else text for text, author in texts.items())


def read_remarks(intake: Intake, sheet: SavedSheet, strangers: set[str]) -> None:
    carried = intake.saved.corrections
    found = dict(_comments(sheet))
    in_sight = {HEADER, *(row.id for row in sheet.rows)}
    earlier = [
        c.place
        for c in carried.standing()
        if c.table == sheet.name
        and c.key.startswith(COMMENT)
        and c.key.removeprefix(COMMENT) in sheet.columns
        and RowId(c.paper, c.row) in in_sight
    ]
    for place in dict.fromkeys([*found, *earlier]):
        comment, seen = found.get(place), carried.at(place)
        text = comment.text if comment else ""
        if place.paper in strangers or comparable(text) == comparable(comment_text(seen)):
            continue
        if not comment:
            intake.bring_signed(seen[0].withdrawn().following(seen))
            continue
        header = sheet.columns[place.key.removeprefix(COMMENT)].header
        remark = Correction(**place._asdict(), header=header, cell=text, value=text)
        anchor = intake.anchor_of(place) or _anchor_of_a_new_row(intake, place)
        author = comment.author or intake.author
        remark = replace(remark, by=author, at=intake.saved.saved_at, anchor=anchor)
        intake.bring(remark.following(seen))

    for key, column in sheet.columns.items():
        is_hidden = sheet.sheet.column_dimensions[get_column_letter(sheet.positions[key])].hidden
        if is_hidden != carried.is_hidden(sheet.name, key):
            intake.take(Place("", HIDDEN + key, sheet.name), column.header, None, is_hidden, None)
        place = Place("", CHOICES + key, sheet.name)
        rule = _rule_for(sheet.sheet, sheet.positions[key], sheet.header_row)
        formula = rule.formula1 if rule and rule.type == "list" else ""
        known = [_formula(column.choices), *(c.value for c in carried.at(place))]
        if formula.startswith('"') and formula not in known:
            intake.take(place, column.header, formula, formula, None)
        elif not rule and len(known) > 1 and known[1]:
            intake.bring_signed(carried.at(place)[0].withdrawn().following(carried.at(place)))


def _anchor_of_a_new_row(intake: Intake, place: Place) -> Any:
    on_row = intake.merged.on_row(place.paper, place.row) if place.row else []
    return on_row[0].anchor if on_row else None


def _comments(sheet: SavedSheet) -> Iterator[tuple[Place, Any]]:
    top = sheet.grid[sheet.header_row]
    rows = [(HEADER, {key: top[number] for key, number in sheet.positions.items()})]
    rows += [(row.id, row.cells) for row in sheet.rows if row.id]
    for name, cells in rows:
        for key, cell in cells.items():
            if cell.comment:
                yield Place(name.paper, COMMENT + key, sheet.name, name.row), cell.comment


def write_comment(cell: Any, standing: list[Correction]) -> None:
    text = fit_for_cell(comment_text(standing))
    if comparable(text) != comparable(cell.comment and cell.comment.text):
        cell.comment = Comment(text, fit_for_cell(standing[0].by)) if text else None


def write_drop_down(
    sheet: Any, number: int, header_row: int, column: Column, table: str, corrections: Corrections
) -> None:
    """Theirs, else ours. A rule that the column already has is left as it is."""
    theirs = [c.value for c in corrections.at(Place("", CHOICES + column.key, table)) if c.value]
    formula = theirs[0] if theirs else _formula(column.choices)
    if formula and not _rule_for(sheet, number, header_row):
        # It offers the choices and refuses nothing: we name what we cannot understand.
        rule = DataValidation("list", formula, allow_blank=True, showErrorMessage=False)
        letter = get_column_letter(number)
        rule.add(f"{letter}{header_row + 1}:{letter}{LAST_ROW}")
        sheet.add_data_validation(rule)


def _formula(choices: tuple[str, ...]) -> str:
    joined = ",".join(choices)
    can_be_listed = not any(sign in choice for choice in choices for sign in ',"')
    return f'"{joined}"' if choices and can_be_listed and len(joined) <= LONGEST_DROP_DOWN else ""


def _rule_for(sheet: Any, number: int, header_row: int) -> Any:
    for rule in sheet.data_validations.dataValidation:
        for cells in rule.sqref.ranges:
            if cells.min_col <= number <= cells.max_col and cells.max_row > header_row:
                return rule
    return None
