"""What people typed: a log that only grows, and that any two copies can merge.

A correction names those that its author had seen in the same cell, and supersedes just them. So
a cell holds one correction, or several whose authors did not know of each other: a conflict.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from extractor.paper import Cell, digest

PAPERS = "papers"
# A key is a detail's name such as "year", or one of these and a name: "fields.task".
FIELD, EXTRA = "fields.", "extra."
BENCHMARKS = FIELD + "benchmarks"  # of a paper, or of one of its figures
COMMENT, CHOICES, HIDDEN = "comment.", "choices.", "hidden."  # these go before a column's key
REMOVED, TYPE = "removed", "type"  # these are keys of a row in a list
CONFIRMED = "confirmed"  # of such a row too; its value is the figure that was confirmed
COMPLETE = "complete."  # before a list's name; its value is the doubt about it that was dismissed


class Place(NamedTuple):
    paper: str  # empty for what belongs to a whole column
    key: str
    table: str = PAPERS
    row: str = ""  # in a table with several rows to a paper


@dataclass(frozen=True)
class Anchor:
    """A row as it stood when someone first changed it, by which it is found in later answers."""

    field: str
    item: dict[str, Any]
    before: str = ""  # the characters that precede it in the abstract
    is_added: bool = False
    has_twin: bool = False  # it was added beside an equal figure, so it is not that one


@dataclass(frozen=True, kw_only=True)
class Correction:
    paper: str
    header: str  # the column's, at the time
    cell: Cell = None  # as typed
    replaced: str | None = None  # what the cell showed before, if that is known
    by: str = ""
    at: str = ""
    save: int = 0  # counts the saves, merges and undos that brought corrections here
    source: str = ""
    copy: str = ""  # the same for all versions of one co-author's file

    key: str
    table: str = PAPERS
    row: str = ""
    value: Any = None  # as it goes into the record
    is_withdrawn: bool = False  # the cell is the model's again
    is_implied: bool = False  # by what was typed under Value, as the unit of "3x" is
    is_confirmation: bool = False  # it is what the cell showed
    anchor: Anchor | None = None
    renamed: dict[str, str] | None = None  # in a list of benchmarks: the new name by the old

    id: str = ""
    supersedes: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()  # for a removed row: the corrections to its cells

    @property
    def place(self) -> Place:
        return Place(self.paper, self.key, self.table, self.row)

    @property
    def is_a_value(self) -> bool:
        return not self.key.startswith((COMMENT, CHOICES, HIDDEN))

    @property
    def is_about_the_figure(self) -> bool:
        """For one on a row: as against a note, or its removal."""
        return self.key in (TYPE, CONFIRMED) or self.key.startswith(FIELD)

    def agrees_with(self, other: "Correction") -> bool:
        return (self.is_withdrawn, self.value) == (other.is_withdrawn, other.value)

    def following(self, seen: Iterable["Correction"]) -> "Correction":
        """With an id that depends on nothing else, so that reading a file twice adds nothing."""
        earlier = ids_of(seen)
        content = [self.place, self.value, self.is_withdrawn, self.replaced, earlier, self.saw]
        return replace(self, id=digest(json.dumps(content))[:12], supersedes=earlier)

    def withdrawn(self) -> "Correction":
        replaced = "" if self.cell is None else str(self.cell)
        return replace(self, is_withdrawn=True, value=None, cell=None, replaced=replaced, saw=())


def ids_of(corrections: Iterable[Correction]) -> tuple[str, ...]:
    """Theirs, and those of all that they supersede."""
    return tuple(sorted({name for c in corrections for name in (c.id, *c.supersedes)}))


class Conflict(NamedTuple):
    kept: Correction
    other: Correction


class Corrections:
    def __init__(self, log: Iterable[Correction] = ()) -> None:
        self.log: list[Correction] = []
        self._order: dict[str, int] = {}
        self._superseded: set[str] = set()
        self._standing: dict[str, dict[Place, list[Correction]]] = {}  # by paper
        self._first: dict[Place, Correction] = {}
        for correction in log:
            self.add(correction)

    def knows(self, correction: Correction) -> bool:
        return correction.id in self._order or correction.id in self._superseded

    def add(self, correction: Correction) -> None:
        if self.knows(correction):
            return
        self._order[correction.id] = len(self.log)
        self.log.append(correction)
        self._superseded.update(correction.supersedes)
        self._first.setdefault(correction.place, correction)

        standing = self.at(correction.place)
        others = [other for other in standing if other.id not in self._superseded]
        # Ours stays in front, unless its own successor has come.
        succeeds_ours = bool(standing) and standing[0].id in self._superseded
        standing = [correction, *others] if succeeds_ours else [*others, correction]
        self._standing.setdefault(correction.paper, {})[correction.place] = standing

    def at(self, place: Place) -> list[Correction]:
        """Those that nothing has superseded. The first is the one that shows."""
        return self._standing.get(place.paper, {}).get(place, [])

    def first_at(self, place: Place) -> Correction | None:
        return self._first.get(place)

    def standing(self) -> list[Correction]:
        """All that another copy needs, in an order that keeps ours in front."""
        cells = [cell for places in self._standing.values() for cell in places.values()]
        cells.sort(key=lambda cell: self._order[cell[0].id])
        return [correction for cell in cells for correction in cell]

    def places_of(self, paper: str) -> list[Place]:
        return list(self._standing.get(paper, {}))

    def in_force(self, paper: str) -> list[Correction]:
        """One for each corrected cell of a paper."""
        shown = (standing[0] for standing in self._standing.get(paper, {}).values())
        return [c for c in shown if not c.is_withdrawn and not self._is_overruled(c)]

    def count(self) -> int:
        return sum(c.is_a_value for paper in self._standing for c in self.in_force(paper))

    def on_row(self, paper: str, row: str) -> list[Correction]:
        places = (place for place in self.places_of(paper) if place.row == row)
        return [c for place in places for c in self.at(place) if not c.is_withdrawn]

    def anchor_of(self, paper: str, row: str) -> Anchor | None:
        """The row as it stood before its first correction, if it has one."""
        edits = (c for c in self.on_row(paper, row) if c.is_about_the_figure)
        return next((edit.anchor for edit in edits), None)

    def conflicts(self) -> Iterator[Conflict]:
        for paper in self._standing:
            yield from self.conflicts_in(paper)

    def conflicts_in(self, paper: str) -> Iterator[Conflict]:
        for kept, *others in self._standing.get(paper, {}).values():
            if kept.is_a_value:
                yield from (Conflict(kept, c) for c in others if not c.agrees_with(kept))
            unseen = self._unseen_by(kept)
            if self._is_overruled(kept):
                yield Conflict(unseen[0], kept)
            else:
                yield from (Conflict(kept, edit) for edit in unseen)

    def _unseen_by(self, removal: Correction) -> list[Correction]:
        """The edits to a row that whoever deleted it did not know of."""
        if removal.key != REMOVED or removal.is_withdrawn:
            return []
        seen = {name for same in self.at(removal.place) for name in same.saw}
        on_row = self.on_row(removal.paper, removal.row)
        return [edit for edit in on_row if edit.key != REMOVED and edit.id not in seen]

    def _is_overruled(self, removal: Correction) -> bool:
        """Whether a row that someone else deleted had been edited here before."""
        order = self._order
        return any(order[edit.id] < order[removal.id] for edit in self._unseen_by(removal))

    def is_hidden(self, table: str, key: str) -> bool:
        return any(c.value for c in self.at(Place("", HIDDEN + key, table)))

    def next_save(self) -> int:
        return 1 + max((correction.save for correction in self.log), default=0)
