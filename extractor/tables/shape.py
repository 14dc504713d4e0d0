"""Choosing a table's columns, order and groups."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace

from extractor.errors import ExtractorError
from extractor.grounding.names import name_key
from extractor.paper import Cell
from extractor.records.keys import PAPERS
from extractor.tables.catalogue import Tables
from extractor.tables.leaderboard import LEADERBOARD
from extractor.tables.matrix import BENCHMARK, matrix_table, usual_benchmarks
from extractor.tables.ordering import rank, sorted_places
from extractor.tables.papers import CITATION_KEY
from extractor.tables.select import OneOrMore, as_list
from extractor.tables.table import Column, Look, Table, column_named, find_column
from extractor.tables.wording import Audience

USUAL = "*"
OF_THE_PAPER = "paper."  # goes before the key of a column that another table takes from papers
UNGROUPED = "Other"


@dataclass(frozen=True, kw_only=True)
class Shape:
    columns: OneOrMore = None
    sort: OneOrMore = None
    group_by: str | None = None
    cite: bool = False
    is_a_float: bool = False


def shaped(tables: Tables, name: str, shape: Shape) -> Table:
    names = _names_in(shape.columns)
    table = _table_with(names, tables, name)
    usual = _usual_keys(table, tables.audience, shape)
    finder = _Finder(tables, table)
    wanted = [usual if name == USUAL else [finder.key_of(name)] for name in names or [USUAL]]
    keys = [key for group in wanted for key in group]

    order = [_sort_key(text, finder) for text in _names_in(shape.sort)]
    group_key = finder.key_of(shape.group_by) if shape.group_by else None
    if group_key:
        order.insert(0, (group_key, dict(order).get(group_key, False)))
    citation_key = _citation_key(finder) if shape.cite else None

    table = finder.table
    places = list(range(len(table.rows)))
    for key, is_descending in reversed(order):
        places = sorted_places(places, table.cells(key), is_descending)
    if tables.audience is Audience.AUTHORS:  # such formats have nothing but columns
        keys += [key for key in (group_key, citation_key) if key and key not in keys]
    else:
        if group_key:
            table = replace(table, groups=_headings(table.cells(group_key)))
            keys = [key for key in keys if key != group_key] or keys
        if citation_key:
            table = replace(table, citations=[str(key or "") for key in table.cells(citation_key)])
    return table.with_rows(places).only(list(dict.fromkeys(keys)))


def _table_with(names: list[str], tables: Tables, name: str) -> Table:
    """The rows of a matrix and of a leaderboard depend on their columns."""
    if name == "matrix":
        return _matrix(tables, names)
    table = tables.get(name)
    if name != LEADERBOARD or USUAL in names:
        return table
    scores = [column for column in table.columns if column.look is Look.NUMBER]
    keys = tuple(column.key for each in names if (column := column_named(each, scores)))
    return replace(tables, focus=tables.focus._replace(columns=keys)).get(name) if keys else table


def _names_in(given: OneOrMore) -> list[str]:
    """A text has commas between its names, and quotation marks around one that holds a comma."""
    if isinstance(given, str):
        given = next(csv.reader([given], skipinitialspace=True), [])
    return [name.strip() for name in as_list(given) if name.strip()]


def _sort_key(text: str, finder: "_Finder") -> tuple[str, bool]:
    """A column's key, and whether it descends."""
    name, colon, way = text.rpartition(":")
    if colon and way.lower() in ("asc", "desc"):
        return finder.key_of(name), way.lower() == "desc"
    return finder.key_of(text.removeprefix("-")), text.startswith("-")


def _citation_key(finder: "_Finder") -> str:
    if finder.table.name == "benchmarks":
        raise ExtractorError("--cite needs a table whose rows are papers or their figures.")
    return finder.key_of(CITATION_KEY.header)


def _headings(cells: Sequence[Cell]) -> list[str]:
    """Cells that sort as equal share the first one's spelling."""
    spellings: dict[str, str] = {}
    return [
        spellings.setdefault(repr(rank(cell)), UNGROUPED if cell in (None, "") else str(cell))
        for cell in cells
    ]


def _usual_keys(table: Table, audience: Audience, shape: Shape) -> list[str]:
    if audience is Audience.AUTHORS:
        return [column.key for column in table.columns]

    def says_something(key: str) -> bool:
        if key == "status":
            return not shape.is_a_float and any(cell != "ok" for cell in table.cells(key))
        is_empty = bool(table.rows) and all(cell is None for cell in table.cells(key))
        return key != "edited" and not (shape.is_a_float and is_empty)

    return list(filter(says_something, table.brief))


def _matrix(tables: Tables, names: list[str]) -> Table:
    """Of the papers on the benchmarks that are named, or on the usual ones."""
    usual, picked = tables.get("matrix"), []
    for name in names or [USUAL]:
        column = column_named(name, usual.columns)
        if name == USUAL:
            picked += usual_benchmarks(tables.surveyed, tables.audience)
        elif column and column.key.startswith(BENCHMARK):
            picked.append(column.key.removeprefix(BENCHMARK))
        elif not column and not column_named(name, tables.columns):
            picked += _benchmarks_called(name, tables)
    if picked == usual_benchmarks(tables.surveyed, tables.audience):
        return usual
    picked = list(dict.fromkeys(picked))
    return matrix_table(tables.surveyed, tables.total, tables.audience, tables.aliases, picked)


def _benchmarks_called(name: str, tables: Tables) -> list[str]:
    """Its merged name, even if the filter has left no paper on it; nothing for a typing error."""
    known = set(map(name_key, tables.known_benchmarks))
    return [merged for merged in tables.benchmark_names.of(name) if name_key(merged) in known][:1]


class _Finder:
    """Finds columns by name, and joins those of papers to the table as they are asked for."""

    def __init__(self, tables: Tables, table: Table) -> None:
        self.tables, self.table = tables, table
        self.own = table.columns
        self.joinable = [] if table.name in (PAPERS, "benchmarks") else tables.columns

    def key_of(self, name: str) -> str:
        if column := column_named(name, self.own):
            return column.key
        if not column_named(name, self.joinable):
            keys = [BENCHMARK + merged for merged in _benchmarks_called(name, self.tables)]
            if column := next((column for column in self.own if column.key in keys), None):
                return column.key
        return self._join(find_column(name, self.own + self.joinable))

    def _join(self, column: Column) -> str:
        key, table = OF_THE_PAPER + column.key, self.table
        if key not in [column.key for column in table.columns]:
            cells = {record["id"]: column.show(record) for record in self.tables.records}
            rows = [
                [*row, cells.get(n.paper)] for row, n in zip(table.rows, table.ids, strict=True)
            ]
            self.table = replace(
                table, columns=[*table.columns, replace(column, key=key)], rows=rows
            )
        return key
