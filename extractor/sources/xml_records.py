"""XML from PubMed, EndNote and the ACL Anthology, and Atom and RSS feeds."""

import io
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from extractor.errors import ExtractorError
from extractor.paper import arxiv_id
from extractor.sources.common import MAX_NESTING, Items, make_paper
from extractor.sources.headers import NotAPaperListError

_START = re.compile(r"<(?:\?xml|!DOCTYPE|!--.*?-->\s*<|([\w:]+)[^<>]*>\s*<)", re.I | re.DOTALL)
_HTML_IN_PROSE = ("p", "div", "b", "i", "em", "strong", "h1", "h2", "h3", "jats:p", "jats:sec")
_ROOTS = ("feed", "rss", "RDF", "collection", "volume", "PubmedArticleSet", "xml", "records")


def is_xml(head: str) -> bool:
    start = _START.match(head)
    return bool(start and (start[1] or "").lower() not in _HTML_IN_PROSE)


def read_xml(text: str) -> Items:
    volume: dict[str, str] = {}
    count = 0
    for element in _elements(text):
        if element.tag == "meta":
            volume = {"venue": _text(element, "booktitle"), "year": _text(element, "year")}
        elif element.tag == "itemType":
            raise NotAPaperListError("it is Zotero RDF: export it as RIS, BibTeX or CSV")
        elif element.tag in _READERS:
            count += 1
            yield make_paper(f"record {count}", volume | _READERS[element.tag](element))
            element.clear()


def _elements(text: str) -> Iterator[Element]:
    """Each element as it ends, without its namespace."""
    stream = io.StringIO(text.lstrip())  # XML allows nothing before its declaration
    depth = 0
    try:
        for event, element in iterparse(stream, events=("start", "end")):
            if event == "end":
                depth -= 1
                yield element
                continue
            element.tag = element.tag.rpartition("}")[2]
            if depth == 0 and element.tag not in _ROOTS:
                raise NotAPaperListError(
                    f"<{element.tag}> is not PubMed, EndNote, ACL Anthology, Atom or RSS XML: "
                    "export it as RIS or CSV"
                )
            depth += 1
            if depth > MAX_NESTING:
                raise ExtractorError(f"XML nested over {MAX_NESTING} levels deep")
    except DefusedXmlException as error:
        raise ExtractorError("XML that defines entities is not read") from error
    except ParseError as error:
        raise ExtractorError(f"broken XML: {error}") from error


def _text(parent: Element, *paths: str) -> str:
    """Of the first path that has any."""
    texts = (_all_text(element) for path in paths for element in parent.iterfind(path))
    return next(filter(None, texts), "")


def _all_text(element: Element) -> str:
    for raised in element.iter("sup"):  # 10<sup>3</sup> must not become 103
        raised.tag, raised.text = "raised", f"^{raised.text or ''}"
    return "".join(element.itertext()).strip()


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


def _pubmed_article(article: Element) -> dict[str, Any]:
    sections = article.findall("*/Article/Abstract/AbstractText")
    sections = sections or article.findall("*/Abstract/AbstractText")  # of a book
    return {
        "id": _text(article, "*/PMID"),
        "pmid": _text(article, "*/PMID"),
        "title": _text(article, ".//ArticleTitle", ".//BookTitle", ".//VernacularTitle"),
        "abstract": " ".join(map(_pubmed_section, sections)),
        "authors": list(map(_pubmed_author, article.iterfind(".//AuthorList/Author"))),
        "year": _text(article, ".//PubDate/Year", ".//PubDate/MedlineDate"),
        "venue": _text(article, ".//Journal/Title"),
        # By their full paths, as the works that it cites have such ids too.
        "doi": _text(
            article, "*/Article/ELocationID[@EIdType='doi']", "*/ArticleIdList/*[@IdType='doi']"
        ),
        "pages": _text(article, ".//MedlinePgn", ".//StartPage"),
    }


def _pubmed_section(section: Element) -> str:
    """As in PubMed's other formats, so that both give one abstract."""
    label = section.get("Label", "").replace("UNLABELLED", "")
    return f"{label}: {_all_text(section)}" if label else _all_text(section)


def _pubmed_author(author: Element) -> str:
    names = (_text(author, "LastName", "CollectiveName"), _text(author, "ForeName", "Initials"))
    return ", ".join(filter(None, names))


def _endnote_record(record: Element) -> dict[str, Any]:
    return {
        "title": _text(record, "titles/title"),
        "abstract": _text(record, "abstract"),
        "authors": list(map(_all_text, record.iterfind("contributors/authors/author"))),
        "year": _text(record, "dates/year", "dates/pub-dates/date"),
        "venue": _text(record, "titles/secondary-title", "periodical/full-title"),
        "doi": _text(record, "electronic-resource-num"),
        "url": _text(record, "urls/related-urls/url", "urls/web-urls/url"),
        "pages": _text(record, "pages"),
    }


_READERS = {
    "entry": _atom_entry,
    "item": _rss_item,
    "paper": _anthology_paper,
    "PubmedArticle": _pubmed_article,
    "PubmedBookArticle": _pubmed_article,
    "record": _endnote_record,
}
