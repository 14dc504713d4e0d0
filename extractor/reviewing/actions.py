"""What a person does on the page, as the corrections that the workbook would make of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from extractor.errors import ExtractorError
from extractor.grounding.bounds import read_bound
from extractor.grounding.figures import MEASURE, Reading, read_figures
from extractor.markup import PlainText
from extractor.paper import Cell
from extractor.records.apply import after_renamings, renames
from extractor.records.corrections import (
    BENCHMARKS,
    COMPLETE,
    CONFIRMED,
    FIELD,
    PAPERS,
    REMOVED,
    TYPE,
    Correction,
    Place,
    ids_of,
)
from extractor.records.row_edits import UNIT_SIGNS
from extractor.records.rows import RESULTS, new_row
from extractor.records.undoing import concession, settlement
from extractor.reviewing.sheet import Sheet
from extractor.tables.amounts import VALUE, Cells, parse_value
from extractor.tables.wording import BOUNDS
from extractor.tables.workbook.cells import comparable

_BEFORE_A_GAIN = re.compile(
    r"(?:\bby|\+|(?:gain|improvement|speed-?up|reduction)s? of)[^.,;\d]{0,16}$"
)


def _correction(sheet: Sheet, key: str, row: str, **rest: Any) -> Correction:
    """`row` is empty for a cell of Papers."""
    record, table = sheet.record, PAPERS
    if row:
        row_list, found = sheet.row(row)
        earlier = sheet.corrections.anchor_of(record["id"], row)
        table, rest["anchor"] = row_list.table, earlier or found.anchor(record["abstract"])
    place = Place(record["id"], key, table, row)
    return Correction(**place._asdict(), **rest).following(sheet.corrections.at(place))


@dataclass
class Confirm:
    kind: Literal["confirm"]
    path: str

    def corrections(self, sheet: Sheet) -> Iterator[Correction]:
        """None for a field that has no answer yet, which would otherwise stay empty for good."""
        record = sheet.record
        if self.path in sheet.rows:
            yield self._of_a_row(sheet)
        elif self.path in sheet.gaps:
            yield self._of_a_list(sheet)
        elif record["status"] == "ok" and self.path not in record["missing"]:
            yield self._of_a_cell(sheet)

    def _of_a_row(self, sheet: Sheet) -> Correction:
        row_list, row = sheet.rows[self.path]
        figure = str(row.item.get(row_list.lead.name))
        said = {"header": "Row", "cell": f"(confirmed {figure})", "value": figure}
        return _correction(sheet, CONFIRMED, row.id, **said, is_confirmation=True)

    def _of_a_list(self, sheet: Sheet) -> Correction:
        said = {
            "header": "Figures",
            "cell": "(complete)",
            "value": sheet.record["doubts"][self.path],
        }
        return _correction(sheet, COMPLETE + self.path, "", **said, is_confirmation=True)

    def _of_a_cell(self, sheet: Sheet) -> Correction:
        column = sheet.column(PAPERS, FIELD + self.path)
        text, value = sheet.text(PAPERS, column.key), (sheet.record["fields"] or {}).get(self.path)
        return _correction(
            sheet,
            column.key,
            "",
            header=column.header,
            cell=text or None,
            value=value,
            replaced=comparable(text),
            renamed=_renamed(sheet, column.key, value),
            is_confirmation=True,
        )


@dataclass
class Type:
    kind: Literal["type"]
    key: str
    text: str
    row: str = ""

    def corrections(self, sheet: Sheet) -> Iterator[Correction]:
        table = sheet.row(self.row)[0].table if self.row else PAPERS
        column = sheet.column(table, self.key)
        assert column.parse
        try:
            parsed = column.parse(self.text.strip() or None)
        except ValueError as advice:
            raise ExtractorError(f"{column.header}: {advice}.") from None
        for key, value in (parsed if isinstance(parsed, Cells) else {self.key: parsed}).items():
            is_typed = key == self.key
            cell: Cell = (self.text.strip(" ;") or None) if is_typed else value
            yield _correction(
                sheet,
                key,
                self.row,
                header=column.header,
                cell=cell,
                value=value,
                replaced=comparable(sheet.text(table, key, self.row)) if is_typed else None,
                is_implied=not is_typed,
                renamed=None if self.row else _renamed(sheet, key, value),
            )


def _renamed(sheet: Sheet, key: str, entries: Any) -> dict[str, str] | None:
    """For the list of benchmarks: its earlier renamings, and any new ones."""
    if key != BENCHMARKS or not sheet.tables.schema.has_paper_fields:
        return None
    old = [entry["name"] for entry in (sheet.record["fields"] or {}).get("benchmarks", [])]
    new = [entry["name"] for entry in entries or []]
    earlier = sheet.corrections.at(Place(sheet.record["id"], key))
    return after_renamings(earlier, renames(old, new), new)


@dataclass
class AddFigure:
    """The one in a selection, whose ends count code points."""

    kind: Literal["add"]
    start: int
    end: int

    def corrections(self, sheet: Sheet) -> Iterator[Correction]:
        if not sheet.tables.schema.has_paper_fields:
            raise ExtractorError("With this schema, rows are added in the workbook.")
        paper, row_list = sheet.record["id"], sheet.tables.row_lists[RESULTS]
        text, is_a_gain = self._figure_in(sheet.record["abstract"])
        try:
            values: dict[str, Any] = dict(parse_value(text))
        except ValueError as advice:
            raise ExtractorError(f"'{text}': {advice}.") from None
        if is_a_gain:
            values[FIELD + "direction"] = "better"
        values[TYPE] = "gain" if is_a_gain else "score"
        used = {place.row for place in sheet.corrections.places_of(paper)}
        subjects = [
            row_list.subject(row.item) for each, row in sheet.rows.values() if each is row_list
        ]
        field = "reported_gains" if is_a_gain else "reported_scores"
        name, anchor = new_row(row_list, paper, field, values, used, subjects)
        headers = {column.key: column.header for column in sheet.tables.get(RESULTS).columns}
        for key, value in values.items():
            place = Place(paper, key, RESULTS, name)
            header, cell = headers.get(key, "Value"), text if key == VALUE else value
            added = Correction(
                **place._asdict(), header=header, cell=cell, value=value, replaced="", anchor=anchor
            )
            yield added.following([])

    def _figure_in(self, abstract: str) -> tuple[str, bool]:
        """As it would be typed under Value, and whether it reads as a gain."""
        plain = PlainText(abstract)

        def fit(reading: Reading) -> tuple[int, int]:
            """The most of the selection, and of those the shortest: a number before its range."""
            start, end = plain.raw_span(reading.span)
            return min(end, self.end) - max(start, self.start), start - end

        reading = max(read_figures(plain.text), key=fit, default=None)
        if not reading or fit(reading)[0] <= 0:
            raise ExtractorError("Select a number, such as 4.5%.")
        measure = MEASURE.match(plain.text, reading.end) if reading.unit == "other" else None
        numbers = "-".join(f"{n:.15g}" for n in (reading.value, reading.high) if n is not None)
        sign = "-" if plain.text[reading.start] in "-–" else ""
        unit = measure[0] if measure else UNIT_SIGNS.get(reading.unit, "")
        bound = BOUNDS.get(read_bound(plain.text, reading), "")
        follows_by = bool(_BEFORE_A_GAIN.search(plain.text[: reading.start]))
        is_a_gain = follows_by or reading.unit in ("times", "points")
        return f"{bound} {sign}{numbers}{unit}".strip(), is_a_gain


@dataclass
class Remove:
    kind: Literal["remove"]
    row: str

    def corrections(self, sheet: Sheet) -> Iterator[Correction]:
        row_list, row = sheet.row(self.row)
        saw = ids_of(sheet.corrections.on_row(sheet.record["id"], self.row))
        was = str(row.item.get(row_list.lead.name))
        yield _correction(
            sheet,
            REMOVED,
            self.row,
            header="Row",
            cell="(deleted)",
            value=True,
            replaced=was,
            saw=saw,
        )


@dataclass
class Settle:
    kind: Literal["settle"]
    path: str
    keeps_what_is_shown: bool

    def corrections(self, sheet: Sheet) -> Iterator[Correction]:
        if not (conflict := sheet.conflicts.get(self.path)):
            raise ExtractorError("That conflict is settled already.")
        yield (
            settlement(conflict)
            if self.keeps_what_is_shown
            else concession(conflict, sheet.corrections)
        )


Action = Annotated[Confirm | Type | AddFigure | Remove | Settle, Field(discriminator="kind")]
