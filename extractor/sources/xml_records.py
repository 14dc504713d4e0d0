"""arXiv's Atom and RSS feeds, and the ACL Anthology's XML."""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from extractor.errors import ExtractorError
from extractor.paper import arxiv_id
from extractor.sources.common import MAX_NESTING, Items, NotAPaperListError, make_paper


def read_xml(stream: IO[str]) -> Items:
    volume: dict[str, str] = {}
    count = 0
    for element in _elements(stream):
        if element.tag == "meta":
            volume = {"venue": _text(element, "booktitle"), "year": _text(element, "year")}
        elif element.tag in _READERS:
            count += 1
            yield make_paper(f"record {count}", volume | _READERS[element.tag](element))
            element.clear()


def _elements(stream: IO[str]) -> Iterator[Element]:
    """Each element as it ends, without its namespace."""
    depth = 0
    try:
        for event, element in iterparse(stream, events=("start", "end")):
            if event == "end":
                depth -= 1
                yield element
                continue
            element.tag = element.tag.rpartition("}")[2]
            if depth == 0 and element.tag not in ("feed", "rss", "RDF", "collection", "volume"):
                raise NotAPaperListError(f"<{element.tag}> is not Atom, RSS or ACL Anthology XML")
            depth += 1
            if depth > MAX_NESTING:
                raise ExtractorError(f"XML nested over {MAX_NESTING} levels deep")
    except DefusedXmlException as error:
        raise ExtractorError("XML that defines entities is not read") from error
    except ParseError as error:
        raise ExtractorError(f"broken XML: {error}") from error


def _text(parent: Element, tag: str) -> str:
    element = parent.find(tag)
    return "" if element is None else "".join(element.itertext()).strip()


def _atom_entry(entry: Element) -> dict[str, Any]:
    link = _text(entry, "id")
    if "/api/errors" in link:
        raise ExtractorError(f"arXiv answered with an error: {_text(entry, 'summary')}")
    return {
        "id": arxiv_id(link) or link,
        "title": _text(entry, "title"),
        "abstract": _without_announcement(_text(entry, "summary")),
        "authors": [_text(author, "name") for author in entry.iterfind("author")],
        "year": _text(entry, "published"),
        "venue": _text(entry, "journal_ref"),
        "doi": _text(entry, "doi"),
    }


def _rss_item(item: Element) -> dict[str, Any]:
    return {
        "title": _text(item, "title"),
        "abstract": _without_announcement(_text(item, "description")),
        "authors": _text(item, "creator").split(","),
        "year": _text(item, "pubDate"),
        "doi": _text(item, "DOI"),
        "url": _text(item, "link"),
    }


def _without_announcement(text: str) -> str:
    return re.sub(r"^arXiv:\S+\s+Announce Type: \S+\s+Abstract:", "", text)


def _anthology_paper(paper: Element) -> dict[str, Any]:
    name = _text(paper, "url")  # the `id` attribute only counts within a volume
    is_link = "//" in name or not name
    return {
        "id": _text(paper, "bibkey") if is_link else name,
        "title": _text(paper, "title"),
        "abstract": _text(paper, "abstract"),
        "authors": [f"{_text(a, 'first')} {_text(a, 'last')}" for a in paper.iterfind("author")],
        "doi": _text(paper, "doi"),
        "url": name if is_link else f"https://aclanthology.org/{name}",
    }


_READERS = {"entry": _atom_entry, "item": _rss_item, "paper": _anthology_paper}
