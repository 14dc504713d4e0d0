"""A schema as plain data. Grounding, prompts and tables walk this, whatever it was made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from extractor.errors import ExtractorError
from extractor.schema.builtin import Check, PaperFields

_PLAIN_TYPES = {str: "text", bool: "flag", int: "number", float: "number"}


@dataclass(frozen=True)
class Node:
    """One field. `type` is name, phrase, figure, text, choice, flag, number or fields."""

    name: str
    type: str
    many: bool = False
    description: str = ""
    options: tuple[str, ...] = ()
    fields: tuple["Node", ...] = ()

    @property
    def figure(self) -> "Node | None":
        return next((node for node in self.fields if node.type == "figure"), None)

    def definition(self) -> dict[str, Any]:
        """As a schema file would have it."""
        parts = {
            "type": self.type,
            "many": self.many,
            "description": self.description,
            "options": list(self.options),
            "fields": {node.name: node.definition() for node in self.fields},
        }
        return {key: value for key, value in parts.items() if value}


@dataclass(frozen=True)
class Schema:
    model: type[BaseModel]
    # For added columns, by field name. They are not asked with, so they are in no definition.
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def fields(self) -> tuple[Node, ...]:
        return _nodes(self.model, ())

    @cached_property
    def has_paper_fields(self) -> bool:
        """Whether the core of the built-in fields is there, however it is described."""
        return _includes(self.fields, PAPER.fields)

    @cached_property
    def record_fields(self) -> tuple[Node, ...]:
        """With the one that code fills in by itself."""
        return (*self.fields, CODE_URL) if self.has_paper_fields else self.fields

    def definition(self) -> dict[str, Any]:
        return {"fields": {node.name: node.definition() for node in self.fields}}


PAPER = Schema(PaperFields)
CODE_URL = Node("code_url", "text", description="The abstract's link to the code")
READ_BY_CODE = ("value", "high", "unit", "bound")
# Those that the tables are built around. A stored schema may lack any other built-in field.
_CORE_FIELDS = {
    *("task", "kind", "method_name", "benchmarks", "name", "role", "baselines"),
    *("reported_gains", "reported_scores", "figure", "metric", "baseline", "direction"),
}


def _includes(nodes: tuple[Node, ...], wanted: tuple[Node, ...]) -> bool:
    by_name = {node.name: node for node in nodes}
    for other in wanted:
        node = by_name.get(other.name)
        if not node and other.name not in _CORE_FIELDS:
            continue
        if not node or (node.type, node.many) != (other.type, other.many):
            return False
        if not _includes(node.fields, other.fields):
            return False
    return True


def _nodes(model: type[BaseModel], parents: tuple[type, ...]) -> tuple[Node, ...]:
    if model in parents:
        raise ExtractorError(f"{model.__name__} contains itself, which a table cannot show.")
    nodes = tuple(
        _node(name, info.rebuild_annotation(), info.description or "", (*parents, model))
        for name, info in model.model_fields.items()
    )
    figures = [node for node in nodes if node.type == "figure"]
    if figures:
        name = figures[-1].name
        if len(figures) > 1 or figures[0].many:
            raise ExtractorError(
                f"Field '{name}': an object holds one figure. "
                "Put each figure in nested `fields` of its own, with `many: true` for a list."
            )
        if taken := set(READ_BY_CODE) & set(model.model_fields):
            raise ExtractorError(
                f"Field '{min(taken)}': code fills that name in for the figure '{name}'. Rename it."
            )
    return nodes


def _node(name: str, annotation: Any, description: str, parents: tuple[type, ...]) -> Node:
    many, check = False, None
    while (origin := get_origin(annotation)) and origin is not Literal:
        arguments = [argument for argument in get_args(annotation) if argument is not type(None)]
        if origin is Annotated:
            check = next((mark for mark in arguments if isinstance(mark, Check)), check)
        elif origin is list and not many:
            many = True
        elif origin not in (Union, UnionType) or len(arguments) != 1:
            break
        annotation = arguments[0]

    is_class = isinstance(annotation, type)
    if get_origin(annotation) is Literal:
        return Node(name, "choice", many, description, tuple(map(str, get_args(annotation))))
    if is_class and issubclass(annotation, Enum):
        return Node(name, "choice", many, description, tuple(str(o.value) for o in annotation))
    if is_class and issubclass(annotation, BaseModel):
        return Node(name, "fields", many, description, fields=_nodes(annotation, parents))
    if annotation in _PLAIN_TYPES:
        return Node(name, check.value if check else _PLAIN_TYPES[annotation], many, description)
    raise ExtractorError(
        f"Field '{name}': {annotation} is not supported. "
        "Use Name, Phrase, Figure, str, bool, int, float, Literal, a model, or a list of one."
    )
