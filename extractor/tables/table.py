"""A table, and its columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from extractor.edits.editor import Typing
from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.records.keys import BENCHMARKS, VALUE

LONGEST_CELL = 32_000  # Excel holds 32,767 UTF-16 units
_ONE_FOR_EACH_ROW = ("rows", "ids", "groups", "citations")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Look(Enum):
    WRAPPED = auto()
    ONE_LINE = auto()  # or a single row would fill the screen
    LINK = auto()
    CODE = auto()  # text, however much it looks like a number
    NUMBER = auto()


class Number(float):
    """It keeps its digits as they were printed, since 83.0 says more than 83."""

    decimals: int

    @classmethod
    def printed_as(cls, figure: str, size: float) -> "Number":
        number = cls(-size if figure.startswith(("-", "–")) else size)
        printed = re.search(r"\d*[.,](\d+)", figure)
        least = len(f"{size:.12f}".rstrip("0").partition(".")[2])
        has_its_digits = printed and float(printed[0].replace(",", ".")) == size
        number.decimals = len(printed[1]) if printed and has_its_digits else least
        return number

    def __str__(self) -> str:
        return f"{self:.{self.decimals}f}"


@dataclass(frozen=True)
class Column:
    """Edits refer to the `key`, which stays the same whatever the `header` says."""

    key: str
    header: str
    show: Callable[[Any], Cell] = lambda _: None
    # From a typed cell to a value for the record, or ValueError with advice. None: read-only.
    parse: Callable[[Cell], Any] | None = None
    choices: tuple[str, ...] = ()
    look: Look = Look.WRAPPED
    widest: int = 30  # characters
    in_print: tuple[str, str] | None = None  # its header, and what all its figures measure

    @property
    def heading(self) -> tuple[str, str]:
        return self.in_print or (self.header, "")

    def typing(self, cell: Cell, replaced: str = "") -> Typing:
        """What typing `cell` over that text means. Raises ValueError, with advice."""
        assert self.parse
        earlier = self.parse(f"{replaced};") if self.key == BENCHMARKS else None
        return Typing(self.key, self.header, cell, self.parse(cell), replaced, earlier)


class RowId(NamedTuple):
    paper: str
    row: str = ""  # where a paper has several


@dataclass
class Table:
    name: str
    columns: list[Column]
    rows: list[list[Cell]]
    ids: list[RowId] = field(default_factory=list)  # for each row, if rows belong to papers
    note: str = ""
    brief: tuple[str, ...] = ()  # the keys of the columns that fit on a printed page
    scope: str = ""  # the part of the note that says what is left out
    groups: list[str] = field(default_factory=list)  # for each row, the heading that it is under
    citations: list[str] = field(default_factory=list)  # for each row, the key to cite
    doubtful: list[tuple[RowId, str]] = field(default_factory=list)  # cells, by row and column key

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def dicts(self) -> list[dict[str, Cell]]:
        headers = self.headers
        return [dict(zip(headers, row, strict=True)) for row in self.rows]

    def cells(self, key: str) -> list[Cell]:
        place = [column.key for column in self.columns].index(key)
        return [row[place] for row in self.rows]

    def cells_in_doubt(self) -> list[tuple[int, int]]:
        """By the place of their row and column. A list's figure stands in for its Value."""
        rows = {name: place for place, name in enumerate(self.ids)}
        columns = {column.key: place for place, column in enumerate(self.columns)}
        if "figure" in columns:
            columns.setdefault(VALUE, columns["figure"])
        shown = ((r, key) for r, key in self.doubtful if r in rows and key in columns)
        return sorted({(rows[name], columns[key]) for name, key in shown})

    def only(self, keys: list[str]) -> "Table":
        places = list(map([column.key for column in self.columns].index, keys))
        columns = [self.columns[place] for place in places]
        return replace(self, columns=columns, rows=[[row[n] for n in places] for row in self.rows])

    def with_rows(self, places: list[int]) -> "Table":
        def chosen(items: list[Any]) -> list[Any]:
            return [items[place] for place in places] if items else []

        lists = {name: chosen(getattr(self, name)) for name in _ONE_FOR_EACH_ROW}
        return replace(self, **lists)  # type: ignore[arg-type]


def rows_for(subjects: list[Any], columns: list[Column]) -> list[list[Cell]]:
    shows = [column.show for column in columns]
    return [[show(subject) for show in shows] for subject in subjects]


def column_named(name: str, columns: list[Column]) -> Column | None:
    """In any case, but the same case wins."""
    found = [column for column in columns if column.header.casefold() == name.strip().casefold()]
    found.sort(key=lambda column: column.header != name.strip())
    return found[0] if found else None


def find_column(name: str, columns: list[Column]) -> Column:
    if column := column_named(name, columns):
        return column
    headers = ", ".join(dict.fromkeys(column.header for column in columns))
    raise ExtractorError(f"No column '{name.strip()}'. There are: {headers}.")


def fit_for_cell(text: str) -> str:
    """Without what no spreadsheet can hold."""
    if not text.isprintable():
        text = _UNWRITABLE.sub(" ", text.replace("\r\n", "\n"))
    if len(text) > LONGEST_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return text
