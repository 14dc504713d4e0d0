"""The grammars that keep an embedded model's reply in shape."""

from typing import Any

from pydantic import BaseModel

from extractor.local.adapter import gives_verdicts
from extractor.local.models import LocalModel
from extractor.local.verdicts import Verdicts, candidates, verdict_on
from extractor.markup import PlainText
from extractor.schema.form import Form
from extractor.schema.tree import Schema

MOST_ITEMS = 12
MOST_NUMBERS = 100  # more would not fit the context anyway


def form_for(model: LocalModel, schema: Schema) -> Form:
    if model.adapter_path and gives_verdicts(model.adapter_path):
        return VerdictForm(Verdicts)
    return BoundedForm(schema.model)


class BoundedForm(Form):
    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__(model)
        self.json_schema: dict[str, Any] = _bounded(model.model_json_schema())

    def grammar(self, abstract: str) -> dict[str, Any]:
        return self.json_schema


class VerdictForm(BoundedForm):
    def read(self, reply: str) -> BaseModel:
        return Verdicts.model_validate_json(reply, strict=True).as_paper_fields()

    def grammar(self, abstract: str) -> dict[str, Any]:
        definitions = self.json_schema["$defs"]
        kinds = [spec for name, spec in definitions.items() if name.endswith("Verdict")]
        text = PlainText(abstract).text
        verdicts = [
            verdict_on(text[number.start : number.end], kinds)
            for number in candidates(text)[:MOST_NUMBERS]
        ]
        figures = {"type": "array", "prefixItems": verdicts} if verdicts else {"const": []}
        properties = self.json_schema["properties"] | {"figures": figures}
        return self.json_schema | {"properties": properties}


def _bounded(schema: Any) -> Any:
    """A JSON schema whose lists end, so that a small model cannot repeat itself for ever."""
    if isinstance(schema, list):
        return [_bounded(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    limit = {"maxItems": MOST_ITEMS} if schema.get("type") == "array" else {}
    return limit | {key: _bounded(value) for key, value in schema.items()}
