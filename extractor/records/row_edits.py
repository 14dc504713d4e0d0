"""Putting people's edits on the right rows of an answer, whichever model gave it."""

import re
from dataclasses import dataclass, field
from typing import Any

from extractor.grounding.names import name_key
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.corrections import CONFIRMED, EXTRA, FIELD, REMOVED, TYPE, Anchor, Correction
from extractor.records.rows import FIGURE_TYPES, Row, RowList
from extractor.schema.tree import READ_BY_CODE

# Typed with a value, but kept only in the figure's text: a unit such as dB, and a plus or minus.
MEASURE, SIGN = "_measure", "_sign"  # no field can have these names
UNIT_SIGNS = {"percent": "%", "points": " points", "times": "×"}
SHORTEST_TELLING_CONTEXT = 15  # characters
_WORDS_AFTER_THE_NUMBER = re.compile(r"\D*$")


@dataclass
class _Edits:
    """All that was done to one row."""

    id: str
    anchor: Anchor
    cells: dict[str, Any] = field(default_factory=dict)  # by field name
    extra: dict[str, Cell] = field(default_factory=dict)
    type: str | None = None
    is_removed: bool = False
    confirmed: str | None = None

    @property
    def is_checked(self) -> bool:
        return bool(self.cells or self.type or self.confirmed)


def with_edits(
    found: list[Row], corrections: list[Correction], row_list: RowList, abstract: str
) -> list[Row]:
    """The model's rows in their order, then those that only a person vouches for."""
    unclaimed = {row.id: row for row in found}
    all_edits = _by_row(corrections, row_list)
    matches = {edits.id: unclaimed.pop(edits.id) for edits in all_edits if edits.id in unclaimed}
    for edits in sorted(all_edits, key=lambda edits: edits.anchor.is_added):
        fitting = [row for row in unclaimed.values() if _may_be(row, edits, row_list, abstract)]
        if fitting and edits.id not in matches:
            best = max(
                fitting, key=lambda row: _likeness(row.item, edits.anchor.item | edits.cells)
            )
            matches[edits.id] = unclaimed.pop(best.id)

    edits_of = {matches[edits.id].id: edits for edits in all_edits if edits.id in matches}
    pairs: list[tuple[Row | None, _Edits | None]] = [(row, edits_of.get(row.id)) for row in found]
    pairs += [(None, edits) for edits in all_edits if edits.id not in matches]
    rows = []
    for row, row_edits in pairs:
        if row_edits and not row_edits.is_removed:
            rows.append(_edited(row, row_edits, row_list))
        elif row and not row_edits:
            rows.append(row)
    return rows


def _by_row(corrections: list[Correction], row_list: RowList) -> list[_Edits]:
    """Edits to a list that this schema lacks, or words otherwise, wait for their own schema."""
    lists = {node.name for node in row_list.lists}
    rows: dict[str, _Edits] = {}
    for correction in corrections:
        key, anchor = correction.key, correction.anchor
        if not anchor or anchor.field not in lists or row_list.lead.name not in anchor.item:
            continue
        edits = rows.setdefault(correction.row, _Edits(correction.row, anchor))
        if correction.is_about_the_figure and not edits.is_checked:
            edits.anchor = anchor  # not that of an earlier note, when the row may have differed
        if key == REMOVED:
            edits.is_removed = True
        elif key == CONFIRMED:
            edits.confirmed = correction.value
        elif key == TYPE:
            edits.type = correction.value
        elif key.startswith(FIELD):
            edits.cells[key.removeprefix(FIELD)] = correction.value
        elif key.startswith(EXTRA) and correction.value is not None:
            edits.extra[key.removeprefix(EXTRA)] = correction.value
    # Nothing is left of an added row whose value was taken back.
    return [e for e in rows.values() if not e.anchor.is_added or _has_a_subject(e, row_list)]


def _has_a_subject(edits: _Edits, row_list: RowList) -> bool:
    return edits.cells.get("value") is not None or bool(edits.cells.get(row_list.lead.name))


def _may_be(row: Row, edits: _Edits, row_list: RowList, abstract: str) -> bool:
    """Whether a row of this answer can be the one that was edited, although its id differs."""
    anchor, subject = edits.anchor, row_list.subject(row.item)
    theirs = anchor.item | edits.cells
    if theirs.get("value"):
        theirs["value"] = abs(theirs["value"])
    is_what_they_typed = subject == row_list.subject(theirs) and not _are_apart(row.item, theirs)
    if anchor.is_added:
        return is_what_they_typed and not anchor.has_twin

    is_as_it_was = subject == row_list.subject(anchor.item)
    before = row.before(abstract)
    overlap = min(len(before), len(anchor.before))
    is_in_its_place = (
        before[len(before) - overlap :] == anchor.before[len(anchor.before) - overlap :]
    )
    was_revised = anchor.before + str(anchor.item[row_list.lead.name]) not in abstract
    if is_as_it_was:
        return is_in_its_place or was_revised or _details(row.item) == _details(anchor.item)
    has_a_new_number = was_revised and is_in_its_place and overlap >= SHORTEST_TELLING_CONTEXT
    return has_a_new_number or is_what_they_typed


def _are_apart(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Equal figures on different benchmarks are two results."""
    names = [set(map(name_key, item.get("benchmarks") or [])) for item in (one, other)]
    return all(names) and names[0].isdisjoint(names[1])


def _details(item: dict[str, Any]) -> list[Any]:
    return [item.get("benchmarks"), item.get("metric")] if "benchmarks" in item else [item]


def _likeness(one: dict[str, Any], other: dict[str, Any]) -> int:
    return sum(value == other.get(name) for name, value in one.items())


def _edited(match: Row | None, edits: _Edits, row_list: RowList) -> Row:
    """A row that a person checked stays as they saw it. One that only has a note moves on."""
    anchor, lead = edits.anchor, row_list.lead.name
    name, item = anchor.field, dict(anchor.item)
    if match and (anchor.is_added or not edits.is_checked):
        name, item = match.field, dict(match.item)
    elif match:  # the number is the abstract's until they type one
        item |= {key: match.item[key] for key in (lead, *READ_BY_CODE) if key in match.item}

    name = next((field for field, word in FIGURE_TYPES.items() if word == edits.type), name)
    item = {key: item.get(key, blank) for key, blank in row_list.blank(name).items()}
    typed = {key: value for key, value in edits.cells.items() if key not in (MEASURE, SIGN)}
    changed = item | typed
    if row_list.has_figure and not {"value", "high", "unit", MEASURE}.isdisjoint(edits.cells):
        changed |= _figure_from(changed, item, lead, edits.cells)

    row = Row(edits.id, name, changed, match.at if match else None, extra=edits.extra)
    row.edited = [*typed, *[TYPE] * bool(edits.type)] or ([] if match else [lead])
    has_a_new_number = row_list.subject(item) != row_list.subject(anchor.item)
    was_seen = anchor.is_added or {lead, "value"} & typed.keys() or edits.confirmed == changed[lead]
    if not edits.is_checked:
        row.doubt = match.doubt if match else ""
    elif has_a_new_number and not was_seen:
        row.doubt = "the abstract has another number here than when it was checked"
    else:
        row.is_checked = True
    for path, span in (match.evidence if match else {}).items():
        key = path.partition(".")[0]
        if match and changed.get(key) == match.item[key]:
            row.evidence[path] = span
    return row


def _figure_from(
    item: dict[str, Any], earlier: dict[str, Any], lead: str, typed: dict[str, Any]
) -> dict[str, Any]:
    """The figure written anew from its numbers. As always, only the text shows a sign."""
    if item["value"] is None:
        return {}
    value, unit = item["value"], item["unit"] or "other"
    old_text = plain(earlier[lead] or "")
    # The sheet shows Value unsigned, so a bare number leaves the sign as it is.
    if (typed.get(SIGN) or old_text).startswith(("-", "–")):
        value = -abs(value)
    text = "–".join(f"{number:.15g}" for number in (value, item["high"]) if number is not None)

    if unit != "other":
        text += UNIT_SIGNS[unit]
    elif typed.get(MEASURE):
        text += f" {typed[MEASURE]}"
    elif earlier["unit"] == "other" and (words := _WORDS_AFTER_THE_NUMBER.search(old_text)):
        text += words[0]
    return {lead: text, "value": abs(value), "unit": unit, "bound": item["bound"] or "exact"}
