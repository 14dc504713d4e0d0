"""What a cell or row shows: the model's value, then any renaming, then what was typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from extractor.edits.amounts import amount_in
from extractor.edits.events import Edit
from extractor.edits.matching import RowEdits
from extractor.markup import Verbatim
from extractor.paper import digest
from extractor.records.keys import AMOUNT, CONFIRMED, EXTRA, FIELD, TABLE_RESULTS, TYPE
from extractor.records.record import Record
from extractor.records.rows import FIGURE_TYPES, TYPES_OF_ROWS, Row, Values, blank_values
from extractor.schema.tree import READ_BY_CODE, Node, Schema

ANOTHER_NUMBER = "the {} has another number here than when it was checked"
NUMBER_IS_GONE = "the {} no longer has this figure"


def as_typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_typed, value))
    return Verbatim(value) if isinstance(value, str) else value


def fitted(edit: Edit, node: Node, schema: Schema) -> Any:
    """The value, or its text if a later schema has given the field another shape."""
    value = edit.value
    if value is None or value == []:
        return [] if node.many else None
    if not node.many:
        return edit.cell if isinstance(value, list) else value
    items = value if isinstance(value, list) else [str(edit.cell)]
    needs_objects = schema.has_paper_fields and node.name in ("benchmarks", *FIGURE_TYPES)
    if not needs_objects:
        return [str(edit.cell)] if isinstance(items[0], dict) else items
    blank, lead = blank_values(node), (node.figure or node.fields[0]).name
    return [blank | (item if isinstance(item, dict) else {lead: item}) for item in items]


@dataclass
class Renaming:
    """What an edit to a paper's list of benchmarks does to the names on its figures."""

    edit: Edit | None
    record: Record
    spellings: Callable[[str, str], set[str]]

    def of(self, names: list[str], field: str) -> list[str]:
        """Of the model's names, those that are still in the list, as it has them.

        The list is the abstract's, so a name from a table need not be in it.
        """
        if not self.edit or "benchmarks" not in self.record["corrected"]:
            return names
        renames = [(old, new) for old, new in (self.edit.renames or {}).items() if old != new]
        names = [
            next((Verbatim(new) for old, new in renames if self._is(name, old)), name)
            for name in names
        ]
        if field == TABLE_RESULTS:
            return names
        listed = [entry["name"] for entry in (self.record["fields"] or {})["benchmarks"]]
        return [name for name in names if any(self._is(name, other) for other in listed)]

    def _is(self, name: str, other: str) -> bool:
        abstract = self.record["abstract"]
        return not self.spellings(name, abstract).isdisjoint(self.spellings(other, abstract))

    def of_a_row(self, row: Row) -> Row:
        names = self.of(row.values["benchmarks"], row.field)
        if names == row.values["benchmarks"]:
            return row
        evidence = {part: e for part, e in row.evidence.items() if "benchmarks" not in part}
        return replace(row, values=row.values | {"benchmarks": names}, evidence=evidence)


def edited_row(
    row_id: str,
    found: Row | None,
    edits: RowEdits,
    abstract: str,
    renaming: Renaming,
    is_in_its_table: Callable[[Values], bool],
) -> tuple[Row | None, dict[str, Any]]:
    """None if nothing is left to show. With it, what a reset of each cell would surely show."""
    row_list, shown = edits.row_list, edits.shown
    is_lost = not found and _is_lost(edits, abstract, is_in_its_table)
    has_no_subject = edits.anchor.is_added and not edits.typed.get(row_list.lead)
    if has_no_subject or (is_lost and shown.keys() == {CONFIRMED}) or not (found or shown):
        return None, {}

    field, base = _base(found, edits)
    if TYPE in shown and shown[TYPE].value != TYPES_OF_ROWS.get(field):
        field = next((f for f, word in FIGURE_TYPES.items() if word == shown[TYPE].value), field)
    base = {name: base.get(name, blank) for name, blank in row_list.blank(field).items()}
    sure = [name for name in base if not found or base[name] == found.values.get(name)]
    typed = {name: value for name, value in edits.typed.items() if name in base}
    typed = as_typed(typed) | ({row_list.lead: typed[row_list.lead]} if AMOUNT in shown else {})
    if row_list.is_results:
        base["benchmarks"] = renaming.of(base["benchmarks"], edits.anchor.field)
    untyped = {FIELD + name: base[name] for name in sure}
    if row_list.has_figure and {row_list.lead, *READ_BY_CODE}.issubset(sure):
        untyped[AMOUNT] = amount_in(base, row_list.lead)
    if found:
        untyped[TYPE] = (
            TYPES_OF_ROWS.get(found.field) if found.field == edits.anchor.field else None
        )

    row = Row(row_id, field, base | typed, edited=_edited_fields(edits, base, typed, found))
    row.extra = {
        key.removeprefix(EXTRA): edit.value
        for key, edit in shown.items()
        if key.startswith(EXTRA) and edit.value is not None
    }
    if row_list.is_results and field != TABLE_RESULTS:
        row.values |= _wording(found, row)
    if found:
        row.at, row.doubt = found.at, found.doubt
        same = [name for name, value in row.values.items() if value == found.values.get(name)]
        row.evidence = {p: e for p, e in found.evidence.items() if p.partition(".")[0] in same}
        row.evidence |= found.evidence if found.cell else {}  # a corrected figure keeps its cell
    elif edits.anchor.cell and edits.is_own:
        row.evidence = {"figure": edits.anchor.cell}
    elif edits.anchor.is_added and (before := edits.anchor.before) and before in abstract:
        row.at = abstract.index(before) + len(before)
    if is_lost and edits.is_own:  # a joined paper's figure still stands in that paper's abstract
        row.doubt = NUMBER_IS_GONE.format("table" if field == TABLE_RESULTS else "abstract")
    elif found and edits.checks and _has_changed_unseen(found, edits, abstract):
        row.doubt = ANOTHER_NUMBER.format("table" if found.cell else "abstract")
    elif edits.checks:
        row.doubt, row.is_checked = "", True
    return row, untyped


def _wording(found: Row | None, row: Row) -> Values:
    """The sentence's own words hold only for the parts of the figure that they were read with."""

    def is_as_found(*names: str) -> bool:
        return bool(found and all(row.values.get(n) == found.values.get(n) for n in names))

    said = found.values if found else {}
    return {
        "word": said.get("word") if is_as_found("metric", "direction") else None,
        "average": is_as_found("value")
        and len(row.values["benchmarks"]) > 1
        and bool(said.get("average")),
    }


def _base(found: Row | None, edits: RowEdits) -> tuple[str, Values]:
    """A row that a person checked stays as they saw it. One that only has a note moves on."""
    anchor = edits.anchor
    if not found:
        return anchor.field, anchor.values
    if anchor.is_added or not edits.checks:
        return found.field, found.values
    numbers = (edits.row_list.lead, *READ_BY_CODE)  # are the abstract's until they type one
    as_seen = found.values | anchor.values  # with any field that the schema has gained since
    return anchor.field, as_seen | {n: found.values[n] for n in numbers if n in found.values}


def _edited_fields(edits: RowEdits, base: Values, typed: Values, found: Row | None) -> list[str]:
    lead = edits.row_list.lead
    edited = list(typed)
    if AMOUNT in edits.shown:
        changed = [part for part in READ_BY_CODE if typed[part] != base[part]]
        edited = [name for name in edited if name not in (lead, *READ_BY_CODE)]
        edited += changed or ["value"]
    if TYPE in edits.shown:
        edited.append(TYPE)
    if not edited and not found:  # only a person vouches for it
        edited = [lead]
    return edited


def checked_against(row: Row, abstract: str) -> str:
    """The text whose change ends a confirmation."""
    return str(row.values["figure"]) if row.cell else abstract


def _is_confirmed(edits: RowEdits, text: str) -> bool:
    """Against the text as it is now."""
    return any(edit.value == digest(text) for edit in edits.standing.get(CONFIRMED, []))


def _has_changed_unseen(found: Row, edits: RowEdits, abstract: str) -> bool:
    """Whether the abstract has a number that the person neither saw nor typed."""
    subject = edits.row_list.subject
    is_known = subject(found.values) in (subject(edits.anchor.values), subject(edits.values))
    return not is_known and not _is_confirmed(edits, checked_against(found, abstract))


def _is_lost(edits: RowEdits, abstract: str, is_in_its_table: Callable[[Values], bool]) -> bool:
    subject = edits.row_list.subject
    is_their_number = edits.anchor.is_added or subject(edits.values) != subject(edits.anchor.values)
    if edits.anchor.field == TABLE_RESULTS:  # whose cell another model may just not have chosen
        return edits.is_own and not is_their_number and not is_in_its_table(edits.anchor.values)
    if not edits.row_list.has_figure or is_their_number or _is_confirmed(edits, abstract):
        return False
    figure = re.escape(str(edits.anchor.values[edits.row_list.lead]))
    was_typed = edits.anchor.values["value"] is None
    return not (was_typed or re.search(rf"(?<![\d.]){figure}(?!\.?\d)", abstract))
