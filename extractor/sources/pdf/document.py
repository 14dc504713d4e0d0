"""What a worker does with a PDF."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from extractor.errors import ExtractorError
from extractor.grid import Box, PaperTables
from extractor.paper import Paper
from extractor.sources.common import Notice
from extractor.sources.pdf.front import paper_in
from extractor.sources.pdf.glyphs import Page
from extractor.sources.pdf.tables.read import read_tables

MOST_PAGES = 300  # of a main text
PICTURE_PIXELS = 1500  # along its longer side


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


def picture(content: bytes, page_number: int, turn: int, box: Box) -> bytes:
    """A part of a page, as a PNG. `turn` and `box` are as in a Grid."""
    with _opened(content) as document, closing(document[page_number - 1]) as page:
        page.set_rotation(0)
        whole = pypdfium2.PdfMatrix().rotate(turn).on_rect(*page.get_bbox())
        crop = (box[0] - whole[0], box[1] - whole[1], whole[2] - box[2], whole[3] - box[3])
        scale = PICTURE_PIXELS / max(box[2] - box[0], box[3] - box[1])
        bitmap = page.render(scale=scale, rotation=turn, crop=crop, grayscale=True)
        pixels = bytes(bitmap.buffer)
    starts = range(0, bitmap.height * bitmap.stride, bitmap.stride)
    lines = b"".join(b"\0" + pixels[start : start + bitmap.width] for start in starts)
    header = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(lines, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
