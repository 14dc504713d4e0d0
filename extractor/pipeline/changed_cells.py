"""changes.jsonl: the cells that a new answer changed, with what they showed before."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import cast

from extractor.edits.log import Log, now
from extractor.files.stored import DamagedError, append_lines, load_lines, typed
from extractor.paper import Cell
from extractor.pipeline.project import Project
from extractor.records.keys import FIELD
from extractor.records.record import Record
from extractor.tables.catalogue import Tables
from extractor.tables.table import Column
from extractor.workspace.folder import Workspace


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
    return list(
        load_lines(workspace.changes, lambda line: typed(line, ChangedCell), may_be_torn=True)
    )


def log_changes(project: Project, tables: Tables) -> int:
    """Against the records as they were last written. Returns how many cells changed."""
    found = []
    with suppress(DamagedError):  # the records are only output, and about to be replaced
        found = list(_differences(project, tables))
    if found:
        run = 1 + max((change.run for change in load_changes(project.workspace)), default=0)
        changes = [ChangedCell(*difference, run, now()) for difference in found]
        append_lines(project.workspace.changes, map(asdict, changes))
    return len(found)


def _differences(project: Project, tables: Tables) -> Iterator[tuple[str, str, Cell, Cell, bool]]:
    records, earlier = {record["id"]: record for record in tables.records}, {}
    for old in load_lines(project.workspace.records, lambda line: cast(Record, line)):
        new = records.get(old.get("id", ""))
        if new and old.get("fields") and old["fields"] != new["fields"]:
            earlier[old["id"]] = old
    # With the edits that the old records had, so that what differs is the answer.
    edits_then = Log(project.log.events[: project.written.events])
    for unedited in project.fold(earlier, edits_then).records if earlier else ():
        old, new = earlier[unedited["id"]], records[unedited["id"]]
        for column in tables.paper_columns.fields:
            name = column.key.removeprefix(FIELD)
            if not (_is_answered(old, column) and _is_answered(new, column)):
                continue
            before, after = _shown(old, column), column.show(new)
            has_a_new_answer = (old["fields"] or {})[name] != (unedited["fields"] or {}).get(name)
            if before != after and has_a_new_answer and after == column.show(unedited):
                yield new["id"], column.header, before, after, old["abstract"] != new["abstract"]


def _is_answered(record: Record, column: Column) -> bool:
    name = column.key.removeprefix(FIELD)
    has_the_field = name in (record["fields"] or {})
    return record["status"] == "ok" and has_the_field and name not in record.get("missing", {})


def _shown(old: Record, column: Column) -> Cell:
    try:
        return column.show(old)
    except (LookupError, TypeError):  # an earlier schema gave the field another shape
        return str((old["fields"] or {})[column.key.removeprefix(FIELD)])
