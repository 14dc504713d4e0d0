"""Knowing a record again when its source is read anew, as it was or revised."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from extractor.grounding.sentences import sentences
from extractor.library.entry import Copy, Entry
from extractor.library.identity import (
    MOST_CANDIDATES,
    have_different_authors,
    have_different_titles,
)
from extractor.library.traits import Traits, are_unrelated, have_conflicting_ids, similarity
from extractor.paper import Paper

MENDED_SIMILARITY = 0.9
SHORTEST_TITLE_TO_GO_BY = 21  # characters, as it is written
PIECE_LENGTH = 25
MOST_COMPARED = 3


class Known(NamedTuple):
    entry: Entry
    copy: Copy


class Earlier:
    """What the sources gave last time. A record that is still there stays where it was put."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_sighting: dict[tuple[str, str, str], list[Known]] = defaultdict(list)
        self.by_given_id: dict[tuple[str, str], Paper] = {}
        self.by_source: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self.add(entry, entry.seen)

    def add(self, entry: Entry, sources: Iterable[str]) -> None:
        for source in sources:
            self.by_source[source].append(entry)
            for copy in entry.copies_in(source):
                key = source, copy.paper.id, copy.fingerprint
                self._by_sighting[key].append(Known(entry, copy))
                if copy.paper.id:
                    self.by_given_id[source, copy.paper.id] = entry.paper

    def recognise(self, source: str, records: list[Traits]) -> list[Known | None]:
        """Each earlier record goes to at most one of these, and first to an unchanged one."""
        found: list[Known | None] = [None] * len(records)
        unclaimed: dict[tuple[str, str, str], list[Known]] = {}
        for fits in (_is_unchanged, _has_its_title):
            for place, record in enumerate(records):
                key = source, record.paper.id, record.fingerprint
                if found[place] or key not in self._by_sighting:
                    continue
                if key not in unclaimed:
                    unclaimed[key] = self._by_sighting[key][::-1]
                found[place] = _take(unclaimed[key], record, fits)
        return found


def _take(stack: list[Known], record: Traits, fits: Callable[[Copy, Traits], bool]) -> Known | None:
    for place in reversed(range(len(stack))[-MOST_CANDIDATES:]):
        if fits(stack[place].copy, record):
            return stack.pop(place)
    return None


def _is_unchanged(copy: Copy, record: Traits) -> bool:
    old, new = copy.paper, record.paper
    details = ("title", "authors", "year", "doi", "pages")
    return all(getattr(old, name) == getattr(new, name) for name in details)


def _has_its_title(copy: Copy, record: Traits) -> bool:
    return not have_different_titles(Traits(copy.paper, copy.fingerprint), record)


class Vanished:
    """Papers that their source no longer holds as they were. A new one may be a revision."""

    def __init__(self, papers: Iterable[Paper]) -> None:
        self.papers = {paper.id: paper for paper in papers}
        self.by_piece: dict[str, list[str]] = defaultdict(list)
        for old in self.papers.values():
            for piece in _pieces(old):
                self.by_piece[piece].append(old.id)

    def claim(self, new: Paper, with_same_id: Paper | None) -> Paper | None:
        """The vanished paper that `new` revises. Each can be claimed once."""
        if not self.papers:
            return None
        if with_same_id and with_same_id.id in self.papers and _is_revised(with_same_id, new):
            return self.papers.pop(with_same_id.id)
        sharing = (self.by_piece.get(piece, [])[:MOST_CANDIDATES] for piece in _pieces(new))
        votes = Counter(name for names in sharing for name in names if name in self.papers)
        candidates = [self.papers[name] for name, _ in votes.most_common(MOST_COMPARED)]
        mended = [old for old in candidates if _is_mended(old, new)]
        if not mended:
            return None
        closest = max(mended, key=lambda old: similarity(old.abstract, new.abstract))
        return self.papers.pop(closest.id)


def _pieces(paper: Paper) -> Iterator[str]:
    text = paper.abstract
    yield from filter(None, (paper.title, text[:PIECE_LENGTH], text[-PIECE_LENGTH:]))
    yield from (text[start:end] for start, end in sentences(text))


def _is_revised(old: Paper, new: Paper) -> bool:
    """For two with one id. A row number, or an id with a new title, may have been used again."""
    has_its_key_and_title = old.title and old.title == new.title and not new.id.isdecimal()
    if have_conflicting_ids(old, new) and not has_its_key_and_title:
        return False
    have_titles = old.title and new.title
    may_be_reused = old.title != new.title if have_titles else new.id.isdecimal()
    return not (may_be_reused and are_unrelated(old.abstract, new.abstract))


def _is_mended(old: Paper, new: Paper) -> bool:
    if have_conflicting_ids(old, new):
        return False
    if old.abstract and old.abstract == new.abstract:
        return not _shares_only_boilerplate(Traits(old, ""), Traits(new, ""))
    if new.id:
        return False
    is_telling = len(old.title) >= SHORTEST_TITLE_TO_GO_BY or (old.title and not new.abstract)
    if is_telling and old.title == new.title:
        return True
    return bool(old.abstract) and similarity(old.abstract, new.abstract) >= MENDED_SIMILARITY


def _shares_only_boilerplate(old: Traits, new: Traits) -> bool:
    """A person mends a title or an id. With a new title and more, it is another paper."""
    has_more_changed = bool(new.paper.id) or have_different_authors(old, new)
    return have_different_titles(old, new) and has_more_changed
