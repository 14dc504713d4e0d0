"""One table, to a file or to standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from extractor.tables.table import Table
from extractor.tables.wording import Audience
from extractor.tables.writers import latex, latex_float, text
from extractor.tables.writers.latex_text import Caption

AUDIENCES = dict.fromkeys(("xlsx", "csv", "jsonl"), Audience.AUTHORS)
AUDIENCES |= {"md": Audience.READERS, "tex": Audience.PRINT}
_TEXT_WRITERS = {"csv": text.write_csv, "jsonl": text.write_jsonl, "md": text.write_markdown}


@contextmanager
def opened(target: Path | None, encoding: str) -> Iterator[IO[str]]:
    if target is None:
        yield sys.stdout
        return
    with target.open("w", encoding=encoding, newline="") as file:
        yield file


def write_table(
    table: Table,
    target: Path | None,
    form: str,
    caption: Caption | None = None,
    is_a_float: bool = False,
) -> list[str]:
    """Returns warnings."""
    if form == "xlsx":
        from extractor.tables.writers.xlsx import add_sheet, new_workbook

        add_sheet(book := new_workbook(), table)
        book.save(target)
        return []
    # Excel takes a CSV file for UTF-8 only if it starts with the mark.
    with opened(target, "utf-8-sig" if form == "csv" else "utf-8") as file:
        if form != "tex":
            _TEXT_WRITERS[form](table, file)
        elif caption and is_a_float:
            return latex_float.write_float(table, caption, file)
        else:
            latex.write_document(table, caption, file)
    return []
