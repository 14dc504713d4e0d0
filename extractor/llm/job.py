"""What goes into an engine, and what comes out."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from extractor.llm.budget import Budget
from extractor.llm.endpoint import Endpoint
from extractor.paper import digest
from extractor.schema.own_results import OWN_RESULTS
from extractor.schema.tree import PAPER, Schema

TEMPERATURE = 0


@dataclass(frozen=True)
class Job:
    """One thing to ask about every paper, and whom to ask."""

    endpoint: Endpoint
    prompt: str
    schema: Schema
    budget: Budget | None = None  # shared with the other jobs of the run
    own_prompt: str | None = None  # the part of the prompt that the user wrote

    @cached_property
    def digest(self) -> str:
        """Covers all that can change an answer, except the abstract."""
        parts = [self.endpoint.identity(), self.prompt, self.schema.definition(), TEMPERATURE]
        return digest(json.dumps(parts))

    @cached_property
    def choice(self) -> str:
        """Covers only what the user chose, and so stays the same when our own wording changes."""
        ours = (*PAPER.fields, *OWN_RESULTS.fields)
        own = {node.name: node.definition() for node in self.schema.fields if node not in ours}
        has_built_in = any(node in PAPER.fields for node in self.schema.fields)
        return digest(json.dumps([self.endpoint.identity(), self.own_prompt, own, has_built_in]))


class Question(NamedTuple):
    key: str  # where the answer belongs in the cache
    text_digest: str
    paper: str
    text: str  # its abstract, or its tables

    @classmethod
    def about(cls, paper: str, text: str, text_digest: str, job_digest: str) -> "Question":
        return cls(cache_key(job_digest, text_digest), text_digest, paper, text)


Work = list[tuple[Job, list[Question]]]


def cache_key(job_digest: str, text_digest: str) -> str:
    return digest(job_digest + text_digest)


@dataclass
class Outcome:
    """One line of the cache."""

    key: str
    text: str  # the digest of the abstract, or of the PDF
    id: str  # the paper's
    model: str
    status: Literal["ok", "failed", "pending"] = "pending"
    answer: dict[str, Any] | None = None
    error: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # in USD, for all attempts; None where no price is known
    batch: str | None = None
    job: str | None = None  # the job's digest
    confidence: dict[str, float] | None = None  # the model's own, by a path in the answer


Deliver = Callable[[Outcome], None]
