"""What a person does on the page. Each becomes edits as it would in the workbook."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from extractor.edits.amounts import UNIT_SIGNS
from extractor.edits.editor import Editor, Typing
from extractor.edits.events import Anchor, Place
from extractor.edits.values import checked_against
from extractor.errors import ExtractorError
from extractor.grounding.bounds import read_bound
from extractor.grounding.figures import MEASURE, Reading, read_figures
from extractor.markup import PlainText
from extractor.records.keys import CHECKED_TABLE, COMPLETE, FIELD, PAPERS, RESULTS, TYPE, VALUE
from extractor.records.rows import CHARACTERS_BEFORE, id_by_place
from extractor.reviewing.paper_view import PaperView
from extractor.tables.wording import BOUNDS
from extractor.workbook.cells import comparable

_BEFORE_A_GAIN = re.compile(
    r"(?:\bby|\+|(?:gain|improvement|speed-?up|reduction)s? of)[^.,;\d]{0,16}$"
)


def _place(view: PaperView, row: str = "") -> Place:
    """`row` is empty for the paper's row in Papers."""
    return Place(view.record["id"], "", view.row(row)[0].table if row else PAPERS, row)


def _typing(view: PaperView, table: str, key: str, text: str, replaced: str = "") -> Typing:
    column = view.column(table, key)
    try:
        typing = column.typing(text.strip() or None, comparable(replaced))
    except ValueError as advice:
        raise ExtractorError(f"{column.header}: {advice}.") from None
    return typing._replace(cell=text.strip(" ;") or None)


@dataclass
class Confirm:
    kind: Literal["confirm"]
    path: str = ""  # of a field, or of a list that may lack a row
    row: str = ""

    def do(self, view: PaperView, editor: Editor) -> None:
        """Nothing for a field that has no answer yet, which would otherwise stay empty for good."""
        record = view.record
        if self.row:
            row = view.row(self.row)[1]
            editor.confirm_row(_place(view, row.id), checked_against(row, record["abstract"]))
        elif self.path in view.gaps:
            dismissed = Typing(
                COMPLETE + self.path, "Figures", "(complete)", record["doubts"][self.path]
            )
            editor.confirm_cell(_place(view), dismissed)
        elif record["status"] == "ok" and self.path not in record["missing"]:
            column = view.column(PAPERS, FIELD + self.path)
            text, value = view.text(PAPERS, column.key), (record["fields"] or {}).get(self.path)
            editor.confirm_cell(
                _place(view), Typing(column.key, column.header, text or None, value)
            )


@dataclass
class Type:
    kind: Literal["type"]
    key: str
    text: str
    row: str = ""

    def do(self, view: PaperView, editor: Editor) -> None:
        place = _place(view, self.row)
        view.column(place.table, self.key)
        shown = view.text(place.table, self.key, self.row)
        typing = _typing(view, place.table, self.key, self.text, shown)
        numeric = {
            FIELD + n.name for n in view.tables.schema.fields if n.type == "number" and not n.many
        }
        if self.key in numeric and not self.row and typing.value:
            typing = typing._replace(value=_number(typing))
        editor.type(place, [typing])


def _number(typing: Typing) -> float:
    if not re.fullmatch(r"[-+]?\d*\.?\d+", typing.value):
        raise ExtractorError(f"{typing.header}: type a number, such as 70 or 0.5.")
    return float(typing.value) if "." in typing.value else int(typing.value)


@dataclass
class Take:
    """One more line of a table holds the paper's own results. The numbers come from its cells."""

    kind: Literal["take"]
    grid: int
    is_turned: bool
    method: int | None = None
    measure: int | None = None

    def do(self, view: PaperView, editor: Editor) -> None:
        record, results = view.record, view.tables.row_lists[RESULTS]
        for row in view.table(self.grid, self.is_turned).taking(self.method, self.measure):
            place = Place(record["id"], "", RESULTS, id_by_place(row, record, results))
            editor.take(place, Anchor.of(row, ""))


@dataclass
class ConfirmTable:
    """It has the results that are shown and no others, whatever a later model finds."""

    kind: Literal["confirm table"]
    grid: int

    def do(self, view: PaperView, editor: Editor) -> None:
        if self.grid not in view.table_numbers:
            raise ExtractorError("There is no such table.")
        for row in view.table(self.grid).rows.values():
            if not (row.is_checked or editor.has_removed(row.id)):
                editor.confirm_row(_place(view, row.id), checked_against(row, ""))
        found = view.record["tables"][self.grid - 1]
        checked = Typing(CHECKED_TABLE + found["id"], f"Table {found['table']}", "(checked)", True)
        editor.confirm_cell(_place(view), checked)


@dataclass
class AddFigure:
    """The one in a selection, whose ends count code points."""

    kind: Literal["add"]
    start: int
    end: int

    def do(self, view: PaperView, editor: Editor) -> None:
        if not view.tables.schema.has_paper_fields:
            raise ExtractorError("With this schema, rows are added in the workbook.")
        abstract = view.record["abstract"]
        text, is_a_gain, start = self._figure_in(abstract)
        if any(row.at == start for _, row in view.rows.values()):
            raise ExtractorError("That figure is in the list already.")
        cells = {VALUE: text, TYPE: "gain" if is_a_gain else "score"}
        if is_a_gain:
            cells[FIELD + "direction"] = "better"
        typings = [_typing(view, RESULTS, key, cell) for key, cell in cells.items()]
        before = abstract[max(0, start - CHARACTERS_BEFORE) : start]
        editor.add(view.record["id"], RESULTS, typings, before=before)

    def _figure_in(self, abstract: str) -> tuple[str, bool, int]:
        """As it would be typed under Value, whether it reads as a gain, and where it starts."""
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
        return f"{bound} {sign}{numbers}{unit}".strip(), is_a_gain, plain.raw_span(reading.span)[0]


@dataclass
class Remove:
    kind: Literal["remove"]
    row: str

    def do(self, view: PaperView, editor: Editor) -> None:
        editor.remove(_place(view, self.row))


@dataclass
class Settle:
    kind: Literal["settle"]
    path: str
    keeps_what_is_shown: bool

    def do(self, view: PaperView, editor: Editor) -> None:
        if not (conflict := view.conflicts.get(self.path)):
            raise ExtractorError("That conflict is settled already.")
        editor.settle(conflict, self.keeps_what_is_shown)


Action = Annotated[
    Confirm | Type | Take | ConfirmTable | AddFigure | Remove | Settle, Field(discriminator="kind")
]
