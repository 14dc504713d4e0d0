"""The grammars that keep an embedded model's reply in shape."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from extractor.files.shipped import shipped_prompt
from extractor.local.adapter import gives_verdicts
from extractor.local.models import GENERAL, LocalModel
from extractor.local.verdicts import Verdicts, candidates, verdict_on
from extractor.markup import PlainText
from extractor.schema.form import NOTHING_IS_MISSING, Form, Path
from extractor.schema.tree import Schema

MOST_ITEMS = 12
MOST_NUMBERS = 100  # more would not fit the context anyway
# A small model often answers with a sentence: "The base model is the X (which ...)."
_AROUND_A_NAME = re.compile(
    r"^.*? (?:is|are|was) (?:called |named )?(?:the |an? )?|(?: \(|, |\. ).*"
)
_SAYS_NONE = re.compile(r"\b(?:none|not)\b", re.IGNORECASE)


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


class QuestionForm(Form):
    """One name, asked for in plain words. Made to write JSON, a small model seldom says "none"."""

    @staticmethod
    def suits(model: LocalModel, schema: Schema) -> bool:
        node, *others = schema.fields
        return model == GENERAL and node.type == "name" and not (node.many or others)

    @staticmethod
    def question(schema: Schema) -> str:
        return shipped_prompt("question").format(schema.fields[0].description.rstrip(".?"))

    def adapted(self, request: dict[str, Any], abstract: str) -> dict[str, Any]:
        question = request["messages"][0]["content"]
        message = {"role": "user", "content": f"Abstract: {abstract}\n\n{question}"}
        one_sentence = r"root ::= [^\n]{1,120}"
        return {"model": request["model"], "messages": [message], "grammar": one_sentence}

    def read(self, reply: str) -> BaseModel:
        [key] = self.model.model_fields
        name = _AROUND_A_NAME.sub("", reply.strip()).strip(' ."')
        is_none = not name or _SAYS_NONE.search(reply)
        return self.model.model_validate({key: None if is_none else name})


def _bounded(schema: Any) -> Any:
    """A JSON schema whose lists end, so that a small model cannot repeat itself for ever."""
    if isinstance(schema, list):
        return [_bounded(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    limit = {"maxItems": MOST_ITEMS} if schema.get("type") == "array" else {}
    return limit | {key: _bounded(value) for key, value in schema.items()}
