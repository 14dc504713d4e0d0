"""The system prompt: instructions, then a guide to the fields.

The guide is there because several servers never show the model the JSON schema.
"""

import json
from collections.abc import Iterator

from extractor.files.shipped import shipped_prompt
from extractor.schema.own_results import OWN_RESULTS
from extractor.schema.tree import Node, Schema

_WORDING = {
    "name": "a name copied from the abstract",
    "phrase": "a short phrase from the abstract",
    "figure": "a figure copied from the abstract",
    "text": "text",
    "flag": "true or false",
    "number": "a number",
    "fields": "an object with the keys below",
}


def system_prompt(schema: Schema, own: str | None) -> str:
    """`own` replaces the instructions and examples."""
    guide = "\n".join(["Answer with one JSON object with these keys:", *_guide(schema.fields, "")])
    examples = shipped_prompt("paper") if schema.has_paper_fields and not own else ""
    instructions = own or shipped_prompt("tables" if schema is OWN_RESULTS else "general")
    return "\n\n".join(filter(None, [instructions, guide, examples]))


def _guide(nodes: tuple[Node, ...], indent: str) -> Iterator[str]:
    for node in nodes:
        kind = _WORDING.get(node.type) or f"one of {json.dumps(node.options, ensure_ascii=False)}"
        kind = f"a list, each {kind}" if node.many else kind
        yield f"{indent}- {node.name} ({kind}): {node.description}".removesuffix(": ")
        yield from _guide(node.fields, indent + "  ")


def messages(prompt: str, abstract: str) -> list[dict[str, str]]:
    """The fixed part comes first, so that providers can cache it. Nothing is a template."""
    return [{"role": "system", "content": prompt}, {"role": "user", "content": abstract}]
