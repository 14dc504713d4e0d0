"""Writing a workspace's records and tables, without harming its workbook."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from extractor.errors import ExtractorError
from extractor.files.shipped import code_digest
from extractor.files.stored import file_digest, load_lines, replacing, write_lines
from extractor.options import Listener
from extractor.paper import digest
from extractor.records.corrections import PAPERS, Corrections
from extractor.records.record import Record
from extractor.tables.aliases import TEMPLATE
from extractor.tables.conflicts import HOW_TO_SETTLE, described
from extractor.tables.writers.formats import write_table
from extractor.tables.writers.report import report_html
from extractor.workspace.changed_cells import log_changes
from extractor.workspace.exports import write_saved_exports
from extractor.workspace.folder import Contents, Workspace
from extractor.workspace.view import View
from extractor.workspace.wishes import request

if TYPE_CHECKING:
    from extractor.tables.workbook.intake import Intake

MOST_PAPERS_IN_A_WORKBOOK = 30_000
MOST_MESSAGES = 20


class Published(NamedTuple):
    records: list[Record]
    problems: list[str]  # what could not be written
    corrections: Corrections  # also those in a workbook that was left alone
    typed_abstracts: Sequence[str] = ()  # the ids of the papers that have just got one


def publish(workspace: Workspace, contents: Contents, listener: Listener) -> Published:
    if not workspace.has_tables:
        view = View(workspace, contents)
        return Published(view.tables.records, [], view.corrections)
    state = workspace.written().state
    if state and state == _state(workspace, contents):
        records = _records_as_written(workspace, contents)
        return Published(
            records, refusals(workspace, contents, listener), Corrections(contents.corrections)
        )
    with _garbage_collection_paused():
        return write_files(view_to_write(workspace, contents), listener)


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Every cell lives until the workbook is saved, so searching them for garbage finds none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def view_to_write(workspace: Workspace, contents: Contents) -> View:
    view = View(workspace, contents, to_write=True)
    view.obstacle = _open_in(workspace.workbook) or view.obstacle
    return view


def write_files(view: View, listener: Listener, keep_corrections: bool = False) -> Published:
    """Edits in a workbook that is left alone are not stored, as they will be read from it again.

    Stored, they would conflict with whatever the same person types there next.
    """
    if typed_abstracts := view.take_typed_abstracts():
        stamps = view.workspace.stamps()
        view.contents.library.save()
        view.workspace.save_stamps(stamps)
    workspace, tables = view.workspace, view.tables
    if not workspace.aliases.exists():
        workspace.aliases.write_text(TEMPLATE, encoding="utf-8")
    if keep_corrections:
        workspace.save_corrections(view.corrections.log)
    if changed := log_changes(view):
        listener.say(f"New answers changed cells: {changed:,}. `extractor changes` lists them.")
    write_lines(workspace.records, map(dict, tables.records))

    problems = []
    try:
        with replacing(workspace.csv) as part:
            write_table(tables.get(PAPERS), part, "csv")
    except PermissionError:
        problems.append(f"{workspace.csv} was left alone: close it, and run again.")
    try:
        if len(tables.records) > MOST_PAPERS_IN_A_WORKBOOK:
            _retire_large_files(view, listener)
        else:
            with replacing(workspace.report) as part:
                part.write_bytes(report_html(tables, view.corrections.is_hidden).encode())
            _write_workbook(view, listener)
    except (ExtractorError, PermissionError) as error:
        cause = "another program holds it; close it" if isinstance(error, OSError) else error
        problems.append(
            f"{workspace.workbook} was left alone: {cause}. All answers are saved, "
            "and `extractor run` then updates it."
        )
    problems += write_saved_exports(view, listener)
    is_done = not problems and not view.contents.consent.has_refused
    state = None if not is_done else _state(workspace, view.contents)
    last_save = view.corrections.next_save() - 1
    workspace.save_written(replace(view.written, state=state, last_save=last_save))
    for split in tables.aliases.splits():
        listener.say(f"{workspace.aliases.name}: {split}.")
    for problem in problems:
        listener.warn(problem)
    _report_conflicts(view, listener)
    problems += refusals(workspace, view.contents, listener)
    return Published(tables.records, problems, view.corrections, typed_abstracts)


def refusals(workspace: Workspace, contents: Contents, listener: Listener) -> list[str]:
    if not contents.consent.has_refused:
        return []
    listener.warn(message := request(workspace, contents))
    return [message]


def report_intake(intake: "Intake", listener: Listener) -> None:
    """What came from whom, and what could not be read."""
    for messages, tell in ((intake.warnings, listener.warn), (intake.notices, listener.say)):
        for message in messages[:MOST_MESSAGES]:
            tell(f"{intake.source}: {message}.")
        if len(messages) > MOST_MESSAGES:
            tell(f"{intake.source}: and {len(messages) - MOST_MESSAGES:,} more of the kind.")
    if intake.brought:
        authors = Counter(correction.by or "someone" for correction in intake.brought)
        counts = ", ".join(f"{count:,} by {author}" for author, count in authors.items())
        undo = f"extractor undo --save {intake.brought[0].save}"
        listener.say(f"Edits taken from {intake.source}: {counts}. `{undo}` takes them back.")


def _report_conflicts(view: View, listener: Listener) -> None:
    known = {correction.id for correction in view.contents.corrections}
    conflicts = [c for c in view.corrections.conflicts() if not known >= {c.kept.id, c.other.id}]
    for conflict in conflicts[:MOST_MESSAGES]:
        listener.warn(f"{described(conflict)}.")
    if conflicts:
        listener.say(f"New conflicts: {len(conflicts):,}. To settle one, {HOW_TO_SETTLE}.")


def _records_as_written(workspace: Workspace, contents: Contents) -> list[Record]:
    lines = load_lines(workspace.records, lambda line: cast(Record, line))
    records = []
    for record, entry in zip(lines, contents.library.shown(), strict=True):
        record["abstract"] = entry.paper.abstract  # so that it is in memory once
        records.append(record)
    return records


def _state(workspace: Workspace, contents: Contents) -> str | None:
    """Changes with any file that goes into the tables or comes out, and with our own code."""
    stored = [workspace.path / name for name in workspace.OWN_FILES]
    stored += [Path(export.file) for export in contents.settings.exports]
    try:
        return digest(str([code_digest(), *map(file_digest, stored)]))
    except OSError:  # as on Windows, for a table that is open
        return None


def _open_in(workbook: Path) -> str | None:
    for file in (workbook, workbook.resolve()):
        for lock in (f"~${file.name}", f".~lock.{file.name}#"):
            if file.with_name(lock).exists():
                advice = f"close it (or delete {lock}, if it is not)"
                return f"it is open in a spreadsheet program; {advice}"
    return None


def _write_workbook(view: View, listener: Listener) -> None:
    from extractor.tables.workbook.update import write_workbook

    if view.obstacle:
        raise ExtractorError(view.obstacle)
    path, saved = view.workspace.workbook, view.own.saved if view.own else None
    with replacing(path) as part:
        write_workbook(saved, view.tables, view.corrections, part)
        if file_digest(path) != view.workbook_digest:
            raise ExtractorError("it was saved again just now")
        backup = view.workspace.back_up(path) if view.is_touched else None
        view.written = replace(view.written, is_theirs=saved is not None)
        ours = file_digest(part)
    # Should we be killed before this, the workbook has the corrections and brings them again.
    view.workspace.save_corrections(view.corrections.log)
    view.written = replace(view.written, workbook=ours)
    if view.own:
        report_intake(view.own, listener)
    if backup:
        listener.say(f"The workbook as you saved it is in {backup}.")


def _retire_large_files(view: View, listener: Listener) -> None:
    """Stale tables would mislead."""
    listener.say(
        f"Above {MOST_PAPERS_IN_A_WORKBOOK:,} papers only papers.csv is written; "
        "`extractor export` with a filter gives the other tables."
    )
    workspace = view.workspace
    workspace.report.unlink(missing_ok=True)
    if view.obstacle:
        raise ExtractorError(view.obstacle)
    workspace.save_corrections(view.corrections.log)
    if view.own:
        report_intake(view.own, listener)
    if view.workbook_digest:
        listener.say(f"The last workbook is in {workspace.back_up(workspace.workbook)}.")
        workspace.workbook.unlink()
