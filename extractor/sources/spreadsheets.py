"""CSV, TSV and XLSX: a header row somewhere near the top, then a paper a row."""

import csv
import warnings
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from extractor.errors import ExtractorError
from extractor.sources.common import (
    MAX_RECORD_CHARACTERS,
    Items,
    NotAPaperListError,
    Notice,
    carried,
    clean,
    header_key,
    make_paper,
    match_names,
)
from extractor.sources.streams import check_unpacked_size, lines

Rows = Iterator[tuple[str, Sequence[Any]] | Notice]

HEADER_SEARCH_ROWS = 50
LONGEST_HEADER = 100
# A column that marks a database's export, whose dozens of other columns nobody wants carried.
_EXPORT_COLUMNS = {
    *("abstractnote", "eid", "authorsid", "authorswithaffiliations", "ieeeterms"),
    *("originalabstract", "embaseaccessionid", "ut", "utuniquewosid"),
}


def _header_score(row: Sequence[Any], column: str | None) -> int:
    """0 for a row that names no abstract column, 1 for that name alone, more for more."""
    keys = [header_key(cell or "") if len(str(cell)) < LONGEST_HEADER else "" for cell in row]
    found = match_names(keys, column)
    if "abstract" not in found:
        return 0
    has_other_columns = sum(map(bool, keys)) > 1
    return len(found) + has_other_columns


def find_delimiter(head: str, column: str | None, may_be_prose: bool) -> str | None:
    """The delimiter under which one of the first lines is a header of two columns or more."""
    best, best_score = None, 1
    top = head.split("\n")
    for number, line in enumerate(top[:HEADER_SEARCH_ROWS]):
        for delimiter in ",;\t|":
            score = _header_score(line.split(delimiter), column)
            if score > best_score and (not may_be_prose or _is_table(top, number, delimiter)):
                best, best_score = delimiter, score
    return best


def _is_table(top: list[str], header: int, delimiter: str) -> bool:
    """A wrapped line such as "on image, text, and audio" also has a cell that reads "text"."""
    names = top[header].split(delimiter)
    if (header and f"{delimiter} " in top[header]) or any(len(n.split()) > 8 for n in names):
        return False
    rows = csv.reader(top[header + 1 :], delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in islice(filter(None, rows), 5)]
    return 2 * sum(width - len(names) in (0, 1) for width in widths) >= len(widths)


def read_csv(stream: IO[str], delimiter: str, column: str | None) -> Items:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    return _read_rows(_csv_rows(lines(stream), delimiter), column, "")


def _csv_rows(source: Iterator[str], delimiter: str) -> Rows:
    """An unclosed quote would swallow the rows after it, so those are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(source, "")):
            taken.append(line)
            yield line

    number = 1
    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            yield f"line {number}", next(reader)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            if delimiter == "\t":  # often written with no quoting at all
                yield f"line {number}", taken[0].rstrip("\n").split("\t")
            elif taken[0].count('"') % 2 == 0:
                yield f"line {number}", next(csv.reader(taken, delimiter=delimiter))
            else:
                yield Notice(f"line {number}: a quotation mark is never closed")
        number += len(taken)


def read_xlsx(file: IO[bytes], column: str | None) -> Items:
    import openpyxl

    try:
        members = zipfile.ZipFile(file).infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            raise NotAPaperListError("an archive or document, not an XLSX workbook")
        check_unpacked_size(
            sum(member.file_size for member in members),
            sum(member.compress_size for member in members),
        )
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        refusals = []
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write a wrong size
            prefix = f"sheet {sheet.title}, " if len(sheets) > 1 else ""
            rows = enumerate(sheet.iter_rows(values_only=True), start=1)
            try:
                yield from _read_rows(
                    ((f"{prefix}row {n}", row) for n, row in rows), column, prefix
                )
            except NotAPaperListError as error:
                refusals.append(error)
    except ExtractorError:
        raise
    except Exception as error:  # openpyxl reports damage with exceptions of any kind
        raise ExtractorError(f"a damaged workbook ({error}): open it and save it again") from error
    if refusals and len(refusals) == len(sheets):
        raise refusals[0]
    yield from (Notice(f"skipped {error}", is_problem=False) for error in refusals)


def _read_rows(rows: Rows, column: str | None, sheet: str) -> Items:
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    candidates = [() if isinstance(row, Notice) else row[1] for row in top]
    scores = [_header_score(row, column) for row in candidates]
    if not any(scores):
        widest = max(candidates, key=len, default=())
        seen = ", ".join(clean(cell)[:30] for cell in widest[:12] if cell)
        wanted = f"no column '{column}'" if column else "no abstract column"
        raise NotAPaperListError(
            f"{sheet}{wanted} (found: {seen or 'nothing'}). "
            "Export it with abstracts, or name the column with --column"
        )
    start = scores.index(max(scores))
    header = candidates[start]
    keys = [header_key(cell or "") for cell in header]
    parts = match_names(keys, column)
    is_export = not _EXPORT_COLUMNS.isdisjoint(keys)
    id_header = keys[parts["id"]] if "id" in parts else None
    holds_keywords = id_header == "id" and "ut" in keys  # Web of Science
    is_users_own = id_header == "key" and not is_export  # only Zotero's Key is an id
    if holds_keywords or is_users_own:
        del parts["id"]
    used = {index for index in parts.values() if keys[index] not in ("date", "published")}
    extras = {} if is_export else _extra_columns(header, used)

    for item in chain(top[start + 1 :], rows):
        if isinstance(item, Notice):
            yield item
            continue
        place, row = item
        filled = [index for index, cell in enumerate(row) if str(cell or "").strip()]
        if not filled or list(row) == list(header):
            continue
        if filled[-1] >= len(header) and not is_export and place.startswith("line"):
            yield Notice(
                f"{place}: {filled[-1] + 1} cells under {len(header)} headers; "
                "put quotation marks around text that holds the separator"
            )
            continue
        cells = dict(enumerate(row))
        yield make_paper(
            place,
            {part: cells.get(index) for part, index in parts.items()},
            {name: carried(cells.get(index)) for index, name in extras.items()},
        )


def _extra_columns(header: Sequence[Any], used: set[int]) -> dict[int, str]:
    names: dict[int, str] = {}
    for index, cell in enumerate(header):
        if index not in used and (name := clean(cell)):
            names[index] = f"{name} ({index + 1})" if name in names.values() else name
    return names
