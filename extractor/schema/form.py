"""The JSON that a model is asked to write, and how it becomes an answer to the schema."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

Path = tuple[str | int, ...]  # in a JSON object
NOTHING_IS_MISSING = "figures"  # in place of a path: that the numbers left out are no results


class Form:
    """The schema's own model. The embedded models have forms of their own."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model

    def with_keys(self, reply: str) -> str:
        """The reply as JSON for this form's model."""
        return reply

    def as_answer(self, reply: BaseModel) -> BaseModel:
        """From an instance of this form's model to one of the schema's."""
        return reply

    def read(self, reply: str) -> BaseModel:
        """For a reply that instructor has not validated. Raises pydantic's ValidationError."""
        return self.as_answer(self.model.model_validate_json(self.with_keys(reply), strict=True))

    def grammar(self, abstract: str) -> dict[str, Any] | None:
        """A stricter JSON schema than the model's, for a server that is known to follow it."""
        return None

    def adapted(self, request: dict[str, Any], abstract: str) -> dict[str, Any]:
        """The request as this form needs it."""
        if not (grammar := self.grammar(abstract)):
            return request
        named = {"name": "Answer", "schema": grammar}
        return request | {"response_format": {"type": "json_schema", "json_schema": named}}

    def answer_paths(self, reply: str) -> Callable[[Path], str | None]:
        """From a path in the reply to the value in the answer that it bears on, if any."""

        def in_the_answer(path: Path) -> str | None:
            is_part_of_a_figure = len(path) > 2 and path[0] in ("reported_gains", "reported_scores")
            return ".".join(map(str, path[:3] if is_part_of_a_figure else path[:1]))

        return in_the_answer
