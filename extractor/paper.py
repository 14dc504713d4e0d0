"""A paper as it was read, and the names that it goes by."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from extractor.markup import plain

Cell = str | int | float | bool | None

# As `abstract_source`. The second is a guess: a paragraph that only its layout shows to be one.
FROM_A_PDF, FROM_A_PDFS_OPENING, TYPED = "PDF", "PDF, with no heading", "typed"
FROM_PDFS = (FROM_A_PDF, FROM_A_PDFS_OPENING)

ENTRY_TYPE = "@"  # its key in `bibtex`

ARXIV_ID = r"(\d{2}(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ARXIV = re.compile(
    rf"(?i:(?:oai:)?arxiv(?:\.org)?: ?|(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/|\S*10\.48550/arxiv\.)?"
    rf"{ARXIV_ID}(?:\.pdf)?/?(?: \[.*\])?"
)
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/[^\s\"{}]+")
_AFTER_A_DOI_IN_A_LINK = re.compile(r"[?#&].+|/(?:full|abstract|e?pdf|html|meta)$|\.pdf$")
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
    pages: str = ""
    pmid: str = ""
    abstract_source: str = ""  # unless it is the input's own abstract field
    why_no_abstract: str = ""
    pdf: str = ""  # its file
    pdf_digest: str = ""  # of that file's content, by which its tables are stored
    bibtex: dict[str, str] = field(default_factory=dict)  # its entry's type and fields, as written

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
    return content_digest(text.encode("utf-8", "replace"))


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def is_a_pdf(source: str) -> bool:
    return source.lower().endswith(".pdf")


def arxiv_id(text: str) -> str:
    """The bare id in an arXiv id, link or DOI; empty for anything else."""
    match = _ARXIV.fullmatch(text) if len(text) < 200 else None
    return match[1] if match else ""


def doi(text: str) -> str:
    """The first one in a text, without what wraps it; empty if there is none."""
    is_a_link = "://" in text
    match = _DOI.search(unquote(text) if is_a_link else text)
    if not match:
        return ""
    found = _AFTER_A_DOI_IN_A_LINK.sub("", match[0]) if is_a_link else match[0]
    found = found.rstrip(".,;'")
    for opening, closing in ("()", "[]", "<>"):  # a DOI may have brackets of its own
        if found.count(closing) > found.count(opening):
            found = found.rpartition(closing)[0]
    return found
