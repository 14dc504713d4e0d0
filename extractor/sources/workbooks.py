"""XLSX, XLS and ODS: every sheet that has an abstract column."""

import warnings
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from extractor.errors import ExtractorError
from extractor.sources.common import Items, Notice
from extractor.sources.grid import read_rows
from extractor.sources.headers import NotAPaperListError

Sheets = Iterator[tuple[str, Iterator[Sequence[Any]]]]  # each with its name, if there are several


def damaged(error: Exception) -> ExtractorError:
    return ExtractorError(f"it is a damaged workbook ({error}); open it and save it again")


def xlsx_sheets(content: bytes) -> Sheets:
    """Not through calamine, which would hold every cell up to the furthest one in memory."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        sheets = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs write a wrong size
        yield sheet.title if len(sheets) > 1 else "", sheet.iter_rows(values_only=True)


def xls_or_ods_sheets(content: bytes) -> Sheets:
    from python_calamine import CalamineWorkbook

    with warnings.catch_warnings(action="ignore"):  # raised as errors, they would pass for damage
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        names = book.sheet_names
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    for sheet in sheets:
        yield sheet.name if len(sheets) > 1 else "", map(_with_whole_numbers, sheet.iter_rows())


def _with_whole_numbers(row: Sequence[Any]) -> list[Any]:
    return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]


def read_workbook(sheets: Sheets, column: str | None) -> Items:
    refusals, has_papers = [], False
    try:
        for name, rows in sheets:
            prefix = f"sheet {name}, " if name else ""
            placed = ((f"{prefix}row {n}", row) for n, row in enumerate(rows, start=1))
            try:
                yield from read_rows(placed, column, prefix)
                has_papers = True
            except NotAPaperListError as error:
                refusals.append(error)
    except ExtractorError:
        raise
    except Exception as error:  # the libraries report damage with exceptions of any kind
        raise damaged(error) from error
    if refusals and not has_papers:
        raise refusals[0]
    yield from (Notice(f"skipped {error}", is_problem=False) for error in refusals)
