"""Comments and drop-downs. They are stored like edits, so they reach every copy of the workbook."""

from collections.abc import Iterator
from typing import Any

from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from extractor.edits.editor import Editor
from extractor.edits.events import Edit, Place, shown_in
from extractor.records.keys import CHOICES, COMMENT
from extractor.tables.table import Column, RowId, fit_for_cell
from extractor.workbook.cells import comparable
from extractor.workbook.sheet import SavedSheet
from extractor.workbook.shifting import LAST_ROW

HEADER = RowId("")
LONGEST_DROP_DOWN = 255  # Excel's limit, in characters


def comment_text(standing: list[Edit]) -> str:
    """Comments do not conflict: those that two people made on one cell are shown together."""
    texts = {str(edit.value): edit.by for edit in standing if edit.kind != "reset"}
    if len(texts) == 1:
        return next(iter(texts))
    return "\n\n".join(f"{author}: {text}" if author else text for text, author in texts.items())


def read_remarks(editor: Editor, sheet: SavedSheet) -> None:
    found = dict(_comments(sheet))
    in_sight = {HEADER, *(row.id for row in sheet.rows)}
    earlier = [
        place
        for place in editor.cells
        if place.table == sheet.name
        and place.key.startswith(COMMENT)
        and RowId(place.paper, place.row) in in_sight
    ]
    for place in dict.fromkeys([*found, *earlier]):
        comment = found.get(place)
        text = comment.text if comment else ""
        if comparable(text) == comparable(comment_text(editor.standing(place))):
            continue
        if comment:
            header = sheet.columns[place.key.removeprefix(COMMENT)].header
            editor.put(place, value=text, header=header, by=comment.author or editor.signature.by)
        else:
            editor.reset(place)

    for key, column in sheet.columns.items():
        place = Place("", CHOICES + key, sheet.name)
        rule = _rule_for(sheet.sheet, sheet.positions[key], sheet.header_row)
        formula = rule.formula1 if rule and rule.type == "list" else ""
        known = [_formula(column.choices), *(edit.value for edit in editor.standing(place))]
        if formula.startswith('"') and formula not in known:
            editor.put(place, value=formula, header=column.header)
        elif not rule and shown_in(editor.standing(place)):
            editor.reset(place)


def _comments(sheet: SavedSheet) -> Iterator[tuple[Place, Any]]:
    top = sheet.grid[sheet.header_row]
    rows = [(HEADER, {key: top[number] for key, number in sheet.positions.items()})]
    rows += [(row.id, row.cells) for row in sheet.rows if row.id]
    for name, cells in rows:
        for key, cell in cells.items():
            if cell.comment:
                yield Place(name.paper, COMMENT + key, sheet.name, name.row), cell.comment


def write_comment(cell: Any, standing: list[Edit]) -> None:
    text = fit_for_cell(comment_text(standing))
    if comparable(text) != comparable(cell.comment and cell.comment.text):
        cell.comment = Comment(text, fit_for_cell(standing[0].by)) if text else None


def write_drop_down(
    sheet: Any, number: int, header_row: int, column: Column, theirs: Edit | None
) -> None:
    """Theirs, else ours. A rule that the column already has is left as it is."""
    formula = theirs.value if theirs else _formula(column.choices)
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
