"""Which questions a run has to ask."""

from collections.abc import Collection
from dataclasses import replace

from extractor.llm.job import Job, Outcome, Work, cache_key
from extractor.paper import digest
from extractor.pipeline.configure import Plan
from extractor.workspace.answers import State
from extractor.workspace.entry import Entry
from extractor.workspace.folder import Contents


def due_work(
    contents: Contents,
    plan: Plan,
    entries: list[Entry],
    states: Collection[State],
    limit: int | None = None,
) -> Work:
    """`limit` counts papers, each with all its jobs."""
    answers = contents.answers()
    for whole in plan.wholes if answers.awaited else ():  # their answers will be shared out
        entries = [e for e in entries if _key(whole, e) not in answers.awaited]
    work = [(job, answers.questions(entries, job, states)) for job in plan.jobs]
    if limit is None:
        return work

    texts = dict.fromkeys(question.text_digest for _, questions in work for question in questions)
    has_failed = {q.text_digest for _, questions in work for q in questions if answers.tried(q)}
    chosen = set(sorted(texts, key=has_failed.__contains__)[:limit])
    return [(job, [q for q in questions if q.text_digest in chosen]) for job, questions in work]


def shared_out(contents: Contents, plan: Plan) -> list[Outcome]:
    """Answers to a whole schema, as answers to those of its fields that now are jobs of their own.

    Those that the user's table shows beat any other under the same key.
    """
    shares: dict[str, Outcome] = {}
    for whole in plan.wholes:
        parts = [job for job in plan.jobs if _is_part_of(whole, job)]
        for entry in contents.library.entries.values():
            outcome = contents.cache.latest(_key(whole, entry))
            if not outcome or outcome.answer is None:
                continue
            is_shown = whole.digest == contents.settings.digest
            for job in parts:
                key = _key(job, entry)
                known = contents.cache.latest(key)
                if is_shown or not (known and known.answer is not None):
                    shares.setdefault(key, _share(outcome, job, key))
    return list(shares.values())


def _key(job: Job, entry: Entry) -> str:
    return cache_key(job.digest, digest(entry.paper.abstract))


def _is_part_of(whole: Job, job: Job) -> bool:
    is_same_model = job.endpoint.identity() == whole.endpoint.identity()
    return is_same_model and set(job.schema.fields) < set(whole.schema.fields)


def _share(outcome: Outcome, job: Job, key: str) -> Outcome:
    answer = {node.name: (outcome.answer or {}).get(node.name) for node in job.schema.fields}
    free = replace(outcome, input_tokens=0, output_tokens=0, cost=0.0, batch=None)
    return replace(free, key=key, job=job.digest, answer=answer)
