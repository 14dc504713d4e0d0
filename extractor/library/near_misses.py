"""Pairs of papers that look like one, but that no rule merges. A person decides."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from extractor.library.entry import Entry
from extractor.library.identity import (
    MOST_CANDIDATES,
    SHORTEST_TELLING_TITLE,
    have_equal_abstracts,
)
from extractor.library.traits import Traits
from extractor.paper import Paper

SIMILAR = 0.7  # for titles: the share of their pieces that both have
CONTAINED = 0.85  # and of the shorter one's


@dataclass(frozen=True)
class NearMiss:
    one: Paper
    other: Paper
    why: str


def near_misses(entries: list[Entry], only: set[str] | None = None) -> list[NearMiss]:
    """`only` are the ids of the latest papers, if the pairs among the others are of no interest."""
    if only == set():
        return []
    found = []
    groups: dict[tuple[object, ...], list[Traits]] = defaultdict(list)
    parted = {frozenset((e.paper.id, name)) for e in entries for name in e.split_from}
    for entry in entries:
        record = Traits(entry.paper, entry.fingerprint)
        own = [groups[key] for key in _group_keys(record)]
        searched = own if only is None or entry.paper.id in only else []
        candidates = {t.paper.id: t for group in searched for t in group[-MOST_CANDIDATES:]}
        for name, other in candidates.items():
            if frozenset((name, entry.paper.id)) not in parted and (
                why := _likeness(other, record)
            ):
                found.append(NearMiss(other.paper, entry.paper, why))
        for group in own:
            group.append(record)
    return found


def _group_keys(record: Traits) -> Iterator[tuple[object, ...]]:
    """Only papers that share one of these are compared, as comparing all would take hours."""
    paper, title = record.paper, record.title
    keys = [
        ("arxiv", paper.arxiv),
        ("doi", record.doi),
        ("abstract", record.fingerprint),
        ("title's start", title[:SHORTEST_TELLING_TITLE]),
        ("title's end", title[-SHORTEST_TELLING_TITLE:]),
        ("author", record.surname, paper.year),
        ("page", record.first_page, paper.year),
    ]
    return (key for key in keys if all(key))


def _likeness(one: Traits, other: Traits) -> str | None:
    if one.paper.arxiv and one.paper.arxiv == other.paper.arxiv:
        return "the same arXiv id"
    if one.doi and one.doi == other.doi:
        return "the same DOI"
    if have_equal_abstracts(one, other):
        return "the same abstract"
    if not one.title or not other.title:
        return None
    shares_an_author = one.has_the_author_of(other)
    shares_a_page = bool(one.first_page) and one.first_page == other.first_page
    lacks_authors = not one.surname or not other.surname
    if one.title == other.title:
        is_telling = len(one.title) >= SHORTEST_TELLING_TITLE
        return "the same title" if shares_an_author or shares_a_page or is_telling else None
    if shares_an_author and shares_a_page and one.paper.year == other.paper.year:
        return "the same first author, year and first page"
    if shares_an_author or shares_a_page:
        is_similar = one.title_overlap(other) >= CONTAINED or one.title_likeness(other) >= SIMILAR
    else:
        is_similar = lacks_authors and one.title_likeness(other) >= CONTAINED
    return "a similar title" if is_similar else None
