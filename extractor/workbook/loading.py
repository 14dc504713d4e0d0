"""Opening a saved workbook so that openpyxl can write it again in a form that Excel accepts."""

import io
import re
import warnings
from copy import copy
from typing import Any, NamedTuple
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.cell.rich_text import CellRichText
from openpyxl.comments import Comment
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from extractor.errors import ExtractorError
from extractor.files.limits import check_workbook_size
from extractor.tables.writers.openpyxl_insides import cells_of, faster_loading
from extractor.workbook.drawings import Drawings, WithEmptyDrawings, linked_parts

COLUMNS_SIZED_SINGLY = 200
# What a sheet can hold that we cannot write again, by its mark in the sheet's XML.
_CANNOT_BE_KEPT = {
    "pictures inside cells": rb'<c [^>]*\bvm="',
    "background picture": rb"<picture ",
    "picture in the header or footer": rb"<legacyDrawingHF ",
    "buttons and check boxes": rb"<controls>",
    "embedded documents": rb"<oleObjects>",
    "slicers": rb"<x14:slicerList",
    "timelines": rb"<x15:timelineRefs",
    "sparklines": rb"<x14:sparklineGroup ",
    "newer kind of conditional formatting": rb"<x14:cfRule [^>]*priority=",
}
_NEWER_DROP_DOWNS = re.compile(rb"<(\w+):dataValidations[\s>]")
_EXCEL_2010 = "{http://schemas.microsoft.com/office/spreadsheetml/2009/9/main}"


class Loaded(NamedTuple):
    book: Any  # with its formulas
    drawings: Drawings
    cannot_be_kept: list[str]


def load(content: bytes) -> Loaded:
    try:
        archive = ZipFile(io.BytesIO(content))
        check_workbook_size(archive)
        reader = _read(content, rich_text=True)
        loaded = Loaded(reader.wb, Drawings(archive), [])
        for entry, part in reader.parser.find_sheets():
            if entry.name in reader.wb:
                _look_over(reader.wb[entry.name], part.target, archive, loaded)
    except ExtractorError:
        raise
    except Exception as error:  # openpyxl reports damage with exceptions of any kind
        raise ExtractorError(f"it is damaged ({error})") from error
    return loaded


def _look_over(sheet: Any, part: str, archive: ZipFile, loaded: Loaded) -> None:
    xml = archive.read(part)
    loaded.drawings.note(sheet, part, xml)
    for what, mark in _CANNOT_BE_KEPT.items():
        if re.search(mark, xml):
            loaded.cannot_be_kept.append(f"the {what} on its {sheet.title} sheet")
    if isinstance(sheet, Worksheet):
        _mend(sheet, xml)
        for threads in linked_parts(archive, part, "threadedComment"):
            _threads_as_notes(sheet, threads, archive)


def _threads_as_notes(sheet: Any, part: str, archive: ZipFile) -> None:
    """Beside each thread Excel puts a stand-in note, which has a code where the author belongs."""
    lists = [name for name in archive.namelist() if name.startswith("xl/persons/person")]
    people = {
        person.get("id"): person.get("displayName", "")
        for name in lists
        for person in fromstring(archive.read(name))
    }
    threads: dict[str, list[tuple[str, str]]] = {}
    for post in fromstring(archive.read(part)).iterfind("{*}threadedComment"):
        author, text = people.get(post.get("personId"), ""), post.findtext("{*}text", "")
        threads.setdefault(post.attrib["ref"], []).append((author, text))
    for cell, ((first_author, opening), *replies) in threads.items():
        lines = [opening, *(f"{author}: {text}" for author, text in replies)]
        sheet[cell].comment = Comment("\n".join(lines), first_author)


def load_results(content: bytes) -> Any:
    """The workbook with what its formulas last gave."""
    return _read(content, data_only=True).wb


def _read(content: bytes, **options: Any) -> Any:
    # Its warnings are about parts that we see to ourselves.
    with warnings.catch_warnings(action="ignore"), faster_loading():
        reader = ExcelReader(io.BytesIO(content), **options)
        reader.archive = WithEmptyDrawings(io.BytesIO(content))
        reader.read()
    return reader


def _mend(sheet: Any, xml: bytes) -> None:
    _size_columns_singly(sheet)
    if _NEWER_DROP_DOWNS.search(xml):
        _keep_newer_drop_downs(sheet, xml)
    for cell in cells_of(sheet).values():
        if isinstance(cell.value, CellRichText):
            _join_blank_runs(cell)


def _size_columns_singly(sheet: Any) -> None:
    """A file sizes runs of columns together. A new size within a run would overlap it."""
    for run in list(sheet.column_dimensions.values()):
        first, last = run.min or 1, run.max or 1
        last_single = min(last, first + COLUMNS_SIZED_SINGLY)
        for number in range(first, last_single + 1):
            size = copy(run)
            size.index, size.min = get_column_letter(number), number
            size.max = last if number == last_single else number
            sheet.column_dimensions[size.index] = size


def _keep_newer_drop_downs(sheet: Any, xml: bytes) -> None:
    """Excel files those fed from another sheet apart, but reads them in the usual place too."""
    for element in fromstring(xml).iter(f"{_EXCEL_2010}dataValidation"):
        parts = {
            child.tag.rpartition("}")[2]: "".join(child.itertext()).strip() for child in element
        }
        settings = {name: value for name, value in element.attrib.items() if "}" not in name}
        sheet.add_data_validation(DataValidation(**settings, **parts))  # type: ignore[arg-type]


def _join_blank_runs(cell: Any) -> None:
    """openpyxl writes a formatted run of only white space in a way that Excel calls corrupt."""
    runs: list[Any] = []
    pending = ""
    for run in cell.value:
        text = pending + str(run)
        pending = "" if text.strip() else text
        if not pending:
            runs.append(_reworded(run, text))
    if runs and pending:
        runs[-1] = _reworded(runs[-1], str(runs[-1]) + pending)
    cell.value = CellRichText(runs) if runs else None


def _reworded(run: Any, text: str) -> Any:
    return text if isinstance(run, str) else type(run)(run.font, text)
