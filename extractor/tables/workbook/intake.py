"""The one rule for edits: a workbook is compared with what was written into it, and with ours.

Changed only there, a cell is taken. Changed only here, it is kept. Changed in both, it is a
conflict, which the log of corrections holds by itself once both are in it.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from extractor.paper import Cell
from extractor.records.corrections import (
    REMOVED,
    Anchor,
    Correction,
    Corrections,
    Place,
    ids_of,
)
from extractor.tables.amounts import VALUE
from extractor.tables.catalogue import Extracted
from extractor.tables.workbook.cells import comparable
from extractor.tables.workbook.saved import SavedWorkbook
from extractor.tables.workbook.versions import earlier_version

_NO_CORRECTIONS = Corrections()


@dataclass
class Intake:
    """One workbook's edits, on their way into the log."""

    saved: SavedWorkbook
    extracted: Extracted
    held: Corrections  # what the workspace had, which stays as it is
    source: str
    author: str
    copy: str = ""
    brought: list[Correction] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.merged = Corrections(self.held.log)
        self._save = self.held.next_save()
        self._their_values: dict[Place, Any] = {}
        earlier = earlier_version(self.held, self.copy, self.saved.saved_at)
        self.copy = "" if earlier is None else self.copy
        self._said_before = earlier or {}
        self._typed: set[Place] = set()

    def bring(self, correction: Correction) -> None:
        if correction.key == VALUE:
            self._their_values[correction.place] = correction.value
        if self.merged.knows(correction) or self._belongs_to_another_value(correction):
            return
        ours = self.held.at(correction.place)
        if ours and self._replaced_what_we_show(correction, ours[0]):
            seen = ids_of(other for other in ours if other.agrees_with(ours[0]))
            supersedes = tuple(sorted({*correction.supersedes, *seen}))
            correction = replace(correction, supersedes=supersedes)
        correction = replace(correction, save=self._save, source=self.source)
        self.merged.add(correction)
        self.brought.append(correction)

    def _belongs_to_another_value(self, correction: Correction) -> bool:
        """Our 7 and their "3x" must not make 7x. The conflict keeps all that they typed."""
        place = correction.place._replace(key=VALUE)
        shown = self.merged.at(place)
        if not (correction.is_implied and shown and place in self._their_values):
            return False
        return bool(shown[0].value != self._their_values[place])

    def _replaced_what_we_show(self, theirs: Correction, ours: Correction) -> bool:
        """Then they have seen our value, by whatever way it got into their copy."""
        if theirs.replaced is None or theirs.key == REMOVED:
            return False
        shown = comparable(self.extracted.cell(theirs.place, self.held))
        is_out_of_sight = not shown and ours.cell is not None  # as in a row that was deleted
        return theirs.replaced == shown and not is_out_of_sight

    def bring_signed(self, correction: Correction) -> None:
        self.bring(replace(correction, by=self.author, at=self.saved.saved_at))

    def take(
        self, place: Place, header: str, cell: Cell, value: Any, replaced: str | None, **more: Any
    ) -> None:
        """Something that was typed in this workbook. `more` is for Correction's other fields."""
        seen = self.saved.corrections.at(place)
        if place.row:
            more.setdefault("anchor", self.anchor_of(place))
        typed = Correction(
            **place._asdict(), header=header, cell=cell, value=value, replaced=replaced, **more
        )
        if seen and self._is_typed_back(typed):
            typed = replace(typed, is_withdrawn=True, value=None)
        self._typed.add(place)
        self._bring_from_this_copy(typed, seen)

        # To type in a row that someone else deleted is to keep it.
        removals = self.saved.corrections.at(place._replace(key=REMOVED))
        if place.key != REMOVED and removals and not removals[0].is_withdrawn:
            self.bring_signed(removals[0].withdrawn().following(removals))

    def _bring_from_this_copy(self, typed: Correction, seen: list[Correction]) -> None:
        before = self._said_before.get(typed.place)
        if before and before.agrees_with(typed):
            if typed.key == VALUE:
                self._their_values[typed.place] = typed.value
            return
        following = typed.following([*seen, before] if before else seen)
        self.bring_signed(replace(following, copy=self.copy))

    def take_back_the_rest(self) -> None:
        """What an earlier version of this file had changed, and this one has not."""
        rows_with_edits_of_others = {c.row for c in self.held.log if c.copy != self.copy}
        for place, before in self._said_before.items():
            is_added = before.anchor and before.anchor.is_added
            if place in self._typed or (is_added and place.row in rows_with_edits_of_others):
                continue
            seen = self.saved.corrections.at(place)
            self._bring_from_this_copy(seen[0] if seen else before.withdrawn(), seen)

    def remove_row(self, paper: str, table: str, row: str, shown: str) -> None:
        saw = ids_of(self.saved.corrections.on_row(paper, row))
        self.take(Place(paper, REMOVED, table, row), "Row", "(deleted)", True, shown, saw=saw)

    def anchor_of(self, place: Place) -> Anchor | None:
        """That of the row's first correction, else the row as it was written."""
        earlier = self.saved.corrections.anchor_of(place.paper, place.row)
        return earlier or self.saved.snapshot.anchors.get(place.row)

    def _is_typed_back(self, typed: Correction) -> bool:
        """Only a return to where the cell started is an undo. A model that agrees is not."""
        first = self.merged.first_at(typed.place)
        text = comparable(typed.cell)
        if not typed.is_a_value or (first and first.replaced not in (None, text)):
            return False
        return text == comparable(self.extracted.cell(typed.place, _NO_CORRECTIONS))
