"""Adding to the log by command: merging co-authors' workbooks, and undoing."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from extractor.edits.editor import Editor, Signature
from extractor.edits.events import Edit, Event, Place, Undo
from extractor.edits.log import Log, undo_of
from extractor.edits.seen import seen_in
from extractor.errors import ExtractorError
from extractor.options import Listener
from extractor.pipeline.project import Project
from extractor.pipeline.publish import editing
from extractor.records.keys import PAPERS
from extractor.tables.table import Column, find_column
from extractor.tables.wording import listed
from extractor.workspace.folder import Workspace

if TYPE_CHECKING:
    from extractor.workbook.read import Intake


def merge(workspace: Workspace, files: list[Path], listener: Listener) -> None:
    with editing(workspace, listener) as project:
        project.read_own_workbook(to_write=True)
        # Each is read against the log as those before leave it. None is stored unless all are.
        stored, project.log, intakes = project.log, Log(project.log.events), []
        for file in files:
            intakes.append(_read(project, file))
            project.log.add(intakes[-1].events)
        project.log = stored
        for file, intake in zip(files, intakes, strict=True):
            if intake.events or intake.warnings:
                workspace.back_up(file)
            project.take_in(intake, file.name)
            listener.say(f"{file.name}: {_summary(intake.events)}.")
            merged = {event.id for event in stored.events if event.source == file.name}
            for undo in stored.undos:
                if (
                    undo.source == "undo"
                    and undo.id not in stored.undone
                    and merged & {*undo.undoes}
                ):
                    listener.say(
                        f"An earlier save or merge of a file named {file.name} was undone; "
                        f"`extractor undo --save {undo.save}` restores it."
                    )


def _read(project: Project, file: Path) -> "Intake":
    if not file.is_file():
        raise ExtractorError(f"{file}: no such file. Nothing was merged.")
    try:
        intake = project.read_workbook(file)
    except ExtractorError as error:
        raise ExtractorError(f"{file} cannot be merged: {error}. Nothing was merged.") from None
    ours = project.saved.book.sheetnames if project.saved else []
    if sheets := [title for title in intake.saved.own_sheets() if title not in ours]:
        intake.warnings.append(f"its extra sheets are not merged ({listed(sheets)})")
    if intake.saved.drawings.by_sheet:
        intake.warnings.append("its charts and pictures are not merged")
    return intake


def _summary(events: list[Event]) -> str:
    kinds = Counter[str]()
    for event in events:
        if isinstance(event, Undo):
            kinds["earlier edits undone"] += len(event.undoes)
        elif isinstance(event, Edit):
            kinds[_name_of(event) + (" cleared" if event.kind == "reset" else "")] += 1
    return ", ".join(f"{kind} ({count:,})" for kind, count in kinds.items()) or "nothing new"


def _name_of(edit: Edit) -> str:
    if edit.place.is_a_remark:
        return "comments and drop-downs"
    return edit.header if edit.place.table == PAPERS else edit.place.table.capitalize()


def undo_edits(workspace: Workspace, name: str, column: str | None, listener: Listener) -> None:
    """`column` is a header in Papers, or the name of a sheet such as Results."""
    with editing(workspace, listener) as project:
        paper, log = project.contents.library.get(name).paper.id, project.log
        places = _edited_places(project, paper)
        if not places:
            raise ExtractorError(f"{paper} has no edits.")
        headers = [Column(header, header) for header in places]
        schema = project.context().schema
        seen = seen_in(project.fold([paper]), schema)
        editor = Editor(seen, schema, log, Signature.of_this_user())
        for header in [find_column(column, headers)] if column else headers:
            for place in places[header.key]:
                editor.reset(place, log.standing_at(place))
        project.add(log.as_a_save(editor.edits, "undo"))
        for edit in editor.edits:
            listener.say(f"Undid {edit.header} of {paper}, which was: {edit.replaced}")


def _edited_places(project: Project, paper: str) -> dict[str, list[Place]]:
    """By the name that the user knows them under. Those of a joined paper are among them."""
    library, log = project.contents.library, project.log
    headers = {column.key: column.header for column in project.tables_of([]).columns}
    papers = [name for name in log.papers if name and library.find(name) is library.get(paper)]
    places: dict[str, list[Place]] = {}
    for place in dict.fromkeys(edit.place for name in papers for edit in log.edits_to(name)):
        live = [edit for edit in log.standing_at(place) if edit.kind != "reset"]
        if live and not place.is_a_remark:
            name = headers.get(place.key) if place.table == PAPERS else None
            places.setdefault(name or _name_of(live[0]), []).append(place)
    return places


def undo_save(workspace: Workspace, save: int | None, listener: Listener) -> None:
    """With no number, the latest."""
    with editing(workspace, listener) as project:
        log = project.log
        number = log.last_save() if save is None else save
        events = log.in_save(number)
        if not events:
            raise ExtractorError("There is no such save. `extractor status` lists the latest.")
        project.add(log.as_a_save([undo_of(events)], "undo"))
        listener.say(f"Undid save {number} ({events[0].source}): {_summary(events)}.")
