"""From the changes in a saved workbook to edits, naming what cannot become one.

A workbook is compared only with what was written into it. What happened here meanwhile is the
log's concern: a cell that was changed in both places is a conflict.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter

from extractor.edits.editor import Editor, Signature, Typing
from extractor.edits.events import Event, Place, shown_in
from extractor.edits.log import Log, this_user
from extractor.library.library import Library
from extractor.library.traits import are_unrelated
from extractor.paper import digest
from extractor.records.keys import ABSTRACT, EXTRA, PAPERS
from extractor.sources.common import clean
from extractor.tables.table import Column, RowId
from extractor.tables.wording import listed, shortened
from extractor.tables.writers.xlsx import sheet_title
from extractor.workbook.cells import comparable
from extractor.workbook.list_cells import list_in, take_lines
from extractor.workbook.remarks import read_remarks
from extractor.workbook.saved import SavedWorkbook
from extractor.workbook.sheet import ROW, SavedRow, SavedSheet
from extractor.workbook.versions import as_a_version, is_a_persons_name


@dataclass
class Intake:
    """What one workbook brings."""

    saved: SavedWorkbook
    events: list[Event] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def read_edits(
    saved: SavedWorkbook, file: Path, library: Library, log: Log, latest_snapshot: str | None
) -> Intake:
    """`latest_snapshot` is given for the workspace's own workbook: the id that it got last."""
    is_own = latest_snapshot is not None
    author = saved.author or (this_user() if is_own else file.stem)
    copy = digest(repr((saved.snapshot_id, saved.author, "" if is_own else file.name)))[:12]
    is_the_working_file = bool(saved.snapshot_id) and saved.snapshot_id == latest_snapshot
    if not saved.snapshot_id or (is_own and not is_the_working_file):
        copy = saved.digest[:12]  # anybody may have put it there
    signature = Signature(author, saved.saved_at, saved.digest[:12], copy)
    editor = Editor(saved.snapshot.seen, saved.tables.schema, log, signature)

    intake = Intake(saved)
    strangers = _other_papers_under_our_ids(saved, library)
    for sheet in saved.sheets.values():
        _SheetReader(intake, editor, sheet, library, strangers).read()
    typed = {edit.place for edit in editor.edits}
    for conflict in saved.deleted_conflicts():
        if conflict.place not in typed:
            editor.settle(conflict, keeps_what_is_shown=True)

    edits = [edit for edit in editor.edits if edit.place.paper not in strangers]
    carried = [edit for edit in saved.snapshot.edits(log) if edit.place.paper not in strangers]
    is_one_person = is_the_working_file or is_a_persons_name(saved.author)
    news = as_a_version(edits, signature, log, is_one_person)
    intake.events = log.as_a_save([*carried, *saved.snapshot.undos, *news], file.name)
    intake.warnings += _warnings_about(saved, strangers, is_own)
    return intake


def _other_papers_under_our_ids(saved: SavedWorkbook, library: Library) -> set[str]:
    """Two copies of a project can each give an id such as 17 to a paper of their own."""

    def is_another_paper(name: str, abstract: str) -> bool:
        entry = library.entries.get(name)
        if not entry or not abstract or abstract == entry.paper.abstract:
            return False
        is_an_earlier_version = digest(abstract) in entry.earlier
        return not is_an_earlier_version and are_unrelated(entry.paper.abstract, abstract)

    rows = [row for row in saved.sheets[PAPERS].rows if ABSTRACT not in row.changed]
    abstracts = {row.id.paper: str(row.typed.get(ABSTRACT) or "") for row in rows if row.id}
    return {name for name, abstract in abstracts.items() if is_another_paper(name, abstract)}


def _warnings_about(saved: SavedWorkbook, strangers: set[str], is_own: bool) -> list[str]:
    warnings = []
    if strangers:
        ids = listed(sorted(strangers))
        warnings.append(
            f"{ids}: that id belongs to another paper in this workspace, so its edits are not read"
        )
    if not saved.snapshot_id:
        warnings.append("its hidden sheet is gone, so only your own columns are read as edits")
    for written in saved.snapshot.editable.values():
        if written.title not in saved.book:
            warnings.append(f"the {written.title} sheet is gone or renamed, so it is not read")
    for title in saved.changed_rebuilt_sheets():
        kept = f", and stay in the sheet {title} (yours)" if is_own else ""
        advice = "edit Papers or Results, or rename benchmarks in aliases.txt"
        warnings.append(f"changes to the {title} sheet are not read{kept}; {advice}")
    return warnings


@dataclass
class _SheetReader:
    intake: Intake
    editor: Editor
    sheet: SavedSheet
    library: Library
    strangers: set[str]

    @property
    def title(self) -> str:
        return self.sheet.written.title

    def read(self) -> None:
        self._follow_columns()
        for row in self.sheet.rows:
            self._identify(row)
        self._take_deleted_rows()
        for row in self.sheet.rows:
            if row.id:
                self._take_changes(row, Place(row.id.paper, "", self.sheet.name, row.id.row))
            elif self.sheet.name != PAPERS:
                self._take_new_row(row)
            else:
                self._warn(row, "has no known ID, so it stays in the sheet but is not read")
        read_remarks(self.editor, self.sheet)

    def _warn(self, row: SavedRow, message: str) -> None:
        self.intake.warnings.append(f"row {row.number} of {self.title} {message}")

    def _is_shown(self, paper: str) -> bool:
        return paper in self.library.entries and self.library.entries[paper].is_shown

    def _identify(self, row: SavedRow) -> None:
        paper = comparable(row.typed.get("id"))
        if self.sheet.name == PAPERS:
            if not row.id and self._is_shown(paper):  # typed in by hand
                row.id = RowId(paper)
        elif row.id and (("id" in row.changed and paper) or row.typed.keys() <= {ROW.key}):
            # Given to another paper, or emptied: either way, the old row is gone.
            row.id, row.written = None, {}

    def _follow_columns(self) -> None:
        sheet, returning = self.sheet, []
        from_inputs = self.library.extra_columns() if sheet.name == PAPERS else frozenset()
        for key in sheet.missing_columns():
            if key.startswith(EXTRA) and key.removeprefix(EXTRA) not in from_inputs:
                self._move_column(key, sheet.renamed.get(key))
            else:
                returning.append(sheet.written.headers[key])
        if returning and self.intake.saved.snapshot_id:
            self.intake.warnings.append(
                f"deleted or renamed columns of {self.title} come back ({', '.join(returning)}); "
                "hide them instead"
            )
        filled = {
            n for cells in sheet.body.values() for n, c in cells.items() if c.value is not None
        }
        if letters := list(map(get_column_letter, sorted(filled - set(sheet.positions.values())))):
            self.intake.warnings.append(
                f"column {listed(letters)} of {self.title} has no header, so it is not read"
            )

    def _move_column(self, key: str, new_key: str | None) -> None:
        """With no new key it was deleted, which spares the notes that were not in sight."""
        editor, log, table = self.editor, self.editor.log, self.sheet.name
        cells = {p: cell.standing for p, cell in editor.cells.items()}
        in_sight = self.intake.saved.sheets[PAPERS].written.rows
        for paper in log.papers if new_key else ():
            if paper not in in_sight and not self.library.joined_to(paper):
                cells |= {edit.place: log.standing_at(edit.place) for edit in log.edits_to(paper)}
        retyped = {row.id for row in self.sheet.rows if new_key in row.changed}
        for place, standing in cells.items():
            if (place.table, place.key) != (table, key) or not shown_in(standing):
                continue
            for edit in standing:  # each at its own place, as a joined paper may be split off
                if new_key and RowId(place.paper, place.row) not in retyped:
                    header = self.sheet.columns[new_key].header
                    editor.copy_to(edit.place.at(new_key), edit, [], header=header)
            for own_place in dict.fromkeys(edit.place for edit in standing):
                editor.reset(own_place, [edit for edit in standing if edit.place == own_place])

    def _take_deleted_rows(self) -> None:
        missing = self.sheet.missing_rows()
        if self.sheet.name != PAPERS:
            for name in missing:
                self.editor.remove(Place(self.editor.rows[name].paper, "", self.sheet.name, name))
        elif missing and self.intake.saved.snapshot_id:
            self.intake.warnings.append(
                f"deleted rows come back ({listed(missing)}); `extractor forget ID` removes a paper"
            )

    def _take_changes(self, row: SavedRow, place: Place) -> None:
        typings: list[Typing] = []
        for key in row.changed:
            column, cell = self.sheet.columns[key], row.typed.get(key)
            if not self.intake.saved.snapshot_id and not (
                cell is not None and key.startswith(EXTRA)
            ):
                if column.parse:
                    self._keep_as_a_comment(row, column, "which may be an older value")
            elif column.parse:
                if place.table != PAPERS or not self._take_lines(row, place, column):
                    typings += self._typing(row, column)
            elif key == ABSTRACT and self._may_be_typed(row, place.paper):
                typings.append(Typing(key, column.header, clean(cell), clean(cell)))
            elif key not in ("id", ROW.key):
                advice = "; change Value" if key == "figure" else ""
                self._keep_as_a_comment(row, column, f"which cannot be edited{advice}")
        self.editor.type(place, typings)

    def _keep_as_a_comment(self, row: SavedRow, column: Column, why: str) -> None:
        if (text := row.typed.get(column.key)) is not None:
            cell = row.cells[column.key]
            earlier = f"{cell.comment.text}\n" if cell.comment else ""
            cell.comment = Comment(f"{earlier}Typed here: {text}", self.editor.signature.by)
            said = f"has '{_brief(text)}' under {column.header}, {why}"
            self._warn(row, f"{said}. It is kept as a comment on that cell")

    def _may_be_typed(self, row: SavedRow, paper: str) -> bool:
        """An abstract that an input gave as such is mended there."""
        entry = self.library.entries.get(paper)
        return not row.written.get(ABSTRACT) or bool(entry and entry.paper.abstract_source)

    def _take_lines(self, row: SavedRow, place: Place, column: Column) -> bool:
        if not (row_list := list_in(column, self.editor)):
            return False
        taken = take_lines(self.editor, row_list, place.at(column.key), row.typed.get(column.key))
        if taken.has_free_text and row_list.table in self.intake.saved.snapshot.editable:
            self.intake.notices.append(
                f"what you typed under {column.header} of {place.paper} is kept as text; to get it "
                f"into the other tables, edit it in the {sheet_title(row_list.table)} sheet"
            )
        return taken.is_by_line

    def _typing(self, row: SavedRow, column: Column) -> list[Typing]:
        """None if the cell cannot be understood."""
        cell = row.typed.get(column.key)
        try:
            return [column.typing(cell, row.written.get(column.key, ""))]
        except ValueError as advice:
            row.refused.add(column.key)
            self._warn(
                row, f"has '{_brief(cell)}' under {column.header}: {advice}. It stays as typed"
            )
            return []

    def _take_new_row(self, row: SavedRow) -> None:
        filled = [c for key, c in self.sheet.columns.items() if c.parse and key in row.typed]
        paper = comparable(row.typed.get("id"))
        if not filled and not paper:
            return
        was_written = paper in self.intake.saved.sheets[PAPERS].written.rows
        if not (was_written or self._is_shown(paper)) or paper in self.strangers:
            self._warn(row, "has no known paper under ID, so it stays in the sheet but is not read")
            return
        row.changed = {}
        typings = [typing for column in filled for typing in self._typing(row, column)]
        if name := self.editor.add(paper, self.sheet.name, typings):
            row.id = RowId(paper, name)
        elif not row.refused:
            self._warn(row, "has no Value, so it stays in the sheet but is not read")


def _brief(cell: Any) -> str:
    return shortened(comparable(cell), 60)
