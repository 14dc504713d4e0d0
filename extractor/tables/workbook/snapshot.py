"""What the workbook's cells held when we wrote them, kept on a hidden sheet of the workbook itself.

Travelling with the file, it is right for whichever copy comes back: one restored from a backup,
or one that stayed open over a refresh.
"""

import hashlib
import json
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from extractor.errors import ExtractorError
from extractor.files.stored import FORMAT
from extractor.paper import Cell
from extractor.tables.table import fit_for_cell

SHEET = "_extractor"


def stored_value(value: Any) -> Cell:
    """A cell's value as JSON can hold it."""
    if isinstance(value, datetime | date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, int | float):
        return value
    return str(getattr(value, "text", value) or "").strip() or None


def comparable(value: Any) -> str:
    """Blind to what programs change on their own: white space, escapes, a number's last digits."""
    value = value if isinstance(value, str) else stored_value(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    text = "" if value is None else fit_for_cell(str(value))
    if "_x" in text:
        text = text.replace("_x000D_", " ").replace("_x005F", "").replace("x005F_", "")
    return " ".join(text.split())


def mark(value: Any) -> str:
    text = "" if value is None else comparable(value)
    return text and hashlib.blake2s(text.encode(), digest_size=4).hexdigest()


def sheet_mark(rows: Any) -> str:
    """Sorting the rows does not change it."""
    lines = ("\t".join(comparable(cell) for cell in row if cell is not None) for row in rows)
    return hashlib.blake2s("\n".join(sorted(filter(str.strip, lines))).encode()).hexdigest()


@dataclass
class Snapshot:
    columns: list[str]
    built_in: list[str]
    sheets: dict[str, str]  # a mark for each other sheet that we made
    rows: dict[str, list[str]]  # by paper id, a mark for each column

    def write(self, book: Any) -> None:
        if SHEET in book:
            del book[SHEET]
        sheet = book.create_sheet(SHEET)
        sheet.sheet_state = "veryHidden"
        head = {"format": FORMAT, "columns": self.columns, "built_in": self.built_in}
        sheet.append([json.dumps(head | {"sheets": self.sheets})])
        for paper, marks in self.rows.items():
            sheet.append([json.dumps([paper, ",".join(marks)])])

    @classmethod
    def read(cls, book: Any) -> "Snapshot | None":
        try:
            head, *rows = (json.loads(row[0]) for row in book[SHEET].values if row[0])
            if head.pop("format") > FORMAT:
                raise ExtractorError("it was written by a newer extractor; upgrade")
            return cls(**head, rows={paper: marks.split(",") for paper, marks in rows})
        except (KeyError, ValueError, TypeError, AttributeError):
            return None
