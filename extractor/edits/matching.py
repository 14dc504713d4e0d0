"""Finding the row of an answer that some edits were made to, whichever model gave that answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from extractor.edits.events import Anchor, Edit, shown_in
from extractor.edits.log import Log
from extractor.grounding.names import name_key
from extractor.records.keys import AMOUNT, CONFIRMED, FIELD, TABLE_RESULTS, TYPE
from extractor.records.rows import Row, RowList, Values
from extractor.schema.tree import READ_BY_CODE

SHORTEST_TELLING_CONTEXT = 15  # characters


@dataclass
class RowEdits:
    """All that was done to one row."""

    edits: list[Edit]
    row_list: RowList
    paper: str
    log: Log

    def __add__(self, other: "RowEdits") -> "RowEdits":
        edits = sorted(self.edits + other.edits, key=lambda edit: self.log.position[edit.id])
        return RowEdits(edits, self.row_list, self.paper, self.log)

    @cached_property
    def standing(self) -> dict[str, list[Edit]]:
        """By key."""
        cells: dict[str, list[Edit]] = {}
        for edit in self.edits:
            cells.setdefault(edit.place.key, []).append(edit)
        return {key: self.log.standing(edits, self.paper) for key, edits in cells.items()}

    @cached_property
    def shown(self) -> dict[str, Edit]:
        return {key: edit for key, cell in self.standing.items() if (edit := shown_in(cell))}

    @cached_property
    def checks(self) -> list[Edit]:
        """The edits by which a person vouches for the row, as against a note or its removal."""
        about_it = (AMOUNT, TYPE, CONFIRMED, FIELD)
        return [edit for key, edit in self.shown.items() if key.startswith(about_it)]

    @cached_property
    def anchor(self) -> Anchor:
        """That of the first check, as the row may have differed when an earlier note was made."""
        first = min(self.checks or self.edits, key=lambda edit: edit.place.paper != self.paper)
        assert first.anchor
        return first.anchor

    @cached_property
    def typed(self) -> Values:
        cells = self.shown.items()
        values = {key.removeprefix(FIELD): e.value for key, e in cells if key.startswith(FIELD)}
        if amount := self.shown.get(AMOUNT):
            values[self.row_list.lead] = amount.value["figure"]
            values |= {part: amount.value[part] for part in READ_BY_CODE}
        return values

    @property
    def values(self) -> Values:
        return self.anchor.values | self.typed

    @property
    def is_own(self) -> bool:
        """As against begun in a paper that was joined to this one, whose text is no revision."""
        return self.edits[0].place.paper == self.paper

    @property
    def row_ids(self) -> list[str]:
        return [edit.place.row for edit in self.edits]

    @cached_property
    def _replaced(self) -> set[str]:
        return {name for edit in self.edits for name in edit.over}

    def is_about_the_row_of(self, other: "RowEdits") -> bool:
        """Someone saw them as one row, or two people added the same."""
        if self._replaced and any(edit.id in self._replaced for edit in other.edits):
            return True
        if not (self.anchor.is_added and other.anchor.is_added and self.typed):
            return False
        is_a_twin = self.anchor.has_twin or other.anchor.has_twin
        return not is_a_twin and self.typed == other.typed


def by_row(edits: list[Edit], row_list: RowList, paper: str, log: Log) -> list[RowEdits]:
    by_id: dict[str, list[Edit]] = {}
    for edit in edits:
        by_id.setdefault(edit.place.row, []).append(edit)
    rows: list[RowEdits] = []
    for own in by_id.values():
        row = RowEdits(own, row_list, paper, log)
        same = [r for r in rows if row.is_about_the_row_of(r) or r.is_about_the_row_of(row)]
        place = rows.index(same[0]) if same else len(rows)
        rows = [other for other in rows if other not in same]
        rows.insert(place, sum(same, row))
    return rows


def matched(
    found: list[Row], edited: list[RowEdits], abstract: str
) -> Iterator[tuple[Row | None, RowEdits | None]]:
    """The model's rows in their order, each with any edits; then the edits that fit none."""
    ids, claims = {row.id for row in found}, dict[str, RowEdits]()
    searching, unmatched = [], []

    def claim(row_id: str, edits: RowEdits) -> None:
        claims[row_id] = claims[row_id] + edits if row_id in claims else edits

    for edits in edited:
        if name := next((name for name in edits.row_ids if name in ids), None):
            claim(name, edits)
        else:
            searching.append(edits)
    for edits in sorted(searching, key=lambda edits: edits.anchor.is_added):
        fitting = [
            row
            for row in found
            if _may_be(row, edits, abstract) and _may_share(row, edits, claims.get(row.id))
        ]
        if fitting:
            best = max(
                fitting, key=lambda r: (_likeness(r.values, edits.values), r.id not in claims)
            )
            claim(best.id, edits)
        else:
            unmatched.append(edits)
    yield from ((row, claims.get(row.id)) for row in found)
    yield from ((None, edits) for edits in edited if edits in unmatched)


def _may_share(row: Row, edits: RowEdits, earlier: RowEdits | None) -> bool:
    """Two rows that were edited apart are one only if the model gave them alike, or by a join."""
    if not earlier or not earlier.shown:
        return True
    if edits.anchor.is_added:
        return False
    is_joined = any(edit.place.paper != edits.paper for edit in edits.edits + earlier.edits)
    return is_joined or _details(row.values) == _details(edits.anchor.values)


def _may_be(row: Row, edits: RowEdits, abstract: str) -> bool:
    """Whether a row of this answer can be the one that was edited, although its id differs."""
    anchor, row_list = edits.anchor, edits.row_list
    subject = row_list.subject(row.values)
    has_their_number = subject == row_list.subject(edits.values)
    is_what_they_typed = has_their_number and not _are_apart(row.values, edits.values)
    if anchor.is_added:
        return is_what_they_typed and not anchor.has_twin
    if TABLE_RESULTS in (row.field, anchor.field):
        return row.field == anchor.field and _may_be_in_its_table(row, edits)

    before = row.before(abstract)
    overlap = min(len(before), len(anchor.before))
    is_in_its_place = before.endswith(anchor.before) or anchor.before.endswith(before)
    was_revised = anchor.before + str(anchor.values[row_list.lead]) not in abstract
    if subject == row_list.subject(anchor.values):
        return is_in_its_place or was_revised or _details(row.values) == _details(anchor.values)
    has_a_new_number = was_revised and is_in_its_place and overlap >= SHORTEST_TELLING_CONTEXT
    return (has_a_new_number and edits.is_own) or is_what_they_typed


def _may_be_in_its_table(row: Row, edits: RowEdits) -> bool:
    """Equal numbers are common in a table, so two of its cell, number and labels must agree."""
    anchor, subject = edits.anchor, edits.row_list.subject
    labels = ("table", "benchmarks", "metric", "setting")
    agreements = [
        row.before("") == anchor.before,
        subject(row.values) == subject(anchor.values),
        all(row.values[name] == anchor.values.get(name) for name in labels),
    ]
    return sum(agreements) >= 2


def _are_apart(one: Values, other: Values) -> bool:
    """Equal figures on different benchmarks are two results."""
    names = [set(map(name_key, values.get("benchmarks") or [])) for values in (one, other)]
    return all(names) and names[0].isdisjoint(names[1])


def _details(values: Values) -> object:
    return (values["benchmarks"], values.get("metric")) if "benchmarks" in values else values


def _likeness(one: Values, other: Values) -> int:
    return sum(value == other.get(name) for name, value in one.items())
