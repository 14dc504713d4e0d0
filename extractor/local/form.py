"""The grammars that keep an embedded model's reply in shape."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

from pydantic import BaseModel

from extractor.local.adapter import Taught, form_taught
from extractor.local.models import LocalModel
from extractor.local.verdicts import Verdicts, candidates, figure_starting
from extractor.markup import PlainText
from extractor.schema.builtin import PaperFields
from extractor.schema.form import NOTHING_IS_MISSING, Form, Path
from extractor.schema.tree import Schema

MOST_ITEMS = 40
LONGEST_PHRASE = 120  # characters
MOST_NUMBERS = 100  # more would not fit the context anyway

JsonSchema = dict[str, Any]


def form_for(model: LocalModel, schema: Schema) -> Form:
    if not model.adapter_path:
        return BoundedForm(schema.model)
    taught = form_taught(model.adapter_path)
    return VerdictForm(taught) if "figures" in taught.order["paper"] else TaughtForm(taught)


class BoundedForm(Form):
    """Its reply comes to an end, although a small model may repeat itself for ever."""

    LIMITS: ClassVar = {"array": {"maxItems": MOST_ITEMS}}

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__(model)
        self.json_schema: dict[str, Any] = _bounded(model.model_json_schema(), self.LIMITS)

    def grammar(self, abstract: str) -> dict[str, Any]:
        return self.json_schema


class TaughtForm(BoundedForm):
    """With the fields that an adapter knows, in its order."""

    LIMITS: ClassVar = BoundedForm.LIMITS | {"string": {"maxLength": LONGEST_PHRASE}}

    def __init__(self, taught: Taught, model: type[BaseModel] = PaperFields) -> None:
        super().__init__(model)
        self.taught = taught
        # The JSON schema of each field, by the kind of its object.
        definitions = self.json_schema["$defs"]
        self.fields = {_kind(name): spec["properties"] for name, spec in definitions.items()}
        self.fields["paper"] = self.json_schema["properties"]
        self.definitions = {name: self._object(_kind(name)) for name in definitions}

    def _object(self, kind: str, **stricter: JsonSchema) -> JsonSchema:
        specs = self.fields[kind] | stricter
        ordered = {name: specs[name] for name in self.taught.order[kind]}
        if self.taught.has_keys:
            return {"type": "object", "properties": ordered, "required": list(ordered)}
        return {"type": "array", "prefixItems": list(ordered.values())}

    def grammar(self, abstract: str) -> JsonSchema:
        return self._object("paper") | {"$defs": self.definitions}


def _kind(model_name: str) -> str:
    return model_name.removesuffix("Verdict").lower()


class VerdictForm(TaughtForm):
    def __init__(self, taught: Taught) -> None:
        super().__init__(taught, Verdicts)

    def with_keys(self, reply: str) -> str:
        def named(kind: str, values: list[Any]) -> dict[str, Any]:
            return dict(zip(self.taught.order[kind], values, strict=True))

        if not self.taught.has_keys:
            with suppress(ValueError, TypeError, LookupError):  # which validation then reports
                paper = named("paper", json.loads(reply))
                paper["benchmarks"] = [named("benchmark", each) for each in paper["benchmarks"]]
                paper["figures"] = [named(each[1], each) for each in paper["figures"]]
                return json.dumps(paper)
        return reply

    def as_answer(self, reply: BaseModel) -> BaseModel:
        assert isinstance(reply, Verdicts)
        return reply.as_paper_fields()

    def answer_paths(self, reply: str) -> Callable[[Path], str | None]:
        counts: Counter[str] = Counter()
        homes, verdicts = [], Verdicts.model_validate_json(reply).figures
        for verdict in verdicts:
            homes.append(f"reported_{verdict.type}s.{counts[verdict.type]}")
            counts[verdict.type] += 1

        def named(path: Path) -> Path:
            match path:
                case (int(place), *rest):
                    return named((self.taught.order["paper"][place], *rest))
                case ("figures", int(number), int(place), *rest):
                    return "figures", number, self.taught.order[verdicts[number].type][place], *rest
            return path

        def in_the_answer(path: Path) -> str | None:
            match path := named(path):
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

    def grammar(self, abstract: str) -> JsonSchema:
        text, verdicts = PlainText(abstract).text, []
        for number in candidates(text)[:MOST_NUMBERS]:
            figure = figure_starting(text[number.start : number.end])
            kinds = [self._object(kind, figure=figure) for kind in ("gain", "other", "score")]
            verdicts.append({"anyOf": kinds})
        figures = {"type": "array", "prefixItems": verdicts} if verdicts else {"const": []}
        return self._object("paper", figures=figures) | {"$defs": self.definitions}


def _bounded(schema: Any, limits: dict[str, dict[str, int]]) -> Any:
    """A JSON schema with these limits, by the type that they are for."""
    if isinstance(schema, list):
        return [_bounded(item, limits) for item in schema]
    if not isinstance(schema, dict):
        return schema
    limit = limits.get(str(schema.get("type")), {})
    return limit | {key: _bounded(value, limits) for key, value in schema.items()}
