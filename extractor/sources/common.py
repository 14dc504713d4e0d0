"""What every reader shares: the limits, the messages, and turning loose values into a Paper."""

import html
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from extractor.authors import as_read, split_authors
from extractor.paper import Cell, Paper, arxiv_id, doi
from extractor.sources import hyphens
from extractor.sources.headers import NAMES

MAX_ABSTRACT_CHARACTERS = 100_000
MAX_NESTING = 100
STDIN = "-"
ARXIV, OPENALEX, DOI = "arxiv:", "openalex:", "doi:"
ROWS = "<rows>"  # the source of papers that a program hands over


@dataclass(frozen=True)
class Input:
    """`source` is an absolute path, `-`, or starts with `arxiv:`, `openalex:` or `doi:`."""

    source: str
    column: str | None = None
    since: str | None = None
    encoding: str | None = None
    read_on: str | None = None  # for a query: the day when it was last read to its end

    @property
    def is_remote(self) -> bool:
        return self.source.startswith((ARXIV, OPENALEX))


@dataclass(frozen=True)
class Notice:
    """Something the user should hear. A problem means that some input was not read."""

    message: str
    is_problem: bool = True


Items = Iterator[Paper | Notice]


_TAG = re.compile(
    r"</?(?P<name>(?:jats|mml):[\w-]+|p|br|div|h[1-6]|li|ul|ol|sec|i|b|u|em|strong|span|a|sub|sup"
    r"|inf|italic|bold|scp|sc|tt)(?:\s+[\w:-]+=(?:\"[^\"<]*\"|'[^'<]*'))*\s*/?>",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"(?:jats:)?(?:p|br|div|h\d|li|ul|ol|sec|title)", re.IGNORECASE)
_ABSTRACT_HEADING = re.compile(r"<((?:jats:)?title|h\d)>\s*Abstract\s*</\1>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,10});")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_EXCEL_LINE_BREAK = re.compile(r"_x000[9AD]_")
_PLACEHOLDER = re.compile(
    r"\W*(?:not (?:available|applicable|provided)|n/?a|none|null|nan|unknown|abstract|无|暂无摘要"
    r"|#(?:name|value|ref|div/0|num|null))?\W*",
    re.IGNORECASE,
)
_SAYS_THERE_IS_NONE = re.compile(
    r"\b(?:no|without(?: an)?|not (?:have|contain|include) an?) (?:abstract|summary)"
    r"(?:\s*[.,;\])]|$| (?:is|was|for|available|provided|found|given)\b)"
    r"|\b(?:abstract|summary)(?: is| was)? (?:not |un)(?:available|provided|found)",
    re.IGNORECASE,
)
LONGEST_PLACEHOLDER = 200
_NUMBER_LIKE_AN_ARXIV_ID = re.compile(r"(\d{1,2}(?:0[1-9]|1[0-2]))\.(\d{1,5})")
_ARXIV_AS_A_VENUE = re.compile(r"arxiv: ?([\w./-]+\d)", re.IGNORECASE)  # as Google Scholar has it
_PUBMED_LINK = re.compile(r"https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|\S+\.nih\.gov/pubmed)/(\d+)")
_PMID = re.compile(r"(?:\S+/)?([0-9]{1,9})(?:/|\.0)?")  # pandas writes 123.0 if others are blank
FIRST_FIVE_DIGIT_MONTH = 1501  # of arXiv's ids


def _without_tag(match: re.Match[str]) -> str:
    if match[0].lower() in ("<sup>", "<jats:sup>"):
        return "^"  # 10<sup>3</sup> must not become 103
    return " " if _BLOCK_TAG.fullmatch(match["name"]) else ""


def clean(value: object) -> str:
    """One line, without HTML. Markdown, LaTeX and tags such as <think> are content, and stay."""
    if value is None:
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if "_x000" in text:
        text = _EXCEL_LINE_BREAK.sub(" ", text)
    if "\n" in text:
        text = hyphens.joined(text)
    if "<" in text:
        text = _TAG.sub(_without_tag, _ABSTRACT_HEADING.sub("", text))
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text)).replace("\ufeff", "")
    return " ".join(text.replace("\0", " ").split())


def carried(cell: Any) -> Cell:
    """A cell of one of the input's other columns."""
    if isinstance(cell, int | float) and math.isfinite(cell):
        return cell
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return None if cell is None else str(cell).strip() or None


def _is_a_placeholder(text: str) -> bool:
    if len(text) > LONGEST_PLACEHOLDER:
        return False
    return bool(_PLACEHOLDER.fullmatch(text) or _SAYS_THERE_IS_NONE.search(text))


def _with_semicolons(authors: str) -> str:
    """For names with bars between them, or one on each line, as against a list that wraps."""
    lines = authors.strip().split("\n")
    is_one_a_line = not any(re.search(r";|,.*,|,\s*$|\band\b", line) for line in lines)
    return ("; " if is_one_a_line else "\n").join(lines).replace("|", ";")


def _with_lost_zeros(arxiv: str) -> str:
    """A spreadsheet takes 2301.12340 for a number."""
    match = _NUMBER_LIKE_AN_ARXIV_ID.fullmatch(arxiv)
    if not match:
        return arxiv
    digits = 5 if int(match[1]) >= FIRST_FIVE_DIGIT_MONTH else 4
    return f"{match[1].zfill(4)}.{match[2].ljust(digits, '0')}"


def _is_a_doi_or_its_link(text: str) -> bool:
    """In other links, nothing shows where a DOI ends."""
    before, start, _ = text.partition("10.")
    return bool(start) and (not before or "doi" in before.lower())


def make_paper(
    place: str, values: Mapping[str, Any], extra: Mapping[str, Cell] | None = None
) -> Paper | Notice:
    """`values` is keyed like NAMES; authors are a list, or one string."""
    raw = values.get("abstract")
    if isinstance(raw, str) and len(raw) > MAX_ABSTRACT_CHARACTERS:
        return Notice(f"{place}: the abstract is over {MAX_ABSTRACT_CHARACTERS:,} characters long")
    text = {name: clean(values.get(name)) for name in NAMES if name != "authors"}
    authors = values.get("authors") or ""
    authors = (
        authors
        if isinstance(authors, list)
        else split_authors(clean(_with_semicolons(str(authors))))
    )
    year = re.search(r"(?<!\d)(?:1[5-9]|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))", text["year"])
    arxiv = _with_lost_zeros(text["arxiv"])
    given_id = arxiv if text["id"] == text["arxiv"] else text["id"]
    names = [arxiv, given_id, text["doi"], text["url"]]
    cited_as = _ARXIV_AS_A_VENUE.findall(text["venue"])
    pmid = _PMID.fullmatch(text["pmid"]) or _PUBMED_LINK.match(text["url"])
    dois = [doi(text["doi"]), *(doi(name) for name in names if _is_a_doi_or_its_link(name))]
    paper = Paper(
        id=given_id,
        title=text["title"],
        abstract="" if _is_a_placeholder(text["abstract"]) else text["abstract"],
        authors=[as_read(name) for author in authors if (name := clean(author))],
        year=int(year[0]) if year else None,
        venue=text["venue"],
        doi=next(filter(None, dois), ""),
        arxiv=next(filter(None, map(arxiv_id, [*names, *dois, *cited_as])), ""),
        url=text["url"],
        collection=text["collection"],
        extra=dict(extra or {}),
        citation_key=clean(values.get("citation_key")),
        pages=text["pages"],
        pmid=pmid[1] if pmid else "",
        pdf=str(values.get("attachments") or ""),  # until its source is known
    )
    if not (paper.abstract or paper.title or paper.id or paper.doi or paper.arxiv or paper.pmid):
        return Notice(f"{place}: the record has no abstract, title or id")
    if not paper.url and (paper.arxiv or paper.doi):
        site = "https://arxiv.org/abs/" if paper.arxiv else "https://doi.org/"
        paper.url = site + (paper.arxiv or paper.doi)
    return paper
