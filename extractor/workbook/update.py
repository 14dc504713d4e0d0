"""Writing papers.xlsx.

A workbook that someone has saved is updated in place, so that their order, colours, formulas,
columns and sheets stay without our having to understand them.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from extractor.edits.events import Undo
from extractor.edits.fold import Folded
from extractor.edits.seen import seen_in
from extractor.errors import ExtractorError
from extractor.records.keys import ABSTRACT, BENCHMARKS, EXTRA, FIELD, PAPERS, TYPE, VALUE
from extractor.tables.catalogue import Tables
from extractor.tables.conflicts import conflicts_table
from extractor.tables.fields import header_for
from extractor.tables.papers import DOUBTS
from extractor.tables.table import Column, Table
from extractor.tables.writers.xlsx import add_sheet, new_workbook, sheet_title
from extractor.workbook.cells import mark_of_rows
from extractor.workbook.saved import SavedWorkbook
from extractor.workbook.sheet import ROW
from extractor.workbook.snapshot import Snapshot, write_snapshot
from extractor.workbook.update_sheet import SheetUpdate

_PAPERS_IN_FRONT = [
    FIELD + name for name in ("method_name", "task", "benchmarks", "reported_gains")
]
_RESULTS_IN_FRONT = ["label", BENCHMARKS, TYPE, VALUE, FIELD + "unit", FIELD + "metric"]
_AS_USUAL = {"status": "ok", "source": "Abstract"}


def write_workbook(
    saved: SavedWorkbook | None,
    tables: Tables,
    folded: Folded,
    undos: list[Undo],
    hidden: Mapping[str, list[str]],
    path: Path,
) -> str:
    """`hidden` has the keys of the columns to hide, by table. Returns the snapshot's id."""
    if saved and saved.cannot_be_kept:
        raise ExtractorError(
            f"{' and '.join(saved.cannot_be_kept)} would be lost; move that to another workbook"
        )
    book = saved.book if saved else new_workbook()
    active = book.active.title if saved and book.active else "Papers"
    earlier = saved.snapshot if saved else Snapshot()
    snapshot = Snapshot(
        tables.schema.definition(), undos=[replace(undo, source="", copy="") for undo in undos]
    )

    editable = [_laid_out(tables, name) for name in (PAPERS, *tables.row_lists)]
    rebuilt = [tables.get(name) for name in tables.names[len(editable) :]]
    if folded.conflicts:
        rebuilt.append(conflicts_table(folded.conflicts))
    titles = [sheet_title(table.name) for table in editable + rebuilt]
    ours = {*earlier.rebuilt, *(written.title for written in earlier.editable.values())}
    for title in (ours - set(titles)) & set(book.sheetnames):
        if title in earlier.rebuilt:
            _make_way(title, book, saved)
        else:
            del book[title]

    for table in editable:
        sheet = saved.sheets.get(table.name) if saved else None
        if sheet:
            place = sheet.sheet
        else:
            title = sheet_title(table.name)
            place = book.create_sheet(title, _make_way(title, book, saved))
        update = SheetUpdate(place, sheet, table)
        snapshot.editable[table.name] = update.write(
            folded, hidden.get(table.name, []), _saying_nothing(table)
        )
        if saved:
            for change in update.shifts:
                saved.drawings.follow(place, change)
    for table in rebuilt:
        sheet = add_sheet(book, table, _make_way(sheet_title(table.name), book, saved))
        top_row = [*table.headers, table.note or None]
        snapshot.rebuilt[sheet.title] = mark_of_rows([top_row, *table.rows])

    snapshot.carry(seen_in(folded, tables.schema))
    snapshot_id = write_snapshot(snapshot, book)
    _select_only(active if active in book else "Papers", book)
    book.properties.lastModifiedBy = None  # or the next person's edits could get this one's name
    if saved:
        saved.drawings.save(book, path)
    else:
        book.save(path)
    return snapshot_id


def _laid_out(tables: Tables, name: str) -> Table:
    """In the order of a new sheet: what people edit or added stands where they can see it."""
    table = tables.get(name)
    keys = [column.key for column in table.columns]
    own = [key for key in keys if key.startswith(EXTRA)]
    if name == PAPERS:
        columns = tables.paper_columns
        from_inputs = [key for key in own if key.removeprefix(EXTRA) in tables.from_inputs]
        added = [column.key for column in columns.fields if columns.is_added_by_the_schema(column)]
        added += [key for key in own if key not in from_inputs]
        fields = [column.key for column in columns.fields]
        front = ["title", *fields, *added]
        if tables.schema.has_paper_fields:
            front = [*_PAPERS_IN_FRONT, *added, FIELD + "reported_scores", "title"]
        return table.only(list(dict.fromkeys([*front, *fields, *own, DOUBTS, *keys])))

    front = keys[: keys.index("sentence")]
    if tables.row_lists[name].is_results:
        front = _RESULTS_IN_FRONT + [key for key in front if key != "figure"] + ["id"]
    table = table.only(list(dict.fromkeys([*front, *own, DOUBTS, "edited", *keys])))
    rows = [[*cells, name.row] for cells, name in zip(table.rows, table.ids, strict=True)]
    row = replace(ROW, header=header_for(ROW.header, table.headers, " id"))
    return replace(table, columns=[*table.columns, row], rows=rows)


def _saying_nothing(table: Table) -> list[str]:
    """The keys of the columns that are put out of sight. Those that people look for stay."""

    def is_looked_for(column: Column) -> bool:
        if table.name != PAPERS:
            return bool(column.parse or column.key == "id") and column.key != FIELD + "high"
        return column.key in (*_PAPERS_IN_FRONT, ABSTRACT) or column.key.startswith(EXTRA)

    return [
        column.key
        for column in table.columns
        if table.rows and not is_looked_for(column)
        if all(cell in (None, _AS_USUAL.get(column.key)) for cell in table.cells(column.key))
    ]


def _make_way(title: str, book: Any, saved: SavedWorkbook | None) -> int | None:
    """Frees a title, and returns where its sheet stood. One that may hold their work is kept."""
    taken = next((name for name in book.sheetnames if name.casefold() == title.casefold()), None)
    if not taken or not saved:
        return None
    position: int = book.sheetnames.index(taken)
    if taken in saved.snapshot.rebuilt and taken not in saved.changed_rebuilt_sheets():
        del book[taken]
    else:
        book[taken].title = f"{title[:20]} (yours)"
    return position


def _select_only(title: str, book: Any) -> None:
    """With two sheets selected, Excel types into both."""
    book.active = book.sheetnames.index(title)
    for sheet in book.worksheets:
        sheet.sheet_view.tabSelected = sheet.title == title
