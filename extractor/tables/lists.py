"""Tables with a row for each object in a list: the results, and the like in own schemas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from extractor.grounding.sentences import sentence_at
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.keys import BENCHMARKS, FIELD, RESULTS, TYPE, VALUE
from extractor.records.record import Record
from extractor.records.rows import FIGURE_TYPES, TYPES_OF_ROWS, Row, RowList, rows_of
from extractor.schema.tree import Node
from extractor.tables.amounts import amount_columns, one_of
from extractor.tables.fields import (
    choices_of,
    header_for,
    in_words,
    parse_field,
    parse_names,
    show_field,
)
from extractor.tables.papers import DOUBTS, own_columns
from extractor.tables.survey import SurveyedPaper, reports_findings
from extractor.tables.table import Column, Look, RowId, Table, rows_for
from extractor.tables.wording import bounded_figure, shortened, source_of, title_of

FINDING = " (finding)"
LONGEST_TITLE = 70


class ListedRow(NamedTuple):
    """What these tables' columns show something of."""

    record: Record
    row: Row
    label: str
    benchmarks: Sequence[str] = ()  # under their merged names


def _sentence(listed: ListedRow) -> str | None:
    at = listed.row.at
    return None if at is None else plain(sentence_at(listed.record["abstract"], at))


def _type(listed: ListedRow) -> str:
    return TYPES_OF_ROWS[listed.row.field] + (FINDING if reports_findings(listed.record) else "")


def _is_edited(listed: ListedRow) -> str | None:
    in_the_row = {"method_name", "benchmarks"}.intersection(listed.record["corrected"])
    return "yes" if listed.row.edited or in_the_row else None


_TYPES = {word: word for word in FIGURE_TYPES.values()}
_DIRECTIONS = {"better": "better", "worse": "worse"}
_ID = Column("id", "ID", lambda listed: listed.record["id"], look=Look.CODE)
_AMOUNT = amount_columns(lambda listed: listed.row.values)
_SENTENCE = Column("sentence", "Sentence", _sentence, widest=90)
_SOURCE = Column("source", "Source", lambda listed: source_of(listed.row))
_DOUBTS = Column(DOUBTS, "Doubts", lambda listed: listed.row.doubt or None, widest=45)
# The other fields of a figure get their columns from the schema.
_CORE_OF_RESULTS = [
    Column(
        BENCHMARKS, "Benchmark", lambda listed: "; ".join(listed.benchmarks) or None, parse_names
    ),
    Column("label", "Method", lambda listed: listed.label),
    Column(
        TYPE,
        "Type",
        show=_type,
        parse=one_of(_TYPES, also={word + FINDING: word for word in _TYPES}, empty=None),
        choices=tuple(_TYPES),
    ),
    Column("figure", "Figure", lambda listed: bounded_figure(listed.row.values)),
    Column(
        FIELD + "direction",
        "Direction",
        show=lambda listed: listed.row.values.get("direction"),
        parse=one_of(_DIRECTIONS, also={}, empty=None),
        choices=tuple(_DIRECTIONS),
    ),
]


def results_table(papers: list[SurveyedPaper], row_list: RowList, on: Sequence[str]) -> Table:
    """Of the figures `on` any of those benchmarks, if there are any."""
    rows = [
        ListedRow(paper.record, figure.row, paper.label, figure.benchmarks_in_full)
        for paper in papers
        for figure in paper.figures
        if not on or set(on).intersection(figure.benchmarks)
    ]
    rows.sort(key=lambda listed: (not listed.benchmarks, "; ".join(listed.benchmarks).casefold()))
    edited = Column("edited", "Edited", _is_edited)
    after = [*_AMOUNT, _SENTENCE, _ID, edited, _DOUBTS]
    nodes = [n for n in row_list.nodes if n.name not in ("figure", "benchmarks", "direction")]
    main = _CORE_OF_RESULTS + _field_columns(nodes, _CORE_OF_RESULTS + after)
    notes = {name for listed in rows for name in listed.row.extra}  # a user's Source keeps its name
    source = replace(_SOURCE, header=header_for(_SOURCE.header, notes, " in the paper"))
    table = _table(RESULTS, [*main, source, *after], rows)
    sources = [_SOURCE] if any(paper.record["tables"] for paper in papers) else []
    table.brief = tuple(column.key for column in (*main, *sources, edited))
    table.note = (
        "A gain is a difference or ratio; a score is a level. A finding may be about other models."
    )
    return table


def list_table(records: list[Record], row_list: RowList) -> Table:
    rows = [
        ListedRow(record, row, shortened(title_of(record), LONGEST_TITLE))
        for record in records
        for row in rows_of(record, row_list)
    ]
    title = Column("label", "Title", lambda listed: listed.label, widest=42)
    edited = Column("edited", "Edited", lambda listed: "yes" if listed.row.edited else None)
    after = [*(_AMOUNT if row_list.has_figure else []), _SENTENCE, edited, _DOUBTS]
    fields = _field_columns(row_list.nodes, [_ID, title, *after])
    table = _table(row_list.table, [_ID, title, *fields, *after], rows)
    table.brief = tuple(column.key for column in (title, *fields))
    return table


def _field_columns(nodes: Sequence[Node], beside: list[Column]) -> list[Column]:
    taken = {"Row", *(column.header for column in beside)}
    return [_field_column(node, header_for(in_words(node.name), taken)) for node in nodes]


def _field_column(node: Node, header: str) -> Column:
    def show(listed: ListedRow) -> Cell:
        return show_field(node, listed.row.values)

    if node.type == "figure":  # it is written from Value and Unit
        return Column("figure", header, show)
    return Column(FIELD + node.name, header, show, partial(parse_field, node), choices_of(node))


def _table(name: str, built_in: list[Column], rows: list[ListedRow]) -> Table:
    names = (name for listed in rows for name in listed.row.extra)
    columns = built_in + own_columns(names, built_in, lambda listed: listed.row.extra)
    ids = [RowId(listed.record["id"], listed.row.id) for listed in rows]
    doubtful = [(row, VALUE) for row, listed in zip(ids, rows, strict=True) if listed.row.doubt]
    return Table(name, columns, rows_for(rows, columns), ids, doubtful=doubtful)
