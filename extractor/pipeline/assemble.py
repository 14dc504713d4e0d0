"""From the library and the answers to what the model said of each paper."""

from collections.abc import Collection, Iterator, Mapping
from typing import cast

from extractor.edits.fold import Draft
from extractor.grounding import Grounded, ground
from extractor.library.entry import Entry
from extractor.paper import Paper
from extractor.pipeline.own_results import standing_of, table_reading
from extractor.pipeline.reuse import Reuse
from extractor.records.doubts import Gap, doubts_about
from extractor.records.keys import TABLE_RESULTS
from extractor.records.record import NOT_ASKED, RECORD_FORMAT, WAITING, Record, Status
from extractor.records.table_results import read_tables
from extractor.schema.added import schema_for
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import Schema
from extractor.workspace.answers import Answers, Standing, State
from extractor.workspace.folder import Contents


def drafts_of(
    contents: Contents,
    citation_keys: Mapping[str, str],
    only: Collection[str] | None,
    reuse: Reuse | None = None,
) -> Iterator[Draft]:
    entries, answers, settings = contents.library.shown(), contents.answers(), contents.settings
    schema = settings.main_schema()
    prompt = system_prompt(schema, settings.prompt)
    columns = [(c.digest, schema_for(c.name, c.definition)) for c in settings.columns_in_use()]
    unasked = {c.name for c in settings.columns if c.is_a_trial or not settings.can_ask(c)}
    latest_round = max((entry.round for entry in entries), default=0)
    for entry in entries:
        if only is not None and entry.paper.id not in only:
            continue
        standing = answers.standing(entry, settings.digest, schema)
        added = [(answers.standing(entry, *column), column[1]) for column in columns]
        standings = [standing, *(other for other, _ in added)]
        known = reuse and reuse.grounded(entry.paper.id, standings)
        is_to_ground = not known and any(each.shown for each in standings)
        grounded = _grounded(standing, schema, prompt) if is_to_ground else None
        is_new = entry.round == latest_round and latest_round > 1
        doubts = _doubts(standing, grounded, schema) if grounded else {}
        record = _record(entry, standing, grounded, doubts, is_new, citation_keys[entry.paper.id])
        for other, its_schema in added:
            _add_column(record, other, its_schema)
        for name in unasked & record["missing"].keys():
            record["missing"][name] = NOT_ASKED
        record, shown = cast(Record, record | (known or {})), standing.shown
        if entry.paper.pdf_digest and schema.has_paper_fields:
            _add_tables(record, entry.paper, answers, contents)
        yield Draft(record, Gap.of(grounded, shown.confidence) if grounded and shown else Gap())


def _grounded(standing: Standing, schema: Schema, prompt: str = "") -> Grounded:
    """With no answer, every field is empty."""
    answer = standing.shown and standing.shown.answer
    return ground(answer or {}, standing.question.text, schema, prompt)


def _doubts(standing: Standing, grounded: Grounded, schema: Schema) -> dict[str, str]:
    if not standing.shown:
        return {}
    return doubts_about(grounded, standing.question.text, schema, standing.shown.confidence)


def _add_column(record: Record, standing: Standing, schema: Schema) -> None:
    if record["fields"] is not None:
        grounded = _grounded(standing, schema)
        record["fields"].update(grounded.fields)
        record["evidence"] |= grounded.evidence
        record["dropped"] += grounded.dropped
        record["doubts"] |= _doubts(standing, grounded, schema)
    name, status, error = schema.fields[0].name, _status(standing), _error(standing)
    record["out_of_date"] |= _is_out_of_date(standing)
    if status in ("failed", "pending"):
        record["missing"][name] = f"{status}: {error}" if error else status
    elif error and not record["error"]:  # why an earlier answer still shows
        record["error"] = f"{name}: {error}"


def _add_tables(record: Record, paper: Paper, answers: Answers, contents: Contents) -> None:
    """Code's choice shows while a model's is missing."""
    settings = contents.settings
    standing = standing_of(paper, settings.tables_digest, answers)
    table_reading(paper, standing, contents).add_to(record)
    if not (settings.tables_digest and settings.could_ask_about_tables()):
        return
    record["out_of_date"] |= _is_out_of_date(standing)
    if not standing.shown and read_tables(record):
        status, error = _status(standing), _error(standing)
        record["missing"][TABLE_RESULTS] = f"{status}: {error}" if error else status


def _is_out_of_date(standing: Standing) -> bool:
    return standing.shown is not None and standing.state is not State.CURRENT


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


def _why_no_abstract(entry: Entry) -> str | None:
    lookup = entry.not_found and f"none was found by looking it up on {entry.not_found.on}"
    return "; ".join(filter(None, [entry.paper.why_no_abstract, lookup])) or None


def _record(
    entry: Entry,
    standing: Standing,
    grounded: Grounded | None,
    doubts: dict[str, str],
    is_new: bool,
    citation_key: str,
) -> Record:
    paper, shown = entry.paper, standing.shown
    return Record(
        format=RECORD_FORMAT,
        id=paper.id,
        title=paper.title,
        abstract=paper.abstract,
        abstract_source=paper.abstract_source,
        status=_status(standing),
        error=_error(standing) if paper.abstract else _why_no_abstract(entry),
        missing={},
        out_of_date=_is_out_of_date(standing),
        model=shown.model if shown else None,
        fields=grounded.fields if grounded else None,
        bibtex=paper.bibtex,
        pdf=paper.pdf,
        tables=[],
        table_results=[],
        withdrawn=[],
        evidence=dict(grounded.evidence) if grounded else {},
        dropped=grounded.dropped if grounded else [],
        doubts=doubts,
        lacks_probabilities=bool(shown and shown.confidence is None),
        corrected=[],
        checked=[],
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
