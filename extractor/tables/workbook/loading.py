"""Opening a saved workbook so that openpyxl can write it again in a form that Excel accepts."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from copy import copy
from typing import Any

import openpyxl
from defusedxml.ElementTree import fromstring
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import RelationshipList
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from extractor.errors import ExtractorError

COLUMNS_SIZED_SINGLY = 200
# Parts of a file that openpyxl loses or only partly keeps.
_FRAGILE = {
    "xl/media/": "pictures",
    "xl/charts/": "charts",
    "xl/pivotTables/": "pivot tables",
    "xl/slicers/": "slicers",
    "xl/threadedComments/": "comment threads",
    "xl/drawings/drawing": "drawings",
    "xl/metadata.xml": "dynamic array formulas",
}
_LOST_EXTENSION = re.compile(r"(Conditional Formatting|Sparkline Group|Protected Range) extension")
_NEWER_DROP_DOWNS = re.compile(rb"<(\w+):dataValidations[\s>]")
_EXCEL_2010 = "{http://schemas.microsoft.com/office/spreadsheetml/2009/9/main}"


def _relationship_by_id(links: Any, name: str) -> Any:
    if len(getattr(links, "by_id", ())) != len(links):
        links.by_id = {link.Id: link for link in reversed(links)}
    return links.by_id[name]


def _text_from(element: Any, in_general: Any = CellRichText.from_tree) -> Any:
    is_plain = len(element) == 1 and element[0].tag.endswith("}t") and element[0].text
    return (element[0].text.replace("x005F_", ""),) if is_plain else in_general(element)


# openpyxl searches a list for each link, which takes minutes for a large sheet, and builds several
# objects for each plain text, which takes a fifth of its time.
RelationshipList.get = _relationship_by_id  # type: ignore[method-assign, assignment]
CellRichText.from_tree = _text_from  # type: ignore[method-assign, assignment]


def load(content: bytes) -> tuple[Any, list[str]]:
    """The workbook with its formulas, and the kinds of thing in it that may not be kept."""
    try:
        with warnings.catch_warnings(record=True, action="always") as heard:
            reader = ExcelReader(io.BytesIO(content), rich_text=True)
            reader.read()
        archive = zipfile.ZipFile(io.BytesIO(content))
        for sheet, part in reader.parser.find_sheets():
            if sheet.name in reader.wb and "worksheet" in part.Type:
                _mend(reader.wb[sheet.name], archive.read(part.target))
        fragile = list(_fragile_parts(archive))
    except Exception as error:  # openpyxl reports damage with exceptions of any kind
        raise ExtractorError(f"it is damaged ({error})") from error
    lost = (_LOST_EXTENSION.match(str(warning.message)) for warning in heard or ())
    fragile += dict.fromkeys(f"the newer kinds of {match[1].lower()}" for match in lost if match)
    return reader.wb, fragile


def load_results(content: bytes) -> Any:
    """The workbook with what its formulas last gave."""
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(content), data_only=True)


def _fragile_parts(archive: zipfile.ZipFile) -> Iterator[str]:
    # LibreOffice writes an empty drawing for every sheet.
    parts = [p for p in archive.namelist() if "drawings" not in p or b"Anchor" in archive.read(p)]
    return (kind for start, kind in _FRAGILE.items() if any(p.startswith(start) for p in parts))


def _mend(sheet: Any, xml: bytes) -> None:
    _size_columns_singly(sheet)
    if _NEWER_DROP_DOWNS.search(xml):
        _keep_newer_drop_downs(sheet, xml)
    for cell in sheet._cells.values():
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
