"""Where requests go: the address, key, price and slots, and what the server is known to accept."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from extractor.errors import ExtractorError
from extractor.llm.prices import FREE, Price, listed_price
from extractor.local.form import form_for
from extractor.local.models import LocalModel
from extractor.local.servers import serving
from extractor.schema.form import Form
from extractor.schema.tree import Schema

OPENAI_URL = "https://api.openai.com/v1"
MODES = ("schema", "tools", "json", "text")
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
DEFAULT_SLOTS = 16

Say = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """A server that someone else runs. What it accepts is learned from what it refuses."""

    model: str
    url: str = OPENAI_URL
    key: str = field(default="", repr=False)
    slots: int | None = None  # requests in flight
    mode: str | None = None  # one of MODES, if the user chose
    rpm: float | None = None
    patience: float = 300  # seconds for which it may stay down
    params: dict[str, Any] = field(default_factory=dict, hash=False)  # the user's, for each request
    given_price: Price | None = None
    may_take_batches: bool = True

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def identity(self) -> list[str]:
        """Its part of the cache key."""
        params = [json.dumps(self.params, sort_keys=True)] if self.params else []
        return [self.model, self.url, *params]

    def price(self, batch: bool = False) -> Price | None:
        return self.given_price or listed_price(self.model, self.url, batch)

    def form(self, schema: Schema) -> Form:
        return Form(schema.model)

    def describe(self) -> str:
        return f"{self.model} at {self.url}"

    def require_key(self) -> None:
        if self.url == OPENAI_URL and not self.key:
            raise ExtractorError(
                f"{self.model} at OpenAI needs a key: set OPENAI_API_KEY. "
                "For another server add --base-url; for no server, use --model local."
            )

    @contextmanager
    def opened(self, papers: int, say: Say, cores: int | None = None) -> Iterator[list["Endpoint"]]:
        """The addresses that are ready to answer about this many papers."""
        yield [self]


@dataclass(frozen=True, kw_only=True)
class Embedded(Endpoint):
    """Servers that we start ourselves, so we know what they accept. Their context is fixed."""

    weights: LocalModel
    url: str = ""
    may_take_batches: bool = False

    def identity(self) -> list[str]:
        return [self.weights.identity()]

    def price(self, batch: bool = False) -> Price:
        return FREE

    def form(self, schema: Schema) -> Form:
        return form_for(self.weights, schema)

    def describe(self) -> str:
        if self.weights.is_tuned:
            return f"{self.model} (embedded and tuned; the text stays on this machine)"
        return f"{self.model} (embedded)"

    @contextmanager
    def opened(self, papers: int, say: Say, cores: int | None = None) -> Iterator[list[Endpoint]]:
        with serving(self.weights, papers, say, cores) as running:
            slots = math.ceil((self.slots or 1) / len(running.urls))
            yield [replace(self, url=url, key=running.key, slots=slots) for url in running.urls]
