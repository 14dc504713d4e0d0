"""The JSON Schema of a record. Run as a module, it prints schemas/record.schema.json."""

import json
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter

from extractor.grounding.bounds import Bound
from extractor.grounding.figures import Unit
from extractor.records.record import Record
from extractor.schema.tree import PAPER, Node

_NUMBER = {"type": ["number", "null"]}
_READ_BY_CODE = {
    "value": _NUMBER,
    "high": _NUMBER,
    "unit": {"enum": [*get_args(Unit), None]},
    "bound": {"enum": [*get_args(Bound), None]},
}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _field(node: Node) -> dict[str, Any]:
    # A choice is any text, as the user may type their own; `examples` has the model's options.
    item: dict[str, Any] = {"type": "string" if node.many else ["string", "null"]}
    if node.options:
        item["examples"] = list(node.options)
    if node.fields:
        children = {child.name: _field(child) for child in node.fields}
        item = _object(children | (_READ_BY_CODE if node.figure else {}))
    return {"description": node.description} | (
        {"type": "array", "items": item} if node.many else item
    )


def _described(kind: Any) -> dict[str, Any]:
    """With its one nested type written in place, as a reference would lead nowhere."""
    described = TypeAdapter(kind).json_schema()
    nested = described.pop("$defs", {})
    text = json.dumps(described)
    for name, definition in nested.items():
        text = text.replace(json.dumps({"$ref": f"#/$defs/{name}"}), json.dumps(definition))
    return dict(json.loads(text))


def record_schema() -> dict[str, Any]:
    keys = {key: _described(kind) for key, kind in get_type_hints(Record).items()}
    fields = _object({node.name: _field(node) for node in PAPER.record_fields})
    keys["fields"] = fields | {"type": ["object", "null"]}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Record"}
    return head | _object(keys)


if __name__ == "__main__":
    print(json.dumps(record_schema(), indent=2))
