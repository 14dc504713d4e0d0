"""What we wrote into a workbook, kept on a hidden sheet of the workbook itself.

Travelling with the file, it is right for whichever copy comes back: one from a backup, one that
stayed open over a refresh, or one from a co-author's copy of the project. It holds no text that the
sheets do not show.
"""

import base64
import json
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from extractor.edits.events import Conflict, Edit, Place, Undo
from extractor.edits.log import Log
from extractor.edits.seen import Seen
from extractor.errors import HOW_TO_UPGRADE, ExtractorError
from extractor.files.stored import FORMAT
from extractor.paper import digest
from extractor.records.keys import CHOICES, COMMENT, EXTRA, FIELD
from extractor.tables.table import LONGEST_CELL
from extractor.workbook.cells import grid_of

SHEET = "_extractor"
MOST_UNPACKED_BYTES = 1 << 30


@dataclass
class WrittenSheet:
    title: str
    headers: dict[str, str]  # by the column's key
    # By paper id, or by a row's own id: each editable cell's text, and each other's mark.
    rows: dict[str, list[str]]
    put_away: list[str] = field(default_factory=list)  # the columns that we hid, as they are empty


@dataclass
class Snapshot:
    schema: dict[str, Any] | None = None
    editable: dict[str, WrittenSheet] = field(default_factory=dict)  # by the table's name
    rebuilt: dict[str, str] = field(default_factory=dict)  # by title, each other sheet's mark
    seen: Seen = field(default_factory=Seen)
    undos: list[Undo] = field(default_factory=list)
    # The edits that emptied a column that is gone, with no word of what it was called.
    deletions: list[Edit] = field(default_factory=list)

    def carry(self, seen: Seen) -> None:
        """Of the edits, only those in sight, and without what they replaced."""
        self.seen = Seen(rows=seen.rows)
        for cell in seen.cells:
            if self._shows(cell.place):
                self.seen.cells.append(replace(cell, standing=list(map(_sendable, cell.standing))))
            elif all(edit.value is None for edit in cell.standing):
                self.deletions += [
                    Edit(id=e.id, by=e.by, at=e.at, place=Place("", ""), kind=e.kind, over=e.over)
                    for e in cell.standing
                ]
        for place, kept, other in seen.conflicts:
            self.seen.conflicts.append(Conflict(place, _sendable(kept), _sendable(other)))

    def _shows(self, place: Place) -> bool:
        key = place.key.removeprefix(COMMENT).removeprefix(CHOICES)
        sheet = self.editable.get(place.table)
        return bool(sheet and (key in sheet.headers or not key.startswith((FIELD, EXTRA))))

    def edits(self, log: Log) -> list[Edit]:
        """A deletion finds its cell by the edits that it replaced, if `log` has any of them."""
        edits = [edit for cell in self.seen.cells for edit in cell.standing]
        edits += [conflict.other for conflict in self.seen.conflicts]
        for deletion in self.deletions:
            for old in [log.edit(name) for name in deletion.over if name in log.position][:1]:
                edits.append(
                    replace(deletion, place=old.place, header=old.header, anchor=old.anchor)
                )
        return edits


def _sendable(edit: Edit) -> Edit:
    return replace(edit, replaced="", source="", copy="")


def write_snapshot(snapshot: Snapshot, book: Any) -> str:
    """Packed, which keeps it small and out of reach of what spreadsheets do to text.

    Returns the id by which it is known again.
    """
    if SHEET in book:
        del book[SHEET]
    sheet = book.create_sheet(SHEET)
    sheet.sheet_state = "veryHidden"
    packed = zlib.compress(json.dumps(snapshot, default=vars).encode(), level=3)
    text = base64.b64encode(packed).decode()
    lines: list[Any] = [{"format": FORMAT}]
    lines += [text[start : start + LONGEST_CELL] for start in range(0, len(text), LONGEST_CELL)]
    for line in lines:
        sheet.append([json.dumps(line)])
    return id_of(lines)


def id_of(lines: list[Any]) -> str:
    return digest(repr(lines))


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


def unpacked(lines: list[Any]) -> Any:
    packed = base64.b64decode("".join(lines[1:]))
    return json.loads(zlib.decompressobj().decompress(packed, MOST_UNPACKED_BYTES))
