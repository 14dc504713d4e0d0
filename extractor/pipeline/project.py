"""An open workspace: what it stores, with the edits in its workbook taken in first of all."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from extractor.edits.events import Event, Place, shown_in
from extractor.edits.fold import Context, Folded, fold
from extractor.edits.log import Log
from extractor.edits.seen import Seen, seen_in
from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.files.stored import file_digest, load_lines
from extractor.grid import Grid, figure_in
from extractor.options import Listener
from extractor.pipeline.assemble import drafts_of
from extractor.pipeline.reuse import Reuse
from extractor.records.keys import ABSTRACT, EXTRA
from extractor.records.record import Record
from extractor.records.rows import Values
from extractor.tables.aliases import TEMPLATE, Aliases
from extractor.tables.catalogue import Tables, all_tables
from extractor.tables.names import BenchmarkNames
from extractor.tables.own_method import read_own_figures
from extractor.workspace import migrate
from extractor.workspace.folder import Workspace
from extractor.workspace.wishes import request

if TYPE_CHECKING:
    from extractor.workbook.read import Intake
    from extractor.workbook.saved import SavedWorkbook

MOST_MESSAGES = 20


@contextmanager
def changing(workspace: Workspace, listener: Listener) -> Iterator["Project"]:
    """Under the workspace's lock, with what is taken in stored at once."""
    with workspace.locked():
        project = Project(workspace, listener, is_stored=True)
        if not workspace.may_follow_its_links(project.contents.consent):
            raise ExtractorError(request(workspace, project.contents))
        if migrate.is_old(workspace):
            migrate.save(workspace, project.contents)
        project.read_own_workbook()
        yield project


def viewing(workspace: Workspace, listener: Listener) -> "Project":
    """No file is changed."""
    project = Project(workspace, listener, is_stored=False)
    project.read_own_workbook()
    if project.obstacle:
        listener.warn(
            f"The newest edits in {workspace.workbook} were not read: {project.obstacle}."
        )
    return project


def opened(
    workspace: Workspace, listener: Listener, to_change: bool
) -> AbstractContextManager["Project"]:
    return changing(workspace, listener) if to_change else nullcontext(viewing(workspace, listener))


class Project:
    def __init__(self, workspace: Workspace, listener: Listener, is_stored: bool) -> None:
        self.workspace, self.listener, self.is_stored = workspace, listener, is_stored
        self.contents = migrate.folder(workspace)
        self.log: Log = self.contents.log
        self.written = workspace.written()
        if self.written.events is None:  # so that edits taken from the workbook count as new
            self.written.events = len(self.log.events)
        self.saved: SavedWorkbook | None = None  # the workspace's workbook, if it had to be read
        self.workbook_digest: str | None = None
        self.obstacle: str | None = None  # why that workbook cannot be read

    @cached_property
    def aliases(self) -> Aliases:
        file = self.workspace.aliases
        return Aliases(read_text(file) if file.exists() else TEMPLATE)

    def add(self, events: list[Event]) -> None:
        if events and self.is_stored:
            self.workspace.append_events(events)
        self.log.add(events)

    def read_own_workbook(self, to_write: bool = False) -> None:
        """If a person has saved it since. To be written, also if they ever have."""
        path, self.obstacle = self.workspace.workbook, None
        try:
            self.workbook_digest = file_digest(path)
            is_touched = self.workbook_digest != self.written.workbook
            if not self.workbook_digest or not (
                is_touched or (to_write and self.written.is_theirs)
            ):
                self.saved = None
            elif not self.saved or self.saved.digest != self.workbook_digest:
                intake = self.read_workbook(path, is_own=True)
                self.saved, self.workbook_digest = intake.saved, intake.saved.digest
                self.take_in(intake, path.name, is_own=True)
        except ExtractorError as error:
            self.saved, self.obstacle = None, str(error)
        except PermissionError as error:
            self.saved, self.obstacle = None, error.strerror

    def read_workbook(self, path: Path, is_own: bool = False) -> "Intake":
        from extractor.workbook.read import read_edits
        from extractor.workbook.saved import SavedWorkbook

        def present() -> tuple[Tables, Seen]:
            tables = self.tables_of((folded := self.fold()).records)
            return tables, seen_in(folded, tables.schema)

        saved = SavedWorkbook(
            path.read_bytes(),
            self.contents.settings.loaded_schema(),
            lambda lines, book: migrate.workbook(lines, book, self.contents, present),
            lambda: present()[0],
        )
        latest_snapshot = self.written.snapshot if is_own else None
        return read_edits(saved, path, self.contents.library, self.log, latest_snapshot)

    def take_in(self, intake: "Intake", name: str, is_own: bool = False) -> None:
        self.add(intake.events)
        self._follow_hidden_columns(intake.saved, is_own)
        self.follow_typed_abstracts()
        if not self.is_stored:
            return
        listener = self.listener
        for messages, tell in ((intake.warnings, listener.warn), (intake.notices, listener.say)):
            for message in messages[:MOST_MESSAGES]:
                tell(f"{name}: {message}.")
            if len(messages) > MOST_MESSAGES:
                tell(f"{name}: and {len(messages) - MOST_MESSAGES:,} more messages like these.")
        if intake.events:
            authors = Counter(event.by or "someone" for event in intake.events)
            counts = ", ".join(f"{count:,} by {author}" for author, count in authors.items())
            undo = f"extractor undo --save {intake.events[0].save}"
            listener.say(f"Edits taken from {name}: {counts}. `{undo}` undoes them.")

    def _follow_hidden_columns(self, saved: "SavedWorkbook", is_own: bool) -> None:
        """A co-author's private notes stay hidden here, but they cannot bring ours to light."""
        hidden = dict(self.contents.settings.hidden)
        for table, sheet in saved.sheets.items():
            earlier, theirs = set(hidden.get(table, [])), sheet.hidden_columns()
            if is_own:
                keys = earlier - sheet.columns.keys() | theirs
            else:
                keys = earlier | {key for key in theirs if key.startswith(EXTRA)}
            hidden[table] = sorted(keys)
        hidden = {table: keys for table, keys in hidden.items() if keys}
        if hidden != self.contents.settings.hidden:
            self.contents.settings = replace(self.contents.settings, hidden=hidden)
            if self.is_stored:
                self.workspace.save(self.contents)

    def follow_typed_abstracts(self) -> None:
        """Into the library. A joined paper's serves only if the paper that stays has none."""
        library, typed = self.contents.library, {}
        for paper in self.log.papers:
            edit, home = shown_in(self.log.standing_at(Place(paper, ABSTRACT))), library.find(paper)
            if edit and home and home.paper.id == paper:
                typed[paper] = edit.value
            elif edit and home and not home.untyped_abstract.text:
                typed.setdefault(home.paper.id, edit.value)
        entries = library.entries.items()
        changed = [name for name, entry in entries if entry.follow_typed(typed.get(name))]
        if changed and self.is_stored:
            stamps = self.workspace.stamps()
            self.workspace.save(self.contents)
            self.workspace.save_stamps(stamps)

    def context(self) -> Context:
        library, names = self.contents.library, BenchmarkNames([], self.aliases)
        schema = self.contents.settings.loaded_schema()
        grids_of = lru_cache(maxsize=1)(self.grids_of)  # a fold takes one paper at a time

        def is_in_its_table(paper: str, result: Values) -> bool:
            """It is taken to be, if the paper's tables are not at hand."""
            grids = grids_of(paper)
            rows = (row for grid in grids if grid.number == result["table"] for row in grid.cells)
            return not grids or any(result["figure"] in map(figure_in, row) for row in rows)

        keys = self.contents.citation_keys()
        return Context(schema, library.homes(), keys, names.spellings, is_in_its_table)

    def fold(
        self,
        only: Collection[str] | None = None,
        log: Log | None = None,
        reuse: Reuse | None = None,
    ) -> Folded:
        """Of all papers, or of those with these ids."""
        context = self.context()
        drafts = drafts_of(self.contents, context.citation_keys, only, reuse)
        return fold(drafts, log or self.log, context)

    def edited_papers(self) -> set[str]:
        homes = self.contents.library.homes()
        return {homes[paper] for paper in self.log.papers if paper in homes}

    def records_as_written(self) -> list[Record] | None:
        """Those in records.jsonl, if nothing has changed since, which saves grounding them all."""
        state = self.written.state
        is_unchanged = state and len(self.log.events) == self.written.events
        if not is_unchanged or state != self.workspace.state(self.contents.settings):
            return None
        records = list(load_lines(self.workspace.records, lambda line: cast(Record, line)))
        for record, entry in zip(records, self.contents.library.shown(), strict=True):
            record["abstract"] = entry.paper.abstract  # so that it is in memory once
        return records

    def records(self) -> list[Record]:
        return self.records_as_written() or self.tables_of(self.fold().records).records

    def tables(self) -> Tables:
        if not (records := self.records_as_written()):
            return self.tables_of(self.fold().records)
        # Only a fold knows which texts were typed, and so must be shown as they are.
        corrected = self.fold({record["id"] for record in records if record["corrected"]})
        by_id = {record["id"]: record for record in [*records, *corrected.records]}
        return self.tables_of(list(by_id.values()))

    def grids_of(self, paper: str) -> list[Grid]:
        return self.contents.tables.get(self.contents.library.entries[paper].paper.pdf_digest).grids

    def tables_of(self, records: list[Record]) -> Tables:
        schema, library = self.contents.settings.loaded_schema(), self.contents.library
        tables = all_tables(records, schema, self.aliases, library.extra_columns())
        if self.workspace.own_figures.exists():
            tables.own_figures = read_own_figures(read_text(self.workspace.own_figures))
        return tables
