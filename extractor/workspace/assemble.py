"""From the library and the answers to records, before any correction."""

from extractor.grounding import Grounded, ground
from extractor.records.citations import citation_keys
from extractor.records.record import RECORD_FORMAT, WAITING, Record, Status
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import Schema
from extractor.workspace.answers import Standing, State
from extractor.workspace.folder import Contents
from extractor.workspace.library import Entry


def extracted_records(contents: Contents, schema: Schema) -> list[Record]:
    entries, answers, settings = contents.library.shown(), contents.answers(), contents.settings
    prompt = system_prompt(schema, settings.prompt)
    latest_round = max((entry.round for entry in entries), default=0)
    keys = citation_keys(entry.paper for entry in contents.library.entries.values())
    records = []
    for entry in entries:
        standing = answers.standing(entry, settings.digest, schema)
        answer = standing.shown.answer if standing.shown else None
        grounded = None if answer is None else ground(answer, entry.paper.abstract, schema, prompt)
        is_new = entry.round == latest_round and latest_round > 1
        records.append(_record(entry, standing, grounded, is_new, keys[entry.paper.id]))
    return records


def _status(standing: Standing) -> Status:
    if standing.state is State.NO_ABSTRACT:
        return "no_abstract"
    if standing.shown:
        return "ok"
    return "failed" if standing.state is State.FAILED else "pending"


def _error(standing: Standing) -> str | None:
    if standing.state is State.AWAITED:
        return WAITING
    return standing.attempt.error if standing.attempt else None


def _record(
    entry: Entry, standing: Standing, grounded: Grounded | None, is_new: bool, citation_key: str
) -> Record:
    paper, shown = entry.paper, standing.shown
    return Record(
        format=RECORD_FORMAT,
        id=paper.id,
        title=paper.title,
        abstract=paper.abstract,
        status=_status(standing),
        error=_error(standing),
        out_of_date=shown is not None and standing.state is not State.CURRENT,
        model=shown.model if shown else None,
        fields=grounded.fields if grounded else None,
        evidence=grounded.evidence if grounded else {},
        dropped=grounded.dropped if grounded else [],
        corrected=[],
        rows={},
        benchmarks=[],
        authors=paper.authors,
        year=paper.year,
        venue=paper.venue,
        doi=paper.doi,
        arxiv=paper.arxiv,
        url=paper.url,
        collection=paper.collection,
        citation_key=citation_key,
        key_is_made=citation_key != paper.citation_key,
        source=paper.source,
        added=entry.added,
        new=is_new,
        extra=paper.extra,
    )
