"""CSV, JSON Lines and Markdown. In each, what users wrote stays text."""

import csv
import json
import re
from typing import IO

from extractor.paper import Cell
from extractor.tables.table import Table, fit_for_cell

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|~$]|^[#+=-]")


def as_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else fit_for_cell(str(cell))


def write_csv(table: Table, file: IO[str]) -> None:
    def inert(cell: Cell) -> str:
        text = as_text(cell)
        is_formula = isinstance(cell, str) and text.lstrip(" ").startswith(tuple("=+-@\t\n"))
        return f"'{text}" if is_formula else text

    writer = csv.writer(file)
    writer.writerow(map(inert, table.headers))
    writer.writerows(map(inert, row) for row in table.rows)


def write_jsonl(table: Table, file: IO[str]) -> None:
    file.writelines(json.dumps(row) + "\n" for row in table.dicts())


def write_markdown(table: Table, file: IO[str]) -> None:
    def escaped(cell: Cell) -> str:
        text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", as_text(cell))
        return text.replace("&", "&amp;").replace("<", "&lt;").replace("\n", "<br>")

    file.write(f"| {' | '.join(map(escaped, table.headers))} |\n")
    file.write("|" + " --- |" * len(table.headers) + "\n")
    file.writelines(f"| {' | '.join(map(escaped, row))} |\n" for row in table.rows)
    if table.note:
        file.write(f"\n{escaped(table.note)}\n")
