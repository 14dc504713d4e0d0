"""The rules for whether two records are one paper. docs/inputs.md gives them in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from extractor.grounding.sentences import sentences
from extractor.paper import Paper

MENDED_SIMILARITY, RELATED_SIMILARITY = 0.9, 0.3
SHORTEST_TELLING_TITLE = 21  # characters
PIECE_LENGTH = 25
MOST_CANDIDATES = 3
MOST_WORDS_COMPARED = 600  # the time grows with their square, or worse


def names_of(paper: Paper, fingerprint: str) -> list[str]:
    """What names a paper everywhere."""
    return [name for name in (paper.arxiv.lower(), paper.doi.lower(), fingerprint) if name]


def shared_dois(incoming: list[tuple[Paper, str]]) -> set[str]:
    """Those that one file gives to different papers, as a journal's supplement does."""
    first: dict[str, tuple[str, str]] = {}
    shared = set()
    for paper, fingerprint in incoming:
        if paper.doi:
            title, text = first.setdefault(paper.doi.lower(), (paper.title.lower(), fingerprint))
            if title != paper.title.lower() and text != fingerprint:
                shared.add(paper.doi.lower())
    return shared


class Vanished:
    """Papers that their source no longer holds as they were. A new one may be a revision."""

    def __init__(self, papers: Iterable[Paper]) -> None:
        self.papers = {paper.id: paper for paper in papers}
        self.by_piece = {piece: old for old in self.papers.values() for piece in _pieces(old)}

    def claim(self, new: Paper, with_same_id: Paper | None) -> Paper | None:
        """The vanished paper that `new` revises. Each can be claimed once."""
        if not self.papers:
            return None
        if with_same_id and _is_revised(with_same_id, new):
            return self.papers.pop(with_same_id.id, None)
        if new.id:
            return None
        votes = Counter(self.by_piece[p].id for p in _pieces(new) if p in self.by_piece)
        for name, _ in votes.most_common(MOST_CANDIDATES):
            if name in self.papers and _is_mended(self.papers[name], new):
                return self.papers.pop(name)
        return None


def _pieces(paper: Paper) -> Iterator[str]:
    text = paper.abstract
    yield from filter(None, (paper.title, text[:PIECE_LENGTH], text[-PIECE_LENGTH:]))
    yield from (text[start:end] for start, end in sentences(text))


def _named_apart(old: Paper, new: Paper) -> bool:
    return bool((old.arxiv and new.arxiv) or (old.doi and new.doi))  # equal ones matched earlier


def _similarity(old: str, new: str) -> float:
    old_words, new_words = (text.split()[:MOST_WORDS_COMPARED] for text in (old, new))
    return SequenceMatcher(None, old_words, new_words, autojunk=False).ratio()


def are_unrelated(old: str, new: str) -> bool:
    """Whether one abstract cannot be a version of the other."""
    return bool(old) and _similarity(old, new) < RELATED_SIMILARITY


def _is_revised(old: Paper, new: Paper) -> bool:
    """For two with one id. A row number, or an id with a new title, may have been used again."""
    if _named_apart(old, new):
        return False
    have_titles = old.title and new.title
    may_be_reused = old.title != new.title if have_titles else new.id.isdecimal()
    return not (may_be_reused and are_unrelated(old.abstract, new.abstract))


def _is_mended(old: Paper, new: Paper) -> bool:
    if _named_apart(old, new):
        return False
    if old.title == new.title and len(old.title) >= SHORTEST_TELLING_TITLE:
        return True
    return bool(old.abstract) and _similarity(old.abstract, new.abstract) >= MENDED_SIMILARITY
