"""Changing the corrections by command: merging co-authors' workbooks, and undoing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from extractor.errors import ExtractorError
from extractor.options import Listener
from extractor.records.corrections import PAPERS, Correction, Corrections, Place
from extractor.records.undoing import reversal, withdrawals
from extractor.tables.table import Column, find_column
from extractor.tables.wording import listed
from extractor.workspace.folder import Workspace
from extractor.workspace.publish import report_intake, view_to_write, write_files
from extractor.workspace.view import View, this_user

if TYPE_CHECKING:
    from extractor.tables.workbook.intake import Intake


@contextmanager
def _editing(workspace: Workspace, listener: Listener) -> Iterator[View]:
    """Nothing is stored unless the whole block succeeds."""
    workspace.require()
    with workspace.locked():
        workspace.save(contents := workspace.load())
        view = view_to_write(workspace, contents)
        if view.obstacle:
            raise ExtractorError(f"{workspace.workbook} cannot be updated: {view.obstacle}.")
        yield view
        write_files(view, listener, keep_corrections=True)


def merge(workspace: Workspace, files: list[Path], listener: Listener) -> None:
    with _editing(workspace, listener) as view:
        intakes = [_take_in(view, file) for file in files]
        for file, intake in zip(files, intakes, strict=True):
            if intake.brought or intake.warnings:
                workspace.back_up(file)
            report_intake(intake, listener)
            listener.say(f"{file.name}: {_summary(intake.brought)}.")
            for undo in _undos_of(file.name, view.corrections.log):
                listener.say(
                    f"An earlier merge of {file.name} was taken back; "
                    f"`extractor undo --save {undo}` restores it."
                )


def _undos_of(source: str, log: list[Correction]) -> list[int]:
    """The saves that took back what came from it, and still stand."""
    saves = {correction.source: correction.save for correction in log}
    merges = sorted({correction.save for correction in log if correction.source == source})
    undos = [saves[_undoing(save)] for save in merges if _undoing(save) in saves]
    return [undo for undo in undos if _undoing(undo) not in saves]


def _undoing(save: int) -> str:
    return f"undo of save {save}"


def _take_in(view: View, file: Path) -> "Intake":
    if not file.is_file():
        raise ExtractorError(f"{file}: no such file. Nothing was merged.")
    try:
        intake = view.take_in(file, unnamed_author=file.stem)
    except ExtractorError as error:
        raise ExtractorError(f"{file} cannot be merged: {error}. Nothing was merged.") from None
    own_sheets = view.own.saved.book.sheetnames if view.own else []
    if sheets := [title for title in intake.saved.own_sheets() if title not in own_sheets]:
        intake.warnings.append(f"sheets of its own are not merged ({listed(sheets)})")
    if intake.saved.drawings.by_sheet:
        intake.warnings.append("its charts and pictures are not merged")
    return intake


def _summary(brought: list[Correction]) -> str:
    kinds = Counter(_kind(correction) for correction in brought)
    return ", ".join(f"{kind} ({count:,})" for kind, count in kinds.items()) or "nothing new"


def _kind(correction: Correction) -> str:
    if not correction.is_a_value:
        return "comments and drop-downs"
    return correction.header if correction.table == PAPERS else correction.table.capitalize()


def undo_edits(workspace: Workspace, name: str, column: str | None, listener: Listener) -> None:
    """`column` is a header in Papers, or the name of a sheet such as Results."""
    with _editing(workspace, listener) as view:
        paper = view.contents.library.get(name).paper.id
        places = _edited_places(view, paper)
        if not places:
            raise ExtractorError(f"{paper} has no edits.")
        headers = [Column(header, header) for header in places]
        chosen = [find_column(column, headers)] if column else headers
        wanted = [place for header in chosen for place in places[header.key]]
        for undone in store(view, withdrawals(view.corrections, wanted), "undo"):
            listener.say(f"Undid {undone.header} of {paper}, which was: {undone.replaced}")


def _edited_places(view: View, paper: str) -> dict[str, list[Place]]:
    """By the name that the user knows them under."""
    tables = view.extracted.empty
    if paper in view.extracted.records:
        tables = tables.of([view.extracted.corrected(paper, view.corrections)])
    headers = {column.key: column.header for column in tables.columns}
    places: dict[str, list[Place]] = {}
    for place in view.corrections.places_of(paper):
        live = [c for c in view.corrections.at(place) if c.is_a_value and not c.is_withdrawn]
        if live:
            header = headers.get(place.key, live[0].header)
            name = header if place.table == PAPERS else place.table.capitalize()
            places.setdefault(name, []).append(place)
    return places


def undo_save(workspace: Workspace, save: int | None, listener: Listener) -> None:
    """With no number, the latest."""
    with _editing(workspace, listener) as view:
        number = view.corrections.next_save() - 1 if save is None else save
        brought = [correction for correction in view.corrections.log if correction.save == number]
        if not brought or number < 1:
            raise ExtractorError("There is no such save. `extractor status` lists the latest.")
        undone = store(view, reversal(view.corrections, number), _undoing(number))
        listener.say(f"Took back save {number} ({brought[0].source}): {_summary(undone)}.")
        if later := {c.place for c in brought} - {c.place for c in undone}:
            listener.say(f"Cells that were changed again since stay as they are: {len(later):,}.")


def store(view: View, corrections: Iterable[Correction], source: str) -> list[Correction]:
    stored = as_a_save(view.corrections, corrections, source)
    for correction in stored:
        view.corrections.add(correction)
    return stored


def as_a_save(log: Corrections, corrections: Iterable[Correction], source: str) -> list[Correction]:
    """A save of its own, which can be taken back in its turn."""
    save, now = log.next_save(), f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    stored = []
    for correction in list(corrections):
        is_put_back = correction.at and not correction.is_withdrawn  # which keeps its author's name
        signed = correction if is_put_back else replace(correction, by=this_user(), at=now)
        stored.append(replace(signed, save=save, source=source, copy=""))
    return stored
