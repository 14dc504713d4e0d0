"""Tables in text: CSV, TSV and Markdown."""

import csv
import re
from itertools import islice

from extractor.sources.common import Items, Notice
from extractor.sources.grid import HEADER_SEARCH_ROWS, Rows, header_score, read_rows

_MARKDOWN_RULE = re.compile(r"^[ |:]*-[ :-]*\|[ |:-]*$", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def find_delimiter(head: str, column: str | None, may_be_prose: bool) -> str | None:
    """The delimiter under which one of the first lines is a header of two columns or more."""
    best, best_score = None, 1
    top = head.split("\n")
    for number, line in enumerate(top[:HEADER_SEARCH_ROWS]):
        for delimiter in ",;\t|":
            score = header_score(line.split(delimiter), column)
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


def read_csv(text: str, delimiter: str, column: str | None) -> Items:
    csv.field_size_limit(2**31 - 1)  # the most that every platform takes
    return read_rows(_csv_rows(text.split("\n"), delimiter), column, "")


def _csv_rows(lines: list[str], delimiter: str) -> Rows:
    """An unclosed quote would swallow the rows after it, so those are read again."""
    start = 0
    while start < len(lines):
        place, line = f"line {start + 1}", lines[start]
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            yield place, next(reader)
            start += reader.line_num
        except csv.Error:
            if delimiter == "\t":  # often written with no quoting at all
                yield place, line.split("\t")
            elif line.count('"') % 2 == 0:
                yield place, next(csv.reader([line], delimiter=delimiter))
            else:
                yield Notice(f"{place}: a quotation mark is never closed")
            start += 1


def has_tabs_throughout(head: str) -> bool:
    rows = [line.strip() for line in head.split("\n") if line.strip()]
    return 2 * sum(row.count("\t") > 1 for row in rows) > len(rows)


def is_markdown_table(head: str) -> bool:
    """Not for a table among abstracts."""
    in_cells = sum(len(line) for line in head.split("\n") if "|" in line)
    return 2 * in_cells > len(head) and bool(_MARKDOWN_RULE.search(head))


def read_markdown_table(text: str, column: str | None) -> Items:
    rows = (
        (f"line {number}", _markdown_cells(line.strip()))
        for number, line in enumerate(text.split("\n"), start=1)
        if "|" in line and not _MARKDOWN_RULE.match(line)
    )
    return read_rows(rows, column, "")


def _markdown_cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]
