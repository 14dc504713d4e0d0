"""A review under way. Each change is on disk before the page hears of it."""

from typing import Any

from extractor.errors import ExtractorError
from extractor.pipeline.edit import as_a_save
from extractor.records.corrections import Correction, Place
from extractor.records.record import Record
from extractor.records.undoing import restored
from extractor.reviewing.actions import Action
from extractor.reviewing.queue import in_order, open_paths
from extractor.reviewing.sheet import Sheet
from extractor.tables.catalogue import Extracted
from extractor.tables.conflicts import conflict_id
from extractor.tables.select import Filter
from extractor.workspace.assemble import extracted_records
from extractor.workspace.folder import Contents, Workspace
from extractor.workspace.publish import Published
from extractor.workspace.view import read_aliases

SOURCE = "review"


class Desk:
    def __init__(
        self, workspace: Workspace, contents: Contents, published: Published, only: Filter | None
    ) -> None:
        self.workspace, self.contents, self.corrections = workspace, contents, published.corrections
        self.schema, self.aliases = contents.settings.loaded_schema(), read_aliases(workspace)
        self.only_doubtful = only is None or only.doubtful
        tables = Extracted(published.records, self.schema, self.aliases).empty.of(published.records)
        records = in_order(tables, only, self.corrections)
        self.left = {record["id"]: len(self._open_in(record)) for record in records}
        self._extracted: dict[str, Extracted] = {}
        # For each change: its paper, and what its cells held before.
        self._history: list[tuple[str, dict[Place, list[Correction]]]] = []

    def _open_in(self, record: Record) -> list[str]:
        conflicts = self.corrections.conflicts_in(record["id"])
        return [*map(conflict_id, conflicts), *open_paths(record, self.only_doubtful)]

    def _sheet(self, paper: str) -> Sheet:
        if paper not in self.left:
            raise ExtractorError(f"{paper} is not part of this review.")
        if paper not in self._extracted:
            records = extracted_records(self.contents, only=paper)
            self._extracted[paper] = Extracted(records, self.schema, self.aliases)
        return Sheet(self._extracted[paper].tables(self.corrections), self.corrections)

    def shown(self, paper: str) -> dict[str, Any]:
        sheet = self._sheet(paper)
        still_open = self._open_in(sheet.record)
        self.left[paper] = len(still_open)
        progress = {"left": sum(self.left.values()), "steps": len(self._history)}
        return sheet.described() | {"open": still_open} | progress

    def change(self, paper: str, actions: list[Action]) -> dict[str, Any]:
        """All of them or none, as one step to undo."""
        sheet = self._sheet(paper)
        made = [correction for action in actions for correction in action.corrections(sheet)]
        before = {correction.place: self.corrections.at(correction.place) for correction in made}
        if made:
            self._store(made)
            self._history.append((paper, before))
        return self.shown(paper)

    def undo(self) -> dict[str, Any]:
        if not self._history:
            raise ExtractorError("There is nothing to undo.")
        paper, before = self._history[-1]
        cells = (restored(earlier, self.corrections.at(place)) for place, earlier in before.items())
        self._store([correction for cell in cells for correction in cell])
        self._history.pop()
        return self.shown(paper)

    def _store(self, corrections: list[Correction]) -> None:
        save = as_a_save(self.corrections, corrections, SOURCE)
        self.workspace.append_corrections(save)
        for correction in save:
            self.corrections.add(correction)
