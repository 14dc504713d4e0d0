"""The one rule for where a paper stands with a job, and which answer it shows meanwhile."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from extractor.library.entry import Entry
from extractor.llm.job import Job, Outcome, Question, cache_key
from extractor.paper import digest
from extractor.schema.tree import Schema
from extractor.workspace.cache import Cache


class State(Enum):
    CURRENT = auto()
    OUTDATED = auto()  # answered under earlier settings
    REVISED = auto()  # answered for an earlier abstract
    FAILED = auto()
    AWAITED = auto()  # out in a batch
    MISSING = auto()
    NO_ABSTRACT = auto()


ASKED_BY_REFRESH = frozenset({State.REVISED, State.FAILED, State.MISSING})
ASKED_BY_RUN = ASKED_BY_REFRESH | {State.OUTDATED}


@dataclass(frozen=True)
class Standing:
    state: State
    question: Question
    shown: Outcome | None = None  # the best answer that there is
    attempt: Outcome | None = None  # the latest one under these settings


@dataclass
class Answers:
    """A paper may have several jobs, so each call names one by its digest and its fields."""

    cache: Cache
    awaited: Collection[str] = ()  # the keys that are out in batches
    used_jobs: Sequence[str] = ()  # digests, the last used last; not those that `eval` only tried
    former_jobs: dict[str, list[str]] = field(default_factory=dict)

    def standing(self, entry: Entry, job_digest: str, schema: Schema) -> Standing:
        paper = entry.paper
        question = Question.about(paper.id, paper.abstract, digest(paper.abstract), job_digest)
        if not paper.abstract:
            return Standing(State.NO_ABSTRACT, question)
        return self.standing_of(question, job_digest, schema, entry.earlier)

    def standing_of(
        self, question: Question, job_digest: str, schema: Schema, earlier_texts: Sequence[str] = ()
    ) -> Standing:
        text = question.text_digest
        former = [cache_key(job, text) for job in self.former_jobs.get(job_digest, ())]
        keys = {question.key, *former}
        for answer in reversed(self.cache.answers_about(text)):
            if answer.key in keys:
                return Standing(State.CURRENT, question, answer, answer)

        attempt = self.cache.latest(question.key)
        earlier = self._earlier_answer([text, *reversed(earlier_texts)], schema)
        if any(key in self.awaited for key in keys):
            state = State.AWAITED
        elif attempt and attempt.status == "failed":
            state = State.FAILED
        elif earlier:
            state = State.OUTDATED if earlier.text == text else State.REVISED
        else:
            state = State.MISSING
        return Standing(state, question, earlier, attempt)

    def _earlier_answer(self, texts: list[str], schema: Schema) -> Outcome | None:
        """That of the model which was used last, and not of one that was tried and given up."""
        for text in texts:
            by_job = {outcome.job or "": outcome for outcome in self.cache.answers_about(text)}
            for job in filter(by_job.__contains__, reversed(self.used_jobs)):
                if any(node.name in (by_job[job].answer or {}) for node in schema.fields):
                    return by_job[job]
        return None

    def questions(
        self, entries: Iterable[Entry], job: Job, states: Collection[State]
    ) -> list[Question]:
        """One for each abstract whose paper is in one of these states."""
        standings = (self.standing(entry, job.digest, job.schema) for entry in entries)
        due = {s.question.key: s.question for s in standings if s.state in states}
        return sorted(due.values(), key=self.tried)  # earlier failures must not use up a cap

    def tried(self, question: Question) -> bool:
        return self.cache.latest(question.key) is not None
