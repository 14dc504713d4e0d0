"""A key to cite each paper by: the user's own, or one that we make."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from extractor.markup import plain
from extractor.paper import Paper

_KEY = re.compile(r"[^\s,{}%#~\\\"\x00-\x1f\x7f-\x9f]+")
_SMALL_WORDS = frozenset(["a", "an", "are", "can", "do", "is", "on", "the", "to", "towards"])


def is_a_citation_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def citation_keys(papers: Iterable[Paper]) -> dict[str, str]:
    """By paper id. Give it forgotten papers too, so that no key passes to another paper."""
    keys: dict[str, str] = {}
    taken: set[str] = set()  # BibTeX ignores case
    keyless = []
    for paper in papers:
        if is_a_citation_key(paper.citation_key) and paper.citation_key.lower() not in taken:
            keys[paper.id] = paper.citation_key
            taken.add(paper.citation_key.lower())
        else:
            keyless.append(paper)
    numbers: dict[str, count[int]] = {}
    for paper in keyless:
        key = stem = _made_key(paper)
        while key in taken:
            key = f"{stem}-{next(numbers.setdefault(stem, count(2)))}"
        keys[paper.id] = key
        taken.add(key)
    return keys


def surname(author: str) -> str:
    """Of "Roe, Ann" or "Ann Roe"."""
    return author.partition(",")[0].strip() if "," in author else author.rpartition(" ")[2]


def _made_key(paper: Paper) -> str:
    """Such as roe2026reading; from the id where the author is unknown."""
    name = _letters(surname(paper.authors[0])) if paper.authors else ""
    if not name:
        return f"paper-{_letters(paper.id)}"
    words = filter(None, map(_letters, re.split(r"[\s:-]", plain(paper.title))))
    first_word = next((word for word in words if word not in _SMALL_WORDS), "")
    return f"{name}{paper.year or ''}{first_word}"


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())
