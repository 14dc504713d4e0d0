"""What a person had before them, in a workbook or on the review page, as far as edits need it."""

import json
from dataclasses import dataclass, field
from typing import Any

from extractor.edits.events import Anchor, Conflict, Edit, Place
from extractor.edits.fold import Folded
from extractor.markup import plain
from extractor.paper import digest
from extractor.records.rows import Values, row_lists, rows_of
from extractor.schema.tree import Schema


@dataclass
class SeenCell:
    place: Place
    standing: list[Edit]
    untyped: str = ""  # the fingerprint of what a reset would bring back, if that is known


@dataclass
class SeenRow:
    paper: str
    anchor: Anchor
    edited_values: Values | None = None  # if they differ from the anchor's
    edited_field: str | None = None

    @property
    def values(self) -> Values:
        return self.edited_values or self.anchor.values

    @property
    def field(self) -> str:
        return self.edited_field or self.anchor.field


@dataclass
class Seen:
    cells: list[SeenCell] = field(default_factory=list)  # those that have edits
    rows: dict[str, SeenRow] = field(default_factory=dict)  # by id
    conflicts: list[Conflict] = field(default_factory=list)


def seen_in(folded: Folded, schema: Schema) -> Seen:
    seen = Seen(conflicts=folded.conflicts)
    for place, standing in folded.standing.items():
        untyped = fingerprint(folded.untyped[place]) if place in folded.untyped else ""
        seen.cells.append(SeenCell(place, standing, untyped))
    for row_list in row_lists(schema).values():
        for record in folded.records:
            for row in rows_of(record, row_list):
                if anchor := folded.anchors.get(row.id):
                    seen.rows[row.id] = SeenRow(record["id"], anchor, row.values, row.field)
                else:
                    anchor = Anchor.of(row, record["abstract"])
                    seen.rows[row.id] = SeenRow(record["id"], anchor)
    return seen


def fingerprint(value: Any) -> str:
    """Equal for a value and for what a person types to get it."""

    def as_shown(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: as_shown(part) for key, part in item.items()}
        if isinstance(item, list):
            return list(map(as_shown, item))
        return (plain(item) or None) if isinstance(item, str) else item

    return digest(json.dumps(as_shown(value), sort_keys=True))[:12]
