"""The one rule for edits: a workbook is compared with what was written into it, and with ours.

Changed only there, a cell is taken. Changed only here, it is kept. Changed in both, it is a
conflict, which the log of corrections holds by itself once both are in it.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from extractor.paper import Cell
from extractor.records.corrections import (
    FIELD,
    REMOVED,
    TYPE,
    Anchor,
    Correction,
    Corrections,
    Place,
    ids_of,
)
from extractor.tables.catalogue import Extracted
from extractor.tables.workbook.cells import comparable
from extractor.tables.workbook.saved import SavedWorkbook

_NO_CORRECTIONS = Corrections()


@dataclass
class Intake:
    """One workbook's edits, on their way into the log."""

    saved: SavedWorkbook
    extracted: Extracted
    held: Corrections  # what the workspace had, which stays as it is
    source: str
    author: str
    brought: list[Correction] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.merged = Corrections(self.held.log)
        self._save = self.held.next_save()

    def bring(self, correction: Correction) -> None:
        if self.merged.knows(correction):
            return
        ours = self.held.at(correction.place)
        if ours and self._replaced_what_we_show(correction, ours[0]):
            seen = ids_of(other for other in ours if other.agrees_with(ours[0]))
            supersedes = tuple(sorted({*correction.supersedes, *seen}))
            correction = replace(correction, supersedes=supersedes)
        correction = replace(correction, save=self._save, source=self.source)
        self.merged.add(correction)
        self.brought.append(correction)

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
        self.bring_signed(typed.following(seen))

        # To type in a row that someone else deleted is to keep it.
        removals = self.saved.corrections.at(place._replace(key=REMOVED))
        if place.key != REMOVED and removals and not removals[0].is_withdrawn:
            self.bring_signed(removals[0].withdrawn().following(removals))

    def remove_row(self, paper: str, table: str, row: str, shown: str) -> None:
        saw = ids_of(self.saved.corrections.on_row(paper, row))
        self.take(Place(paper, REMOVED, table, row), "Row", "(deleted)", True, shown, saw=saw)

    def anchor_of(self, place: Place) -> Anchor | None:
        """That of the row's first correction, else the row as it was written."""
        for earlier in self.saved.corrections.on_row(place.paper, place.row):
            if earlier.key == TYPE or earlier.key.startswith(FIELD):
                return earlier.anchor
        return self.saved.snapshot.anchors.get(place.row)

    def _is_typed_back(self, typed: Correction) -> bool:
        """Only a return to where the cell started is an undo. A model that agrees is not."""
        first = self.merged.first_at(typed.place)
        text = comparable(typed.cell)
        if not typed.is_a_value or (first and first.replaced not in (None, text)):
            return False
        return text == comparable(self.extracted.cell(typed.place, _NO_CORRECTIONS))
