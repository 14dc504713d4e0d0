"""The JSON that a model is asked to write, and how it becomes an answer to the schema."""

from typing import Any

from pydantic import BaseModel


class Form:
    """The schema's own model. The embedded models have forms of their own."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model

    def read(self, reply: str) -> BaseModel:
        """The one place where a reply is validated. Raises pydantic's ValidationError."""
        return self.model.model_validate_json(reply, strict=True)

    def grammar(self, abstract: str) -> dict[str, Any] | None:
        """A stricter JSON schema than the model's, for a server that is known to follow it."""
        return None

    def mended(self, answer: dict[str, Any], abstract: str) -> dict[str, Any]:
        """The answer without the slips that this model is known to make."""
        return answer
