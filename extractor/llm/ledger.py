"""The record of batches under way."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Submission:
    file_id: str
    model: str
    base_url: str
    schema: dict[str, Any]
    papers: dict[str, tuple[str, str]]  # cache key: the abstract's digest, and the paper's id
    batch_id: str | None = None
    job: str | None = None  # its digest


@dataclass
class Ledger:
    """The batches that have not been collected, and what their server was found to refuse."""

    submissions: list[Submission] = field(default_factory=list)
    refusals: dict[str, list[str]] = field(default_factory=dict)  # by model

    def awaited(self) -> set[str]:
        return {key for submission in self.submissions for key in submission.papers}
