"""One table, to a file or to standard output."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

from extractor.errors import ExtractorError
from extractor.files.stored import replacing
from extractor.tables.table import Table, find_column
from extractor.tables.writers import text as text_formats

FORMATS = {"xlsx": "xlsx", "csv": "csv", "jsonl": "jsonl", "md": "md", "tex": "tex"}
FORMATS |= {"markdown": "md", "latex": "tex"}


def write_table(
    table: Table, target: str | Path, form: str | None = None, columns: str | None = None
) -> None:
    chosen = FORMATS.get((form or Path(target).suffix).lower().lstrip("."))
    if not chosen or (chosen == "xlsx" and target == "-"):
        raise ExtractorError(
            "Name a file that ends in .xlsx, .csv, .jsonl, .md or .tex, "
            "or use - with --format csv, jsonl, md or tex."
        )
    if columns:
        table = table.only([find_column(name, table.columns).key for name in columns.split(",")])
    elif chosen in ("md", "tex"):
        table = table.only([name for name in table.brief if _says_something(table, name)])
    if target == "-":
        _writer(chosen)(table, sys.stdout)
        return
    with replacing(Path(target)) as part:
        if chosen == "xlsx":
            from extractor.tables.writers.xlsx import add_sheet, new_workbook

            add_sheet(book := new_workbook(), table)
            book.save(part)
        else:
            # Excel takes a CSV file for UTF-8 only if it starts with the mark.
            with part.open(
                "w", encoding="utf-8-sig" if chosen == "csv" else "utf-8", newline=""
            ) as f:
                _writer(chosen)(table, f)


def _says_something(table: Table, key: str) -> bool:
    dull = {"status": "ok", "edited": None}
    return key not in dull or any(cell != dull[key] for cell in table.cells(key))


def _writer(form: str) -> Callable[[Table, IO[str]], None]:
    if form == "tex":
        from extractor.tables.writers.latex import write_latex

        return write_latex
    writers = {"csv": text_formats.write_csv, "jsonl": text_formats.write_jsonl}
    return writers.get(form, text_formats.write_markdown)
