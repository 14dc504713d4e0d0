"""Opening a PDF, and making a paper of what its first pages say."""

from contextlib import closing
from functools import cache
from pathlib import PurePath
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from extractor.errors import ExtractorError
from extractor.paper import FROM_A_PDF, Paper
from extractor.sources.common import Items, Notice, make_paper
from extractor.sources.pdf.abstract import MOST_PAGES, NoAbstractError, find_abstract
from extractor.sources.pdf.details import own_doi, stamped_arxiv_id, title_lines
from extractor.sources.pdf.lines import Line, read_page

FEWEST_CHARACTERS = 200  # a scan may have a library's stamp on it


def read_pdf(content: bytes, name: str) -> Items:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            paper = _paper_in(document, PurePath(name).stem)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise ExtractorError("it is protected by a password; save a copy without one") from None
        raise ExtractorError("it is a damaged PDF; download it again") from None
    yield paper


def _paper_in(document: Any, stem: str) -> Paper | Notice:
    @cache
    def page(number: int) -> tuple[list[Line], str]:
        return read_page(document[number].get_textpage()) if number < len(document) else ([], "")

    def lines_on(number: int) -> list[Line]:
        return page(number)[0]

    def has_text(number: int) -> bool:
        return sum(len(line.text) for line in lines_on(number)) >= FEWEST_CHARACTERS

    if not any(map(has_text, range(MOST_PAGES))):
        raise ExtractorError("it is a PDF with no text, such as a scan; run it through OCR first")
    stated = {key: document.get_metadata_value(key) for key in ("Title", "Subject", "doi")}
    title = title_lines(lines_on(0), stated["Title"])
    abstract, why_none, front = "", "", lines_on(0)
    try:
        found = find_abstract(lines_on, title)
        abstract = found.text
        front = [o for n in range(found.page + 1) for o in lines_on(n) if o not in found.lines]
        if found.page:
            title = _title_after_a_cover(
                title, lines_on(found.page), found.lines[0], stated["Title"]
            )
    except NoAbstractError as reason:
        why_none = f"no abstract was found in its PDF: {reason}"

    values = {
        "title": "\n".join(line.text for line in title).rstrip("*∗†‡⋆ "),
        "abstract": abstract,
    }
    values["doi"] = own_doi(front, f"{stated['doi']} {stated['Subject']}")
    values["arxiv"] = stamped_arxiv_id(page(0)[1])
    values["id"] = "" if values["doi"] or values["arxiv"] else stem
    paper = make_paper("its first page", values)
    if isinstance(paper, Paper):
        paper.abstract_source = FROM_A_PDF if paper.abstract else ""
        paper.why_no_abstract = why_none
    return paper


def _title_after_a_cover(
    on_the_cover: list[Line], page: list[Line], abstract: Line, stated: str
) -> list[Line]:
    """A cover's largest text may be a library's name. But an abstract may have a page to itself."""
    title = title_lines(page, stated)
    stands_above = title and title[-1].baseline > abstract.baseline + 5 * abstract.size
    return title if stands_above and title[0].size > 1.15 * abstract.size else on_the_cover
