"""What --where asks of a column."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.records.keys import EXTRA
from extractor.tables.ordering import EMPTY, NUMBERS, Rank, rank
from extractor.tables.papers import INTRODUCED
from extractor.tables.table import Column, column_named, find_column

_SIGN = re.compile(r"!=|>=|<=|[=~<>]")


@dataclass
class Conditions:
    """Those on one column. Any may hold, but each != must, and two bounds make a range."""

    column: Column
    spellings: Callable[[str], Iterable[str]] = lambda text: [text]  # what a name may stand for
    values: dict[str, list[str]] = field(default_factory=dict)  # by sign

    def hold_for(self, cell: Cell) -> bool:
        if any(self._equals(cell, value) for value in self.values.get("!=", ())):
            return False
        text = _text(cell).casefold()
        alternatives = [self._equals(cell, value) for value in self.values.get("=", ())]
        alternatives += [value.casefold() in text for value in self.values.get("~", ())]
        alternatives += self._bounds_met(cell)
        return any(alternatives) or not alternatives

    def _equals(self, cell: Cell, value: str) -> bool:
        if isinstance(cell, int | float) and rank(cell) == rank(value):
            return True
        separators = "[;,\n]" if self.column.key.startswith(EXTRA) else "[;\n]"
        items = [_text(cell), *re.split(separators, _text(cell))]
        items += [item.removesuffix(INTRODUCED) for item in items]
        found = {name.casefold() for item in items for name in self.spellings(item.strip())}
        return any(name.casefold() in found for name in self.spellings(value))

    def _bounds_met(self, cell: Cell) -> list[bool]:
        lower = [(sign, rank(v)) for sign in (">", ">=") for v in self.values.get(sign, ())]
        upper = [(sign, rank(v)) for sign in ("<", "<=") for v in self.values.get(sign, ())]
        above, below = ([_is(rank(cell), *bound) for bound in side] for side in (lower, upper))
        is_a_range = lower and upper and min(r for _, r in lower) <= max(r for _, r in upper)
        return [any(above) and any(below)] if is_a_range else above + below


def _is(cell: Rank, sign: str, bound: Rank) -> bool:
    if cell[0] != bound[0] or cell[0] == EMPTY:
        return False
    if bound[0] == NUMBERS and not bound[2]:  # a bare number is compared with the number alone
        cell = (NUMBERS, cell[1], [])
    if cell == bound:
        return "=" in sign
    return cell > bound if ">" in sign else cell < bound


def _text(cell: Cell) -> str:
    return "" if cell is None else str(cell).strip()


def parse_conditions(texts: Iterable[str], columns: list[Column]) -> list[Conditions]:
    by_column: dict[Column, Conditions] = {}
    for text in texts:
        signs = list(_SIGN.finditer(text))
        if not signs:
            raise ExtractorError(
                f"--where takes COLUMN=VALUE, or !=, >=, <= or ~ in between, not '{text}'."
            )
        # A header may hold one of the signs itself.
        sign = next((s for s in signs if column_named(text[: s.start()], columns)), signs[0])
        column = find_column(text[: sign.start()], columns)
        conditions = by_column.setdefault(column, Conditions(column))
        conditions.values.setdefault(sign[0], []).append(text[sign.end() :].strip())
    return list(by_column.values())
