"""A grid as rows of methods and columns of measures, which for some tables means turning it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from extractor.grid import Grid, figure_in, value_of
from extractor.own_results.vocabulary import PARTS_TITLE

Address = tuple[int, int]  # row and column in the grid

_NO_RESULT = ("N/A", "n/a", "NA", "OOM", "nan", "NaN")
_AMOUNT = re.compile(r"[\d∼~<>][\d.,^ ×x+/()%]*(?:[KMGBTkms]|[MG]B|ms|img/s)?[\d.,^ ×x+/()%]*")


class Axis(NamedTuple):
    """A column or a row of labels, such as the one headed "Dataset"."""

    title: str
    labels: frozenset[str]


@dataclass(eq=False)
class Line:
    """A row or a column that has figures."""

    number: int
    axes: dict[str, Axis]  # by its labels, from the outermost
    heading: str  # of its group of rows
    figures: dict[Address, str]

    @cached_property
    def labels(self) -> list[str]:
        return list(self.axes)

    @cached_property
    def text(self) -> str:
        return " ".join(self.labels)

    @cached_property
    def all_labels(self) -> list[str]:
        return [self.heading, *self.labels] if self.heading else self.labels

    @property
    def last_label(self) -> str:
        return self.labels[-1] if self.labels else ""

    @cached_property
    def values(self) -> dict[Address, float]:
        return {address: value_of(figure) for address, figure in self.figures.items()}


@dataclass(eq=False)
class View:
    grid: Grid
    is_turned: bool
    methods: list[Line]
    measures: list[Line]

    def address(self, method: Line, measure: Line) -> Address:
        if self.is_turned:
            return measure.number, method.number
        return method.number, measure.number

    def labels_at(self, depth: int) -> list[str]:
        """Those of the measures, counted from the innermost."""
        return [m.all_labels[-1 - depth] for m in self.measures if len(m.all_labels) > depth]

    @cached_property
    def bold(self) -> set[Address]:
        return set(self.grid.bold)


def views_of(grid: Grid) -> list[View]:
    """As it stands, and turned. None if it has no figures."""
    body = [n for n in range(grid.header_rows, len(grid.cells)) if n not in grid.headings]
    cells = [[grid.cells[row][n] for row in body] for n in range(len(grid.column_edges) - 1)]
    numeric = [n for n, column in enumerate(cells) if _is_numeric(column)]
    naming = [
        n for n in range(max(numeric, default=0)) if n not in numeric and _has_names(cells[n])
    ]
    figures = {(r, n): text for r in body for n in numeric if (text := figure_in(grid.cells[r][n]))}

    header_rows, first_heading = grid.cells[: grid.header_rows], ""
    if any(PARTS_TITLE.match(grid.cells[row][0]) for row in grid.headings):
        titles = [row for row in header_rows if PARTS_TITLE.match(row[-1])]
        header_rows = [row for row in header_rows if row not in titles]
        first_heading = titles[0][-1] if titles else ""  # which stands above the header

    stubs = {n: Axis(" ".join(row[n] for row in header_rows), frozenset(cells[n])) for n in naming}
    rows = []
    for row in body:
        axes = {grid.cells[row][n]: stubs[n] for n in naming if _has_words(grid.cells[row][n])}
        headings = [
            first_heading,
            *(grid.cells[above][0] for above in grid.headings if above < row),
        ]
        if own := {address: figure for address, figure in figures.items() if address[0] == row}:
            rows.append(Line(row, axes, headings[-1], own))
    header = [_without_sizes([row[n] for n in numeric]) for row in header_rows]
    tops = [
        Axis(row[0], frozenset(labels)) for row, labels in zip(header_rows, header, strict=True)
    ]
    columns = []
    for place, column in enumerate(numeric):
        axes = {row[place]: top for row, top in zip(header, tops, strict=True) if row[place]}
        own = {address: figure for address, figure in figures.items() if address[1] == column}
        columns.append(Line(column, axes, "", own))
    return [View(grid, False, rows, columns), View(grid, True, columns, rows)] if rows else []


def _has_words(cell: str) -> bool:
    return bool(re.search(r"[^\W_]", cell))


def _texts(column: list[str]) -> list[str]:
    return [cell for cell in column if _has_words(cell) and not figure_in(cell)]


def _is_numeric(column: list[str]) -> bool:
    texts = [text for text in _texts(column) if text not in _NO_RESULT]
    return sum(bool(figure_in(cell)) for cell in column) > len(texts)


def _has_names(column: list[str]) -> bool:
    """As against sizes, such as 25M."""
    texts = _texts(column)
    return 2 * sum(map(_is_an_amount, texts)) <= len(texts)


def _is_an_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) or all(map(_AMOUNT.fullmatch, text.split()))


def _without_sizes(labels: list[str]) -> list[str]:
    """A header may give each dataset's size under its name: "QQP 363k"."""
    names = [re.sub(r"(?: [\d.,]+k?| -)+$", "", label) for label in labels]
    are_distinct_names = len(set(names) - set(labels)) == len(labels) > 3
    return names if are_distinct_names else labels
