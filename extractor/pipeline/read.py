"""Reading inputs into the library."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import cast

from extractor.errors import ExtractorError
from extractor.library.library import Library, is_within
from extractor.options import Listener
from extractor.paper import Paper
from extractor.sources.common import DOI, ROWS, STDIN, Input, Notice
from extractor.sources.inputs import Part, parts_of, shown, with_pdfs_read_ahead
from extractor.workspace.consent import Consent
from extractor.workspace.folder import Workspace
from extractor.workspace.settings import Settings
from extractor.workspace.stamps import Stamped, stamp_of

Source = Input | Paper


def check_input(given: Input, workspace: Workspace) -> None:
    if given.source == STDIN or given.is_remote or given.source.startswith(DOI):
        return
    if not Path(given.source).exists():
        raise ExtractorError(f"{shown(given.source)}: no such file or folder.")
    if workspace.owns(Path(given.source)):
        raise ExtractorError(
            f"{shown(given.source)} belongs to the workspace, which is never read as input. "
            "Choose another workspace with -w."
        )


def remembering(settings: Settings, inputs: list[Input]) -> Settings:
    by_source = {given.source: given for given in settings.inputs + inputs if given.source != STDIN}
    forgotten = [name for name in settings.forgotten_files if name not in by_source]
    return replace(settings, inputs=list(by_source.values()), forgotten_files=forgotten)


def _source_of_a_row(given: Source) -> str | None:
    """Only a row with an id can revise one from an earlier call."""
    if isinstance(given, Paper):
        return ROWS if given.id else STDIN
    return None


class CutShort(KeyboardInterrupt):
    """Ctrl-C in a long read. The library has what came before it, and can be saved."""


@dataclass
class InputReader:
    library: Library
    consent: Consent
    passed_over: list[str]  # where a folder holds them: forgotten files, and our own exports
    listener: Listener
    stamps: dict[str, Stamped]  # by source
    problems: list[str] = field(default_factory=list)  # what could not be read
    finished_queries: list[Input] = field(default_factory=list)
    skipped: int = 0  # records in files that had not changed
    has_looked_up: bool = False

    @property
    def was_needless(self) -> bool:
        """Then the library is as it was saved."""
        return 0 < self.skipped == len(self.library.changes.read) and not self.has_looked_up

    def read(self, sources: Iterable[Source]) -> None:
        for source, group in groupby(sources, key=_source_of_a_row):
            if source:
                self.library.merge(source, cast(Iterable[Paper], group))
            else:
                inputs = list(cast(Iterable[Input], group))
                parts = [part for given in inputs for part in parts_of(given, len(inputs) > 1)]
                for part in with_pdfs_read_ahead(
                    list(filter(self._is_wanted, parts)), self.listener
                ):
                    self._read(part)

    def read_again(self, inputs: list[Input]) -> None:
        """A remembered input that has gone must not stop the others."""
        parts: list[Part] = []
        for given in filter(lambda given: self._may_read(given.source), inputs):
            with self._reporting():
                parts += filter(self._is_wanted, parts_of(given, is_one_of_many=True))
        changed = [part for part in parts if not self._skip_if_unchanged(part)]
        for part in with_pdfs_read_ahead(changed, self.listener):
            with self._reporting():
                self._read(part)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ExtractorError as error:
            self._report(str(error))

    def _may_read(self, source: str) -> bool:
        return not os.path.exists(source) or self.consent.may_use(source)

    def look_up(
        self, is_allowed: bool | None, is_a_dry_run: bool, save: Callable[[], None]
    ) -> None:
        """A DOI that is named as an input can mean nothing else, so it needs no flag."""
        lacking = [entry for entry in self.library.shown() if not entry.paper.abstract]
        if not lacking or is_allowed is False:
            return
        from extractor.pipeline.lookup import Lookup, due_for_lookup

        due = due_for_lookup(lacking)
        named = [entry for entry in due if any(name.startswith(DOI) for name in entry.seen)]
        has_others = len(named) < len(due)
        chosen = due if has_others and is_allowed and self.consent.may_look_up() else named
        if has_others and not is_allowed:
            self.listener.say(
                f"Papers with no abstract: {len(due) - len(chosen):,}. --lookup fetches them, by "
                "sending their ids and titles to arXiv and OpenAlex."
            )
        if chosen and is_a_dry_run:
            self.listener.say(f"Not counted, as they must be looked up first: {len(chosen):,}.")
        elif chosen:
            self.has_looked_up = True
            try:
                Lookup(chosen, self.listener, self.problems, save).run()
            except KeyboardInterrupt:
                raise CutShort from None

    def _is_wanted(self, part: Part) -> bool:
        if part.source == part.given.source:
            return True
        is_passed_over = any(is_within(part.source, name) for name in self.passed_over)
        return not is_passed_over and self._may_read(part.source)

    def _skip_if_unchanged(self, part: Part) -> bool:
        known = self.stamps.get(part.source)
        if not known or known.stamp != stamp_of(part.source, part.given):
            return False
        self.library.changes.read += known.papers
        self.skipped += len(known.papers)
        return True

    def _read(self, part: Part) -> None:
        if part.given.is_remote:
            self._read_query(part, part.given)
        else:
            self._read_part(part, stamp_of(part.source, part.given))

    def _read_query(self, part: Part, given: Input) -> None:
        today, problems_before = date.today().isoformat(), len(self.problems)
        papers = []
        try:
            for paper in self._papers_in(part):
                papers.append(paper)
        except KeyboardInterrupt:
            self.library.merge(part.source, papers)
            raise CutShort from None
        self.library.merge(part.source, papers)
        if len(self.problems) == problems_before:
            self.finished_queries.append(replace(given, read_on=today))

    def _read_part(self, part: Part, stamp: str | None) -> None:
        """A file with a problem gets no stamp, so that each refresh names the problem again."""
        self.stamps.pop(part.source, None)
        problems_before = len(self.problems)
        papers = self.library.merge(part.source, self._papers_in(part))
        if stamp and papers and len(self.problems) == problems_before:
            self.stamps[part.source] = Stamped(stamp, papers)

    def _papers_in(self, part: Part) -> Iterator[Paper]:
        for item in part.items:
            if not isinstance(item, Notice):
                yield item
            elif item.is_problem:
                self._report(item.message)
            else:
                self.listener.say(item.message)

    def _report(self, problem: str) -> None:
        self.problems.append(problem)
        self.listener.warn(problem)
