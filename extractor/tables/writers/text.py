"""CSV, JSON Lines and Markdown. In each, what users wrote stays text."""

import csv
import json
import re
from typing import IO

from extractor.paper import Cell
from extractor.tables.table import Look, Number, Table, fit_for_cell

_TERMINAL_COMMANDS = re.compile(r"[\x7f-\x9f]")
_CITED = ("label", "fields.method_name", "title", "paper.title")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|~$@]|^[#+=-]")


def as_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer() and not isinstance(cell, Number):
        return str(int(cell))
    text = "" if cell is None else fit_for_cell(str(cell))
    return text if text.isprintable() else _TERMINAL_COMMANDS.sub(" ", text)


def cited_column(table: Table) -> int:
    """Where a citation goes: after the method, else after the title, else in the first column."""
    keys = [column.key for column in table.columns]
    return next((keys.index(key) for key in _CITED if key in keys), 0)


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
    file.write(
        f"| {' | '.join('---:' if c.look is Look.NUMBER else '---' for c in table.columns)} |\n"
    )
    heading, cited = None, cited_column(table)
    for place, row in enumerate(table.rows):
        if table.groups and table.groups[place] != heading:
            heading = table.groups[place]
            file.write(f"| **{escaped(heading)}** |{' |' * (len(row) - 1)}\n")
        cells = list(map(escaped, row))
        if table.citations and table.citations[place]:  # as Pandoc reads them
            key = table.citations[place].replace("|", "\\|").replace("<", "&lt;")
            cells[cited] = f"{cells[cited]} [@{key}]".strip()
        file.write(f"| {' | '.join(cells)} |\n")
    if table.note:
        file.write(f"\n{escaped(table.note)}\n")
