"""A review under way. Each change is on disk before the page hears of it."""

from typing import Any

from extractor.edits.editor import Editor, Signature
from extractor.edits.events import Conflict, Event
from extractor.edits.fold import Draft, Folded, fold
from extractor.edits.log import undo_of
from extractor.edits.seen import seen_in
from extractor.errors import ExtractorError
from extractor.pipeline.assemble import drafts_of
from extractor.pipeline.project import Project
from extractor.records.record import Record
from extractor.reviewing.actions import Action
from extractor.reviewing.paper_view import PaperView
from extractor.reviewing.queue import in_order, open_paths
from extractor.tables.catalogue import all_tables
from extractor.tables.select import Filter

SOURCE = "review"


class Desk:
    def __init__(self, project: Project, records: list[Record], only: Filter | None) -> None:
        self.project, self.context = project, project.context()
        self.only_doubtful = only is None or only.doubtful
        conflicts = project.fold(project.edited_papers()).conflicts
        disputed = {conflict.place.paper for conflict in conflicts}
        chosen = in_order(project.tables_of(records), only, disputed)
        self.is_of_figures = bool(only and (only.leaderboard or only.metric))
        self.rows = {row["id"] for record in chosen for row in record["rows"].values()}
        whole = {record["id"]: record for record in records}
        self.left = {r["id"]: len(self._open_in(whole[r["id"]], conflicts)) for r in chosen}
        self._drafts: dict[str, list[Draft]] = {}
        self._history: list[tuple[str, list[Event]]] = []  # each change, with its paper

    def _open_in(self, record: Record, conflicts: list[Conflict]) -> list[str]:
        own = [conflict.id for conflict in conflicts if conflict.place.paper == record["id"]]
        paths = open_paths(record, self.only_doubtful)
        if self.is_of_figures:
            wanted = {path for path, row in record["rows"].items() if row["id"] in self.rows}
            paths = [path for path in paths if path in wanted]
        return own + paths

    def _folded(self, paper: str) -> Folded:
        if paper not in self.left:
            raise ExtractorError(f"{paper} is not part of this review.")
        if paper not in self._drafts:
            keys = self.context.citation_keys
            self._drafts[paper] = list(drafts_of(self.project.contents, keys, [paper]))
        return fold(self._drafts[paper], self.project.log, self.context)

    def _view(self, folded: Folded) -> PaperView:
        tables = all_tables(folded.records, self.context.schema, self.project.aliases, frozenset())
        conflicts = {conflict.id: conflict for conflict in folded.conflicts}
        return PaperView(tables, conflicts, self.project.grids_of(tables.records[0]["id"]))

    def shown(self, paper: str) -> dict[str, Any]:
        view = self._view(folded := self._folded(paper))
        still_open = self._open_in(view.record, folded.conflicts)
        self.left[paper] = len(still_open)
        progress = {"left": sum(self.left.values()), "steps": len(self._history)}
        return view.described() | {"open": still_open} | progress

    def change(self, paper: str, actions: list[Action]) -> dict[str, Any]:
        """All of them or none, as one step to undo."""
        folded, schema, log = self._folded(paper), self.context.schema, self.project.log
        editor = Editor(seen_in(folded, schema), schema, log, Signature.of_this_user())
        view = self._view(folded)
        for action in actions:
            action.do(view, editor)
        if events := log.as_a_save(editor.edits, SOURCE):
            self.project.add(events)
            self._history.append((paper, events))
        return self.shown(paper)

    def undo(self) -> dict[str, Any]:
        if not self._history:
            raise ExtractorError("There is nothing to undo.")
        paper, events = self._history[-1]
        self.project.add(self.project.log.as_a_save([undo_of(events)], SOURCE))
        self._history.pop()
        return self.shown(paper)
