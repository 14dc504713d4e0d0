"""A key to cite each paper by: the user's own, or one that we make."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import count

from extractor.authors import name_of
from extractor.markup import plain
from extractor.paper import Paper

_KEY = re.compile(r"[^\s,{}%#~\\\"\x00-\x1f\x7f-\x9f]+")
_SMALL_WORDS = frozenset(["a", "an", "are", "can", "do", "is", "on", "the", "to", "towards"])


def is_a_citation_key(text: str) -> bool:
    return bool(_KEY.fullmatch(text))


def citation_keys(
    papers: Iterable[Paper], made: Mapping[str, str], typed: Iterable[str]
) -> dict[str, str]:
    """By paper id: the user's own, or else the one that was `made` before, or else a new one."""
    keys: dict[str, str] = {}
    taken: set[str] = set()  # BibTeX ignores case

    def claim(paper: Paper, key: str) -> None:
        if paper.id not in keys and is_a_citation_key(key) and key.lower() not in taken:
            keys[paper.id] = key
            taken.add(key.lower())

    papers = list(papers)
    for paper in papers:
        claim(paper, paper.citation_key)
    for paper in papers:
        claim(paper, made.get(paper.id, ""))
    taken.update(made.values(), map(str.lower, typed))  # so that none passes to another paper
    numbers: dict[str, count[int]] = {}
    for paper in (paper for paper in papers if paper.id not in keys):
        claim(paper, stem := _made_key(paper))
        while paper.id not in keys:
            claim(paper, f"{stem}-{next(numbers.setdefault(stem, count(2)))}")
    return keys


def _made_key(paper: Paper) -> str:
    """Such as roe2026reading; from the id where the author is unknown."""
    name = _letters(name_of(paper.authors[0]).surname) if paper.authors else ""
    if not name:
        return f"paper-{_letters(paper.id)}"
    words = filter(None, map(_letters, re.split(r"[\s:-]", plain(paper.title))))
    first_word = next((word for word in words if word not in _SMALL_WORDS), "")
    return f"{name}{paper.year or ''}{first_word}"


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())
