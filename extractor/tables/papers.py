"""The papers table, for any schema; and the way back, from an edited cell to the record."""

import re
from collections.abc import Callable
from typing import Any

from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.record import Record
from extractor.schema.tree import READ_BY_CODE, Node, Schema
from extractor.tables.aliases import Aliases
from extractor.tables.table import Table
from extractor.tables.wording import bounded_figure, figure_in_full, title_of

_DETAILS = {"Authors": "authors", "Year": "year", "Venue": "venue", "DOI": "doi", "Link": "url"}
_DETAILS |= {"Collection": "collection"}
READ_ONLY = ("ID", "Status", "Edited", "Added", "Dropped", "Abstract")
_FIGURES = ("reported_gains", "reported_scores")
_MAIN_FIELDS = ("Task", "Method", "Benchmarks", "Reported gains", "Reported scores")
_INTRODUCED = " (introduced)"


class PaperColumns:
    def __init__(self, schema: Schema, aliases: Aliases) -> None:
        self.aliases, self.is_paper = aliases, schema.has_paper_fields
        self.nodes: dict[str, Node] = {}
        for node in schema.fields + ((Node("code_url", "text"),) if self.is_paper else ()):
            special = {"method_name": "Method", "code_url": "Code"} if self.is_paper else {}
            header = special.get(node.name) or node.name.replace("_", " ").capitalize()
            while header in (*READ_ONLY, *_DETAILS, "Title", *self.nodes):
                header += " (extracted)"
            self.nodes[header] = node
        fields = list(self.nodes)
        if self.is_paper:  # what people come for goes first
            fields.insert(6, fields.pop(fields.index("Baselines")))
        self.built_in = ["ID", "Title", *fields, "Status", "Edited", *_DETAILS, *READ_ONLY[3:]]

    def extra_header(self, name: str) -> str:
        return f"{name} (input)" if name in self.built_in else name

    def table(self, records: list[Record]) -> Table:
        extras = list(dict.fromkeys(name for record in records for name in record["extra"]))
        readers = [self.reader(header) for header in self.built_in]
        rows = [
            [*(read(record) for read in readers), *map(record["extra"].get, extras)]
            for record in records
        ]
        brief = ("Title", *(_MAIN_FIELDS if self.is_paper else self.nodes), "Status", "Edited")
        return Table(
            "papers", self.built_in + list(map(self.extra_header, extras)), rows, "", brief
        )

    def reader(self, header: str) -> Callable[[Any], Cell]:
        if node := self.nodes.get(header):
            return lambda record: self._field_cell(node, record["fields"] or {})
        readers: dict[str, Callable[[Any], Cell]] = {
            "ID": lambda record: record["id"],
            "Title": lambda r: r["title"] if "title" in r["corrected"] else title_of(r) or None,
            "Status": _status,
            "Edited": self.edited,
            "Authors": lambda record: "; ".join(record["authors"]) or None,
            "Added": lambda record: record["added"],
            "Dropped": lambda record: "; ".join(d["value"] for d in record["dropped"]) or None,
            "Abstract": lambda record: record["abstract"] or None,
        }
        if header in readers:
            return readers[header]
        if header in _DETAILS:
            return lambda record: record[_DETAILS[header]] or None
        return lambda record: record["extra"].get(self._extra_name(header))

    def _extra_name(self, header: str) -> str:
        name = header.removesuffix(" (input)")
        return name if name in self.built_in else header

    def edited(self, record: Record) -> str | None:
        if not record["corrected"]:
            return None
        headers = {node.name: header for header, node in self.nodes.items()} | {"title": "Title"}
        headers |= {key: header for header, key in _DETAILS.items() if key not in headers}
        return ", ".join(headers[key] for key in record["corrected"])

    def _field_cell(self, node: Node, fields: dict[str, Any]) -> Cell:
        value = fields.get(node.name)
        if value is None or value == []:
            return None
        if node.type == "figure":
            return bounded_figure(fields, node.name)
        if self.is_paper and node.name in ("task", "method_name"):
            return self.aliases.shown("tasks" if node.name == "task" else "methods", value)
        if self.is_paper and node.name in _FIGURES:
            return "\n".join(map(figure_in_full, value))
        if self.is_paper and node.name == "benchmarks":
            return "; ".join(
                dict.fromkeys(
                    self.aliases.shown("benchmarks", entry["name"])
                    + (_INTRODUCED if entry["role"] == "introduced" else "")
                    for entry in value
                )
            )
        return value if node.type == "number" and not node.many else _text(node, value)

    def correct(self, record: Record, cells: dict[str, Cell]) -> Record:
        """A copy of `record` with what the user typed under these headers."""
        copy: Any = {**record, "extra": dict(record["extra"]), "corrected": []}
        for header, cell in cells.items():
            text = "" if cell is None else str(cell).strip()
            if node := self.nodes.get(header):
                copy["fields"] = {n.name: [] if n.many else None for n in self.nodes.values()} | {
                    **(copy["fields"] or {}),
                    node.name: self._typed(node, cell, text),
                }
                if node.type == "figure":
                    copy["fields"] |= dict.fromkeys(READ_BY_CODE)
                places = copy["evidence"].items()
                copy["evidence"] = {k: v for k, v in places if k.split(".")[0] != node.name}
                copy["corrected"].append(node.name)
            elif header in ("Title", *_DETAILS):
                key = _DETAILS.get(header, "title")
                year = int(text) if text.isdecimal() else text or None
                copy[key] = {"year": year, "authors": _split(text, ";\n")}.get(key, text)
                copy["corrected"].append(key)
            elif header not in READ_ONLY:
                copy["extra"][self._extra_name(header)] = cell
        corrected: Record = copy
        return corrected

    def _typed(self, node: Node, cell: Cell, text: str) -> Any:
        if not text:
            return [] if node.many else None
        if self.is_paper and node.name in _FIGURES:  # kept as typed: no number is read from it
            blank = dict.fromkeys((*READ_BY_CODE, *(field.name for field in node.fields)))
            return [blank | {"figure": text, "benchmarks": []}]
        names = _split(text, ";\n" if ";" in text else ",\n")
        if self.is_paper and node.name == "benchmarks":
            return [
                {"name": name.removesuffix(_INTRODUCED)}
                | {"role": "introduced" if name.endswith(_INTRODUCED) else "used"}
                for name in names
            ]
        if node.many:
            return [text] if node.type == "fields" else names
        if node.type == "flag":
            return {"yes": True, "true": True, "no": False, "false": False}.get(text.lower(), text)
        return cell if node.type == "number" else text


def _split(text: str, separators: str) -> list[str]:
    return [part.strip() for part in re.split(f"[{separators}]", text) if part.strip()]


def _status(record: Record) -> str:
    status = record["status"].replace("_", " ") + (", out of date" if record["out_of_date"] else "")
    return f"{status}: {record['error']}" if record["error"] else status


def _text(node: Node, value: Any) -> str:
    if isinstance(value, list):
        return ("\n" if node.type == "fields" else "; ").join(_text(node, item) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, dict):
        return plain(value) if node.type in ("name", "phrase") else str(value)
    lead = node.figure or node.fields[0]
    head = bounded_figure(value, lead.name) if node.figure else _text(lead, value[lead.name] or "")
    rest = ", ".join(
        f"{field.name.replace('_', ' ')}: {_text(field, value[field.name])}"
        for field in node.fields
        if field is not lead and value[field.name] not in (None, [])
    )
    return f"{head} ({rest})" if head and rest else head or rest
