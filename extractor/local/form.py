"""The grammars that keep an embedded model's reply in shape."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from extractor.local.adapter import gives_verdicts
from extractor.local.models import LocalModel
from extractor.local.verdicts import Verdicts, candidates, verdict_on
from extractor.markup import PlainText
from extractor.schema.form import NOTHING_IS_MISSING, Form, Path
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
    def as_answer(self, reply: BaseModel) -> BaseModel:
        assert isinstance(reply, Verdicts)
        return reply.as_paper_fields()

    def answer_paths(self, reply: str) -> Callable[[Path], str | None]:
        counts: Counter[str] = Counter()
        homes = []
        for verdict in Verdicts.model_validate_json(reply).figures:
            homes.append(f"reported_{verdict.type}s.{counts[verdict.type]}")
            counts[verdict.type] += 1

        def in_the_answer(path: Path) -> str | None:
            match path:
                case ("figures", int(number), "type") if "other" in homes[number]:
                    return NOTHING_IS_MISSING
                case ("figures", int(number), "type"):
                    return f"{homes[number]}.figure"
                case ("figures", int(number), name, *_) if name != "figure":
                    return f"{homes[number]}.{name}"
                case ("figures", *_):  # the grammar wrote these, not the model
                    return None
            return str(path[0])

        return in_the_answer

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
