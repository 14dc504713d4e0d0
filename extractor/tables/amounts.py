"""The cells that hold a figure's numbers: Value, High, Unit and Bound."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from extractor.grounding.bounds import read_bound
from extractor.grounding.figures import MEASURE as MEASURE_WORDS
from extractor.grounding.figures import read_figures
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.corrections import FIELD
from extractor.records.row_edits import MEASURE, SIGN
from extractor.tables.fields import parse_text
from extractor.tables.table import Column
from extractor.tables.wording import BOUNDS

VALUE = FIELD + "value"
_UNITS = {unit: unit for unit in ("percent", "points", "times", "other")}
_UNIT_SIGNS = {"%": "percent", "pp": "points", "pts": "points", "x": "times", "×": "times"}
_BOUNDS = {"exact": "exact"} | {words: bound for bound, words in BOUNDS.items()}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
_MAY_BE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])")


class Cells(dict[str, Any]):
    """Values by key, for one typed cell that says several things, as "up to 4.5%" does."""


def one_of(
    words: Mapping[str, str], also: Mapping[str, str], empty: str | None
) -> Callable[[Cell], Any]:
    def parse(cell: Cell) -> str | None:
        text = parse_text(cell).lower().replace("_", " ")
        if text and text not in words and text not in also:
            raise ValueError(f"use one of: {', '.join(words)}")
        return {**also, **words}.get(text, empty)

    return parse


def parse_value(cell: Cell) -> Cells:
    """A number, perhaps with a bound, range or unit."""
    is_a_number = isinstance(cell, int | float) and not isinstance(cell, bool)
    cells = Cells({VALUE: float(cell or 0)}) if is_a_number else _parse_figure(parse_text(cell))
    if cells[VALUE] < 0:
        cells[FIELD + SIGN] = "-"
    elif parse_text(cell).startswith("+"):
        cells[FIELD + SIGN] = "+"
    return cells


def _parse_figure(typed: str) -> Cells:
    text = _DECIMAL_COMMA.sub(".", plain(typed)).removeprefix("+")
    if "±" in text or "+/-" in text:
        raise ValueError("put the spread in a column of your own")
    if not text:
        raise ValueError("a figure needs a value; delete its row to remove it")
    if _MAY_BE_THOUSANDS.search(text):
        raise ValueError("the comma could mark thousands or decimals; use a point, or none")
    reading = max(read_figures(text), key=lambda r: r.end - r.start, default=None)
    if not reading:
        raise ValueError("type a number, such as 2.25, 4.5% or 0.8 dB")
    bound, after = read_bound(text, reading), text[reading.end :]
    is_understood = (bound != "exact" or not reading.start) and (
        not after or (reading.unit == "other" and MEASURE_WORDS.fullmatch(after))
    )
    if not is_understood or any(c.isdigit() for c in text[: reading.start]):
        raise ValueError("type one number or range, such as 2.25, up to 4.5%, 3-6x or 0.8 dB")

    sign = -1 if text[reading.start] in "-–" else 1
    cells = Cells({VALUE: sign * reading.value})
    if reading.high is not None:
        cells[FIELD + "high"] = reading.high
    if reading.unit != "other" or after:
        cells[FIELD + "unit"] = reading.unit
    if after:
        cells[FIELD + MEASURE] = after.strip()
    if bound != "exact":
        cells[FIELD + "bound"] = bound
    return cells


def _parse_high(cell: Cell) -> float | None:
    return abs(parse_value(cell)[VALUE]) if parse_text(cell) else None


def amount_columns(item_of: Callable[[Any], Mapping[str, Any]]) -> list[Column]:
    def bound(row: Any) -> Cell:
        stored: str = item_of(row)["bound"]
        return BOUNDS.get(stored, stored)

    return [
        Column(VALUE, "Value", lambda row: item_of(row)["value"], parse_value),
        Column(FIELD + "high", "High", lambda row: item_of(row)["high"], _parse_high),
        Column(
            FIELD + "unit",
            "Unit",
            show=lambda row: item_of(row)["unit"],
            parse=one_of(_UNITS, also=_UNIT_SIGNS, empty="other"),
            choices=tuple(_UNITS),
        ),
        Column(
            FIELD + "bound",
            "Bound",
            show=bound,
            parse=one_of(_BOUNDS, also={}, empty="exact"),
            choices=tuple(_BOUNDS),
        ),
    ]
