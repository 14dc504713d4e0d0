"""An editable sheet as someone saved it: where each column and row now is, and what changed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from typing import Any

from openpyxl.utils import get_column_letter

from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.records.keys import EXTRA, PAPERS
from extractor.tables.table import Column, Look, RowId
from extractor.workbook.cells import as_typed, comparable, grid_of, mark
from extractor.workbook.snapshot import WrittenSheet

HEADER_SEARCH_ROWS = 30
ROW = Column("row", "Row", look=Look.CODE)  # where a paper has several: which one this is


def as_written(column: Column, value: Any) -> str:
    """What the snapshot keeps of a cell. An id is needed again, although it cannot be edited."""
    return comparable(value) if column.parse or column.look is Look.CODE else mark(value)


@dataclass(slots=True)
class SavedRow:
    number: int
    cells: dict[str, Any]  # openpyxl's, by the column's key, like the next three
    typed: dict[str, Cell] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)  # empty for a row that we did not write
    changed: dict[str, str] = field(default_factory=dict)  # the new text or mark
    formulas: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)  # not understood, and so left as typed
    id: RowId | None = None  # None while it is no row of a table


class SavedSheet:
    """Raises ExtractorError, with a cause, for a sheet that must be left alone."""

    def __init__(
        self,
        name: str,
        sheet: Any,
        written: WrittenSheet,
        built_in: list[Column],
        results: Callable[[], Any],
    ) -> None:
        """`results` gives the same sheet with what its formulas came to."""
        self.name, self.sheet, self.written, self._results = name, sheet, written, results
        self.identity = "id" if name == PAPERS else ROW.key
        self.grid = grid_of(sheet)
        self.header_row = self._find_header_row()
        self.body = {row: cells for row, cells in self.grid.items() if row > self.header_row}

        self.columns: dict[str, Column] = {}  # by key, like the next
        self.positions: dict[str, int] = {}
        self._place_columns({column.key: column for column in (*built_in, ROW)})
        self.rows = [row for number in self.body if (row := self._read_row(number)).typed]
        self._identify_rows()
        self.renamed = self._renamed_columns()  # the new key by the old
        for row in self.rows:
            row.written |= {
                new: row.written[old] for old, new in self.renamed.items() if row.written
            }
            self._find_changes(row)

    def _find_header_row(self) -> int:
        for number, cells in islice(self.grid.items(), HEADER_SEARCH_ROWS):
            if any(comparable(cell.value) == "ID" for cell in cells.values()):
                return number
        raise ExtractorError(f"its {self.sheet.title} sheet has no ID column; put it back")

    def _place_columns(self, built_in: dict[str, Column]) -> None:
        keys = {comparable(header): key for key, header in self.written.headers.items()}
        twins: dict[str, list[int]] = {"ID": []}  # first, as the others are matched by id
        for number, cell in sorted(self.grid[self.header_row].items()):
            twins.setdefault(comparable(cell.value), []).append(number)
        twins.pop("", None)
        for header, numbers in twins.items():
            key = keys.get(header, EXTRA + header)
            column = built_in.get(key) or _unknown_column(key, header)
            # Of columns with one header, the one most like what we wrote keeps it.
            if len(numbers) > 1:
                numbers.sort(key=partial(self._likeness, column), reverse=True)
            self.columns[key], self.positions[key] = column, numbers[0]
            names = (f"{header} (yours{f' {n}' if n > 1 else ''})" for n in count(1))
            for number in numbers[1:]:
                name = next(name for name in names if name not in twins)
                self.columns[EXTRA + name] = _unknown_column(EXTRA + name, name)
                self.positions[EXTRA + name] = number

    def _likeness(self, column: Column, number: int) -> int:
        if column.key not in self.written.headers:
            return 0
        place = list(self.written.headers).index(column.key)
        written = {cells[place] for cells in self.written.rows.values()}
        values = (cells[number].value for cells in self.body.values() if number in cells)
        return sum(as_written(column, value) in written for value in values)

    def _read_row(self, number: int) -> SavedRow:
        cells = self.body[number]
        row = SavedRow(number, {key: cells[n] for key, n in self.positions.items() if n in cells})
        for key, cell in row.cells.items():
            value = as_typed(cell)
            if cell.data_type == "f":
                row.formulas.add(key)
                result = as_typed(self._results().cell(number, cell.column))
                value = value if result is None else result
            if value is not None:
                row.typed[key] = value
        return row

    def _identify_rows(self) -> None:
        """Copies of a paper's row are all that paper's. A copy of a figure's is a new figure."""
        keys = list(self.written.headers)
        claims: dict[str, list[SavedRow]] = {}
        for row in self.rows:
            claims.setdefault(comparable(row.typed.get(self.identity)), []).append(row)
        unnamed = claims.pop("", [])
        for name, cells in self.written.rows.items():
            written = dict(zip(keys, cells, strict=False))
            rows = claims.get(name, [])
            if self.name != PAPERS:
                rows = rows or [
                    r for r in unnamed if not r.written and self._lost_its_id(r, written)
                ]
                if len(rows) > 1:
                    rows = [max(rows, key=partial(self._cells_as_written, written=written))]
            for row in rows:
                row.written = dict(written)
                row.id = RowId(name) if self.name == PAPERS else RowId(written["id"], name)

    def _lost_its_id(self, row: SavedRow, written: dict[str, str]) -> bool:
        """Its Row cell was cleared, but it has cells that only we fill in."""
        if comparable(row.typed.get("id")) != written["id"]:
            return False
        ours = [key for key in ("figure", "sentence") if key in written and key in self.columns]
        return any(key in row.typed for key in ours) and all(
            mark(row.typed.get(key)) == written[key] for key in ours
        )

    def _cells_as_written(self, row: SavedRow, written: dict[str, str]) -> int:
        return sum(
            as_written(column, row.typed.get(key)) == written.get(key, "")
            for key, column in self.columns.items()
        )

    def _renamed_columns(self) -> dict[str, str]:
        """A column of the user's that is gone, and a new one with its values or in its place."""
        written_keys = list(self.written.headers)
        new_keys = [key for key in self.columns if key not in written_keys]
        renamed = {}
        for old in self.missing_columns():
            if not old.startswith(EXTRA):
                continue
            filled = [row for row in self.rows if row.written.get(old)]
            kept = Counter(
                key
                for row in filled
                for key in new_keys
                if as_written(self.columns[key], row.typed.get(key)) == row.written[old]
            )
            fitting = [key for key, same in kept.most_common(1) if 2 * same >= len(filled)]
            fitting += [k for k in new_keys if self.positions[k] == written_keys.index(old) + 1]
            if fitting:
                renamed[old] = fitting[0]
                new_keys.remove(fitting[0])
        return renamed

    def missing_columns(self) -> list[str]:
        return [key for key in self.written.headers if key not in self.columns]

    def _is_hidden(self, key: str) -> bool:
        return bool(self.sheet.column_dimensions[get_column_letter(self.positions[key])].hidden)

    def still_put_away(self) -> set[str]:
        return {
            key for key in self.written.put_away if key in self.positions and self._is_hidden(key)
        }

    def hidden_columns(self) -> set[str]:
        """The keys of those that the user hid. On a hidden sheet, those are all of their own."""
        is_visible = self.sheet.sheet_state == "visible"
        return {
            key
            for key in self.positions.keys() - self.written.put_away
            if self._is_hidden(key) or (key.startswith(EXTRA) and not is_visible)
        }

    def missing_rows(self) -> list[str]:
        present = {row.id.row or row.id.paper for row in self.rows if row.id}
        return [name for name in self.written.rows if name not in present]

    def _find_changes(self, row: SavedRow) -> None:
        for key, column in self.columns.items():
            value, written = row.typed.get(key), row.written.get(key, "")
            # A formula has no result from our saving it until a spreadsheet has it open.
            awaits_its_result = key in row.formulas and written and str(value).startswith("=")
            if not awaits_its_result and (now := as_written(column, value)) != written:
                row.changed[key] = now


def _unknown_column(key: str, header: str) -> Column:
    """The user's own, or a field of a schema that is no longer known."""
    return Column(key, header, parse=lambda cell: cell)
