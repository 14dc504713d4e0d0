"""Tables with a row for each object in a list: the results, and the like in own schemas."""

from functools import partial
from typing import Any, TypedDict

from extractor.grounding.sentences import sentence_at
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.corrections import BENCHMARKS, FIELD, TYPE
from extractor.records.record import Record
from extractor.records.rows import FIGURE_TYPES, RESULTS, Row, RowList, rows_of
from extractor.schema.tree import Node
from extractor.tables.amounts import VALUE, amount_columns, one_of
from extractor.tables.fields import (
    choices_of,
    header_for,
    in_words,
    parse_field,
    parse_names,
    parse_text,
    show_field,
)
from extractor.tables.papers import DOUBTS, own_columns
from extractor.tables.survey import LONGEST_LABEL, SurveyedPaper, reports_findings
from extractor.tables.table import Column, Look, RowId, Table, rows_for
from extractor.tables.wording import bounded_figure, shortened, title_of

FINDING = " (finding)"


class Line(TypedDict):
    """The subject of these tables' columns."""

    record: Record
    row: Row
    extra: dict[str, Cell]
    label: str
    benchmarks: list[str]  # under their merged names
    is_finding: bool


def _item(line: Line) -> dict[str, Any]:
    return line["row"].item


def _sentence(line: Line) -> str | None:
    at = line["row"].at
    return None if at is None else plain(sentence_at(line["record"]["abstract"], at))


def _type(line: Line) -> str:
    return FIGURE_TYPES[line["row"].field] + (FINDING if line["is_finding"] else "")


def _is_edited(line: Line) -> str | None:
    shown = {"method_name", "benchmarks"}
    return "yes" if line["row"].edited or shown & set(line["record"]["corrected"]) else None


def _phrase(name: str) -> Column:
    def show(line: Line) -> str | None:
        return plain(_item(line).get(name) or "") or None

    return Column(FIELD + name, in_words(name), show, lambda cell: parse_text(cell) or None)


_TYPES = {word: word for word in FIGURE_TYPES.values()}
_DIRECTIONS = {"better": "better", "worse": "worse"}
_ID = Column("id", "ID", lambda line: line["record"]["id"], look=Look.CODE)
_SENTENCE = Column("sentence", "Sentence", _sentence, widest=90)
_DOUBTS = Column(DOUBTS, "Doubts", lambda line: line["row"].doubt or None, widest=45)
RESULT_COLUMNS = [
    Column(
        BENCHMARKS,
        "Benchmark",
        show=lambda line: "; ".join(line["benchmarks"]) or None,
        parse=parse_names,
    ),
    Column("label", "Method", lambda line: line["label"]),
    Column(
        TYPE,
        "Type",
        show=_type,
        parse=one_of(_TYPES, also={word + FINDING: word for word in _TYPES}, empty=None),
        choices=tuple(_TYPES),
    ),
    Column("figure", "Figure", lambda line: bounded_figure(_item(line))),
    Column(
        FIELD + "direction",
        "Direction",
        show=lambda line: _item(line).get("direction"),
        parse=one_of(_DIRECTIONS, also={}, empty=None),
        choices=tuple(_DIRECTIONS),
    ),
    _phrase("metric"),
    _phrase("baseline"),
    *amount_columns(_item),
    _SENTENCE,
    _ID,
    Column("edited", "Edited", _is_edited),
    _DOUBTS,
]


def results_table(papers: list[SurveyedPaper]) -> Table:
    lines = [
        Line(
            record=paper.record,
            row=figure.row,
            extra=figure.row.extra,
            label=paper.label,
            benchmarks=figure.benchmarks,
            is_finding=reports_findings(paper.record),
        )
        for paper in papers
        for figure in paper.figures
    ]
    lines.sort(key=lambda line: (not line["benchmarks"], "; ".join(line["benchmarks"]).casefold()))
    table = _table(RESULTS, RESULT_COLUMNS, lines)
    table.note = (
        "A gain is a difference or ratio; a score is a level. A finding may be about other models."
    )
    shown = ("Benchmark", "Method", "Type", "Figure", "Direction", "Metric", "Baseline", "Edited")
    table.brief = tuple(column.key for column in RESULT_COLUMNS if column.header in shown)
    return table


def list_table(records: list[Record], row_list: RowList) -> Table:
    lines = [
        Line(
            record=record,
            row=row,
            extra=row.extra,
            label=shortened(title_of(record), LONGEST_LABEL),
            benchmarks=[],
            is_finding=False,
        )
        for record in records
        for row in rows_of(record, row_list)
    ]
    amounts = amount_columns(_item) if row_list.has_figure else []
    title = Column("label", "Title", lambda line: line["label"], widest=42)
    edited = Column("edited", "Edited", lambda line: "yes" if line["row"].edited else None)
    taken = {column.header for column in (_ID, title, *amounts, _SENTENCE, edited, _DOUBTS)} | {
        "Row"
    }
    fields = [_field_column(node, taken) for node in row_list.nodes]
    columns = [_ID, title, *fields, *amounts, _SENTENCE, edited, _DOUBTS]
    table = _table(row_list.table, columns, lines)
    table.brief = tuple(column.key for column in (title, *fields))
    return table


def _field_column(node: Node, taken: set[str]) -> Column:
    header = header_for(in_words(node.name), taken)

    def show(line: Line) -> Cell:
        return show_field(node, _item(line))

    if node.type == "figure":  # it is written from Value and Unit
        return Column("figure", header, show)
    return Column(FIELD + node.name, header, show, partial(parse_field, node), choices_of(node))


def _table(name: str, built_in: list[Column], lines: list[Line]) -> Table:
    columns = built_in + own_columns((key for line in lines for key in line["extra"]), built_in)
    ids = [RowId(line["record"]["id"], line["row"].id) for line in lines]
    doubtful = [(row, VALUE) for row, line in zip(ids, lines, strict=True) if line["row"].doubt]
    return Table(name, columns, rows_for(lines, columns), ids, doubtful=doubtful)
