"""The objects in a list, such as a paper's figures, as rows.

A record spreads a row over several keys, by its place in the list. Only this file knows how.
"""

import dataclasses
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extractor.paper import Cell, digest
from extractor.records.keys import PAPERS, RESULTS, TABLE_RESULTS
from extractor.records.record import Evidence, Record, RowNote, TableCell
from extractor.schema.tree import READ_BY_CODE, Node, Schema

FIGURE_TYPES = {"reported_gains": "gain", "reported_scores": "score"}
TYPES_OF_ROWS = FIGURE_TYPES | {TABLE_RESULTS: "score"}
IN_A_TABLE = ("table", "page")  # what a figure from a PDF has besides a score's fields
CHARACTERS_BEFORE = 30

Values = dict[str, Any]  # by field name


@dataclass
class Row:
    id: str
    field: str  # the list that it is in
    values: Values
    evidence: dict[str, Evidence] = dataclasses.field(default_factory=dict)  # by path in `values`
    doubt: str = ""
    is_checked: bool = False
    at: int | None = None  # where the model found it in the abstract
    edited: list[str] = dataclasses.field(default_factory=list)  # the fields that a person typed
    extra: dict[str, Cell] = dataclasses.field(default_factory=dict)

    @property
    def is_touched(self) -> bool:
        return bool(self.is_checked or self.edited or self.extra)

    @property
    def cell(self) -> TableCell | None:
        place = self.evidence.get("figure")
        return place if isinstance(place, dict) else None

    def before(self, abstract: str) -> str:
        """What tells its place: the text before it in the abstract, or its cell."""
        if self.cell:
            return "Table {table}, page {page}, row {row}, column {column}".format(**self.cell)
        return "" if self.at is None else abstract[max(0, self.at - CHARACTERS_BEFORE) : self.at]


@dataclass(frozen=True)
class RowList:
    """The lists whose objects share one table."""

    table: str
    lists: tuple[Node, ...]
    is_results: bool = False  # the built-in gains and scores

    @cached_property
    def names(self) -> list[str]:
        return [node.name for node in self.lists] + ([TABLE_RESULTS] if self.is_results else [])

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple({child.name: child for node in self.lists for child in node.fields}.values())

    @cached_property
    def lead(self) -> str:
        """The field that a row is about: its figure, or else its first."""
        return (self.lists[0].figure or self.nodes[0]).name

    @property
    def has_figure(self) -> bool:
        return self.lists[0].figure is not None

    def subject(self, values: Values) -> object:
        """Equal for two wordings of one figure or name."""
        if self.has_figure and values.get("value") is not None:
            return float(values["value"]), values.get("high") and float(values["high"])
        return str(values.get(self.lead)).casefold()

    def blank(self, name: str) -> Values:
        if name == TABLE_RESULTS:
            return self.blank("reported_scores") | dict.fromkeys(("setting", *IN_A_TABLE))
        return blank_values(self.lists[self.names.index(name)])


def blank_values(node: Node) -> Values:
    values: Values = {child.name: [] if child.many else None for child in node.fields}
    return values | dict.fromkeys(READ_BY_CODE if node.figure else ())


def row_lists(schema: Schema) -> dict[str, RowList]:
    """By the name of their table."""
    lists = {node.name: node for node in schema.fields if node.type == "fields" and node.many}
    if not schema.has_paper_fields:
        return {name: RowList(name, (node,)) for name, node in lists.items()}
    found = [RowList(RESULTS, tuple(lists.pop(name) for name in FIGURE_TYPES), is_results=True)]
    del lists["benchmarks"]  # a cell of names says all that there is to say
    for name, node in lists.items():
        is_taken = name in (PAPERS, RESULTS, "matrix")
        found.append(RowList(f"{name} list" if is_taken else name, (node,)))
    return {row_list.table: row_list for row_list in found}


def list_in(record: Record, name: str) -> list[Any]:
    return (
        record[TABLE_RESULTS] if name == TABLE_RESULTS else (record["fields"] or {}).get(name) or []
    )


def rows_by_path(record: Record, row_list: RowList) -> dict[str, Row]:
    """Text that was typed over a list is no row. A row has no id until the record is folded."""
    rows = {}
    for name in row_list.names:
        for index, values in enumerate(list_in(record, name)):
            if isinstance(values, dict):
                path = f"{name}.{index}"
                row = rows[path] = Row("", name, values, doubt=record["doubts"].get(path, ""))
                row.is_checked = path in record["checked"]
                if note := record["rows"].get(path):
                    row.id, row.at = note["id"], note["at"]
                    row.edited, row.extra = note["edited"], note["extra"]
    for path, evidence in record["evidence"].items() if rows else ():
        name, _, rest = path.partition(".")
        index_text, _, part = rest.partition(".")
        if owner := rows.get(f"{name}.{index_text}"):
            owner.evidence[part] = evidence
    return rows


def rows_of(record: Record, row_list: RowList) -> list[Row]:
    return list(rows_by_path(record, row_list).values())


def with_rows(record: Record, row_list: RowList, rows: list[Row]) -> Record:
    """A copy that has these rows in place of those that it had."""
    prefixes = tuple(f"{name}." for name in row_list.names)

    def others(by_path: dict[str, Any]) -> dict[str, Any]:
        return {path: item for path, item in by_path.items() if not path.startswith(prefixes)}

    copy = record.copy()
    copy["fields"], copy["rows"] = (
        record["fields"] and dict(record["fields"]),
        others(record["rows"]),
    )
    copy["evidence"], copy["doubts"] = others(record["evidence"]), others(record["doubts"])
    copy["checked"] = [path for path in record["checked"] if not path.startswith(prefixes)]
    for name in row_list.names:
        own = [row for row in rows if row.field == name]
        texts = [item for item in list_in(record, name) if not isinstance(item, dict)]
        if name == TABLE_RESULTS:
            copy[TABLE_RESULTS] = [row.values for row in own]
        elif copy["fields"] is not None:
            copy["fields"][name] = [row.values for row in own] + texts
        for index, row in enumerate(own):
            path = f"{name}.{index}"
            copy["rows"][path] = RowNote(id=row.id, at=row.at, edited=row.edited, extra=row.extra)
            copy["evidence"] |= {f"{path}.{part}": place for part, place in row.evidence.items()}
            if row.doubt:
                copy["doubts"][path] = row.doubt
            if row.is_checked:
                copy["checked"].append(path)
    return copy


def keeping_rows(record: Record, row_list: RowList, ids: Collection[str]) -> Record:
    return with_rows(record, row_list, [row for row in rows_of(record, row_list) if row.id in ids])


def identified_rows(record: Record, row_list: RowList) -> list[Row]:
    """Of an answer. An id comes from the row's place in the text, not from its place in a list."""
    rows = rows_of(record, row_list)
    for row in rows:
        span = row.evidence.get(row_list.lead)
        row.at = span[0] if isinstance(span, list) else None
        row.id = id_by_place(row, record, row_list)

    # One place can serve several rows: "5% on both A and B".
    shared, met = Counter(row.id for row in rows), Counter[str]()
    for row in rows:
        if shared[row.id] > 1:
            details = row_id(row.id, row.values)
            met[details] += 1
            row.id = row_id(details, met[details])
    return rows


def id_by_place(row: Row, record: Record, row_list: RowList) -> str:
    place = row.before(record["abstract"])
    return row_id(record["id"], row_list.table, place, row_list.subject(row.values))


def row_id(*parts: object) -> str:
    return "r" + digest(repr(parts))[:10]  # the letter keeps a spreadsheet from seeing a number
