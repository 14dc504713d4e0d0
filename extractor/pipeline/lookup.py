"""Fetching the abstracts that inputs lack. A wrong one is worse than none."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from extractor.errors import ExtractorError
from extractor.library.entry import Entry, NotFound
from extractor.library.identity import (
    MOST_YEARS_TO_PUBLICATION,
    SHORTEST_TELLING_TITLE,
    have_different_authors,
    have_different_titles,
)
from extractor.library.traits import Traits, have_conflicting_ids
from extractor.options import Listener
from extractor.paper import Paper, digest
from extractor.sources.common import OPENALEX
from extractor.sources.inputs import IDS_A_REQUEST
from extractor.sources.remote import arxiv, openalex

ASK_AGAIN_AFTER = timedelta(weeks=4)
TITLES_A_REQUEST = 10
SLOW_SAVE_SECONDS = 0.5


def due_for_lookup(entries: list[Entry]) -> list[Entry]:
    def is_due(entry: Entry) -> bool:
        paper, tried = entry.paper, entry.not_found
        is_from_openalex = all(source.startswith(OPENALEX) for source in entry.seen)
        if paper.abstract or entry.typed_over or (is_from_openalex and not paper.arxiv):
            return False
        if not tried or tried.asked != _what_is_asked(paper):
            return True
        return tried.on <= (date.today() - ASK_AGAIN_AFTER).isoformat()

    return list(filter(is_due, entries))


def _what_is_asked(paper: Paper) -> str:
    """A paper whose details were mended is looked up again at once."""
    return digest(str([paper.arxiv, paper.doi, paper.pmid, paper.title, paper.year, paper.authors]))


@dataclass
class Lookup:
    entries: list[Entry]
    listener: Listener
    problems: list[str]
    save: Callable[[], None]
    _next_save: float = 0
    _put_off: set[str] = field(default_factory=set)  # ids; a service was not there to ask

    def run(self) -> None:
        self.listener.say(f"Abstracts to look up: {len(self.entries):,}.")
        try:
            self._ask_arxiv()
        except ExtractorError as error:
            self._give_up_for_now([e for e in self._open() if e.paper.arxiv], error)
        try:
            self._ask_by_id("doi")
            self._ask_by_id("pmid")
            self._ask_by_title()
        except ExtractorError as error:
            self._give_up_for_now(self._open(), error)
        found = sum(bool(entry.paper.abstract) for entry in self.entries)
        self.listener.say(f"Found {found:,} of {len(self.entries):,}.")

    def _save_so_far(self) -> None:
        """The day's requests are few, so a kill must not waste them. A large library waits."""
        if (started := time.monotonic()) >= self._next_save:
            self.save()
            if (took := time.monotonic() - started) > SLOW_SAVE_SECONDS:
                self._next_save = time.monotonic() + 4 * took

    def _open(self) -> list[Entry]:
        return [e for e in due_for_lookup(self.entries) if e.paper.id not in self._put_off]

    def _give_up_for_now(self, entries: list[Entry], error: ExtractorError) -> None:
        self._put_off |= {entry.paper.id for entry in entries}
        self.problems.append(f"{error}. Papers left for the next run: {len(entries):,}.")
        self.listener.warn(self.problems[-1])

    def _ask_arxiv(self) -> None:
        for entries in _in_groups([e for e in self._open() if e.paper.arxiv], IDS_A_REQUEST):
            items = arxiv.read_arxiv(",".join(entry.paper.arxiv for entry in entries), None)
            works = {item.arxiv: item for item in items if isinstance(item, Paper)}
            for entry in entries:
                work = works.get(entry.paper.arxiv)
                if work and _may_be_it(entry.paper, work):
                    entry.fill_in(work, f"arXiv {work.arxiv}")
            self._save_so_far()

    def _ask_by_id(self, key: str) -> None:
        waiting: dict[str, list[Entry]] = {}
        for entry in self._open():
            if name := getattr(entry.paper, key).lower():
                waiting.setdefault(name, []).append(entry)
        for works in openalex.works_with(key, list(waiting)):
            for work in works:
                for entry in waiting.get(getattr(work, key).lower(), []):
                    if not entry.paper.abstract and _may_be_it(entry.paper, work):
                        entry.fill_in(work, f"OpenAlex {work.id}, by its {key.upper()}")
            self._save_so_far()

    def _ask_by_title(self) -> None:
        """Several at once, as few searches a day are free. A miss counts only if asked alone."""
        for entry in self._open():
            if not _can_be_told_by_title(entry.paper):
                self._note_as_not_found(entry)
        for entries in _in_groups(self._open(), TITLES_A_REQUEST):
            if len(entries) > 1:
                self._search(entries)
                self._save_so_far()
            for entry in entries:
                if not entry.paper.abstract:
                    self._search([entry])
                    if not entry.paper.abstract:
                        self._note_as_not_found(entry)
                    self._save_so_far()

    def _search(self, entries: list[Entry]) -> None:
        works = openalex.works_titled([entry.paper.title for entry in entries])
        for entry in entries:
            if work := _the_match(entry.paper, works):
                entry.fill_in(work, f"OpenAlex {work.id}, by its title")

    def _note_as_not_found(self, entry: Entry) -> None:
        entry.not_found = NotFound(date.today().isoformat(), _what_is_asked(entry.paper))


def _in_groups(entries: list[Entry], size: int) -> Iterator[list[Entry]]:
    return (entries[start : start + size] for start in range(0, len(entries), size))


def _may_be_it(paper: Paper, work: Paper) -> bool:
    """An id may be mistyped, or be that of the book which holds the paper."""
    ours, theirs = Traits(paper, ""), Traits(work, "")
    if ours.title == theirs.title:
        return True
    years_apart = abs(paper.year - work.year) if paper.year and work.year else 0
    has_other_details = (
        have_different_authors(ours, theirs) or years_apart > MOST_YEARS_TO_PUBLICATION
    )
    return not (have_different_titles(ours, theirs) or has_other_details)


def _can_be_told_by_title(paper: Paper) -> bool:
    ours = Traits(paper, "")
    is_telling = len(ours.title) >= SHORTEST_TELLING_TITLE and not paper.title.startswith("http")
    return is_telling or bool(ours.title and ours.surname and paper.year)


def _the_match(paper: Paper, works: list[Paper]) -> Paper | None:
    """The same title, and the same first author and year where we know them."""
    ours = Traits(paper, "")
    fitting = [
        theirs
        for theirs in (Traits(work, "") for work in works)
        if theirs.title == ours.title
        and (not ours.surname or ours.has_the_author_of(theirs))
        and paper.year in (None, theirs.paper.year)
        and not have_conflicting_ids(paper, theirs.paper)
    ]
    if len({theirs.surname for theirs in fitting}) > 1 and not ours.surname:
        return None  # several papers have this title
    return next((theirs.paper for theirs in fitting if theirs.paper.abstract), None)
