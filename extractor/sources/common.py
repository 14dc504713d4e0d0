"""What every reader shares: the limits, the messages, and turning loose values into a Paper."""

import html
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from extractor.errors import ExtractorError
from extractor.paper import Cell, Paper, arxiv_id, doi

MAX_ABSTRACT_CHARACTERS = 100_000
MAX_RECORD_CHARACTERS = 32_000_000
MAX_NESTING = 100
STDIN = "-"
ARXIV = "arxiv:"
ROWS = "<rows>"  # the source of papers that a program hands over


@dataclass(frozen=True)
class Input:
    """`source` is an absolute path, `arxiv:...` or `-`."""

    source: str
    column: str | None = None
    since: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Notice:
    """Something the user should hear. A problem means that some input was not read."""

    message: str
    is_problem: bool = True


Items = Iterator[Paper | Notice]


class NotAPaperListError(ExtractorError):
    """An error for a file that was named; only a notice for one met in a folder."""


# Names of columns and keys, best first, in the form that `header_key` gives.
NAMES = {
    "abstract": "abstract abstractnote abstracttext paperabstract abstracts ab 摘要 resumen résumé "
    "zusammenfassung summary text description",
    "id": "id paperid key citationkey arxivid pmid",
    "title": "title documenttitle articletitle papertitle displayname ti 标题",
    "authors": "authors author authornames authorfullnames au",
    "year": "year publicationyear py publicationdate published issued date",
    "venue": "venue journal publicationtitle sourcetitle containertitle booktitle journalref so",
    "doi": "doi di",
    "arxiv": "arxiv arxivid eprint",
    "url": "url link pdflink",
    "collection": "collection",
}

_TAG = re.compile(
    r"</?(?P<name>(?:jats|mml):[\w-]+|p|br|div|h[1-6]|li|ul|ol|sec|i|b|u|em|strong|span|a|sub|sup"
    r"|inf|italic|bold|scp|sc|tt)(?:\s+[\w:-]+=(?:\"[^\"<]*\"|'[^'<]*'))*\s*/?>",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"(?:jats:)?(?:p|br|div|h\d|li|ul|ol|sec|title)", re.IGNORECASE)
_ABSTRACT_HEADING = re.compile(r"<((?:jats:)?title|h\d)>\s*Abstract\s*</\1>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,10});")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NO_ABSTRACT = re.compile(
    r"\W*(?:no abstract(?: is)?(?: available| provided| found)?|abstract (?:not |un)available"
    r"|not available|n/?a|none|null|nan)?\W*",
    re.IGNORECASE,
)


def header_key(name: object) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).lower())


def _without_tag(match: re.Match[str]) -> str:
    if match[0].lower() in ("<sup>", "<jats:sup>"):
        return "^"  # 10<sup>3</sup> must not become 103
    return " " if _BLOCK_TAG.fullmatch(match["name"]) else ""


def clean(value: object) -> str:
    """One line, without HTML. Markdown, LaTeX and tags such as <think> are content, and stay."""
    if value is None:
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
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


def make_paper(
    place: str, values: Mapping[str, Any], extra: Mapping[str, Cell] | None = None
) -> Paper | Notice:
    """`values` is keyed like NAMES; authors are a list, or one string with semicolons."""
    raw = values.get("abstract")
    if isinstance(raw, str) and len(raw) > MAX_ABSTRACT_CHARACTERS:
        return Notice(f"{place}: the abstract is over {MAX_ABSTRACT_CHARACTERS:,} characters long")
    text = {name: clean(values.get(name)) for name in NAMES if name != "authors"}
    authors = values.get("authors") or []
    authors = authors if isinstance(authors, list) else clean(authors).split(";")
    year = re.search(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)", text["year"])
    names = [text[name] for name in ("arxiv", "id", "doi", "url")]
    paper = Paper(
        id=text["id"],
        title=text["title"],
        abstract="" if _NO_ABSTRACT.fullmatch(text["abstract"][:60]) else text["abstract"],
        authors=[name for author in authors if (name := clean(author))],
        year=int(year[0]) if year else None,
        venue=text["venue"],
        doi=next(filter(None, map(doi, [text["doi"], *names])), ""),
        arxiv=next(filter(None, map(arxiv_id, names)), ""),
        url=text["url"],
        collection=text["collection"],
        extra=dict(extra or {}),
        citation_key=clean(values.get("citation_key")),
    )
    if not (paper.abstract or paper.title or paper.id or paper.doi or paper.arxiv):
        return Notice(f"{place}: no abstract, title or id")
    if not paper.url and (paper.arxiv or paper.doi):
        site = "https://arxiv.org/abs/" if paper.arxiv else "https://doi.org/"
        paper.url = site + (paper.arxiv or paper.doi)
    return paper


def match_names(keys: list[str], column: str | None) -> dict[str, int]:
    """Which of `keys` holds each part of a paper. `column` names the abstract's."""
    names = NAMES | {"abstract": header_key(column)} if column else NAMES
    position = {key: index for index, key in reversed(list(enumerate(keys)))}
    if {"abstract", "status", "edited", "dropped"} <= position.keys():
        raise NotAPaperListError("a table that extractor wrote, not an input")
    found = {}
    for part, candidates in names.items():
        for candidate in candidates.split():
            if candidate in position:
                found[part] = position[candidate]
                break
    return found
