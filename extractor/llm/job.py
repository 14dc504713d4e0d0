"""What goes into an engine, and what comes out."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from extractor.local.models import LocalModel
from extractor.paper import digest
from extractor.schema.tree import Schema

OPENAI_URL = "https://api.openai.com/v1"
MODES = ("schema", "tools", "json", "text")
TEMPERATURE = 0


@dataclass(frozen=True)
class Job:
    model: str
    prompt: str
    schema: Schema
    base_url: str = OPENAI_URL
    local: LocalModel | None = None
    api_key: str = field(default="", repr=False)
    mode: str | None = None
    concurrency: int | None = None
    rpm: float | None = None
    max_cost: float | None = None
    patience: float = 300

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    def digest(self) -> str:
        """Covers all that can change an answer, except the abstract."""
        model = [self.local.identity()] if self.local else [self.model, self.base_url]
        return digest(json.dumps([model, self.prompt, self.schema.definition(), TEMPERATURE]))


class Question(NamedTuple):
    """`key` is where the answer belongs in the cache; `text` is the abstract's digest."""

    key: str
    text: str
    id: str
    abstract: str


def cache_key(settings: str, text: str) -> str:
    return digest(settings + text)


@dataclass
class Outcome:
    """One line of the cache. `cost` is in USD, for all attempts; None where no price is known."""

    key: str
    text: str
    id: str
    model: str
    status: Literal["ok", "failed", "pending"] = "pending"
    answer: dict[str, Any] | None = None
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    batch: str | None = None


Deliver = Callable[[Outcome], None]
