"""Getting answers into the cache: confirming the cost, choosing the engine, and counting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from extractor.errors import ExtractorError
from extractor.llm.endpoint import Endpoint
from extractor.llm.engines.table import engine_named
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.money import Spend, dollars, estimate
from extractor.llm.prices import FREE
from extractor.options import Listener, Options
from extractor.pipeline.configure import api_key
from extractor.schema.from_yaml import schema_from_definition
from extractor.workspace.folder import Contents, Workspace

if TYPE_CHECKING:
    from extractor.llm.engines.batch import BatchEngine

ASK_ABOVE_USD = 5


@dataclass
class Asking:
    workspace: Workspace
    contents: Contents
    options: Options
    listener: Listener
    on_progress: Callable[[], None] = lambda: None  # an answer came, or a batch went out
    spend: Spend = field(default_factory=Spend)
    answered: int = 0
    failed: int = 0

    def ask(self, job: Job, questions: list[Question]) -> None:
        if not questions:
            return
        self._confirm(job, questions)
        job.endpoint.require_key()
        if self.options.batch:
            self._batches(self.on_progress).submit(job, questions)
            return
        with self._delivering(len(questions), self.on_progress) as deliver:
            engine_named(self.options.engine)(job, questions, deliver, self.listener)

    def collect_batches(self, job: Job, wait: bool) -> None:
        ledger = self.contents.ledger
        if not ledger.submissions:
            return
        if wait:
            self.listener.say("Waiting for the batches. Ctrl-C is safe: a later run collects them.")
        with self._delivering(len(ledger.awaited())) as deliver:
            for entry in list(ledger.submissions):
                self._batches().collect(self._as_submitted(job, entry), entry, deliver, wait)

    def _batches(self, on_save: Callable[[], None] = lambda: None) -> "BatchEngine":
        from extractor.llm.engines.batch import BatchEngine

        def save(ledger: Ledger) -> None:
            self.workspace.save_ledger(ledger)
            on_save()

        return BatchEngine(self.contents.ledger, save, self.listener)

    def _as_submitted(self, job: Job, entry: Submission) -> Job:
        """A batch is read under the settings that it was sent with, whatever they are now."""
        if entry.schema != job.schema.definition():
            job = replace(job, schema=schema_from_definition(entry.schema))
        url, patience = entry.base_url, self.options.patience
        endpoint = Endpoint(model=entry.model, url=url, key=api_key(url), patience=patience)
        endpoint.require_key()
        return replace(job, endpoint=endpoint)

    def _confirm(self, job: Job, questions: list[Question]) -> None:
        if job.endpoint.price() is FREE:
            return
        expected = estimate(job, questions, self.options.batch)
        cost = "price unknown" if expected.cost is None else f"about {dollars(expected.cost)}"
        self.listener.say(f"To extract: {expected.papers:,} ({cost}).")
        is_costly = job.max_cost is None and (expected.cost or 0) > ASK_ABOVE_USD
        if is_costly and not self.listener.confirm(f"Spend {cost}?"):
            raise ExtractorError(
                f"Nothing was sent, as this would cost {cost}. "
                f"Allow it with --max-cost {1.5 * (expected.cost or 0):.0f}."
            )

    @contextmanager
    def _delivering(
        self, total: int, on_answer: Callable[[], None] = lambda: None
    ) -> Iterator[Deliver]:
        done, cache = 0, self.contents.cache
        with cache.appending() as append:

            def deliver(outcome: Outcome) -> None:
                nonlocal done
                if cache.has_collected(outcome):
                    return
                append(outcome)
                self.spend.add(outcome)
                self.failed += outcome.status == "failed"
                if outcome.status == "ok":
                    self.answered += 1
                    on_answer()
                done += 1
                cost = None if self.spend.unpriced else self.spend.cost
                self.listener.progress(done, total, cost)

            yield deliver
