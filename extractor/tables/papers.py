"""The papers table, for any schema."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.citations import is_a_citation_key
from extractor.records.keys import EXTRA, FIELD, PAPERS, TABLE_RESULTS, corrected_name
from extractor.records.record import Record
from extractor.records.rows import FIGURE_TYPES
from extractor.schema.tree import PAPER, Node, Schema
from extractor.tables.aliases import Aliases
from extractor.tables.fields import (
    choices_of,
    header_for,
    in_words,
    parse_field,
    parse_names,
    parse_text,
    show_field,
)
from extractor.tables.table import Column, Look, RowId, Table, rows_for
from extractor.tables.wording import figure_in_full, title_of

INTRODUCED = " (introduced)"
DOUBTS = "doubts"  # the key of that column, here and in the tables of lists
# What people come for goes first.
PAPER_FIELDS = ("task", "kind", "method_name", "benchmarks", *FIGURE_TYPES, "baselines")
MAIN_FIELDS = ("task", "method_name", "benchmarks", *FIGURE_TYPES)


def _title(record: Record) -> Cell:
    return record["title"] if "title" in record["corrected"] else title_of(record) or None


def _parse_year(cell: Cell) -> int | str | None:
    text = parse_text(cell)
    return int(text) if text.isdecimal() else text or None


def _parse_key(cell: Cell) -> str:
    if not is_a_citation_key(key := parse_text(cell)):
        raise ValueError("a key is one word, with no comma, brace, quote or any of %#~\\")
    return key


def _detail(key: str, header: str, look: Look = Look.ONE_LINE) -> Column:
    return Column(key, header, lambda record: record[key] or None, parse_text, look=look)


ID = Column("id", "ID", lambda record: record["id"], look=Look.CODE)
TITLE = Column("title", "Title", _title, parse_text, look=Look.ONE_LINE, widest=50)
ABSTRACT = Column("abstract", "Abstract", lambda r: r["abstract"] or None, look=Look.ONE_LINE)
ABSTRACT_SOURCE = Column(
    "abstract_source", "Abstract from", lambda r: r["abstract_source"] or None, look=Look.ONE_LINE
)
CITATION_KEY = Column(
    "citation_key",
    "Citation key",
    lambda record: record["citation_key"],
    _parse_key,
    look=Look.CODE,
)


def _tables(record: Record) -> str | None:
    """Accounts for each table of its PDF."""
    counts = Counter(result["table"] for result in record[TABLE_RESULTS])
    found = dict.fromkeys(table["table"] for table in record["tables"])
    read = {table["table"] for table in record["tables"] if table["is_read"]}
    parts = {
        "Own results in": [f"{number} ({counts[number]})" for number in found if counts[number]],
        "None found in": [number for number in found if number in read and not counts[number]],
        "No figures read in": [number for number in found if number not in read | counts.keys()],
    }
    said = [f"{what} {', '.join(numbers)}." for what, numbers in parts.items() if numbers]
    return " ".join(said) or ("No table was found." if record["pdf"] else None)


TABLES = Column(FIELD + TABLE_RESULTS, "Tables", _tables, look=Look.ONE_LINE, widest=50)
_AFTER_THE_FIELDS = [
    Column(
        "authors",
        "Authors",
        lambda record: "; ".join(record["authors"]) or None,
        partial(parse_names, separators=";"),
        look=Look.ONE_LINE,
    ),
    Column("year", "Year", lambda record: record["year"] or None, _parse_year),
    _detail("venue", "Venue"),
    _detail("doi", "DOI"),
    _detail("url", "Link", Look.LINK),
    _detail("collection", "Collection", Look.WRAPPED),
    Column("added", "Added", lambda record: record["added"]),
    Column(
        "dropped",
        "Dropped",
        lambda record: "; ".join(entry["value"] for entry in record["dropped"]) or None,
        look=Look.ONE_LINE,
    ),
    ABSTRACT,
    CITATION_KEY,
    ABSTRACT_SOURCE,
]


def own_columns(
    names: Iterable[str],
    beside: list[Column],
    extra_of: Callable[[Any], dict[str, Cell]],
    from_inputs: Collection[str] = (),
) -> list[Column]:
    """Those that a person or an input added."""

    def show(name: str, subject: Any) -> Cell:
        return extra_of(subject).get(name)

    taken = {column.header for column in beside}
    columns = []
    for name in dict.fromkeys(names):
        header = header_for(name, taken, " (input)" if name in from_inputs else " (yours)")
        taken.add(header)
        columns.append(Column(EXTRA + name, header, partial(show, name), lambda cell: cell))
    return columns


class PaperColumns:
    def __init__(self, schema: Schema, aliases: Aliases) -> None:
        self.schema, self.aliases = schema, aliases
        status = Column("status", "Status", self._status)
        edited = Column("edited", "Edited", self._edited)
        taken = {column.header for column in (ID, TITLE, status, edited, *_AFTER_THE_FIELDS)}
        self.fields: list[Column] = []
        for node in self._ordered_nodes():
            self.fields.append(self._field_column(node, taken))
            taken.add(self.fields[-1].header)
        doubts = Column(
            DOUBTS,
            header_for("Doubts", taken, " (ours)"),
            self._doubts,
            look=Look.ONE_LINE,
            widest=60,
        )
        tables = replace(TABLES, header=header_for(TABLES.header, taken, " (PDF)"))
        self.built_in = [
            ID,
            TITLE,
            *self.fields,
            tables,
            status,
            edited,
            *_AFTER_THE_FIELDS,
            doubts,
        ]
        self._headers = {corrected_name(column.key): column.header for column in self.built_in}

    def all(self, records: list[Record], from_inputs: Collection[str]) -> list[Column]:
        names = (name for record in records for name in record["extra"])
        is_needed = {
            ABSTRACT_SOURCE.key: any(record["abstract_source"] for record in records),
            TABLES.key: self.schema.has_paper_fields and any(record["pdf"] for record in records),
        }
        shown = [column for column in self.built_in if is_needed.get(column.key, True)]
        return shown + own_columns(names, self.built_in, itemgetter("extra"), from_inputs)

    def table(self, records: list[Record], from_inputs: Collection[str]) -> Table:
        columns = self.all(records, from_inputs)
        main = [column.key for column in self.fields]
        if self.schema.has_paper_fields:
            main = [FIELD + name for name in MAIN_FIELDS]
            main += [column.key for column in self.fields if self.is_added_by_the_schema(column)]
        ids = [RowId(record["id"]) for record in records]
        brief = ("title", *main, "status", "edited")
        doubtful = [
            (RowId(record["id"]), FIELD + path.partition(".")[0])
            for record in records
            for path in record["doubts"]
        ]
        rows = rows_for(records, columns)
        return Table(PAPERS, columns, rows, ids, brief=brief, doubtful=doubtful)

    def is_added_by_the_schema(self, column: Column) -> bool:
        built_in = {FIELD + node.name for node in PAPER.record_fields}
        return self.schema.has_paper_fields and column in self.fields and column.key not in built_in

    def _ordered_nodes(self) -> list[Node]:
        nodes = {node.name: node for node in self.schema.record_fields}
        first = PAPER_FIELDS if self.schema.has_paper_fields else ()
        return [nodes.pop(name) for name in first] + list(nodes.values())

    def _status(self, record: Record) -> str:
        status = record["status"].replace("_", " ")
        if record["out_of_date"]:
            status += ", out of date"
        if record["error"]:
            status += f": {record['error']}"
        for name, why in record["missing"].items() if record["status"] == "ok" else ():
            status += f"; {self._headers[corrected_name(FIELD + name)]} {why}"
        return status

    def _doubts(self, record: Record) -> str | None:
        lines, in_tables = [], 0
        for path, reason in record["doubts"].items():
            name, _, index = path.partition(".")
            subject = self._headers[corrected_name(FIELD + name)]
            if index and name == TABLE_RESULTS:
                in_tables += 1
                continue
            if index:
                item = (record["fields"] or {})[name][int(index)]
                subject = plain(str(next(iter(item.values()))))
            lines.append(f"{subject}: {reason}")
        if in_tables:
            lines.append(f"Figures from its tables: {in_tables:,}, as Results shows")
        return "\n".join(lines) or None

    def _edited(self, record: Record) -> str | None:
        return ", ".join(self._headers[name] for name in record["corrected"]) or None

    def _field_column(self, node: Node, taken: set[str]) -> Column:
        def value_in(record: Record) -> Any:
            return (record["fields"] or {}).get(node.name)

        column = Column(
            FIELD + node.name,
            header_for(self.schema.headers.get(node.name) or in_words(node.name), taken),
            show=lambda record: show_field(node, record["fields"] or {}),
            parse=partial(parse_field, node),
            choices=choices_of(node),
            widest=48 if node.type == "fields" else 30,
        )
        match node.name if self.schema.has_paper_fields else None:
            case "task":
                return replace(column, show=lambda r: self._aliased("tasks", value_in(r)))
            case "method_name":
                column = replace(column, header="Method", widest=22)
                return replace(column, show=lambda r: self._aliased("methods", value_in(r)))
            case "benchmarks":
                column = replace(column, parse=_parse_benchmarks, widest=36)
                return replace(column, show=lambda r: self._benchmarks(value_in(r) or []))
            case "reported_gains" | "reported_scores":
                return replace(column, show=lambda r: _figures(value_in(r) or []), widest=58)
            case "code_url":
                return replace(column, header=header_for("Code", taken), look=Look.LINK)
        return column

    def _aliased(self, section: str, name: Any) -> str | None:
        return None if name is None else self.aliases.shown(section, name)

    def _benchmarks(self, entries: list[dict[str, str]]) -> str | None:
        names = (
            name + (INTRODUCED if entry["role"] == "introduced" else "")
            for entry in entries
            for name in self.aliases.all_for("benchmarks", entry["name"])
        )
        return "; ".join(dict.fromkeys(names)) or None


def _figures(figures: list[Any]) -> str | None:
    return "\n".join(map(figure_in_full, figures)) or None


def _parse_benchmarks(cell: Cell) -> list[dict[str, str]]:
    return [
        {
            "name": name.removesuffix(INTRODUCED),
            "role": "introduced" if name.endswith(INTRODUCED) else "used",
        }
        for name in parse_names(cell)
    ]
