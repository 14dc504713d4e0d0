"""Pictures, text boxes and charts, and the mark that lets a formula spill.

openpyxl would drop or simplify them, so their parts go from the saved file into the new one as
they are. It only writes a placeholder for each, which gives the sheet its link.
"""

import io
import re
from html import escape, unescape
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.chart import BarChart
from openpyxl.packaging.relationship import get_dependents, get_rels_path

from extractor.errors import ExtractorError
from extractor.workbook.shifting import Shift, shifted_formula

Parts = dict[str, bytes]  # of an archive, by name

_TYPES, _BOOK_LINKS, _SPILLS = (
    "[Content_Types].xml",
    "xl/_rels/workbook.xml.rels",
    "xl/metadata.xml",
)
_SPILLS_LINK = (
    b'<Relationship Id="rIdSpills" Target="metadata.xml" Type="http://schemas.openxmlformats.org/'
    b'officeDocument/2006/relationships/sheetMetadata"/>'
)
_DRAWING = r"xl/drawings/drawing\d+\.xml"
_PLACEHOLDER = re.compile(r"xl/(?:charts|drawings)/(?:_rels/)?(?:chart|drawing)\d+\.xml")
_SPILLING_CELL = re.compile(rb'<c r="(\w+)"[^>]*\bcm="(\d+)"')
_CHART_DATA = re.compile(rb"(<(?:\w+:)?f>)([^<]+)")


class WithEmptyDrawings(ZipFile):
    """For openpyxl to read, which fails on the charts that it does not know."""

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        return b"<wsDr/>" if re.fullmatch(_DRAWING, name) else super().read(name, pwd)


def linked_parts(archive: ZipFile, part: str, kind: str = "") -> list[str]:
    links = get_rels_path(part)
    if links not in archive.namelist():
        return []
    inside = (link for link in get_dependents(archive, links) if link.TargetMode != "External")
    return [link.target for link in inside if link.Type.endswith(kind)]


class Drawings:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.parts: Parts = {}
        self.by_sheet: dict[Any, str] = {}
        self.spilling: list[tuple[Any, bytes]] = []  # cells, each with its mark
        self.with_pivot_tables: list[Any] = []

    def note(self, sheet: Any, part: str, xml: bytes) -> None:
        for drawing in linked_parts(self.archive, part, "/drawing"):
            if b"Anchor" in self.archive.read(drawing):  # LibreOffice gives each sheet an empty one
                self.by_sheet[sheet] = drawing
                self._keep(drawing)
        if linked_parts(self.archive, part, "/pivotTable"):
            self.with_pivot_tables.append(sheet)
        if _SPILLS in self.archive.namelist():
            self._keep(_SPILLS)
            self.spilling += [(sheet[c.decode()], mark) for c, mark in _SPILLING_CELL.findall(xml)]

    def _keep(self, part: str) -> None:
        """With all that it links to."""
        if part in self.parts or part not in self.archive.namelist():
            return
        self.parts[part] = self.archive.read(part)
        self._keep(get_rels_path(part))
        for linked in linked_parts(self.archive, part):
            self._keep(linked)

    def follow(self, sheet: Any, change: Shift) -> None:
        """A chart keeps its data, and a picture its cell, when rows or columns go or come."""

        def data(match: re.Match[bytes]) -> bytes:
            formula = shifted_formula(unescape(match[2].decode()), None, sheet, change, False)
            return match[1] + escape(formula, quote=False).encode()

        def corner(match: re.Match[bytes]) -> bytes:
            return b"%s%d" % (match[1], change.moved(int(match[2]) + 1) - 1)

        for name, content in self.parts.items():
            if name.startswith("xl/charts/"):
                self.parts[name] = _CHART_DATA.sub(data, content)
        if drawing := self.by_sheet.get(sheet):
            line = rb"(<(?:\w+:)?%s>)(\d+)" % (b"row" if change.of_rows else b"col")
            self.parts[drawing] = re.sub(line, corner, self.parts[drawing])

    def save(self, book: Any, path: Path) -> None:
        for sheet in self.with_pivot_tables:
            if sheet not in book.worksheets:
                raise _no_place_for("the pivot table", sheet)
        drawings = {_successor(sheet, book): drawing for sheet, drawing in self.by_sheet.items()}
        if not self.parts:
            book.save(path)
            return
        for sheet in drawings:
            sheet.add_chart(BarChart())
        book.save(written := io.BytesIO())
        with ZipFile(written) as archive:
            names = [name for name in archive.namelist() if not _PLACEHOLDER.match(name)]
            parts = {name: archive.read(name) for name in names} | self.parts
        for sheet, drawing in drawings.items():
            links = get_rels_path(sheet.path[1:])
            parts[links] = re.sub(_DRAWING.encode(), drawing.encode(), parts[links])
        self._mark_spilling_cells(parts, book)
        parts[_TYPES] = self._with_our_types(parts[_TYPES])
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)

    def _mark_spilling_cells(self, parts: Parts, book: Any) -> None:
        if _SPILLS in parts:
            end = b"</Relationships>"
            parts[_BOOK_LINKS] = parts[_BOOK_LINKS].replace(end, _SPILLS_LINK + end)
        for cell, mark in self.spilling:
            if cell.parent in book.worksheets:
                part, start = cell.parent.path[1:], f'<c r="{cell.coordinate}"'.encode()
                with_a_formula = start + rb'(?=[^>]*><f t="array")'
                parts[part] = re.sub(with_a_formula, start + b' cm="%s"' % mark, parts[part])

    def _with_our_types(self, types: bytes) -> bytes:
        """Excel wants the type of every part, and of no part that is not there."""
        entries = [entry.attrib for entry in fromstring(self.archive.read(_TYPES))]
        known = {e.get("PartName") or e["Extension"].lower(): e["ContentType"] for e in entries}
        text = re.sub(rf'<Override PartName="/{_PLACEHOLDER.pattern}"[^>]*>', "", types.decode())
        for name in self.parts:
            kind = known.get(f"/{name}") or known.get(name.rpartition(".")[2].lower())
            if kind and not name.endswith(".rels"):
                entry = f'<Override PartName="/{escape(name)}" ContentType="{escape(kind)}"/>'
                text = text.replace("</Types>", f"{entry}</Types>")
        return text.encode()


def _successor(sheet: Any, book: Any) -> Any:
    """The sheet itself, or the one that was written anew under its title."""
    if sheet in [*book.worksheets, *book.chartsheets]:
        return sheet
    if sheet.title not in book:
        raise _no_place_for("the chart or picture", sheet)
    return book[sheet.title]


def _no_place_for(what: str, sheet: Any) -> ExtractorError:
    return ExtractorError(
        f"{what} on its {sheet.title} sheet would be lost; move it to a sheet of your own"
    )
