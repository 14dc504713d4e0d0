"""Lists of objects, such as a paper's figures, as rows with ids that outlast a change of model."""

import dataclasses
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from extractor.paper import Cell, digest
from extractor.records.corrections import FIELD, TYPE, Anchor
from extractor.records.record import Record, RowNote
from extractor.schema.tree import READ_BY_CODE, Node, Schema

RESULTS = "results"
FIGURE_TYPES = {"reported_gains": "gain", "reported_scores": "score"}
CHARACTERS_BEFORE = 30


@dataclass(frozen=True)
class RowList:
    """The lists whose objects share one table."""

    table: str
    lists: tuple[Node, ...]

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple({child.name: child for node in self.lists for child in node.fields}.values())

    @cached_property
    def lead(self) -> Node:
        """What a row is about: its figure, else its first field."""
        return self.lists[0].figure or self.nodes[0]

    @property
    def has_figure(self) -> bool:
        return self.lead.type == "figure"

    def subject(self, item: dict[str, Any]) -> object:
        """Equal for two wordings of one figure or name."""
        if self.has_figure and item.get("value") is not None:
            return float(item["value"]), item.get("high") and float(item["high"])
        return str(item.get(self.lead.name)).casefold()

    def blank(self, name: str) -> dict[str, Any]:
        [node] = [node for node in self.lists if node.name == name]
        return blank_item(node)


def blank_item(node: Node) -> dict[str, Any]:
    item: dict[str, Any] = {child.name: [] if child.many else None for child in node.fields}
    return item | dict.fromkeys(READ_BY_CODE if node.figure else ())


def row_lists(schema: Schema) -> list[RowList]:
    lists = {node.name: node for node in schema.fields if node.type == "fields" and node.many}
    if not schema.has_paper_fields:
        return [RowList(name, (node,)) for name, node in lists.items()]
    results = RowList(RESULTS, tuple(lists.pop(name) for name in FIGURE_TYPES))
    del lists["benchmarks"]  # a cell of names says all that there is to say
    taken = ("papers", RESULTS, "matrix")
    return [results] + [
        RowList(f"{name} list" if name in taken else name, (node,)) for name, node in lists.items()
    ]


@dataclass
class Row:
    id: str
    field: str  # the list that it is in
    item: dict[str, Any]
    at: int | None = None  # where the model found it in the abstract
    edited: list[str] = dataclasses.field(default_factory=list)
    extra: dict[str, Cell] = dataclasses.field(default_factory=dict)
    # By path within the item.
    evidence: dict[str, list[int]] = dataclasses.field(default_factory=dict)
    doubt: str = ""
    is_checked: bool = False

    def before(self, abstract: str) -> str:
        return "" if self.at is None else abstract[max(0, self.at - CHARACTERS_BEFORE) : self.at]

    def anchor(self, abstract: str) -> Anchor:
        return Anchor(self.field, self.item, self.before(abstract))

    def note(self) -> RowNote:
        return RowNote(id=self.id, at=self.at, edited=self.edited, extra=self.extra)


def _items(record: Record, row_list: RowList) -> list[tuple[str, str, dict[str, Any]]]:
    """Each object with its path and list. Free text that was typed over a list is no row."""
    fields = record["fields"] or {}
    return [
        (f"{node.name}.{index}", node.name, item)
        for node in row_list.lists
        for index, item in enumerate(fields.get(node.name) or [])
        if isinstance(item, dict)
    ]


def rows_of(record: Record, row_list: RowList) -> list[Row]:
    """Of a finished record."""
    rows = []
    for path, name, item in _items(record, row_list):
        note = record["rows"][path]
        row = Row(note["id"], name, item, note["at"], note["edited"], note["extra"])
        row.doubt, row.is_checked = record["doubts"].get(path, ""), path in record["checked"]
        rows.append(row)
    return rows


def keeping_rows(record: Record, row_list: RowList, ids: Collection[str]) -> Record:
    """A copy for making tables from, without the other rows of that list."""
    kept = record.copy()
    kept["fields"] = fields = dict(record["fields"] or {})
    kept["rows"] = dict(record["rows"])
    rows = [row for row in rows_of(record, row_list) if row.id in ids]
    for node in row_list.lists:
        mine = [row for row in rows if row.field == node.name]
        fields[node.name] = [row.item for row in mine]
        note_rows(kept, node.name, mine)
    return kept


def note_rows(record: Record, name: str, rows: list[Row]) -> None:
    """What is known of each row in one list, under the paths that they now have."""
    prefix = f"{name}."
    doubts = {path: why for path, why in record["doubts"].items() if not path.startswith(prefix)}
    checked = [path for path in record["checked"] if not path.startswith(prefix)]
    for index, row in enumerate(rows):
        path = f"{prefix}{index}"
        record["rows"][path] = row.note()
        if row.doubt:
            doubts[path] = row.doubt
        if row.is_checked:
            checked.append(path)
    record["doubts"], record["checked"] = doubts, checked


def new_row(
    row_list: RowList,
    paper: str,
    field: str,
    values: dict[str, Any],
    used: Collection[str],
    subjects: Collection[object],
) -> tuple[str, Anchor]:
    """The id and anchor of one that a person adds, beside rows with those ids and subjects."""
    # The same typing gives the same id, so that a file can be read twice.
    names = (row_id(paper, row_list.table, sorted(values.items()), attempt) for attempt in count())
    blank = row_list.blank(field)
    item = blank | {key.removeprefix(FIELD): v for key, v in values.items() if key != TYPE}
    anchor = Anchor(field, blank, is_added=True, has_twin=row_list.subject(item) in subjects)
    return next(name for name in names if name not in used), anchor


def identified_rows(record: Record, row_list: RowList) -> list[Row]:
    """Of an answer. An id comes from the row's place in the text, not from its place in a list."""
    rows = []
    for path, name, item in _items(record, row_list):
        evidence = {
            key.removeprefix(f"{path}."): span
            for key, span in record["evidence"].items()
            if key.startswith(f"{path}.")
        }
        span = evidence.get(row_list.lead.name)
        row = Row("", name, item, span[0] if span else None, evidence=evidence)
        row.doubt = record["doubts"].get(path, "")
        place = row.before(record["abstract"])
        row.id = row_id(record["id"], row_list.table, place, row_list.subject(item))
        rows.append(row)

    # One place can serve several rows: "5% on both A and B".
    shared, met = Counter(row.id for row in rows), Counter[str]()
    for row in rows:
        if shared[row.id] > 1:
            details = row_id(row.id, row.item)
            met[details] += 1
            row.id = row_id(details, met[details])
    return rows


def row_id(*parts: object) -> str:
    return "r" + digest(repr(parts))[:10]  # the letter keeps a spreadsheet from seeing a number
