"""The record of batches under way."""

from dataclasses import dataclass, field
from typing import Any

from extractor.llm.prices import Price


@dataclass
class Submission:
    file_id: str
    model: str
    base_url: str
    schema: dict[str, Any]
    papers: dict[str, tuple[str, str]]  # cache key: the abstract's digest, and the paper's id
    batch_id: str | None = None
    job: str | None = None  # its digest
    given_price: Price | None = None
    created_at: float = 0  # when we last asked for its batch to be made
    failed_batches: list[str] = field(default_factory=list)  # that could not find the file


@dataclass
class Ledger:
    """The batches that have not been collected."""

    submissions: list[Submission] = field(default_factory=list)

    def awaited(self) -> set[str]:
        return {key for submission in self.submissions for key in submission.papers}
