"""A record: one paper, its status, and its grounded answer."""

from collections.abc import Collection
from typing import Any, Literal, TypedDict

from extractor.files.stored import FORMAT
from extractor.grounding import Grounded, ground
from extractor.llm.job import Outcome, cache_key
from extractor.paper import Cell, digest
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import Schema
from extractor.workspace.cache import Cache
from extractor.workspace.library import Entry, Library

Status = Literal["ok", "failed", "pending", "no_abstract"]
STATUSES: tuple[Status, ...] = ("ok", "failed", "pending", "no_abstract")


class Record(TypedDict):
    """One line of records.jsonl. docs/workspace.md describes the keys."""

    format: int
    id: str
    title: str
    abstract: str
    status: Status
    error: str | None
    out_of_date: bool
    model: str | None
    fields: dict[str, Any] | None
    evidence: dict[str, list[int]]
    dropped: list[dict[str, str]]
    corrected: list[str]
    authors: list[str]
    year: int | str | None  # text only where the user typed some
    venue: str
    doi: str
    arxiv: str
    url: str
    collection: str
    source: str
    added: str
    new: bool
    extra: dict[str, Cell]


def build_records(
    library: Library, cache: Cache, settings: str, schema: Schema, awaited: Collection[str] = ()
) -> list[Record]:
    """`settings` is the job's digest; `awaited` has the keys that are out in batches."""
    entries = library.shown()
    latest_round = max((entry.round for entry in entries), default=0)
    prompt = system_prompt(schema, None)
    records = []
    for entry in entries:
        paper = entry.paper
        text = digest(paper.abstract)
        key = cache_key(settings, text)
        latest = cache.by_key.get(key)
        answered = cache.answered(key) or _earlier_answer(entry, text, cache, schema)
        error = "waiting for its batch" if key in awaited else latest.error if latest else None
        status: Status = latest.status if latest and key not in awaited else "pending"
        result = Grounded()
        if not paper.abstract:
            status, answered = "no_abstract", None
        elif answered:
            status, result = "ok", ground(answered.answer or {}, paper.abstract, schema, prompt)
        records.append(
            Record(
                format=FORMAT,
                id=paper.id,
                title=paper.title,
                abstract=paper.abstract,
                status=status,
                error=error,
                out_of_date=bool(answered and answered.key != key),
                model=answered.model if answered else None,
                fields=result.fields if answered else None,
                evidence=result.evidence,
                dropped=result.dropped,
                corrected=[],
                authors=paper.authors,
                year=paper.year,
                venue=paper.venue,
                doi=paper.doi,
                arxiv=paper.arxiv,
                url=paper.url,
                collection=paper.collection,
                source=paper.source,
                added=entry.added,
                new=entry.round == latest_round > 1,
                extra=paper.extra,
            )
        )
    return records


def _earlier_answer(entry: Entry, text: str, cache: Cache, schema: Schema) -> Outcome | None:
    """One from other settings or an earlier abstract, if it says anything about this schema."""
    for version in (text, *reversed(entry.earlier)):
        outcome = cache.by_text.get(version)
        if outcome and any(node.name in (outcome.answer or {}) for node in schema.fields):
            return outcome
    return None
