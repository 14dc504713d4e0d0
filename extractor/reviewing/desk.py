"""A review under way. Each change is on disk before the page hears of it."""

from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from extractor.edits.editor import Editor, Signature
from extractor.edits.events import Conflict, Event
from extractor.edits.fold import Draft, Folded, fold
from extractor.edits.log import undo_of
from extractor.edits.seen import seen_in
from extractor.errors import ExtractorError
from extractor.own_results.decide import Decider
from extractor.own_results.linear import shipped_models
from extractor.own_results.paper_facts import PaperFacts
from extractor.paper import content_digest
from extractor.pipeline.assemble import drafts_of
from extractor.pipeline.project import Project
from extractor.records.record import Record
from extractor.records.rows import Row
from extractor.reviewing.actions import Action
from extractor.reviewing.paper_view import PaperView
from extractor.reviewing.queue import Queue
from extractor.sources.pdf.worker import in_a_worker, start_a_worker
from extractor.tables.catalogue import all_tables
from extractor.tables.select import Filter

SOURCE = "review"


class StaleError(ExtractorError):
    """A change to a paper that another tab has changed meanwhile."""


class _Step(NamedTuple):
    paper: str
    events: list[Event]
    said: str


class Desk:
    def __init__(self, project: Project, records: list[Record], only: Filter | None) -> None:
        self.project, self.context = project, project.context()
        if any(record["tables"] for record in records):
            start_a_worker()
        self.queue = Queue(project, project.tables_of(records), only)
        self._conflicts = project.fold(project.edited_papers()).conflicts
        self._records = {record["id"]: record for record in records}
        disputed = {conflict.place.paper for conflict in self._conflicts}
        self.left = dict.fromkeys(self.queue.papers(disputed), 0)  # how many values are open
        self._offered: dict[str, set[str]] = defaultdict(set)  # the paths of tables, by paper
        self._former_rows: dict[str, dict[int, list[Row]]] = defaultdict(dict)
        self._count()
        self._drafts, self._decider = lru_cache(self._new_drafts), lru_cache(self._new_decider)
        self._state_at = lru_cache(maxsize=4)(self._new_state)
        self._history: list[_Step] = []
        self._versions = Counter[str]()

    def _count(self) -> None:
        for paper in self.left:
            self.left[paper] = len(self._open_in(self._records[paper], self._conflicts))
        if not any(self.left.values()) and self.queue.widen():
            self._count()

    def _open_in(self, record: Record, conflicts: list[Conflict]) -> list[str]:
        own = [conflict.id for conflict in conflicts if conflict.place.paper == record["id"]]
        paths, offered = self.queue.open_paths(record), self._offered[record["id"]]
        # To correct a table is not to confirm it.
        offered.update(path for path in paths if path.startswith("tables."))
        return own + paths + sorted(offered.difference(paths, record["checked"]))

    def _state(self, paper: str) -> tuple[Folded, PaperView]:
        if paper not in self.left:
            raise ExtractorError(f"{paper} is not part of this review.")
        return self._state_at(paper, self._versions[paper])

    def _new_state(self, paper: str, version: int) -> tuple[Folded, PaperView]:
        folded = fold(self._drafts(paper), self.project.log, self.context)
        tables = all_tables(folded.records, self.context.schema, self.project.aliases, frozenset())
        conflicts = {conflict.id: conflict for conflict in folded.conflicts}
        former, has_pictures = self._former_rows[paper], bool(self._pdf(paper))
        view = PaperView(tables, conflicts, self._decider(paper), has_pictures, former)
        former |= {
            n: list(rows.values()) for n in view.table_numbers if (rows := view.table(n).rows)
        }
        return folded, view

    def _new_drafts(self, paper: str) -> list[Draft]:
        return list(drafts_of(self.project.contents, self.context.citation_keys, [paper]))

    def _new_decider(self, name: str) -> Decider:
        contents = self.project.contents
        paper = contents.library.entries[name].paper
        tables = contents.tables.get(paper.pdf_digest if self._records[name]["tables"] else "")
        return Decider(PaperFacts(paper.title, paper.abstract, tables, shipped_models()))

    def _pdf(self, name: str) -> Path | None:
        """A received workspace can name any file, so it must be one that may be read."""
        entry, consent = self.project.contents.library.entries[name], self.project.contents.consent
        path = entry.paper.pdf
        is_there = bool(path) and Path(path).is_file()
        return Path(path) if is_there and consent.has_attachment(path, list(entry.seen)) else None

    def shown(self, paper: str) -> dict[str, Any]:
        folded, view = self._state(paper)
        self._records[paper] = view.record
        self._conflicts = [c for c in self._conflicts if c.place.paper != paper] + folded.conflicts
        self.left[paper] = len(self._open_in(view.record, folded.conflicts))
        progress: dict[str, Any] = {"steps": len(self._history), "version": self._versions[paper]}
        if not any(self.left.values()) and self.queue.widen():
            self._count()
            progress["widened"] = list(self.left.items())
        still_open = self._open_in(view.record, folded.conflicts)
        return view.described() | {"open": still_open, "left": sum(self.left.values())} | progress

    def table(self, paper: str, number: int, is_turned: bool | None) -> dict[str, Any]:
        _, view = self._state(paper)
        return view.table(number, is_turned).described()

    def picture(self, paper: str, number: int) -> bytes:
        """Only of a table's own place, and only from the very file that it was read in."""
        grids = self.project.grids_of(paper) if paper in self.left else []
        if not (0 < number <= len(grids) and grids[number - 1].cells and (pdf := self._pdf(paper))):
            raise ExtractorError("There is no such picture.")
        grid, content = grids[number - 1], pdf.read_bytes()
        if content_digest(content) != self.project.contents.library.entries[paper].paper.pdf_digest:
            raise ExtractorError("The PDF has changed since it was read.")
        png: bytes = in_a_worker("picture", content, grid.page, grid.turn, grid.box)
        return png

    def change(
        self, paper: str, actions: list[Action], said: str = "", version: int | None = None
    ) -> dict[str, Any]:
        """All of them or none, as one step to undo. `version` is that which the person saw."""
        (folded, view), schema, log = self._state(paper), self.context.schema, self.project.log
        if version not in (None, self._versions[paper]):
            raise StaleError(
                "Not saved: another tab had changed this paper. This is how it is now."
            )
        editor = Editor(seen_in(folded, schema), schema, log, Signature.of_this_user())
        for action in actions:
            action.do(view, editor)
        if events := log.as_a_save(editor.edits, SOURCE):
            self.project.add(events)
            self._history.append(_Step(paper, events, said))
            self._versions[paper] += 1
        return self.shown(paper)

    def undo(self) -> dict[str, Any]:
        if not self._history:
            raise ExtractorError("There is nothing to undo.")
        paper, events, said = self._history[-1]
        self.project.add(self.project.log.as_a_save([undo_of(events)], SOURCE))
        self._history.pop()
        self._versions[paper] += 1
        return self.shown(paper) | {"undone": said}
