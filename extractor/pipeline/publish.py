"""Writing a workspace's records and tables, without harming its workbook."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from extractor.edits.fold import Folded
from extractor.errors import ExtractorError
from extractor.files.stored import file_digest, replacing, write_lines
from extractor.options import Listener
from extractor.pipeline.changed_cells import log_changes
from extractor.pipeline.export import write_saved_exports
from extractor.pipeline.project import MOST_MESSAGES, Project, changing
from extractor.pipeline.reuse import Reuse
from extractor.records.keys import PAPERS
from extractor.records.record import Record
from extractor.tables.aliases import TEMPLATE
from extractor.tables.catalogue import Tables
from extractor.tables.conflicts import HOW_TO_SETTLE, described, why_it_waits
from extractor.tables.writers.formats import write_table
from extractor.tables.writers.report import Report
from extractor.workspace.folder import Workspace
from extractor.workspace.wishes import request

MOST_PAPERS_IN_A_WORKBOOK = 30_000


class Published(NamedTuple):
    records: list[Record]
    problems: list[str]  # what could not be written, or was not allowed


@contextmanager
def editing(workspace: Workspace, listener: Listener) -> Iterator[Project]:
    """For a command that changes a workspace without asking a model."""
    workspace.require()
    with changing(workspace, listener) as project:
        yield project
        project.follow_typed_abstracts()
        workspace.save(project.contents)
        publish(project)


def publish(project: Project, has_asked: bool = False) -> Published:
    """Only a command that `has_asked` for answers can have cells that they changed."""
    if not project.workspace.has_tables:
        return Published(project.records(), [])
    if records := project.records_as_written():
        return Published(records, refusals(project))
    project.read_own_workbook(to_write=True)  # it may have been saved during a long run
    workspace, settings = project.workspace, project.contents.settings
    reuse = Reuse(workspace, project.written, settings, project.edited_papers())
    folded = project.fold(reuse=reuse)
    project.contents.tables.save_readings()
    tables = project.tables_of(folded.records)
    if has_asked and (changed := log_changes(project, tables)):
        project.listener.say(
            f"New answers changed cells: {changed:,}. `extractor changes` lists them."
        )
    problems = _write_files(project, tables, folded) + write_saved_exports(project, tables)
    _report(project, folded, problems)
    problems += refusals(project)
    project.written = replace(
        project.written,
        state=None if problems else workspace.state(settings),
        events=len(project.log.events),
        records=file_digest(workspace.records),
        groundings=reuse.groundings,
    )
    workspace.save_written(project.written)
    return Published(tables.records, problems)


def refusals(project: Project) -> list[str]:
    if not project.contents.consent.has_refused:
        return []
    project.listener.warn(message := request(project.workspace, project.contents))
    return [message]


def _write_files(project: Project, tables: Tables, folded: Folded) -> list[str]:
    workspace, problems = project.workspace, []
    if not workspace.aliases.exists():
        workspace.aliases.write_text(TEMPLATE, encoding="utf-8")
    workspace.log.touch()
    write_lines(workspace.records, map(dict, tables.records))
    try:
        with replacing(workspace.csv) as part:
            write_table(tables.get(PAPERS), part, "csv")
    except PermissionError:
        problems.append(f"{workspace.csv} was left alone: close it, and run again.")
    try:
        if len(tables.records) > MOST_PAPERS_IN_A_WORKBOOK:
            _retire_large_files(project)
        else:
            with replacing(workspace.report) as part:
                report = Report(tables, project.contents.settings.hidden, project.grids_of)
                part.write_bytes(report.html().encode())
            _write_workbook(project, tables, folded)
    except (ExtractorError, PermissionError) as error:
        cause = "another program holds it; close it" if isinstance(error, OSError) else error
        problems.append(
            f"{workspace.workbook} was left alone: {cause}. Everything else is saved, "
            "and `extractor refresh` then updates it."
        )
    return problems


def _report(project: Project, folded: Folded, problems: list[str]) -> None:
    listener = project.listener
    for split in project.aliases.splits():
        listener.say(f"{project.workspace.aliases.name}: {split}.")
    for problem in problems:
        listener.warn(problem)
    reported = set(project.written.reported)
    conflicts = [conflict for conflict in folded.conflicts if conflict.id not in reported]
    for conflict in conflicts[:MOST_MESSAGES]:
        listener.warn(f"{described(conflict)}.")
    if conflicts:
        listener.say(f"New conflicts: {len(conflicts):,}. To settle one, {HOW_TO_SETTLE}.")
    waiting = [each for each in folded.waiting if each.edit.id not in reported]
    for each in waiting[:MOST_MESSAGES]:
        listener.say(f"{why_it_waits(each)}.")
    if waiting:
        listener.say(f"Edits that cannot be shown yet: {len(waiting):,}. None of them is lost.")
    ids = [conflict.id for conflict in folded.conflicts] + [edit.id for edit, _ in folded.waiting]
    project.written = replace(project.written, reported=ids)


def _check_it_may_be_written(project: Project) -> None:
    for file in (project.workspace.workbook, project.workspace.workbook.resolve()):
        for lock in (f"~${file.name}", f".~lock.{file.name}#"):
            if file.with_name(lock).exists():
                advice = f"close it (or delete {lock}, if it is not)"
                raise ExtractorError(f"it is open in a spreadsheet program; {advice}")
    if project.obstacle:
        raise ExtractorError(project.obstacle)


def _write_workbook(project: Project, tables: Tables, folded: Folded) -> None:
    from extractor.workbook.update import write_workbook

    _check_it_may_be_written(project)
    path, hidden = project.workspace.workbook, project.contents.settings.hidden
    saved, project.saved = project.saved, None  # writing changes it
    with replacing(path) as part:
        snapshot = write_workbook(saved, tables, folded, project.log.undos, hidden, part)
        if file_digest(path) != project.workbook_digest:
            raise ExtractorError("it was saved while this command was running")
        is_touched = project.workbook_digest not in (None, project.written.workbook)
        backup = project.workspace.back_up(path) if is_touched else None
        ours = file_digest(part)
    project.written = replace(
        project.written, workbook=ours, snapshot=snapshot, is_theirs=bool(saved)
    )
    if backup:
        project.listener.say(f"The workbook as you saved it is in {backup}.")


def _retire_large_files(project: Project) -> None:
    """Stale tables would mislead."""
    workspace = project.workspace
    project.listener.say(
        f"Above {MOST_PAPERS_IN_A_WORKBOOK:,} papers only papers.csv is written; "
        "`extractor export` with a filter gives the other tables."
    )
    workspace.report.unlink(missing_ok=True)
    _check_it_may_be_written(project)
    if project.workbook_digest:
        project.listener.say(f"The last workbook is in {workspace.back_up(workspace.workbook)}.")
        workspace.workbook.unlink()
