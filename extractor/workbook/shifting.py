"""Deleting and inserting rows or columns as a spreadsheet does: all that refers to them follows."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import column_index_from_string, get_column_letter

from extractor.tables.writers.openpyxl_insides import cells_of

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
BROKEN = "#REF!"
_END = r"(?:\$?[A-Z]{1,3}\$?\d+)"
_REFERENCE = re.compile(rf"{_END}(?::{_END})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+")


@dataclass(frozen=True)
class Shift:
    of_rows: bool
    deleted: tuple[int, ...] = ()  # in order
    inserted_before: int = 0
    inserted: int = 0

    def moved(self, line: int) -> int:
        """Where a row or column goes. For a deleted one, where the next one goes."""
        after_insertion = self.inserted if line >= self.inserted_before else 0
        return line - bisect_left(self.deleted, line) + after_insertion

    def is_deleted(self, line: int) -> bool:
        place = bisect_left(self.deleted, line)
        return self.deleted[place : place + 1] == (line,)

    def reference(self, text: str, may_break: bool = True) -> str:
        """For A1, $A$1:B9, A:C or 1:3."""
        axis = re.compile(r"\d+" if self.of_rows else r"[A-Z]+")
        read = int if self.of_rows else column_index_from_string
        write = str if self.of_rows else get_column_letter
        lines = [read(found) for found in axis.findall(text)]
        if not lines:
            return text
        limit = LAST_ROW if self.of_rows else LAST_COLUMN
        first = self.moved(lines[0])
        last = limit if lines[-1] == limit else self.moved(lines[-1] + 1) - 1
        if last < first and may_break:
            return BROKEN
        ends = iter([first, min(max(first, last), limit)])
        return axis.sub(lambda _: write(next(ends)), text)

    def ranges(self, text: str) -> str:
        """For several references with spaces between; those that are gone are left out."""
        return " ".join(new for old in text.split() if (new := self.reference(old)) != BROKEN)


def shift(sheet: Any, change: Shift) -> None:
    if not (change.deleted or change.inserted):
        return
    _move_cells(sheet, change)
    _move_sizes(sheet, change)
    _move_ranges(sheet, change)
    for holder in sheet.parent.worksheets:
        _follow_in_formulas(holder, sheet, change)
    for names in [sheet.parent.defined_names, *(s.defined_names for s in sheet.parent.worksheets)]:
        for name in names.values():
            name.attr_text = shifted_formula(name.attr_text, None, sheet, change)


def _move_cells(sheet: Any, change: Shift) -> None:
    cells = cells_of(sheet)
    earlier = list(cells.items())
    cells.clear()
    for (row, column), cell in earlier:
        if change.is_deleted(row if change.of_rows else column):
            continue
        if change.of_rows:
            cell.row = min(change.moved(row), LAST_ROW)
        else:
            cell.column = change.moved(column)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
        cells[cell.row, cell.column] = cell


def _move_sizes(sheet: Any, change: Shift) -> None:
    sizes = sheet.row_dimensions if change.of_rows else sheet.column_dimensions
    earlier = list(sizes.values())
    sizes.clear()
    for size in earlier:
        line = size.index if change.of_rows else column_index_from_string(size.index)
        if change.is_deleted(line):
            continue
        if change.of_rows:
            size.index = min(change.moved(line), LAST_ROW)
        else:
            size.min, size.max = change.moved(line), change.moved(size.max or line)
            size.index = get_column_letter(size.min)
        sizes[size.index] = size


def _move_ranges(sheet: Any, change: Shift) -> None:
    drop_downs = sheet.data_validations.dataValidation
    for rule in drop_downs:
        rule.sqref = change.ranges(str(rule.sqref))
    sheet.data_validations.dataValidation = [rule for rule in drop_downs if rule.sqref]

    colourings, sheet.conditional_formatting = (
        sheet.conditional_formatting,
        ConditionalFormattingList(),
    )
    for colouring in colourings:
        for rule in colouring.rules if (cells := change.ranges(str(colouring.sqref))) else ():
            sheet.conditional_formatting.add(cells, rule)
    sheet.merged_cells = type(sheet.merged_cells)(change.ranges(str(sheet.merged_cells)))
    for table in sheet.tables.values():
        table.ref = change.reference(table.ref, may_break=False)


def _follow_in_formulas(holder: Any, sheet: Any, change: Shift) -> None:
    for cell in cells_of(holder).values():
        if cell.data_type != "f":
            continue
        if isinstance(cell.value, str):
            cell.value = shifted_formula(cell.value, holder, sheet, change)
        elif getattr(cell.value, "text", None):  # an array formula
            cell.value.text = shifted_formula(cell.value.text, holder, sheet, change)
            if holder is sheet:
                cell.value.ref = change.reference(cell.value.ref, may_break=False)

    # A rule is written for the first cell of its range, and holds for the next if that one goes.
    def following(formula: str) -> str:
        return formula and shifted_formula(formula, holder, sheet, change, may_break=False)

    for rule in holder.data_validations.dataValidation:
        rule.formula1, rule.formula2 = following(rule.formula1), following(rule.formula2)
    for colouring in holder.conditional_formatting:
        for rule in colouring.rules:
            rule.formula = list(map(following, rule.formula))


def shifted_formula(
    text: str, holder: Any, sheet: Any, change: Shift, may_break: bool = True
) -> str:
    """`holder` is the sheet that the formula is on, which a reference with no name means."""
    start = "=" if text.startswith("=") else ""
    try:
        tokens = Tokenizer("=" + text.removeprefix("=")).items
    except (TokenizerError, IndexError):
        return text
    for token in tokens:
        if (token.type, token.subtype) != (Token.OPERAND, Token.RANGE):
            continue
        name, sign, cells = token.value.rpartition("!")
        title = name.strip("'").replace("''", "'")
        is_about_it = title.casefold() == sheet.title.casefold() if name else holder is sheet
        if is_about_it and _REFERENCE.fullmatch(cells):
            token.value = name + sign + change.reference(cells, may_break)
    return start + "".join(token.value for token in tokens)
