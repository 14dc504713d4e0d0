"""From what a person does to edits. The workbook, a co-author's copy and the page all use this."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count
from typing import Any, NamedTuple

from extractor.edits.amounts import Amount, Parts, amount_in, changed
from extractor.edits.events import Anchor, Conflict, Edit, Place, ids_of, shown_in
from extractor.edits.log import Log, now, this_user
from extractor.edits.seen import Seen, SeenRow, fingerprint
from extractor.edits.values import as_typed
from extractor.grounding.names import name_key
from extractor.paper import Cell, digest
from extractor.records.keys import (
    AMOUNT,
    BENCHMARKS,
    CONFIRMED,
    FIELD,
    PAPERS,
    REMOVED,
    RESULTS,
    VALUE,
)
from extractor.records.rows import RowList, row_id, row_lists
from extractor.schema.tree import Schema

SIMILAR_ENOUGH_FOR_A_RENAMING = 0.5


class Typing(NamedTuple):
    """One cell that was typed in."""

    key: str
    header: str
    cell: Cell
    value: Any  # as its column reads it
    replaced: str = ""  # the text that was there
    earlier: Any = None  # and its value, for a list of benchmarks


class Signature(NamedTuple):
    by: str
    at: str
    version: str  # ids come from this, so that reading one file twice gives the same edits
    copy: str = ""  # and added rows' ids from this, so that they last from version to version

    @classmethod
    def of_this_user(cls) -> "Signature":
        return cls(this_user(), now(), secrets.token_hex())


class Editor:
    """Collects the edits of one save. A row is named by a place in it, whatever its key."""

    def __init__(self, seen: Seen, schema: Schema, log: Log, signature: Signature) -> None:
        self.cells = {cell.place: cell for cell in seen.cells}
        self.rows = dict(seen.rows)
        self.schema, self.log, self.signature = schema, log, signature
        self.row_lists = row_lists(schema)
        self.edits: list[Edit] = []
        self._removed: set[str] = set()
        self._followers: dict[Place, Edit] = {}  # made for a renaming, unless typed over
        self._places_by_paper: dict[str, list[Place]] = {}
        for place in self.cells:
            self._places_by_paper.setdefault(place.paper, []).append(place)
        self._rows_by_paper: dict[str, list[str]] = {}
        for name, row in self.rows.items():
            self._rows_by_paper.setdefault(row.paper, []).append(name)

    def standing(self, place: Place) -> list[Edit]:
        return self.cells[place].standing if place in self.cells else []

    def standing_in(self, row: Place) -> list[Edit]:
        places = self._places_by_paper.get(row.paper, [])
        return [
            edit for place in places if place.at("") == row.at("") for edit in self.standing(place)
        ]

    def rows_of(self, paper: str, row_list: RowList) -> dict[str, SeenRow]:
        rows = {name: self.rows[name] for name in self._rows_by_paper.get(paper, [])}
        return {name: row for name, row in rows.items() if row.field in row_list.names}

    def put(self, place: Place, seen: Iterable[Edit] | None = None, **content: Any) -> None:
        """An edit over all that stood in its cell, or over `seen`."""
        over = {*ids_of(self.standing(place) if seen is None else seen), *self.log.undone_at(place)}
        name = digest(repr((self.signature.version, place, content.get("value"))))[:12]
        signed: dict[str, Any] = {"by": self.signature.by, "at": self.signature.at}
        if place.row in self.rows:
            signed["anchor"] = self.rows[place.row].anchor
        edit = Edit(id=name, place=place, over=tuple(sorted(over)), **signed | content)
        if place in self._followers:
            self.edits.remove(self._followers.pop(place))
        self.edits.append(edit)

    def reset(self, place: Place, seen: list[Edit] | None = None) -> None:
        [first, *_] = self.standing(place) if seen is None else seen
        said = "" if first.cell is None else str(first.cell)
        self.put(place, seen, kind="reset", header=first.header, replaced=said, anchor=first.anchor)
        if first.renames:
            self._rename_on_figures(place.paper, {new: old for old, new in first.renames.items()})

    def type(self, row: Place, typings: list[Typing]) -> None:
        numbers = [typing for typing in typings if isinstance(typing.value, Parts)]
        others = [typing for typing in typings if not isinstance(typing.value, Parts)]
        for typing in [self._as_an_amount(row, numbers), *others] if numbers else others:
            place, cell = row.at(typing.key), self.cells.get(row.at(typing.key))
            if (
                cell
                and shown_in(cell.standing)
                and cell.untyped == fingerprint(as_typed(typing.value))
            ):
                self.reset(place)  # the original was typed back
            else:
                self._put_typing(place, typing)
        if typings and shown_in(self.standing(row.at(REMOVED))):
            self.reset(row.at(REMOVED))  # to type in a row that someone else deleted is to keep it

    def confirm_cell(self, row: Place, typing: Typing) -> None:
        self._put_typing(row.at(typing.key), typing, kind="confirmed")

    def confirm_row(self, row: Place, text: str) -> None:
        cell = f"(confirmed {self._lead_of(row)})"
        self.put(row.at(CONFIRMED), kind="confirmed", value=digest(text), header="Row", cell=cell)

    def take(self, row: Place, anchor: Anchor) -> None:
        """A row that the model did not give, or that was deleted, as if it had been confirmed."""
        self.rows[row.row] = SeenRow(row.paper, anchor)
        if shown_in(self.standing(row.at(REMOVED))):
            self.reset(row.at(REMOVED))
        self.confirm_row(row, anchor.values["figure"])

    def has_removed(self, row: str) -> bool:
        return row in self._removed

    def remove(self, row: Place) -> None:
        said = {"header": "Row", "cell": "(deleted)", "replaced": self._lead_of(row)}
        self.put(row.at(REMOVED), self.standing_in(row), value=True, **said)
        self._removed.add(row.row)

    def add(
        self, paper: str, table: str, typings: list[Typing], field: str = "", before: str = ""
    ) -> str | None:
        """Returns its id, or None if it lacks what a row is about. `before` is as in Anchor."""
        row_list = self.row_lists[table]
        values = {typing.key.removeprefix(FIELD): typing.value for typing in typings}
        if row_list.is_results and not field:
            compares = values.get("direction") or values.get("baseline")
            # Unless Type says otherwise.
            field = "reported_gains" if compares else "reported_scores"
        blank = row_list.blank(field := field or row_list.names[0])
        if "value" in values and row_list.has_figure:
            values |= values["value"]
        elif AMOUNT in values:  # a line of free text
            values[row_list.lead] = values[AMOUNT]["figure"]
        elif row_list.has_figure or not values.get(row_list.lead):
            return None

        subject, others = row_list.subject(values), self.rows_of(paper, row_list)
        has_twin = any(
            row_list.subject(row.values) == subject and name not in self._removed
            for name, row in others.items()
        )
        origin = self.signature.copy or self.signature.version
        names = (row_id(origin, paper, table, subject, attempt) for attempt in count())
        name = next(name for name in names if name not in self.rows)
        self.rows[name] = SeenRow(
            paper, Anchor(field, blank, before, is_added=True, has_twin=has_twin)
        )
        self._rows_by_paper.setdefault(paper, []).append(name)
        self.type(Place(paper, "", table, name), typings)
        self.rows[name].edited_values = blank | values
        return name

    def settle(self, conflict: Conflict, keeps_what_is_shown: bool) -> None:
        place, kept, other = conflict
        winner, loser = (kept, other) if keeps_what_is_shown else (other, kept)
        place = place.at(winner.place.key)
        if loser.place.key == REMOVED != winner.place.key:
            self.reset(place.at(REMOVED))
            return
        seen = [e for e in self.standing(place) if e.agrees_with(winner) or e.agrees_with(loser)]
        if winner.place.key == REMOVED:
            seen += [loser] if keeps_what_is_shown else self.standing_in(place)
        self.copy_to(place, winner, seen)
        # Several conflicts of one cell may be settled in one save.
        self.edits[-1] = replace(self.edits[-1], id=digest(self.edits[-1].id + loser.id)[:12])

    def copy_to(
        self, place: Place, edit: Edit, seen: list[Edit] | None = None, **changes: Any
    ) -> None:
        names = ("kind", "value", "anchor", "renames", "header", "cell", "by", "at")
        self.put(place, seen, **{name: getattr(edit, name) for name in names} | changes)

    def _lead_of(self, row: Place) -> str:
        return str(self.rows[row.row].values.get(self.row_lists[row.table].lead))

    def _put_typing(self, place: Place, typing: Typing, **more: Any) -> None:
        if (place.table, place.key) == (PAPERS, BENCHMARKS) and self.schema.has_paper_fields:
            more["renames"] = self._renames(place, typing)
        more |= {"header": typing.header, "cell": typing.cell, "replaced": typing.replaced}
        self.put(place, value=typing.value, **more)

    def _as_an_amount(self, row: Place, typings: list[Typing]) -> Typing:
        """What is typed under High, Unit or Bound beats what the text under Value says of them."""
        parts: dict[str, Any] = {}
        for typing in sorted(typings, key=lambda typing: typing.key != VALUE):
            parts |= typing.value
        if any(typing.key == FIELD + "unit" for typing in typings) and VALUE in (
            t.key for t in typings
        ):
            parts.setdefault("high", self.rows[row.row].values["high"])
        shown: Amount = amount_in(self.rows[row.row].values, self.row_lists[row.table].lead)
        amount, [first, *others] = changed(shown, parts), typings
        if others:
            return Typing(AMOUNT, "Value", amount["figure"], amount, str(shown["figure"] or ""))
        return first._replace(key=AMOUNT, value=amount)

    def _renames(self, place: Place, typing: Typing) -> dict[str, str]:
        """Only the model's names are kept, as one that was typed and replaced must not be sent."""
        old, new = ([entry["name"] for entry in e or []] for e in (typing.earlier, typing.value))
        renamed, shown = renames_between(old, new), shown_in(self.standing(place))
        self._rename_on_figures(place.paper, renamed)
        rows = self.rows_of(place.paper, self.row_lists[RESULTS]).values()
        models = [name for row in rows for name in row.anchor.values["benchmarks"]]
        earlier = {name: name for name in (models if shown else models + old)}
        earlier |= (shown and shown.renames) or {}
        chained = {first: renamed.get(last, last) for first, last in earlier.items()}
        return {a: a if a in new else b for a, b in chained.items() if a in new or b in new}

    def _rename_on_figures(self, paper: str, renamed: dict[str, str]) -> None:
        """The benchmarks that were typed for a figure follow by an edit of their own."""
        new_names = {name_key(old): new for old, new in renamed.items()}
        for place in self._places_by_paper.get(paper, []):
            typed = shown_in(self.standing(place))
            if not typed or (place.table, place.key) != (RESULTS, BENCHMARKS):
                continue
            names = [new_names.get(name_key(name), name) for name in typed.value]
            if names != typed.value and all(edit.place != place for edit in self.edits):
                self.put(place, [typed], value=names, header=typed.header, cell="; ".join(names))
                self._followers[place] = self.edits[-1]


def renames_between(old: list[str], new: list[str]) -> dict[str, str]:
    """Which names of a list were changed into which: those in one place, or that look alike."""
    gone = [name for name in old if name_key(name) not in map(name_key, new)]
    come = [name for name in new if name_key(name) not in map(name_key, old)]
    pairs = {}
    for name in list(gone):
        likeness = {
            other: SequenceMatcher(None, name.lower(), other.lower()).ratio() for other in come
        }
        best = max(come, key=likeness.__getitem__, default=None)
        if best and likeness[best] > SIMILAR_ENOUGH_FOR_A_RENAMING:
            pairs[name] = best
            gone.remove(name)
            come.remove(best)
    if len(old) == len(new):
        pairs |= {a: b for a, b in zip(old, new, strict=True) if a in gone and b in come}
    return pairs
