"""library.jsonl: the workspace's papers, their ids, and where each was seen."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from datetime import date
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from extractor.errors import ExtractorError
from extractor.files.stored import load_lines, typed, write_lines
from extractor.paper import Paper, digest
from extractor.sources.common import STDIN
from extractor.workspace.identity import Vanished, names_of, shared_dois

_DETAILS = (
    "title",
    "authors",
    "year",
    "venue",
    "doi",
    "arxiv",
    "url",
    "collection",
    "citation_key",
)


class Sighting(NamedTuple):
    """A paper as one source last gave it."""

    id: str
    fingerprint: str


@dataclass(slots=True)
class Entry:
    paper: Paper
    added: str = ""
    round: int = 1  # counts the runs that added papers
    seen: dict[str, Sighting] = field(default_factory=dict)  # by source
    fingerprint: str = ""
    earlier: list[str] = field(default_factory=list)  # digests of replaced abstracts
    forgotten: bool = False

    @property
    def is_shown(self) -> bool:
        """The others are kept so that their ids, which edits refer to, are never given away."""
        return bool(self.seen) and not self.forgotten


_PAPER_KEYS = [item.name for item in fields(Paper)]
_ENTRY_KEYS = [item.name for item in fields(Entry) if item.name != "paper"]


def _entry_from(line: dict[str, Any]) -> Entry:
    """A line holds the paper's keys and the entry's side by side."""
    if not line.keys() >= {"id", "abstract", "seen"}:
        raise ValueError("a key is missing")
    entry = typed(line | {"paper": line}, Entry)
    if "citation_key" not in line:  # format 1
        keys = (seen.id for source, seen in entry.seen.items() if source.lower().endswith(".bib"))
        entry.paper.citation_key = next(keys, "")
    return entry


def _line_for(entry: Entry) -> dict[str, Any]:
    line = {key: getattr(entry.paper, key) for key in _PAPER_KEYS}
    return line | {key: getattr(entry, key) for key in _ENTRY_KEYS}


@dataclass
class Changes:
    new: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # an id for each paper read, in order

    @property
    def duplicates(self) -> int:
        return len(self.read) - len(set(self.read))


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, Entry] = {}
        self._by_name: dict[str, Entry] = {}
        self._by_given_id: dict[tuple[str, str], Paper] = {}  # by source, and the id that it gave
        for entry in load_lines(path, _entry_from):
            self._index(entry)
        # On a refresh nearly every abstract is one that we have, to the letter.
        stored = (entry for entry in self.entries.values() if entry.paper.abstract)
        self._fingerprints = {entry.paper.abstract: entry.fingerprint for entry in stored}
        self._round = 1 + max((entry.round for entry in self.entries.values()), default=0)
        self.changes = Changes()

    def shown(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.is_shown]

    def save(self) -> None:
        write_lines(self.path, map(_line_for, self.entries.values()))

    def find(self, name: str) -> Entry | None:
        """By its id, arXiv id or DOI."""
        return self.entries.get(name) or self._by_name.get(name.lower().removeprefix("arxiv:"))

    def get(self, name: str) -> Entry:
        entry = self.find(name)
        if not entry or not entry.seen:
            raise ExtractorError(
                f"No paper '{name}'. The ids are in the first column of papers.csv."
            )
        return entry

    def _index(self, entry: Entry) -> None:
        paper = entry.paper
        self.entries[paper.id] = entry
        for name in names_of(paper, entry.fingerprint):
            self._by_name.setdefault(name, entry)
        for source, sighting in entry.seen.items():
            self._by_name.setdefault(sighting.fingerprint, entry)
            if sighting.id:
                self._by_given_id[source, sighting.id] = paper

    def merge(self, source: str, papers: Iterable[Paper]) -> None:
        """Take in one reading of one source."""
        incoming = [
            (paper, self._fingerprints.get(paper.abstract) or paper.fingerprint())
            for paper in papers
        ]
        shared = shared_dois(incoming)
        known = [self._same_paper(paper, fingerprint, shared) for paper, fingerprint in incoming]
        # Only now, so that renumbering a file's rows cannot hand one paper's id to another.
        vanished = Vanished(self._no_longer_in(source, known))
        latest: dict[str, tuple[Entry, Paper, str]] = {}
        for (paper, fingerprint), found in zip(incoming, known, strict=True):
            entry = found or self._same_paper(paper, fingerprint, shared)
            if not entry:
                revised = vanished.claim(paper, self._by_given_id.get((source, paper.id)))
                entry = self.entries[revised.id] if revised else None
            entry = entry or self._add(source, paper, fingerprint)
            self.changes.read.append(entry.paper.id)
            if paper.abstract or entry.paper.id not in latest:
                latest[entry.paper.id] = entry, paper, fingerprint
        for entry, paper, fingerprint in latest.values():
            self._update(entry, source, paper, fingerprint)

    def _no_longer_in(self, source: str, known: list[Entry | None]) -> list[Paper]:
        if all(known) or source == STDIN:  # nothing new could revise them
            return []
        present = {entry.paper.id for entry in known if entry}
        earlier = (entry.paper for entry in self.entries.values() if source in entry.seen)
        return [paper for paper in earlier if paper.id not in present]

    def _same_paper(self, paper: Paper, fingerprint: str, shared: set[str]) -> Entry | None:
        names = (name for name in names_of(paper, fingerprint) if name not in shared)
        return next(filter(None, map(self._by_name.get, names)), None)

    def _add(self, source: str, paper: Paper, fingerprint: str) -> Entry:
        wanted = name = paper.id or paper.arxiv or paper.doi or fingerprint[:10]
        count = 1
        while name in self.entries:
            name = f"{PurePath(source).stem}:{wanted}"
            if count > 1:
                name += f"#{count}"
            count += 1
        stored = Paper(name, abstract=paper.abstract, doi=paper.doi, arxiv=paper.arxiv)
        entry = Entry(stored, date.today().isoformat(), self._round, {}, fingerprint)
        self._index(entry)
        self.changes.new.append(name)
        return entry

    def _update(self, entry: Entry, source: str, paper: Paper, fingerprint: str) -> None:
        stored = entry.paper
        # Two sources may hold two versions for ever. Only a source that changes is heard.
        is_news = source not in entry.seen or entry.seen[source].fingerprint != fingerprint
        is_old_version = source not in entry.seen and digest(paper.abstract) in entry.earlier
        if paper.abstract and is_news and fingerprint != entry.fingerprint and not is_old_version:
            if stored.abstract:
                entry.earlier.append(digest(stored.abstract))
            stored.abstract, entry.fingerprint = paper.abstract, fingerprint
            if entry.round != self._round:
                self.changes.revised.append(stored.id)
        gave_the_key = source in entry.seen and entry.seen[source].id == stored.citation_key
        if paper.citation_key and (gave_the_key or not stored.citation_key):
            stored.citation_key = paper.citation_key
        entry.seen[source] = Sighting(paper.id, fingerprint)
        if stored.source not in entry.seen:
            stored.source = source
        is_first_source = stored.source == source
        for name in _DETAILS:
            if (value := getattr(paper, name)) and (is_first_source or not getattr(stored, name)):
                setattr(stored, name, value)
        for name, value in paper.extra.items():
            if value is not None or len(entry.seen) == 1 or name not in stored.extra:
                stored.extra[name] = value  # one sheet's blank does not erase another's note
        self._index(entry)

    def rename_sources(self, rename: Callable[[str], str]) -> None:
        for entry in self.entries.values():
            entry.seen = {rename(source): seen for source, seen in entry.seen.items()}
            entry.paper.source = rename(entry.paper.source)
            self._index(entry)

    def forget_source(self, source: str) -> int:
        """Returns how many papers leave the tables: those that no other source holds."""
        before = len(self.shown())
        for entry in self.entries.values():
            entry.seen = {s: seen for s, seen in entry.seen.items() if not is_within(s, source)}
        return before - len(self.shown())


def is_within(source: str, file_or_folder: str) -> bool:
    return source == file_or_folder or source.startswith(file_or_folder + os.sep)
