"""Refusing a small file that would take all memory when it is opened."""

import re
from typing import IO
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse

from extractor.errors import ExtractorError

MAX_UNPACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 100_000_000
MOST_MERGED_CELLS = 500_000  # openpyxl makes an object of each
MOST_SPANNED_CELLS = 10_000_000  # calamine holds every cell up to the furthest one

_MERGED_OR_LINKED = re.compile(rb"""(?:mergeCell|hyperlink)\s[^>]*?\bref=["']([$\w]+:[$\w]+)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed):
        raise ExtractorError(f"it unpacks to over {MAX_UNPACKING_RATIO} times its size")


def check_workbook_size(archive: ZipFile) -> None:
    """For every XLSX or ODS file, before a library sees it."""
    parts = archive.infolist()
    check_unpacked_size(sum(p.file_size for p in parts), sum(p.compress_size for p in parts))
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as content:
            _check_span(content)
        return
    texts = (archive.read(part) for part in parts if part.filename.endswith(".xml"))
    ranges = [found.decode() for text in texts for found in _MERGED_OR_LINKED.findall(text)]
    if sum(map(_cells_in, ranges)) > MOST_MERGED_CELLS:
        raise ExtractorError(
            f"over {MOST_MERGED_CELLS:,} of its cells are merged or linked; "
            f"unmerge {max(ranges, key=_cells_in)}"
        )


def _cells_in(area: str) -> int:
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.constants import MAX_COLUMN, MAX_ROW

    left, top, right, bottom = range_boundaries(area)
    return ((right or MAX_COLUMN) - (left or 1) + 1) * ((bottom or MAX_ROW) - (top or 1) + 1)


def _check_span(content: IO[bytes]) -> None:
    """ODS writes a run of equal rows or cells once, with a count."""
    spanned = row = column = last_row = last_column = 0
    is_filled = False
    for _, element in iterparse(content):
        if element.tag in (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
            if len(element) or any("value" in name for name in element.attrib):
                is_filled, last_column = True, max(last_column, column)
        elif element.tag == f"{_TABLE}table-row":
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            last_row = row if is_filled else last_row
            column, is_filled = 0, False
            element.clear()
        elif element.tag == f"{_TABLE}table":
            spanned += last_row * last_column
            if spanned > MOST_SPANNED_CELLS:
                raise ExtractorError(
                    f"its cells reach to row {last_row:,} and column {last_column:,}; "
                    "delete the stray ones, or save it as XLSX"
                )
            row = last_row = last_column = 0
