"""A paper as it was read, and what makes two papers the same."""

import hashlib
import re
from dataclasses import dataclass, field

from extractor.markup import plain

Cell = str | int | float | bool | None

ARXIV_ID = r"(\d{2}(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ARXIV = re.compile(
    rf"(?i:(?:oai:)?arxiv(?:\.org)?: ?|\S*arxiv\.org/(?:abs|pdf|html)/|\S*10\.48550/arxiv\.)?"
    rf"{ARXIV_ID}(?:\.pdf)?/?(?: \[.*\])?"
)
_DOI = re.compile(r"(?:doi: ?|\S*doi\.org/)?(10\.\d{4,9}/\S+)", re.IGNORECASE)
_COPYRIGHT = re.compile(r" (?:Copyright )?(?:©|\([Cc]\) (?=\d{4})).{0,200}$")


@dataclass(slots=True)
class Paper:
    """`abstract` is empty where the source has none; `id` until one is given or assigned."""

    id: str = ""
    title: str = ""
    abstract: str = ""
    authors: list[str] = field(default_factory=list)
    year: int | None = None
    venue: str = ""
    doi: str = ""
    arxiv: str = ""
    url: str = ""
    collection: str = ""
    source: str = ""
    extra: dict[str, Cell] = field(default_factory=dict)
    citation_key: str = ""

    def natural_id(self) -> str:
        return self.id or self.arxiv or self.doi or self.fingerprint()[:10]

    def fingerprint(self) -> str:
        """Equal for abstracts that differ only in spacing, markup or a copyright notice."""
        if not self.abstract:
            return digest(f"{self.title}\n{self.year}\n{self.doi or self.arxiv or self.id}")
        text = plain(self.abstract)
        if len(text) < 40:  # a placeholder that many papers may share
            text += self.title
        if "©" in text or "(c)" in text.lower():
            text = _COPYRIGHT.sub("", text)
        return digest(text.replace(" ", ""))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]


def arxiv_id(text: str) -> str:
    """The bare id in an arXiv id, link or DOI; empty for anything else."""
    match = _ARXIV.fullmatch(text) if len(text) < 200 else None
    return match[1] if match else ""


def doi(text: str) -> str:
    match = _DOI.fullmatch(text) if len(text) < 300 else None
    return match[1] if match else ""
