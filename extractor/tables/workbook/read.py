"""From the changes in a saved workbook to corrections, naming what cannot become one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from openpyxl.utils import get_column_letter

from extractor.records.apply import after_renamings, renames
from extractor.records.corrections import BENCHMARKS, EXTRA, PAPERS, Place
from extractor.records.record import ABSTRACT
from extractor.records.undoing import settlement
from extractor.sources.common import clean
from extractor.tables.amounts import Cells
from extractor.tables.table import Column, RowId
from extractor.tables.wording import listed, shortened
from extractor.tables.workbook import remarks
from extractor.tables.workbook.cells import comparable
from extractor.tables.workbook.intake import Intake
from extractor.tables.workbook.list_cells import take_list_cell
from extractor.tables.workbook.new_rows import take_new_row
from extractor.tables.workbook.sheet import ROW, SavedRow, SavedSheet

IsOurs = Callable[[str, str], bool]  # given a paper's id, and its abstract in the workbook


def read_edits(intake: Intake, is_ours: IsOurs) -> None:
    saved = intake.saved
    strangers = _other_papers_under_our_ids(intake, is_ours)
    for correction in sorted(saved.corrections.standing(), key=lambda c: c.is_implied):
        if correction.paper not in strangers:
            intake.bring(correction)
    for sheet in saved.sheets.values():
        _SheetReader(intake, sheet, strangers).read()
    intake.take_back_the_rest()

    typed = {correction.place for correction in intake.brought}
    for conflict in saved.deleted_conflicts():
        if conflict.other.place not in typed:
            intake.bring_signed(settlement(conflict))
    _warn_about_the_rest(intake)


def _other_papers_under_our_ids(intake: Intake, is_ours: IsOurs) -> set[str]:
    """Two copies of a project can each give an id such as 17 to a paper of their own."""
    strangers = {
        row.id.paper
        for row in intake.saved.sheets[PAPERS].rows
        if row.id
        and ABSTRACT not in row.changed
        and not is_ours(row.id.paper, str(row.typed.get(ABSTRACT) or ""))
    }
    if strangers:
        intake.warnings.append(
            f"{listed(sorted(strangers))}: here that id is another paper's, "
            "so its edits are not read"
        )
    return strangers


def _warn_about_the_rest(intake: Intake) -> None:
    saved = intake.saved
    if not saved.has_snapshot:
        intake.warnings.append(
            "its hidden record of what was written is gone, so only your own columns are read"
        )
    for written in saved.snapshot.editable.values():
        if written.title not in saved.book:
            intake.warnings.append(
                f"the {written.title} sheet is gone or renamed, so it is not read"
            )
    for title in saved.changed_rebuilt_sheets():
        advice = "edit Papers or Results, or rename benchmarks in aliases.txt"
        intake.warnings.append(f"changes to the {title} sheet are not read; {advice}")
    if absent := {c.paper for c in intake.brought if c.paper} - intake.extracted.records.keys():
        intake.notices.append(f"edits to {listed(sorted(absent))} wait until those papers are here")


class _SheetReader:
    def __init__(self, intake: Intake, sheet: SavedSheet, strangers: set[str]) -> None:
        self.intake, self.sheet, self.strangers = intake, sheet, strangers
        self.title: str = sheet.sheet.title

    def read(self) -> None:
        self._follow_columns()
        for row in self.sheet.rows:
            self._identify(row)
        self._take_deleted_rows()
        for row in self.sheet.rows:
            if row.id and row.id.paper in self.strangers:
                continue
            if row.id:
                self._take_changes(row, row.id)
            elif self.sheet.name != PAPERS:
                self._take_new_row(row)
            else:
                self._warn(row, "has no known ID, so it stays in the sheet but is not read")
        remarks.read_remarks(self.intake, self.sheet, self.strangers)

    def _warn(self, row: SavedRow, message: str) -> None:
        self.intake.warnings.append(f"row {row.number} of {self.title} {message}")

    def _identify(self, row: SavedRow) -> None:
        paper = comparable(row.typed.get("id"))
        if self.sheet.name == PAPERS:
            if not row.id and paper in self.intake.extracted.records:  # typed in by hand
                row.id = RowId(paper)
        elif row.id and (("id" in row.changed and paper) or row.typed.keys() <= {ROW.key}):
            # Given to another paper, or emptied: either way, the old row is gone.
            row.id, row.written = None, {}

    def _follow_columns(self) -> None:
        sheet, carried = self.sheet, self.intake.saved.corrections
        rows = {row.id: row for row in sheet.rows if row.written}
        returning = []
        for key in sheet.missing_columns():
            is_an_inputs = key.removeprefix(EXTRA) in self.intake.extracted.empty.from_inputs
            if not key.startswith(EXTRA) or (is_an_inputs and sheet.name == PAPERS):
                returning.append(sheet.written.headers[key])
                continue
            new_key = sheet.renamed.get(key)
            for old in carried.standing():
                if (old.table, old.key) != (sheet.name, key) or old.is_withdrawn:
                    continue
                row = rows.get(RowId(old.paper, old.row))
                if new_key and not (row and new_key in row.changed):
                    header = sheet.columns[new_key].header
                    moved = replace(old, key=new_key, header=header, replaced="")
                    self.intake.bring(moved.following(carried.at(moved.place)))
                if new_key or row:  # deleting a column spares the notes that were not in sight
                    self.intake.bring_signed(old.withdrawn().following(carried.at(old.place)))
        if returning and self.intake.saved.has_snapshot:
            self.intake.warnings.append(
                f"deleted or renamed columns of {self.title} come back ({', '.join(returning)}); "
                "hide them instead"
            )
        headed = set(sheet.positions.values())
        filled = {
            n for cells in sheet.body.values() for n, c in cells.items() if c.value is not None
        }
        if letters := [get_column_letter(number) for number in sorted(filled - headed)]:
            self.intake.warnings.append(
                f"column {listed(letters)} of {self.title} has no header, so it is not read"
            )

    def _take_deleted_rows(self) -> None:
        missing = self.sheet.missing_rows()
        if self.sheet.name == PAPERS:
            if missing and self.intake.saved.has_snapshot:
                self.intake.warnings.append(
                    f"deleted rows come back ({listed(missing)}); "
                    "`extractor forget ID` removes a paper"
                )
            return
        lead = self.intake.saved.tables.row_lists[self.sheet.name].lead.name
        place = list(self.sheet.written.headers).index("id")
        for name in missing:
            paper = self.sheet.written.rows[name][place]
            if paper not in self.strangers:
                shown = str(self.intake.saved.snapshot.anchors[name].item.get(lead))
                self.intake.remove_row(paper, self.sheet.name, name, shown)

    def _take_changes(self, row: SavedRow, name: RowId) -> None:
        for key in row.changed:
            column = self.sheet.columns[key]
            cell = row.typed.get(key)
            if not self.intake.saved.has_snapshot and (cell is None or not key.startswith(EXTRA)):
                if cell is not None and column.parse:
                    self._warn(
                        row, f"has '{_brief(cell)}' under {column.header}, which is not taken"
                    )
            elif column.parse:
                self._take_cell(row, Place(name.paper, key, self.sheet.name, name.row), column)
            elif key == ABSTRACT and self._may_be_typed(row, name.paper):
                place, text = Place(name.paper, key), clean(cell)
                self.intake.take(place, column.header, text, text, replaced=None)
            elif key not in ("id", ROW.key):
                advice = "; change Value" if key == "figure" else ""
                self.intake.warnings.append(
                    f"{column.header} of {name.paper} cannot be edited ('{_brief(cell)}'){advice}"
                )

    def _may_be_typed(self, row: SavedRow, paper: str) -> bool:
        """An abstract that an input gave as such is mended there."""
        record = self.intake.extracted.records.get(paper)
        return not row.written.get(ABSTRACT) or bool(record and record["abstract_source"])

    def _parsed(self, row: SavedRow, column: Column) -> dict[str, Any]:
        """The values that a cell gives, by key; none if it cannot be understood."""
        assert column.parse
        cell = row.typed.get(column.key)
        try:
            value = column.parse(cell)
        except ValueError as advice:
            row.refused.add(column.key)
            self._warn(
                row, f"has '{_brief(cell)}' under {column.header}: {advice}. It stays as typed"
            )
            return {}
        if not isinstance(value, Cells):
            return {column.key: value}
        return {
            key: part for key, part in value.items() if key == column.key or key not in row.changed
        }

    def _take_cell(self, row: SavedRow, place: Place, column: Column) -> None:
        cell = row.typed.get(column.key)
        is_known = self.intake.saved.has_snapshot and not self.sheet.written.has_only_marks
        if place.table == PAPERS and take_list_cell(self.intake, place, column, cell):
            return
        for key, value in self._parsed(row, column).items():
            replaced = row.written.get(key, "") if is_known else None
            more: dict[str, Any] = {"is_implied": key != column.key}
            lists_benchmarks = (place.table, key) == (PAPERS, BENCHMARKS)
            if lists_benchmarks and self.intake.saved.tables.schema.has_paper_fields:
                more["renamed"] = self._renames(place, column, replaced, value)
            header = self.sheet.written.headers.get(key, column.header)
            typed = cell if key == column.key else value
            self.intake.take(place._replace(key=key), header, typed, value, replaced, **more)

    def _renames(
        self, place: Place, column: Column, replaced: str | None, entries: list[dict[str, str]]
    ) -> dict[str, str] | None:
        """From the names that the figures have, through any earlier renaming and any alias."""
        if replaced is None or not column.parse:
            return None
        old, new = ([entry["name"] for entry in e] for e in (column.parse(replaced + ";"), entries))
        renamed = renames(old, new)
        record = self.intake.extracted.records.get(place.paper)
        aliases = self.intake.extracted.empty.aliases
        for entry in ((record and record["fields"]) or {}).get("benchmarks") or []:
            name = entry["name"] if isinstance(entry, dict) else str(entry)
            if new_name := renamed.get(aliases.shown("benchmarks", name)):
                renamed[name] = new_name
        return after_renamings(self.intake.saved.corrections.at(place), renamed, new)

    def _take_new_row(self, row: SavedRow) -> None:
        filled = [c for key, c in self.sheet.columns.items() if c.parse and key in row.typed]
        paper = comparable(row.typed.get("id"))
        if not filled and not paper:
            return
        is_known = paper in self.intake.saved.sheets[PAPERS].written.rows
        if not (is_known or paper in self.intake.extracted.records) or paper in self.strangers:
            self._warn(row, "has no known paper under ID, so it stays in the sheet but is not read")
            return
        row.changed = {}
        values: dict[str, Any] = {}
        for column in filled:
            parsed = self._parsed(row, column)
            values = parsed | values | {k: v for k, v in parsed.items() if k == column.key}
        row.id = take_new_row(self.intake, self.sheet, paper, values, row.typed)
        if not row.id and not row.refused:
            self._warn(row, "has no Value, so it stays in the sheet but is not read")


def _brief(cell: Any) -> str:
    return shortened(comparable(cell), 60)
