"""What we wrote into a workbook, kept on a hidden sheet of the workbook itself.

Travelling with the file, it is right for whichever copy comes back: one from a backup, one that
stayed open over a refresh, or one from a co-author's copy of the project.
"""

import base64
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

from extractor.errors import HOW_TO_UPGRADE, ExtractorError
from extractor.files.stored import FORMAT, typed
from extractor.records.corrections import Anchor, Correction
from extractor.tables.table import LONGEST_CELL
from extractor.tables.workbook.cells import grid_of

SHEET = "_extractor"
MOST_UNPACKED_BYTES = 1 << 30


@dataclass
class WrittenSheet:
    title: str
    headers: dict[str, str]  # by the column's key
    # By paper id, or by a row's own id: each editable cell's text, and each other's mark.
    rows: dict[str, list[str]]
    has_only_marks: bool = False


@dataclass
class Snapshot:
    schema: dict[str, Any] | None = None
    editable: dict[str, WrittenSheet] = field(default_factory=dict)  # by the table's name
    rebuilt: dict[str, str] = field(default_factory=dict)  # by title, each other sheet's mark
    anchors: dict[str, Anchor] = field(default_factory=dict)  # by a row's id
    corrections: list[Correction] = field(default_factory=list)  # those that stood then


def write_snapshot(snapshot: Snapshot, book: Any) -> None:
    """Packed, which keeps it small and out of reach of what spreadsheets do to text."""
    if SHEET in book:
        del book[SHEET]
    sheet = book.create_sheet(SHEET)
    sheet.sheet_state = "veryHidden"
    packed = zlib.compress(json.dumps(snapshot, default=vars).encode(), level=3)
    text = base64.b64encode(packed).decode()
    sheet.append([json.dumps({"format": FORMAT})])
    for start in range(0, len(text), LONGEST_CELL):
        sheet.append([json.dumps(text[start : start + LONGEST_CELL])])


def hidden_lines(book: Any) -> list[Any]:
    """The first has the format's number. Empty if the sheet is gone or garbled."""
    try:
        lines = [json.loads(row[1].value) for row in grid_of(book[SHEET]).values()]
        is_newer = lines[0]["format"] > FORMAT
    except (LookupError, ValueError, TypeError):
        return []
    if is_newer:
        raise ExtractorError(f"it was written by a newer extractor; to upgrade, {HOW_TO_UPGRADE}")
    return lines


def unpacked_snapshot(lines: list[Any]) -> Snapshot | None:
    try:
        packed = base64.b64decode("".join(lines[1:]))
        text = zlib.decompressobj().decompress(packed, MOST_UNPACKED_BYTES)
        return typed(json.loads(text), Snapshot)
    except (ValueError, TypeError, zlib.error):
        return None
