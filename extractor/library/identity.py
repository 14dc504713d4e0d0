"""The rules for whether two records are one paper. docs/duplicates.md gives them in words.

A wrong merge is far worse than a missed one, which is listed as a near miss.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from extractor.library.traits import (
    Traits,
    are_unrelated,
    have_conflicting_ids,
    is_a_preprint,
)
from extractor.paper import is_a_pdf

SHORTEST_TELLING_TITLE = 18  # letters; many papers are called "Editorial"
CLEARLY_DIFFERENT, NEARLY_EQUAL = 0.6, 0.85  # as overlaps of titles
MOST_YEARS_TO_PUBLICATION = 2
MOST_CANDIDATES = 30  # under one name, as a journal's supplement gives thousands one DOI


def have_different_titles(one: Traits, other: Traits, below: float = CLEARLY_DIFFERENT) -> bool:
    if not one.title or not other.title or one.title == other.title:
        return False
    mine, theirs = one.title_numbers, other.title_numbers
    return bool(mine - theirs and theirs - mine) or one.title_overlap(other) < below


def _have_equal_titles(one: Traits, other: Traits) -> bool:
    return bool(one.title) and one.title == other.title


def have_equal_abstracts(one: Traits, other: Traits) -> bool:
    return bool(one.paper.abstract) and one.fingerprint == other.fingerprint


def _have_unrelated_abstracts(one: Traits, other: Traits) -> bool:
    return bool(other.paper.abstract) and are_unrelated(one.paper.abstract, other.paper.abstract)


def have_different_authors(one: Traits, other: Traits) -> bool:
    return bool(one.surname and other.surname) and not one.has_the_author_of(other)


def _have_different_ids(one: Traits, other: Traits) -> bool:
    return have_conflicting_ids(one.paper, other.paper)


def _are_different_items(one: Traits, other: Traits) -> bool:
    """Such as a talk and the article of the same name."""
    if is_a_preprint(one.paper) != is_a_preprint(other.paper):
        return _have_different_ids(one, other)
    pages = {one.first_page, other.first_page} - {""}
    return len(pages) > 1 or _have_different_ids(one, other)


def _same_arxiv_id(one: Traits, other: Traits) -> bool:
    return bool(one.paper.arxiv) and one.paper.arxiv.lower() == other.paper.arxiv.lower()


def _same_doi(one: Traits, other: Traits) -> bool:
    """A book or a supplement has one DOI for many papers."""
    if not one.doi or one.doi != other.doi:
        return False
    if _have_equal_titles(one, other) or have_equal_abstracts(one, other):
        return True
    return not (
        have_different_titles(one, other, below=NEARLY_EQUAL)
        or have_different_authors(one, other)
        or _have_unrelated_abstracts(one, other)
    )


def _same_abstract(one: Traits, other: Traits) -> bool:
    """Publishers put one boilerplate text under many titles."""
    if not have_equal_abstracts(one, other) or have_different_titles(one, other):
        return False
    return one.title == other.title or not have_different_authors(one, other)


def _same_details(one: Traits, other: Traits) -> bool:
    """Without an abstract, a fingerprint is of the title, the year and any id."""
    if one.paper.abstract or one.fingerprint != other.fingerprint:
        return False
    if len(one.title) < SHORTEST_TELLING_TITLE and one.paper.venue != other.paper.venue:
        return False
    return not (have_different_authors(one, other) or _are_different_items(one, other))


def _same_title_author_and_year(one: Traits, other: Traits) -> bool:
    """With a telling title, the author or the year may be unknown, but not both."""
    years = {one.paper.year, other.paper.year}
    if not _have_equal_titles(one, other) or len(years - {None}) > 1:
        return False
    agreeing = [None not in years, bool(one.surname and other.surname)]
    is_enough = any(agreeing) if len(one.title) >= SHORTEST_TELLING_TITLE else all(agreeing)
    if not is_enough or have_different_authors(one, other):
        return False
    return not _have_unrelated_abstracts(one, other)


def _preprint_and_publication(one: Traits, other: Traits) -> bool:
    if not _have_equal_titles(one, other) or not one.has_the_author_of(other):
        return False
    if len(one.title) < SHORTEST_TELLING_TITLE and _have_unrelated_abstracts(one, other):
        return False
    preprint, later = sorted((one.paper, other.paper), key=is_a_preprint, reverse=True)
    if not is_a_preprint(preprint) or is_a_preprint(later) or not (preprint.year and later.year):
        return False
    return 0 <= later.year - preprint.year <= MOST_YEARS_TO_PUBLICATION


def _pdf_and_its_reference(one: Traits, other: Traits) -> bool:
    """A PDF may give no author or year to compare, so a long title has to do."""
    pdfs = [record.paper for record in (one, other) if is_a_pdf(record.paper.source)]
    if not pdfs or (len(pdfs) == 2 and not all(pdf.abstract for pdf in pdfs)):
        return False
    is_telling = _have_equal_titles(one, other) and len(one.title) >= SHORTEST_TELLING_TITLE
    return is_telling and not _have_unrelated_abstracts(one, other)


def _is_attached(one: Traits, other: Traits) -> bool:
    """Two entries with one file may be chapters of a book, so one must be the file itself."""
    file = one.paper.pdf
    return (
        bool(file)
        and file == other.paper.pdf
        and file in (one.paper.source, other.paper.source)
        and one.paper.source != other.paper.source
    )


def _are_namesakes(one: Traits, other: Traits) -> bool:
    return have_different_authors(one, other) or _are_different_items(one, other)


class Rule(NamedTuple):
    name: str
    holds: Callable[[Traits, Traits], bool]  # with one of a paper's records
    unless: Callable[[Traits, Traits], bool] | None = None  # with any of them
    needs_a_sole_match: bool = False


RULES = [
    Rule("the PDF that is attached to it", _is_attached, needs_a_sole_match=True),
    Rule("the same arXiv id", _same_arxiv_id),
    Rule("the same DOI", _same_doi),
    Rule("the same abstract", _same_abstract, unless=_have_different_ids),
    Rule("the same details", _same_details),
    Rule(
        "the same title, first author and year", _same_title_author_and_year, _are_different_items
    ),
    Rule("a preprint and its published version", _preprint_and_publication, _are_different_items),
    Rule("a PDF with the same title", _pdf_and_its_reference, _are_namesakes, True),
]


class Match(NamedTuple):
    id: str
    rule: str


class Index:
    """The records seen so far, under all that could match a new one."""

    def __init__(self) -> None:
        self._by_name: dict[str, deque[tuple[str, Traits]]] = defaultdict(_recent)
        self._by_paper: dict[str, deque[Traits]] = defaultdict(_recent)

    def add(self, paper_id: str, record: Traits) -> None:
        self._by_paper[paper_id].append(record)
        for name in _names(record):
            self._by_name[name].append((paper_id, record))

    def matches(self, record: Traits) -> Iterator[Match]:
        """Best first."""
        candidates = [known for name in _names(record) for known in self._by_name.get(name, ())]
        for rule in RULES:
            fitting = dict.fromkeys(name for name, known in candidates if rule.holds(record, known))
            ids = [name for name in fitting if not self._is_ruled_out(rule, record, name)]
            if len(ids) == 1 or not rule.needs_a_sole_match:
                yield from (Match(name, rule.name) for name in ids)

    def _is_ruled_out(self, rule: Rule, record: Traits, paper_id: str) -> bool:
        """A record with no DOI must not become the bridge between two that have their own."""
        return any(rule.unless and rule.unless(record, known) for known in self._by_paper[paper_id])


def _recent() -> deque[Any]:
    return deque(maxlen=MOST_CANDIDATES)


def _names(record: Traits) -> set[str]:
    by_an_author = record.title and f"{record.title} {record.surname}"
    names = {record.paper.arxiv.lower(), record.doi, record.fingerprint, record.title, by_an_author}
    return (names | {record.paper.pdf}) - {""}
