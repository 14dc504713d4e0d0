"""Workbooks of format 1, whose hidden sheet has only headers and marks."""

from collections.abc import Iterator
from typing import Any

from extractor.records.corrections import EXTRA, FIELD, PAPERS, Correction, Corrections
from extractor.schema.tree import PAPER, Schema
from extractor.tables.catalogue import Extracted
from extractor.tables.old_corrections import OldHeaders, as_correction
from extractor.tables.workbook.cells import comparable, mark
from extractor.tables.workbook.sheet import SavedSheet
from extractor.tables.workbook.snapshot import Snapshot, WrittenSheet


def old_snapshot(lines: list[Any], schema: Schema) -> Snapshot | None:
    try:
        head, *rows = lines
        marks = {paper: joined.split(",") for paper, joined in rows}
        headers, built_in, sheets = head["columns"], set(head["built_in"]), dict(head["sheets"])
    except (LookupError, ValueError, TypeError, AttributeError):
        return None
    # The schema may have been changed since, by the very run that reads the workbook.
    if built_in == OldHeaders(PAPER).built_in.keys():
        schema = PAPER
    known = OldHeaders(schema)
    keys = {header: known.column(header).key for header in headers}
    for header in built_in - known.built_in.keys():
        keys[header] = FIELD + header.lower().replace(" ", "_")
    for header in keys.keys() & known.built_in.keys() - built_in:
        keys[header] = EXTRA + header
    by_key = {keys[header]: header for header in headers}
    papers = WrittenSheet("Papers", by_key, marks, has_only_marks=True)
    return Snapshot(schema.definition(), {PAPERS: papers}, sheets)


def corrections_shown_in(
    sheet: SavedSheet, extracted: Extracted, ours: Corrections
) -> Iterator[Correction]:
    """Format 1 carried none, so they are told from the cells: ours, and another copy's."""
    rows = {row.id.paper: row for row in sheet.rows if row.id and row.written}
    shown = set()
    for correction in ours.standing():
        row = rows.get(correction.paper)
        wordings = (correction.cell, extracted.cell(correction.place, ours))
        if not row or row.written.get(correction.key) in [mark(text) for text in wordings]:
            shown.add((correction.paper, correction.key))
            yield correction

    for paper, row in rows.items():
        edited = comparable(row.typed.get("edited")).split(", ")
        inputs = extracted.records[paper]["extra"] if paper in extracted.records else {}
        for key, column in sheet.columns.items():
            cell = row.typed.get(key)
            if (paper, key) in shown or key in row.changed or key in row.formulas:
                continue
            from_input = inputs.get(key.removeprefix(EXTRA))
            is_their_own = key.startswith(EXTRA) and cell is not None and from_input is None
            if column.parse and (is_their_own or column.header in edited):
                yield as_correction(paper, column, cell)
