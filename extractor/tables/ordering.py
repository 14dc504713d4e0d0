"""Comparing cells as a person does: numbers as numbers, and whatever the case."""

import re
from collections.abc import Sequence

from extractor.paper import Cell
from extractor.tables.wording import BOUNDS

_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_DIGITS = re.compile(f"({_NUMBER})")
_BOUND = "|".join([*(f"{words} " for words in BOUNDS.values()), "[≥<≈]"])
_LEADING_NUMBER = re.compile(rf"(?:introduced;?\n)?(?:finding: )?(?:{_BOUND})?([-+]?(?:{_NUMBER}))")
NUMBERS, TEXTS, EMPTY = range(3)

Rank = tuple[int, float, list[str | float]]


def _value(number: str) -> float:
    return float(number.replace(",", ""))


def rank(cell: Cell) -> Rank:
    """A figure counts by its number. So does a number within a text: Net2 precedes Net10."""
    if isinstance(cell, int | float):
        return NUMBERS, cell, []
    text = (cell or "").strip().casefold()
    if not text:
        return EMPTY, 0, []
    if leading := _LEADING_NUMBER.match(text):
        return NUMBERS, _value(leading[1]), _pieces(text[leading.end() :])
    return TEXTS, 0, _pieces(text)


def _pieces(text: str) -> list[str | float]:
    """Texts and numbers by turns, so that a text is never compared with a number."""
    pieces = _DIGITS.split(text) if text else []
    return [_value(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def sorted_places(places: list[int], cells: Sequence[Cell], is_descending: bool) -> list[int]:
    """Either way, numbers come first and empty cells last. Equal cells keep their order."""
    ranks = list(map(rank, cells))
    ordered = sorted(places, key=ranks.__getitem__, reverse=is_descending)
    return sorted(ordered, key=lambda place: ranks[place][0])
