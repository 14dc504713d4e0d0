"""The JSON Schema of a record. Run as a module, it prints schemas/record.schema.json."""

import json
from typing import Any, get_args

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
_WORDING = {"word": {"type": ["string", "null"]}, "average": {"type": "boolean"}}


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
        item["properties"] |= _WORDING if node.figure else {}
    return {"description": node.description} | (
        {"type": "array", "items": item} if node.many else item
    )


def record_schema() -> dict[str, Any]:
    described = TypeAdapter(Record).json_schema()
    fields = _object({node.name: _field(node) for node in PAPER.record_fields})
    described["properties"]["fields"] = fields | {"type": ["object", "null"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | described


if __name__ == "__main__":
    print(json.dumps(record_schema(), indent=2))
