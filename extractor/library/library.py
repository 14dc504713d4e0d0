"""library.jsonl: the workspace's papers, their ids, and where each was seen."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from pathlib import PurePath
from typing import Any

from extractor.errors import ExtractorError
from extractor.files.stored import typed
from extractor.library.entry import Copy, Entry
from extractor.library.identity import Index, Match
from extractor.library.revisions import Earlier, Known, Vanished
from extractor.library.traits import Traits
from extractor.paper import FROM_PDFS, Paper
from extractor.records.citations import citation_keys
from extractor.sources.common import STDIN

JOINED_BY_HAND = "joined by hand"
_PAPER_KEYS = [item.name for item in fields(Paper)]
# These are written only where they hold something.
_RARE_KEYS = ("copies", "joined_to", "split_from", "not_found", "typed_over", "made_key")
_ENTRY_KEYS = [item.name for item in fields(Entry) if item.name not in ("paper", *_RARE_KEYS)]


def entry_from(line: dict[str, Any]) -> Entry:
    """A line holds the paper's keys and the entry's side by side."""
    if not line.keys() >= {"id", "abstract", "seen"}:
        raise ValueError("a key is missing")
    return typed(line | {"paper": line}, Entry)


def _line_for(entry: Entry) -> dict[str, Any]:
    line = {key: getattr(entry.paper, key) for key in _PAPER_KEYS}
    line |= {key: getattr(entry, key) for key in _ENTRY_KEYS}
    line |= {key: value for key in _RARE_KEYS if (value := getattr(entry, key))}
    if entry.copies:
        line["copies"] = {source: list(map(asdict, own)) for source, own in entry.copies.items()}
    return line


def _is_an_inputs(paper: Paper) -> bool:
    return bool(paper.abstract) and paper.abstract_source in ("", *FROM_PDFS)


@dataclass
class Changes:
    new: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # an id for each paper read, in order

    @property
    def duplicates(self) -> int:
        return len(self.read) - len(set(self.read))


class Library:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.paper.id: entry for entry in entries}
        # On a refresh nearly every abstract is one that we have, to the letter.
        stored = (entry for entry in self.entries.values() if _is_an_inputs(entry.paper))
        self._fingerprints = {entry.paper.abstract: entry.fingerprint for entry in stored}
        self._round = 1 + max((entry.round for entry in self.entries.values()), default=0)
        self._clashes: Counter[str] = Counter()
        self.changes = Changes()

    def shown(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.is_shown]

    def lines(self) -> Iterator[dict[str, Any]]:
        return map(_line_for, self.entries.values())

    def extra_columns(self) -> frozenset[str]:
        """The names of the columns that inputs brought."""
        return frozenset(name for entry in self.shown() for name in entry.paper.extra)

    def citation_keys(self, typed: Iterable[str]) -> dict[str, str]:
        """By paper id, forgotten papers too. A key that is made here is kept from now on."""
        made = {name: entry.made_key for name, entry in self.entries.items() if entry.made_key}
        keys = citation_keys((entry.paper for entry in self.entries.values()), made, typed)
        for name, entry in self.entries.items():
            if keys[name] != entry.paper.citation_key:
                entry.made_key = keys[name]
        return keys

    def homes(self) -> dict[str, str]:
        """For each paper in the tables, and each that was joined to one, the id of its row."""
        homes = {name: self.find(name) for name in self.entries}
        return {name: home.paper.id for name, home in homes.items() if home and home.is_shown}

    def joined_to(self, name: str) -> str:
        return self.entries[name].joined_to if name in self.entries else ""

    def find(self, name: str) -> Entry | None:
        """By its id, arXiv id or DOI, or by the id of a paper that was joined to it."""
        entry = self.entries.get(name) or self._by_name.get(name.lower().removeprefix("arxiv:"))
        return self.find(entry.joined_to) if entry and entry.joined_to else entry

    def get(self, name: str) -> Entry:
        entry = self.find(name)
        if not entry or not entry.seen:
            raise ExtractorError(
                f"No paper '{name}'. The ids are in the first column of papers.csv."
            )
        return entry

    @cached_property
    def _by_name(self) -> dict[str, Entry]:
        entries = reversed(self.entries.values())
        return {name.lower(): e for e in entries for name in (e.paper.arxiv, e.paper.doi) if name}

    @cached_property
    def _earlier(self) -> Earlier:
        return Earlier(self.entries.values())

    @cached_property
    def _index(self) -> Index:
        """Made only when a source has something new."""
        index = Index()
        for name, entry in self.entries.items():
            for copy in entry.all_copies():
                index.add(name, Traits(copy.paper, copy.fingerprint))
            if not entry.seen and not entry.joined_to:
                index.add(name, Traits(entry.paper, entry.fingerprint))
        return index

    def _fingerprint(self, paper: Paper) -> str:
        return self._fingerprints.get(paper.abstract) or paper.fingerprint()

    def merge(self, source: str, papers: Iterable[Paper]) -> list[str]:
        """Take in one reading of one source. Returns the id that each record has here."""
        records = [Traits(paper, self._fingerprint(paper)) for paper in papers]
        known = self._earlier.recognise(source, records)
        if not all(known):
            known = self._place_the_rest(source, records, known)

        ids = [entry.paper.id for entry, _ in filter(None, known)]
        copies: dict[str, list[Copy]] = {}
        for record, (entry, old) in zip(records, filter(None, known), strict=True):
            record.paper.source = source
            copy = Copy(record.paper, record.fingerprint, old.why, old.former_id)
            copies.setdefault(entry.paper.id, []).append(copy)
        for name, own in copies.items():
            entry = self.entries[name]
            is_first_here = source not in entry.seen
            if entry.take(source, own) and entry.round != self._round:
                self.changes.revised.append(name)
            if is_first_here:
                self._earlier.add(entry, [source])
        self.changes.read += ids
        return ids

    def _place_the_rest(
        self, source: str, records: list[Traits], recognised: list[Known | None]
    ) -> list[Known | None]:
        present = {known.entry.paper.id for known in recognised if known}
        placed = [
            known or self._by_the_rules(source, record, present)
            for record, known in zip(records, recognised, strict=True)
        ]
        # Only now, so that renumbering a file's rows cannot hand one paper's id to another.
        were_here = [] if source == STDIN or all(placed) else self._earlier.by_source[source]
        vanished = Vanished(entry.paper for entry in were_here if entry.paper.id not in present)
        return [
            known
            or self._by_the_rules(source, record, present)
            or self._as_revised_or_new(source, record, vanished)
            for record, known in zip(records, placed, strict=True)
        ]

    def _by_the_rules(self, source: str, record: Traits, present: set[str]) -> Known | None:
        """Adds the paper that it finds to `present`."""

        def is_missed_here(match: Match) -> bool:
            return source in self.entries[match.id].seen and match.id not in present

        # A changed record goes back to its own row, and not to one that was split from it.
        match = max(self._index.matches(record), key=is_missed_here, default=None)
        if not match:
            return None
        entry = self.entries[match.id]
        why = entry.copies_in(source)[0].why if is_missed_here(match) else match.rule
        present.add(match.id)
        return self._placed(entry, record, why)

    def _as_revised_or_new(self, source: str, record: Traits, vanished: Vanished) -> Known:
        with_same_id = self._earlier.by_given_id.get((source, record.paper.id))
        revised = vanished.claim(record.paper, with_same_id)
        if revised:
            return self._placed(self.entries[revised.id], record)
        return self._placed(self._add(source, record.paper, record.fingerprint), record)

    def _placed(self, entry: Entry, record: Traits, why: str = "") -> Known:
        self._index.add(entry.paper.id, record)
        return Known(entry, Copy(record.paper, record.fingerprint, why))

    def _add(self, source: str, paper: Paper, fingerprint: str) -> Entry:
        name = wanted = paper.id or paper.arxiv or paper.doi or fingerprint[:10]
        while name in self.entries:
            name = f"{PurePath(source).stem}:{wanted}"
            self._clashes[name] += 1
            name += f"#{self._clashes[name]}" if self._clashes[name] > 1 else ""
        stored = Paper(name, abstract=paper.abstract, abstract_source=paper.abstract_source)
        self.entries[name] = Entry(stored, date.today().isoformat(), self._round, {}, fingerprint)
        self.changes.new.append(name)
        return self.entries[name]

    def join(self, entry: Entry, other: Entry) -> None:
        name = other.paper.id
        joined = [
            replace(copy, why=JOINED_BY_HAND, former_id=copy.former_id or name)
            for copy in other.all_copies()
        ]
        entry.hold(entry.all_copies() + joined)
        other.seen, other.copies, other.joined_to = {}, {}, entry.paper.id

    def split(self, entry: Entry, places: set[int]) -> list[Entry]:
        """Each of the copies at these places becomes a paper, or again the one that it was."""
        copies = entry.all_copies()
        leaving: dict[str, list[Copy]] = {}
        for copy in (copies[place] for place in sorted(places)):
            home = self.entries.get(copy.former_id)
            if not home or home.seen:
                home = self._add(copy.paper.source, copy.paper, copy.fingerprint)
            own = leaving.setdefault(home.paper.id, [])
            own.append(replace(copy, why=copy.why if own else "", former_id=""))
        entry.hold([copy for place, copy in enumerate(copies) if place not in places])
        parted = [entry.paper.id]
        for name, own in leaving.items():
            self.entries[name].hold(own)
            self.entries[name].joined_to = ""
            self.entries[name].split_from += parted
            parted.append(name)
        return [self.entries[name] for name in leaving]

    def rename_sources(self, rename: Callable[[str], str]) -> None:
        for entry in self.entries.values():
            entry.seen = {rename(source): seen for source, seen in entry.seen.items()}
            entry.copies = {rename(source): own for source, own in entry.copies.items()}
            for paper in (entry.paper, *(c.paper for own in entry.copies.values() for c in own)):
                paper.source, paper.pdf = rename(paper.source), rename(paper.pdf)

    def forget_source(self, source: str) -> int:
        """Returns how many papers leave the tables: those that no other source holds."""
        before = len(self.shown())
        for entry in self.entries.values():
            for name in [name for name in entry.seen if is_within(name, source)]:
                del entry.seen[name]
                entry.copies.pop(name, None)
        return before - len(self.shown())


def is_within(source: str, file_or_folder: str) -> bool:
    return source == file_or_folder or source.startswith(file_or_folder + os.sep)
