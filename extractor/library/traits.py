"""A record's details in the forms in which they are compared."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from extractor.markup import plain
from extractor.paper import Paper

RELATED_SIMILARITY = 0.3
MOST_WORDS_COMPARED = 600  # the time grows with their square, or worse
LONGEST_TITLE = 500  # characters compared

# arXiv, bioRxiv and medRxiv, SSRN, Research Square, Preprints.org, OSF, ChemRxiv and TechRxiv.
_PREPRINT_DOI = re.compile(r"10\.(?:1101/\d|(?:48550|2139|21203|20944|312\d\d|26434|36227)/)")
_PREPRINT_VENUE = re.compile(r"rxiv|preprint|\bcorr\b|\bssrn\b|research square", re.IGNORECASE)
# What databases add to a title: "[Chinese]", "[Review] [45 refs]", "[Erratum appears in ...".
_NAMES_ANOTHER_ITEM = r"(?!part|(?:erratum|correction|corrigendum|reply)\])"
_DATABASE_NOTE = re.compile(
    rf"(?<=[.?\]]) ?\[{_NAMES_ANOTHER_ITEM}.*| \[{_NAMES_ANOTHER_ITEM}[^\[\]]*\]\.?$", re.IGNORECASE
)
_NOT_IN_A_TITLE_KEY = re.compile(r"[^\w+#]|_")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_NUMERAL = re.compile(r"\d+|\b(?:i{1,3}|iv|v)\b")
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
_NO_AUTHOR = {"anonymous", "anon", "unknown", "null", "no", "author", "authors", "listed", "jr"}


def is_a_preprint(paper: Paper) -> bool:
    has_a_publishers_doi = paper.doi and not _PREPRINT_DOI.match(paper.doi)
    has_a_journal = paper.venue and not _PREPRINT_VENUE.search(paper.venue)
    return bool(paper.arxiv or paper.doi or paper.venue) and not (
        has_a_publishers_doi or has_a_journal
    )


def is_published(paper: Paper) -> bool:
    return bool(paper.doi or paper.venue) and not is_a_preprint(paper)


def have_conflicting_ids(one: Paper, other: Paper) -> bool:
    """A preprint's DOI does not conflict with a publisher's."""
    if one.arxiv and other.arxiv and one.arxiv != other.arxiv:
        return True
    if not one.doi or not other.doi or one.doi.lower() == other.doi.lower():
        return False
    return bool(_PREPRINT_DOI.match(one.doi)) == bool(_PREPRINT_DOI.match(other.doi))


def similarity(old: str, new: str) -> float:
    old_words, new_words = (_WORD.findall(text)[:MOST_WORDS_COMPARED] for text in (old, new))
    return SequenceMatcher(None, old_words, new_words, autojunk=False).ratio()


def are_unrelated(old: str, new: str) -> bool:
    """Whether one abstract cannot be a version of the other."""
    return bool(old) and similarity(old, new) < RELATED_SIMILARITY


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@dataclass
class Traits:
    paper: Paper
    fingerprint: str

    @cached_property
    def doi(self) -> str:
        return self.paper.doi.lower()

    @cached_property
    def _title_words(self) -> str:
        title = self.paper.title[:LONGEST_TITLE]
        return _folded(_DATABASE_NOTE.sub("", plain(title)))

    @cached_property
    def title(self) -> str:
        """Its letters and digits, and the signs that make "Net++" another name than "Net"."""
        return _NOT_IN_A_TITLE_KEY.sub("", self._title_words)

    @cached_property
    def title_numbers(self) -> set[str]:
        return set(_NUMERAL.findall(self._title_words))

    @cached_property
    def _title_pieces(self) -> set[str]:
        """Of three letters, as not every script has spaces."""
        return {self.title[start : start + 3] for start in range(max(1, len(self.title) - 2))}

    def title_overlap(self, other: "Traits") -> float:
        """The share of the shorter title that the longer has too, as subtitles get left off."""
        mine, theirs = self._title_pieces, other._title_pieces
        return len(mine & theirs) / min(len(mine), len(theirs))

    def title_likeness(self, other: "Traits") -> float:
        mine, theirs = self._title_pieces, other._title_pieces
        return len(mine & theirs) / len(mine | theirs)

    @cached_property
    def _first_author(self) -> str:
        return self.paper.authors[0].partition(" and ")[0] if self.paper.authors else ""

    @cached_property
    def _name_parts(self) -> list[list[str]]:
        """The words before a comma, and those after it, without initials."""
        name = self._first_author
        spelled_out = name if name.isupper() else _INITIALS.sub("", name)
        parts = [re.findall(r"[^\W\d_]{2,}", part) for part in _folded(spelled_out).split(",")[:2]]
        return [[word for word in words if word not in _NO_AUTHOR] for words in parts]

    @cached_property
    def surname(self) -> str:
        return self._name_parts[0][-1] if self._name_parts[0] else ""

    @cached_property
    def _initials(self) -> set[str]:
        given = _folded(self._first_author).replace(self.surname, "", 1)
        return {word[0] for word in re.findall(r"[^\W\d_]+", given)}

    def has_the_author_of(self, other: "Traits") -> bool:
        if self.surname and self.surname == other.surname:
            mine, theirs = self._initials, other._initials
            return not (mine and theirs and mine.isdisjoint(theirs))
        # Databases disagree on which of a person's names is the surname.
        mine, theirs = (set().union(*traits._name_parts) for traits in (self, other))
        return self.surname in theirs or other.surname in mine

    @cached_property
    def first_page(self) -> str:
        number = re.search(r"[1-9]\d*", self.paper.pages)
        return number[0] if number else ""
