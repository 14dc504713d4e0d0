"""A schema's field as a cell: how it is shown, and how what a person types is read."""

import re
from collections.abc import Collection
from typing import Any

from extractor.markup import plain
from extractor.paper import Cell
from extractor.schema.tree import Node
from extractor.tables.wording import bounded_figure

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}


def header_for(name: str, taken: Collection[str], suffix: str = " (extracted)") -> str:
    while name in taken:
        name += suffix
    return name


def in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def choices_of(node: Node) -> tuple[str, ...]:
    if node.many:
        return ()
    return ("yes", "no") if node.type == "flag" else node.options


def show_field(node: Node, fields: dict[str, Any]) -> Cell:
    value = fields.get(node.name)
    if value is None or value == []:
        return None
    if node.type == "figure":
        return bounded_figure(fields, node.name)
    if node.type == "number" and isinstance(value, int | float):
        return value
    return as_words(node, value)


def as_words(node: Node, value: Any) -> str:
    if isinstance(value, list):
        separator = "\n" if node.type == "fields" else "; "
        return separator.join(as_words(node, item) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return _object_in_words(node, value)
    return (
        plain(value) if node.type in ("name", "phrase") and isinstance(value, str) else str(value)
    )


def _object_in_words(node: Node, item: dict[str, Any]) -> str:
    lead = node.figure or node.fields[0]
    head = str(show_field(lead, item) or "")
    rest = ", ".join(
        f"{child.name.replace('_', ' ')}: {as_words(child, item[child.name])}"
        for child in node.fields
        if child is not lead and item.get(child.name) not in (None, [])
    )
    return f"{head} ({rest})" if head and rest else head or rest


def parse_text(cell: Cell) -> str:
    return "" if cell is None else str(cell).strip()


def parse_names(cell: Cell, separators: str = ";,") -> list[str]:
    """Commas separate only where there is no semicolon."""
    text = parse_text(cell)
    separator = ";" if ";" in text else separators[-1]
    return [name.strip() for name in re.split(f"[{separator}\n]", text) if name.strip()]


def parse_field(node: Node, cell: Cell) -> Any:
    """A choice may be a word of the user's own. A list of objects is kept as text."""
    text = parse_text(cell)
    if not text:
        return [] if node.many else None
    if node.many:
        return [text] if node.type == "fields" else parse_names(text)
    if node.type == "flag":
        return _FLAGS.get(text.lower(), text)
    return cell if node.type == "number" else text
