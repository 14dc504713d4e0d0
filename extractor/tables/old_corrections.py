"""Corrections of format 1, which knew a column only by its header."""

from collections.abc import Iterator
from dataclasses import dataclass

from extractor.paper import Cell
from extractor.records.corrections import EXTRA, FIELD, Correction
from extractor.schema.tree import PAPER, Schema
from extractor.tables.aliases import Aliases
from extractor.tables.papers import ABSTRACT_SOURCE, CITATION_KEY, DOUBTS, PaperColumns, own_column
from extractor.tables.table import Column


@dataclass
class OldCorrection:
    id: str
    column: str
    value: Cell


class OldHeaders:
    def __init__(self, schema: Schema) -> None:
        columns = PaperColumns(schema, Aliases()).built_in
        newer = (CITATION_KEY.key, ABSTRACT_SOURCE.key, DOUBTS)
        self.built_in = {column.header: column for column in columns if column.key not in newer}

    def column(self, header: str) -> Column:
        name = header.removesuffix(" (input)")
        return self.built_in.get(header) or own_column(
            name if name in self.built_in else header, header
        )


def as_correction(paper: str, column: Column, cell: Cell) -> Correction:
    value = column.parse(cell) if column.parse else None
    typed = Correction(paper=paper, header=column.header, cell=cell, key=column.key, value=value)
    return typed.following([])


def migrated(old: list[OldCorrection], schema: Schema) -> Iterator[Correction]:
    """A header meant this schema's column, or the built-in one's once the user went back to it."""
    current, built_in = OldHeaders(schema), OldHeaders(PAPER)
    for line in old:
        column, dormant = current.column(line.column), built_in.column(line.column)
        if column.parse:
            yield as_correction(line.id, column, line.value)
        if column.key.startswith(EXTRA) and dormant.key.startswith(FIELD):
            yield as_correction(line.id, dormant, line.value)
