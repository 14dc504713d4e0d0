"""changes.jsonl: the cells that a new answer changed, with what they showed before."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import cast

from extractor.files.stored import DamagedError, load_lines, typed, write_lines
from extractor.paper import Cell
from extractor.records.apply import corrected_name
from extractor.records.corrections import FIELD, Corrections
from extractor.records.record import Record
from extractor.tables.table import Column
from extractor.workspace.folder import Workspace
from extractor.workspace.view import View


@dataclass(frozen=True)
class ChangedCell:
    id: str  # the paper's
    column: str
    old: Cell
    new: Cell
    is_revised: bool  # whether its abstract changed
    run: int  # counts the runs that changed cells
    at: str


def load_changes(workspace: Workspace) -> list[ChangedCell]:
    return list(load_lines(workspace.changes, lambda line: typed(line, ChangedCell)))


def log_changes(view: View) -> int:
    """Against the records as they were last written. Returns how many cells changed."""
    found = []
    with suppress(DamagedError):  # the records are only output, and about to be replaced
        found = list(_differences(view))
    if found:
        log = load_changes(view.workspace)
        run, now = log[-1].run + 1 if log else 1, f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        log += [ChangedCell(*difference, run, now) for difference in found]
        write_lines(view.workspace.changes, map(asdict, log))
    return len(found)


def _differences(view: View) -> Iterator[tuple[str, str, Cell, Cell, bool]]:
    records = {record["id"]: record for record in view.tables.records}
    last = view.written.last_save  # a review stores corrections before the records have them
    stored = Corrections(c for c in view.contents.corrections if last is None or c.save <= last)
    for old in load_lines(view.workspace.records, lambda line: cast(Record, line)):
        new = records.get(old.get("id", ""))
        if not new or not old.get("fields") or old["fields"] == new["fields"]:
            continue
        # With the edits that the old record had, so that what differs is the answer.
        unedited = view.extracted.corrected(new["id"], stored)
        for column in view.tables.paper_columns.fields:
            name = corrected_name(column.key)
            had_an_unstored_edit = name in old["corrected"] and name not in unedited["corrected"]
            if had_an_unstored_edit or not (
                _is_answered(old, column) and _is_answered(new, column)
            ):
                continue
            before, now = _shown(old, column), column.show(new)
            if before != now and now == column.show(unedited):
                yield new["id"], column.header, before, now, old["abstract"] != new["abstract"]


def _is_answered(record: Record, column: Column) -> bool:
    name = column.key.removeprefix(FIELD)
    has_the_field = name in (record["fields"] or {})
    return record["status"] == "ok" and has_the_field and name not in record.get("missing", {})


def _shown(old: Record, column: Column) -> Cell:
    try:
        return column.show(old)
    except (LookupError, TypeError):  # an earlier schema gave the field another shape
        return str((old["fields"] or {})[column.key.removeprefix(FIELD)])
