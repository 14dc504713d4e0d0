"""BibTeX, one entry at a time, so that a broken entry costs only itself."""

import logging
import re
from collections.abc import Iterator
from typing import IO

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry

from extractor.markup import plain
from extractor.sources.common import Items, Notice, make_paper
from extractor.sources.streams import lines

# Its warnings would repeat our notices, with line numbers that count from the entry.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_BLOCK_START = re.compile(r"\s*@\w+\s*[{(]")


def read_bibtex(stream: IO[str]) -> Items:
    macros: dict[str, str] = {}
    for number, block in _blocks(stream):
        library = parse_string(block, parse_stack=[])
        macros |= {macro.key.lower(): _value(macro.value, macros) for macro in library.strings}
        entries = list(library.entries)
        for failed in library.failed_blocks:
            if isinstance(failed.ignore_error_block, Entry):
                entries.append(failed.ignore_error_block)  # only a repeated field or key
            else:
                yield Notice(f"line {number}: a broken entry; check its braces and commas")
        for entry in entries:
            fields = {field.key.lower(): _value(field.value, macros) for field in entry.fields}
            venues = (fields.get(name) for name in ("journal", "journaltitle", "booktitle"))
            yield make_paper(
                f"line {number}",
                {
                    "id": entry.key,
                    "citation_key": entry.key,
                    "title": plain(fields.get("title", "")),
                    "abstract": fields.get("abstract"),
                    "authors": re.split("(?i) and ", plain(fields.get("author", ""))),
                    "year": fields.get("year") or fields.get("date"),
                    "venue": plain(next(filter(None, venues), "")),
                    "doi": fields.get("doi", "").replace("\\", ""),
                    "arxiv": fields.get("eprint"),
                    "url": fields.get("url", "").replace("\\", ""),
                },
            )


def _blocks(stream: IO[str]) -> Iterator[tuple[int, str]]:
    start, block = 1, list[str]()
    for number, line in enumerate(lines(stream), start=1):
        if _BLOCK_START.match(line):
            yield start, "".join(block)
            start, block = number, []
        if not re.match(r"\s*%\s*(?:@|\w+\s*=)", line):  # an entry or field commented out
            block.append(line)
    yield start, "".join(block)


def _value(raw: str, macros: dict[str, str]) -> str:
    raw = raw.strip()
    if raw[:1] + raw[-1:] in ("{}", '""'):
        return raw[1:-1]
    parts = [part.strip() for part in raw.split("#")]
    return "".join(macros.get(part.lower(), part.strip('{}"')) for part in parts)
