"""The cells that hold a figure's numbers: Value, High, Unit and Bound."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from extractor.edits.amounts import Parts
from extractor.grounding.bounds import read_bound
from extractor.grounding.figures import MEASURE, read_figures
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.keys import FIELD, VALUE
from extractor.tables.fields import parse_text
from extractor.tables.table import Column
from extractor.tables.wording import BOUNDS

_UNITS = {unit: unit for unit in ("percent", "points", "times", "other")}
_UNIT_SIGNS = {"%": "percent", "pp": "points", "pts": "points", "x": "times", "×": "times"}
_BOUNDS = {"exact": "exact"} | {words: bound for bound, words in BOUNDS.items()}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
_MAY_BE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])")


def one_of(
    words: Mapping[str, str], also: Mapping[str, str], empty: str | None
) -> Callable[[Cell], Any]:
    def parse(cell: Cell) -> str | None:
        text = parse_text(cell).lower().replace("_", " ")
        if text and text not in words and text not in also:
            raise ValueError(f"use one of: {', '.join(words)}")
        return {**also, **words}.get(text, empty)

    return parse


def parse_value(cell: Cell) -> Parts:
    """A number, perhaps with a bound, range or unit."""
    is_a_number = isinstance(cell, int | float) and not isinstance(cell, bool)
    parts = Parts(value=abs(float(cell or 0))) if is_a_number else _parse_figure(parse_text(cell))
    if parse_text(cell).startswith(("-", "+")):
        parts["sign"] = parse_text(cell)[0]
    return parts


def _parse_figure(typed: str) -> Parts:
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
        not after or (reading.unit == "other" and MEASURE.fullmatch(after))
    )
    if not is_understood or any(c.isdigit() for c in text[: reading.start]):
        raise ValueError("type one number or range, such as 2.25, up to 4.5%, 3-6x or 0.8 dB")

    parts = Parts(value=reading.value)
    if text[reading.start] in "-–":
        parts["sign"] = "-"
    if reading.high is not None:
        parts["high"] = reading.high
    if reading.unit != "other" or after:
        parts["unit"] = reading.unit
    if after:
        parts["measure"] = after.strip()
    if bound != "exact":
        parts["bound"] = bound
    return parts


def _parse_high(cell: Cell) -> Parts:
    return Parts(high=parse_value(cell)["value"] if parse_text(cell) else None)


def amount_columns(values_of: Callable[[Any], Mapping[str, Any]]) -> list[Column]:
    unit, bound = one_of(_UNITS, _UNIT_SIGNS, empty="other"), one_of(_BOUNDS, {}, empty="exact")
    return [
        Column(VALUE, "Value", lambda row: values_of(row)["value"], parse_value),
        Column(FIELD + "high", "High", lambda row: values_of(row)["high"], _parse_high),
        Column(
            FIELD + "unit",
            "Unit",
            show=lambda row: values_of(row)["unit"],
            parse=lambda cell: Parts(unit=unit(cell)),
            choices=tuple(_UNITS),
        ),
        Column(
            FIELD + "bound",
            "Bound",
            show=lambda row: BOUNDS.get(values_of(row)["bound"], values_of(row)["bound"]),
            parse=lambda cell: Parts(bound=bound(cell)),
            choices=tuple(_BOUNDS),
        ),
    ]
