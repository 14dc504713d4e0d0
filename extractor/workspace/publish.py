"""Writing a workspace's records and tables, without harming its workbook."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from extractor.errors import ExtractorError
from extractor.files.shipped import PACKAGE
from extractor.files.stored import (
    FORMAT,
    file_digest,
    read_json,
    read_lines,
    replacing,
    write_json,
    write_lines,
)
from extractor.options import Listener
from extractor.paper import digest
from extractor.records.record import Record
from extractor.tables.aliases import TEMPLATE
from extractor.tables.table import Table
from extractor.tables.writers.formats import write_table
from extractor.tables.writers.report import report_html
from extractor.workspace.cache import Cache
from extractor.workspace.folder import Corrections, Settings, Workspace
from extractor.workspace.library import Library
from extractor.workspace.view import View

MOST_PAPERS_IN_A_WORKBOOK = 30_000
MOST_WARNINGS = 8
_CODE_ENDINGS = (".py", ".html", ".css", ".js")


def publish(
    workspace: Workspace,
    settings: Settings,
    library: Library,
    cache: Cache,
    listener: Listener,
    amend: Callable[[Corrections], None] | None = None,
) -> tuple[list[Record], list[str]]:
    """Write records and tables. Returns the records, and what could not be written."""
    state = read_json(workspace.written).get("state")
    if state and state == _state(workspace) and not amend:
        lines = read_lines(workspace.path / "records.jsonl", set())
        # With the library's copy of each abstract, so that it is in memory once.
        records = [
            {"format": FORMAT} | line | {"abstract": entry.paper.abstract}
            for line, entry in zip(lines, library.shown(), strict=True)
        ]
        return cast(list[Record], records), []

    view = View(workspace, settings, library, cache)
    view.obstacle = _open_in(workspace.workbook) or view.obstacle
    if amend:
        if view.obstacle:
            raise ExtractorError(f"{workspace.workbook} cannot be updated: {view.obstacle}.")
        amend(view.corrections)
    # The edits in a workbook that stays as it is will be read from it again.
    if not view.obstacle:
        workspace.save_corrections(view.corrections)
    if not workspace.aliases.exists():
        workspace.aliases.write_text(TEMPLATE, encoding="utf-8")
    write_lines(workspace.path / "records.jsonl", map(dict, view.tables.records))

    is_large = len(view.extracted) > MOST_PAPERS_IN_A_WORKBOOK
    built = {name: view.tables.get(name) for name in view.tables.names[: 1 if is_large else None]}
    problems = []
    try:
        write_table(built["papers"], workspace.path / "papers.csv", None, None)
    except PermissionError:
        problems.append(f"{workspace.path / 'papers.csv'} was left alone: close it, and run again.")
    if is_large:
        _retire_large_files(view, listener)
    else:
        with replacing(workspace.path / "report.html") as part:
            part.write_bytes(report_html(view.tables, built).encode())
        try:
            _write_workbook(view, list(built.values()), listener)
        except (ExtractorError, PermissionError) as error:
            cause = "another program holds it; close it" if isinstance(error, OSError) else error
            problems.append(
                f"{workspace.workbook} was left alone: {cause}. All answers are saved, "
                "and `extractor run` then updates it."
            )
    state = None if problems else _state(workspace)
    write_json(workspace.written, view.written | {"state": state})
    for problem in problems:
        listener.warn(problem)
    return view.tables.records, problems


def _state(workspace: Workspace) -> str | None:
    """Changes with any file that goes into the tables or comes out, and with our own code."""
    stored = [workspace.path / name for name in workspace.OWN_FILES]
    code = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix in _CODE_ENDINGS)
    try:
        return digest(str([file_digest(path) for path in stored + code]))
    except PermissionError:  # on Windows, a table that is open
        return None


def _open_in(workbook: Path) -> str | None:
    for lock in (f"~${workbook.name}", f".~lock.{workbook.name}#"):
        if workbook.with_name(lock).exists():
            return f"it is open in a spreadsheet program; close it (or delete {lock}, if it is not)"
    return None


def _write_workbook(view: View, tables: list[Table], listener: Listener) -> None:
    from extractor.tables.workbook.saved import fresh_workbook

    if view.obstacle:
        raise ExtractorError(view.obstacle)
    path, built_in = view.workspace.workbook, view.columns.built_in
    is_theirs = bool(view.is_touched or (view.workbook_digest and view.written.get("is_theirs")))
    book = view.load_workbook().updated(tables, built_in) if is_theirs else None
    with replacing(path) as part:
        (book or fresh_workbook(tables, built_in)).save(part)
        if file_digest(path) != view.workbook_digest:
            raise ExtractorError("it was saved again just now")
        if view.is_touched:
            _back_up(view, listener)
        ours = file_digest(part)
    view.written |= {"workbook": ours, "is_theirs": is_theirs}


def _back_up(view: View, listener: Listener) -> None:
    backup = view.workspace.back_up(view.workspace.workbook)
    for loss in view.not_carried[:MOST_WARNINGS]:
        listener.warn(f"papers.xlsx: {loss}.")
    if len(view.not_carried) > MOST_WARNINGS:
        listener.warn(f"papers.xlsx: and {len(view.not_carried) - MOST_WARNINGS} more of the kind.")
    cells = sum(map(len, view.corrections.values()))
    listener.say(f"Cells of yours kept: {cells}. The workbook as you saved it is in {backup}.")


def _retire_large_files(view: View, listener: Listener) -> None:
    """Stale tables would mislead."""
    listener.say(
        f"Above {MOST_PAPERS_IN_A_WORKBOOK:,} papers only papers.csv is written; "
        "`extractor export` with a filter gives the other tables."
    )
    (view.workspace.path / "report.html").unlink(missing_ok=True)
    if view.workbook_digest and not view.obstacle:
        _back_up(view, listener)
        view.workspace.workbook.unlink()
