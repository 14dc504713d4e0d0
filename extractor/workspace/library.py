"""The workspace's papers, and the rules for whether an incoming paper is one of them."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path, PurePath

from extractor.files.stored import read_lines, write_lines
from extractor.grounding.sentences import sentences
from extractor.paper import Paper, digest

_DETAILS = ("title", "authors", "year", "venue", "doi", "arxiv", "url", "collection")
_PAPER_KEYS = [item.name for item in fields(Paper)]
MENDED_SIMILARITY, RELATED_SIMILARITY = 0.9, 0.3


@dataclass(slots=True)
class Entry:
    paper: Paper
    added: str
    round: int  # counts the runs that added papers
    seen: dict[str, list[str]]  # by source: the id that it gave, and its text's fingerprint
    fingerprint: str
    earlier: list[str] = field(default_factory=list)  # digests of replaced abstracts
    forgotten: bool = False

    @property
    def is_shown(self) -> bool:
        """The others are kept so that their ids, which edits refer to, are never given away."""
        return bool(self.seen) and not self.forgotten


_ENTRY_KEYS = [item.name for item in fields(Entry)][1:]


@dataclass
class Changes:
    new: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # an id for each paper read, in order

    @property
    def duplicates(self) -> int:
        return len(self.read) - len(set(self.read))


class Library:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.entries: dict[str, Entry] = {}
        self._by_name: dict[str, Entry] = {}
        for line in read_lines(path, {*_PAPER_KEYS, *_ENTRY_KEYS}) if path else ():
            paper = Paper(**{key: line[key] for key in _PAPER_KEYS})
            self._index(Entry(paper, **{key: line[key] for key in _ENTRY_KEYS}))
        # On a refresh nearly every abstract is one that we have, to the letter.
        stored = (entry for entry in self.entries.values() if entry.paper.abstract)
        self._fingerprints = {entry.paper.abstract: entry.fingerprint for entry in stored}
        self._round = 1 + max((entry.round for entry in self.entries.values()), default=0)
        self.changes = Changes()

    def shown(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.is_shown]

    def save(self) -> None:
        if self.path:
            lines = (
                {key: getattr(entry.paper, key) for key in _PAPER_KEYS}
                | {key: getattr(entry, key) for key in _ENTRY_KEYS}
                for entry in self.entries.values()
            )
            write_lines(self.path, lines)

    def find(self, name: str) -> Entry | None:
        """By its id, arXiv id or DOI."""
        return self.entries.get(name) or self._by_name.get(name.lower().removeprefix("arxiv:"))

    def _index(self, entry: Entry) -> None:
        paper = entry.paper
        self.entries[paper.id] = entry
        for name in (*_names(paper, entry.fingerprint), *(seen[1] for seen in entry.seen.values())):
            self._by_name.setdefault(name, entry)
        for source, (given, _) in entry.seen.items():
            if given:
                self._by_name[f"{source}\n{given}"] = entry

    def merge(self, source: str, papers: Iterable[Paper]) -> None:
        """Take in one reading of one source."""
        incoming = [
            (paper, self._fingerprints.get(paper.abstract) or paper.fingerprint())
            for paper in papers
        ]
        shared = _shared_dois(incoming)
        known = [self._same_paper(paper, fingerprint, shared) for paper, fingerprint in incoming]
        # Only now, so that renumbering a file's rows cannot hand one paper's id to another.
        present = {entry.paper.id for entry in known if entry}
        vanished = _Vanished(
            entry
            for entry in (self.entries.values() if not all(known) and source != "-" else ())
            if source in entry.seen and entry.paper.id not in present
        )
        latest: dict[str, tuple[Entry, Paper, str]] = {}
        for (paper, fingerprint), found in zip(incoming, known, strict=True):
            entry = found or self._same_paper(paper, fingerprint, shared)
            entry = entry or vanished.claim(paper, self._by_name.get(f"{source}\n{paper.id}"))
            entry = entry or self._add(source, paper, fingerprint)
            self.changes.read.append(entry.paper.id)
            if paper.abstract or entry.paper.id not in latest:
                latest[entry.paper.id] = entry, paper, fingerprint
        for entry, paper, fingerprint in latest.values():
            self._update(entry, source, paper, fingerprint)

    def _same_paper(self, paper: Paper, fingerprint: str, shared: set[str]) -> Entry | None:
        names = (name for name in _names(paper, fingerprint) if name not in shared)
        return next(filter(None, map(self._by_name.get, names)), None)

    def _add(self, source: str, paper: Paper, fingerprint: str) -> Entry:
        wanted = name = paper.id or paper.arxiv or paper.doi or fingerprint[:10]
        count = 1
        while name in self.entries:
            name = f"{PurePath(source).stem}:{wanted}" + (f"#{count}" if count > 1 else "")
            count += 1
        stored = Paper(name, abstract=paper.abstract, doi=paper.doi, arxiv=paper.arxiv)
        entry = Entry(stored, date.today().isoformat(), self._round, {}, fingerprint)
        self._index(entry)
        self.changes.new.append(name)
        return entry

    def _update(self, entry: Entry, source: str, paper: Paper, fingerprint: str) -> None:
        stored = entry.paper
        # Two sources may hold two versions for ever. Only a source that changes is heard.
        is_news = entry.seen.get(source, ["", ""])[1] != fingerprint
        is_old_version = source not in entry.seen and digest(paper.abstract) in entry.earlier
        if paper.abstract and is_news and fingerprint != entry.fingerprint and not is_old_version:
            entry.earlier += [digest(stored.abstract)] if stored.abstract else []
            stored.abstract, entry.fingerprint = paper.abstract, fingerprint
            if entry.round != self._round:
                self.changes.revised.append(stored.id)
        entry.seen[source] = [paper.id, fingerprint]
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


def _names(paper: Paper, fingerprint: str) -> list[str]:
    """What names a paper everywhere."""
    return [name for name in (paper.arxiv.lower(), paper.doi.lower(), fingerprint) if name]


def _shared_dois(incoming: list[tuple[Paper, str]]) -> set[str]:
    """Those that one file gives to different papers, as a journal's supplement does."""
    first: dict[str, tuple[str, str]] = {}
    shared = set()
    for paper, fingerprint in incoming:
        if paper.doi:
            title, text = first.setdefault(paper.doi.lower(), (paper.title.lower(), fingerprint))
            if title != paper.title.lower() and text != fingerprint:
                shared.add(paper.doi.lower())
    return shared


class _Vanished:
    """Papers that their source no longer holds as they were. A new one may be a revision."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.paper.id: entry for entry in entries}
        self.by_piece = {
            piece: name for name, entry in self.entries.items() for piece in _pieces(entry.paper)
        }

    def claim(self, paper: Paper, with_same_id: Entry | None) -> Entry | None:
        if not self.entries:
            return None
        if with_same_id and _is_revised(with_same_id.paper, paper):
            return self.entries.pop(with_same_id.paper.id, None)
        votes = Counter(self.by_piece.get(piece) for piece in _pieces(paper))
        for name, _ in votes.most_common(3):
            entry = self.entries.get(name or "")
            if entry and not paper.id and _is_mended(entry.paper, paper):
                return self.entries.pop(entry.paper.id)
        return None


def _pieces(paper: Paper) -> Iterator[str]:
    text = paper.abstract
    yield from filter(None, (paper.title, text[:25], text[-25:]))
    yield from (text[start:end] for start, end in sentences(text))


def _named_apart(old: Paper, new: Paper) -> bool:
    return bool((old.arxiv and new.arxiv) or (old.doi and new.doi))  # equal ones matched earlier


def _similarity(old: Paper, new: Paper) -> float:
    return SequenceMatcher(None, old.abstract.split(), new.abstract.split(), autojunk=False).ratio()


def _is_revised(old: Paper, new: Paper) -> bool:
    """For two with one id. A row number, or an id with a new title, may have been used again."""
    is_doubtful = old.title != new.title if old.title and new.title else new.id.isdecimal()
    is_unrelated = is_doubtful and old.abstract and _similarity(old, new) < RELATED_SIMILARITY
    return not (is_unrelated or _named_apart(old, new))


def _is_mended(old: Paper, new: Paper) -> bool:
    if _named_apart(old, new):
        return False
    if old.title == new.title and len(old.title) > 20:
        return True
    return bool(old.abstract) and _similarity(old, new) >= MENDED_SIMILARITY
