"""Tables: rows first, then one writer a format."""

import re
from dataclasses import dataclass

from extractor.paper import Cell

TABLE_NAMES = ("papers", "results", "benchmarks", "matrix")
LONGEST_CELL = 32_000  # Excel holds 32,767 UTF-16 units
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Table:
    """`brief` has the columns that fit on a printed page."""

    name: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    brief: tuple[str, ...] = ()

    def dicts(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def only(self, columns: list[str]) -> "Table":
        places = [self.columns.index(column) for column in columns]
        return Table(self.name, columns, [[row[n] for n in places] for row in self.rows], self.note)


def fit_for_cell(text: str) -> str:
    """Without what no spreadsheet can hold."""
    if not text.isprintable():
        text = _UNWRITABLE.sub(" ", text.replace("\r\n", "\n"))
    if len(text) > LONGEST_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return text
