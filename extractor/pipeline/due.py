"""Which questions a run has to ask."""

from collections.abc import Collection

from extractor.library.entry import Entry
from extractor.llm.job import Work
from extractor.pipeline.configure import Plan
from extractor.pipeline.own_results import questions_about_tables
from extractor.schema.own_results import OWN_RESULTS
from extractor.workspace.answers import State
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
    answers.former_jobs = plan.settings.former_jobs()
    if plan.asks_again:
        answers.former_jobs |= {plan.settings.digest: []}
    work = [
        (job, questions_about_tables(contents, entries, job, answers, states))
        if job.schema is OWN_RESULTS
        else (job, answers.questions(entries, job, states))
        for job in plan.jobs
    ]
    if limit is None:
        return work

    papers = dict.fromkeys(question.paper for _, questions in work for question in questions)
    has_failed = {q.paper for _, questions in work for q in questions if answers.tried(q)}
    chosen = set(sorted(papers, key=has_failed.__contains__)[:limit])
    return [(job, [q for q in questions if q.paper in chosen]) for job, questions in work]


def answered_by_an_earlier_prompt(contents: Contents) -> int:
    """How many papers show an answer that stands although our wording has changed since."""
    answers, settings = contents.answers(), contents.settings
    schema = settings.main_schema()
    standings = (answers.standing(e, settings.digest, schema) for e in contents.library.shown())
    current = (s for s in standings if s.state is State.CURRENT)
    return sum(s.shown.key != s.question.key for s in current if s.shown)
