"""What a worker does with a PDF."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from extractor.errors import ExtractorError
from extractor.grid import PaperTables
from extractor.paper import Paper
from extractor.sources.common import Notice
from extractor.sources.pdf.front import paper_in
from extractor.sources.pdf.glyphs import Page
from extractor.sources.pdf.tables.read import read_tables

MOST_PAGES = 300  # of a main text


def front_matter(content: bytes, stem: str) -> Paper | Notice:
    with _opened(content) as document:
        return paper_in(document, stem)


def tables(content: bytes) -> PaperTables:
    with _opened(content) as document:
        return read_tables(_pages(document))


def _pages(document: Any) -> Iterator[Page]:
    for number in range(min(len(document), MOST_PAGES)):
        with closing(document[number]) as page:
            yield Page(page)


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise ExtractorError("it is protected by a password; save a copy without one") from None
        raise ExtractorError("it is a damaged PDF; download it again") from None
