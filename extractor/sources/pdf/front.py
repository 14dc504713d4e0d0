"""A paper from what its first pages say."""

import re
from functools import cache
from typing import Any

from extractor.errors import ExtractorError
from extractor.paper import FROM_A_PDF, FROM_A_PDFS_OPENING, Paper
from extractor.sources import hyphens
from extractor.sources.common import Notice, make_paper
from extractor.sources.pdf.abstract import MOST_PAGES, Found, NoAbstractError, find_abstract
from extractor.sources.pdf.byline import authors_in, year_on
from extractor.sources.pdf.details import own_doi, stamped_arxiv_id, title_lines, title_text
from extractor.sources.pdf.glyphs import NO_TEXT, Page
from extractor.sources.pdf.lines import Line, read_page

FEWEST_CHARACTERS = 200  # a scan may have a library's stamp on it
PAGES_FOR_SPELLINGS = 3
_SUPPLEMENT = re.compile(r"suppl|supporting information|(?:online )?appendi", re.IGNORECASE)


def paper_in(document: Any, stem: str) -> Paper | Notice:
    page = cache(lambda number: Page(document[number]))
    read = cache(lambda number: read_page(page(number)) if number < len(document) else ([], ""))

    def lines_on(number: int) -> list[Line]:
        return read(number)[0]

    numbers = range(min(len(document), MOST_PAGES))
    if not any(len(page(number).text()) >= FEWEST_CHARACTERS for number in numbers):
        raise ExtractorError(NO_TEXT)
    stated = {key: document.get_metadata_value(key) for key in ("Title", "Subject", "doi")}
    title, title_page = title_lines(lines_on(0), stated["Title"]), 0
    try:
        is_a_supplement = any(_SUPPLEMENT.match(line.text) for line in title[:1])
        found, why_none = find_abstract(lines_on, title, needs_a_heading=is_a_supplement), ""
    except NoAbstractError as reason:
        found, why_none = Found("", 0, [], False), f"no abstract was found in its PDF: {reason}"
    if found.page and (later := _title_after_a_cover(lines_on(found.page), found, stated["Title"])):
        title, title_page = later, found.page

    elsewhere = " ".join(
        page(number).text(is_joined=False) for number in numbers[:PAGES_FOR_SPELLINGS]
    )
    front = [
        line for n in range(found.page + 1) for line in lines_on(n) if line.text not in found.text
    ]
    arxiv, doi = (
        stamped_arxiv_id(read(0)[1]),
        own_doi(front, f"{stated['doi']} {stated['Subject']}"),
    )
    values = {
        "id": "" if doi or arxiv else stem,
        "title": title_text(title, stated["Title"], elsewhere),
        "abstract": hyphens.joined(found.text, elsewhere),
        "authors": authors_in(_byline(lines_on(title_page), title, found, title_page)),
        "year": year_on(lines_on(title_page), arxiv),
        "doi": doi,
        "arxiv": arxiv,
    }
    paper = make_paper("its first page", values)
    if isinstance(paper, Paper) and paper.abstract:
        paper.abstract_source = FROM_A_PDF if found.has_a_heading else FROM_A_PDFS_OPENING
    elif isinstance(paper, Paper):
        paper.why_no_abstract = why_none
    return paper


def _title_after_a_cover(page: list[Line], abstract: Found, stated: str) -> list[Line]:
    """A cover's largest text may be a library's name. But an abstract may have a page to itself."""
    title, first = title_lines(page, stated), abstract.lines[0]
    stands_above = title and title[-1].baseline > first.baseline + 5 * first.size
    return title if stands_above and title[0].size > 1.15 * first.size else []


def _byline(page: list[Line], title: list[Line], abstract: Found, number: int) -> list[Line]:
    if not title or not abstract.lines or abstract.page != number:
        return []
    top, bottom = title[-1].baseline - title[-1].size / 2, abstract.lines[0].baseline + 1
    return [line for line in page if bottom < line.baseline < top]
