"""BibTeX, one entry at a time, so that a broken entry costs only itself."""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry

from extractor.markup import plain, without_exporters_escapes
from extractor.paper import ENTRY_TYPE, Paper
from extractor.sources.common import Items, Notice, make_paper

# Its warnings would repeat our notices, with line numbers that count from the entry.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_BLOCK_START = re.compile(r"\s*@\w+\s*[{(]")
_KEY = re.compile(
    r"\A(\s*@(?!string)\w+\s*[{(])(?:([^,=]{0,200}),)?(?=\s*[\w-]+\s*=)", re.IGNORECASE
)
_NO_KEY = "no-key-given"
_SIGN = re.compile(r'\\.|[{}"#=]', re.DOTALL)
_INHERITED = ("year", "date", "booktitle", "journal", "journaltitle", "publisher", "editor")
_ATTACHMENTS = ("file", "pdf", "local-url")
# No style prints these, and paths and private notes must not travel with a manuscript.
_NOT_CITED = re.compile("|".join([*_ATTACHMENTS, "abstract|crossref|annot|comment|review|bdsk-"]))


class _Entry(NamedTuple):
    line: int
    key: str
    fields: dict[str, str]
    as_written: dict[str, str]


_NO_PARENT = _Entry(0, "", {}, {})


def read_bibtex(text: str) -> Items:
    entries = list(_entries(text))  # what `crossref` points to stands after those that need it
    by_key = {e.key.lower(): e for e in entries if isinstance(e, _Entry) and e.key}
    for entry in entries:
        if isinstance(entry, Notice):
            yield entry
        else:
            yield _paper(entry, by_key.get(entry.fields.get("crossref", "").lower(), _NO_PARENT))


def _with_inherited(own: dict[str, str], parent: dict[str, str]) -> dict[str, str]:
    inherited = {name: parent[name] for name in _INHERITED if name in parent}
    if "title" in parent:
        inherited.setdefault("booktitle", parent["title"])
    return own | {name: value for name, value in inherited.items() if name not in own}


def _paper(entry: _Entry, parent: _Entry) -> Paper | Notice:
    fields = _with_inherited(entry.fields, parent.fields)
    venues = (fields.get(name) for name in ("journal", "journaltitle", "booktitle"))
    authors = split_multiple_persons_names(fields.get("author", ""))
    paper = make_paper(
        f"line {entry.line}",
        {
            "id": entry.key,
            "citation_key": entry.key,
            "title": plain(without_exporters_escapes(fields.get("title", ""))),
            "abstract": without_exporters_escapes(_unwrapped(fields.get("abstract", ""))),
            "authors": [plain(author) for author in authors if author != "others"],
            "year": fields.get("year") or fields.get("date"),
            "venue": plain(next(filter(None, venues), "")),
            "doi": fields.get("doi", "").replace("\\", ""),
            "arxiv": _unwrapped(fields.get("eprint", ""))
            or fields.get("volume", "").partition("abs/")[2],
            "url": _unwrapped(fields.get("url", "")).replace("\\", ""),
            "pmid": fields.get("pmid"),
            "pages": fields.get("pages"),
            "attachments": ";".join(fields.get(name, "") for name in _ATTACHMENTS),
        },
    )
    if isinstance(paper, Paper):
        written = _with_inherited(entry.as_written, parent.as_written)
        paper.bibtex = {name: code for name, code in written.items() if not _NOT_CITED.match(name)}
    return paper


def _entries(text: str) -> Iterator[_Entry | Notice]:
    macros: dict[str, str] = {}
    for number, block in _blocks(text):
        library = parse_string(_KEY.sub(_with_a_plain_key, block), parse_stack=[])
        macros |= {macro.key.lower(): _value(macro.value, macros) for macro in library.strings}
        entries = list(library.entries)
        for failed in library.failed_blocks:
            if isinstance(failed.ignore_error_block, Entry):
                entries.append(failed.ignore_error_block)  # only a repeated field or key
            else:
                yield Notice(f"line {number}: a broken entry; check its braces and commas")
        for entry in entries:
            if run_on := [field.key for field in entry.fields if _outermost(field.value, "=")]:
                yield Notice(f"line {number}: a broken entry; a comma is missing after {run_on[0]}")
                continue
            fields = {field.key.lower(): _value(field.value, macros) for field in entry.fields}
            as_written = {ENTRY_TYPE: entry.entry_type} | {
                field.key.lower(): _needing_no_macro(field.value, macros) for field in entry.fields
            }
            yield _Entry(number, "" if entry.key == _NO_KEY else entry.key, fields, as_written)


def _with_a_plain_key(start: re.Match[str]) -> str:
    """OpenReview puts an author's accents into the key, and some programs give none."""
    key = (start[2] or "").strip()
    return f"{start[1]}{(plain(key) if '{' in key else key) or _NO_KEY},"


def _needing_no_macro(raw: str, macros: dict[str, str]) -> str:
    """A name that the file does not define, such as `jun`, is the style's."""
    value = _value(raw, macros)
    return raw.strip() if value == _value(raw, {}) else f"{{{value}}}"


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    start, block = 1, list[str]()
    for number, line in enumerate(text.split("\n"), start=1):
        if _BLOCK_START.match(line):
            yield start, "\n".join(block)
            start, block = number, []
        if not re.match(r"\s*%\s*(?:@|\w+\s*=)", line):  # an entry or field commented out
            block.append(line)
    yield start, "\n".join(block)


def _outermost(raw: str, sign: str) -> list[int]:
    """The places of a sign that no braces or quotation marks enclose."""
    places, depth, is_quoted = [], 0, False
    for match in _SIGN.finditer(raw):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0 and match[0] == '"':
            is_quoted = not is_quoted
        elif depth == 0 and match[0] == sign and not is_quoted:
            places.append(match.start())
    return places


def _value(raw: str, macros: dict[str, str]) -> str:
    """Of one or more pieces with # between them."""
    cuts = [-1, *_outermost(raw, "#"), len(raw)]
    pieces = (raw[start + 1 : end].strip() for start, end in pairwise(cuts))
    return "".join(
        piece[1:-1] if piece[:1] + piece[-1:] in ("{}", '""') else macros.get(piece.lower(), piece)
        for piece in pieces
    )


def _unwrapped(value: str) -> str:
    """Web of Science puts a second pair of braces around everything."""
    is_one_group = value.startswith("{") and _outermost(value, "}") == [len(value) - 1]
    return value[1:-1] if is_one_group else value
