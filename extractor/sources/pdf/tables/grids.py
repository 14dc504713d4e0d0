"""From a table's place on the page to its grids."""

import re
from dataclasses import replace
from itertools import pairwise

from extractor.grid import Grid, figure_in
from extractor.sources.pdf.tables.body import Body
from extractor.sources.pdf.tables.header import header_cells
from extractor.sources.pdf.tables.parts import IN_PLACE_OF_A_FIGURE, parts_of
from extractor.sources.pdf.tables.phrases import Row, text_of
from extractor.sources.pdf.tables.regions import Region

MOST_ROWS, MOST_COLUMNS = 150, 50  # more is no table for people to read
_SLASH = re.compile(r" ?/ ?")


def grids_in(region: Region, unread: Grid) -> list[Grid]:
    """`unread` has what the caption says."""
    grids = []
    for header, lines in parts_of(region) if len(region.rows) <= MOST_ROWS else []:
        body = Body(lines, region.rules)
        if body.cells and len(body.columns) <= MOST_COLUMNS:
            grid = _filled(unread, header_cells(header, body.columns, region.rules), body)
            _add_edges(grid, header, body)
            for column in reversed(range(len(body.columns))):
                _split_pairs(grid, column)
            grids.append(grid)
    return grids


def _filled(unread: Grid, header: list[list[str]], body: Body) -> Grid:
    grid = replace(unread, cells=header, header_rows=len(header), headings=[], ruled=[], bold=[])
    width = body.columns[-1].right - body.columns[0].left
    for upper, row in pairwise([body.rows[0], *body.rows]):
        number = len(grid.cells)
        if sum(rule.right - rule.left for rule in body.rules_between(upper, row)) > width / 2:
            grid.ruled.append(number)
        if row in body.headings:
            grid.cells.append([row.text] + [""] * (len(body.columns) - 1))
            grid.headings.append(number)
        else:
            cells = body.cells[row]
            grid.cells.append(_unglued(list(map(text_of, cells))))
            grid.bold += [(number, n) for n, cell in enumerate(cells) if cell and cell[0].is_bold]
    return grid


def _unglued(cells: list[str]) -> list[str]:
    """Figures that nearly touch come as one cell, and leave the next ones empty."""
    for start, cell in enumerate(cells):
        figures = cell.split(" ")
        room = cells[start + 1 : start + len(figures)]
        are_figures = all("." in figure and figure_in(figure) for figure in figures)
        if are_figures and room == [""] * (len(figures) - 1) and not figure_in(cell):
            cells[start : start + len(figures)] = figures
    return cells


def _add_edges(grid: Grid, header: list[Row], body: Body) -> None:
    columns, first = body.columns, body.rows[0]
    gaps = [(one.right + other.left) / 2 for one, other in pairwise(columns)]
    grid.column_edges = _rounded([columns[0].left - 2, *gaps, columns[-1].right + 2])
    start = first.baseline + 0.9 * first.size
    top = max((line.top for line in header), default=start)
    ends = [row.baseline - 0.3 * row.size for row in body.rows]
    grid.row_edges = _rounded([*_evenly(top, start, grid.header_rows), start, *ends])


def _evenly(start: float, end: float, count: int) -> list[float]:
    """Where each of so many equal steps begins."""
    return [start + (end - start) * number / count for number in range(count)]


def _rounded(edges: list[float]) -> list[float]:
    return [round(edge, 1) for edge in edges]


def _split_pairs(grid: Grid, column: int) -> None:
    """A column of "88.8/94.6" under "EM/F1" becomes two."""
    cells = [_SLASH.split(row[column]) for row in grid.cells[grid.header_rows :]]
    filled = [parts for parts in cells if any(map(figure_in, parts))]
    pairs = [
        parts
        for parts in filled
        if len(parts) > 1 and all(figure_in(p) or IN_PLACE_OF_A_FIGURE.fullmatch(p) for p in parts)
    ]
    if 3 * len(pairs) < len(filled) or not any("." in part for parts in pairs for part in parts):
        return
    count = max(map(len, pairs))
    for number, row in enumerate(grid.cells):
        parts = _SLASH.split(row[column])
        if number < grid.header_rows:
            parts = _each_of(row[column], count)
        elif parts not in pairs:
            parts = [row[column]]
        row[column : column + 1] = parts + [""] * (count - len(parts))
    left, right = grid.column_edges[column : column + 2]
    grid.column_edges[column : column + 1] = _rounded(_evenly(left, right, count))
    grid.bold = [(row, n + count - 1 if n > column else n) for row, n in grid.bold]


def _each_of(label: str, count: int) -> list[str]:
    """From "SQuAD EM/F1", the labels "SQuAD EM" and "SQuAD F1"."""
    match = re.search(r"[^\s(/]+(?: ?/ ?[^\s)/]+)+", label)
    if match and len(names := _SLASH.split(match[0])) == count:
        return [label.replace(match[0], name) for name in names]
    return [label] * count
