"""Getting answers into the cache: confirming the cost, choosing the engine, and counting."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from extractor.errors import ExtractorError
from extractor.llm.endpoint import Endpoint
from extractor.llm.engines.table import engine_named
from extractor.llm.job import Deliver, Job, Outcome, Work
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.money import Spend, dollars, estimate
from extractor.llm.prices import FREE
from extractor.options import Listener, Options
from extractor.pipeline.keys import api_key
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.tree import Schema
from extractor.workspace.folder import Contents, Workspace

if TYPE_CHECKING:
    from extractor.llm.engines.batch import BatchEngine

ASK_ABOVE_USD = 5
PATIENCE_FOR_A_GLANCE = 10  # seconds, for batches that we do not wait for


@dataclass
class Asking:
    workspace: Workspace
    contents: Contents
    options: Options
    listener: Listener
    on_progress: Callable[[], None] = lambda: None  # an answer came, or a batch went out
    spend: Spend = field(default_factory=Spend)
    # Both hold papers' ids, as a paper may have several jobs.
    answered: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)

    def allowed(self, work: Work) -> Work:
        """The jobs for an embedded model, and for the servers that this user has allowed."""
        due = [(job, questions) for job, questions in work if questions]
        return [(job, questions) for job, questions in due if self._may_send_to(job.endpoint.url)]

    def _may_send_to(self, url: str) -> bool:
        if not url:
            return True
        consent = self.contents.consent
        servers = self.contents.settings.servers(self.contents.ledger)
        if not consent.may_send_to(url, is_main=url in servers[:1]):
            return False
        allowed = consent.server(url)
        variable = allowed and allowed.key_variable
        if variable and variable not in os.environ and not self.options.dry_run:
            raise ExtractorError(
                f"The key for {url} is in the variable {variable}, which is not set. "
                "Set it, or name another with --key-variable."
            )
        return True

    def ask(self, wanted: Work) -> bool:
        """Says whether all of it was allowed."""
        work = self.allowed(wanted)
        self._confirm(work)
        for job, _ in work:
            job.endpoint.require_key()
        for job, questions in work:
            is_batch = self.options.batch and job.endpoint.may_take_batches
            with self._delivering(1 if is_batch else len(questions), self.on_progress) as deliver:
                if is_batch:
                    self._batches(self.on_progress).submit(job, questions, deliver)
                else:
                    engine_named(self.options.engine)(job, questions, deliver, self.listener)
        return len(work) == sum(bool(questions) for _, questions in wanted)

    def collect_batches(self, wait: bool) -> None:
        ledger = self.contents.ledger
        batches = [batch for batch in ledger.submissions if self._may_send_to(batch.base_url)]
        if not batches:
            return
        if wait:
            self.listener.say("Waiting for the batches. Ctrl-C is safe: a later run collects them.")
        with self._delivering(len(ledger.awaited())) as deliver:
            for entry in batches:
                try:
                    submitted = self._as_submitted(entry, wait)
                    self._batches().collect(submitted, entry, deliver, wait)
                except ExtractorError as error:  # which must not hold up the other papers
                    self.listener.warn(
                        f"{entry.batch_id or 'A batch'} was not collected: {error} Its papers wait "
                        "for a later run; to give it up, delete the workspace's batches.json."
                    )

    def _batches(self, on_save: Callable[[], None] = lambda: None) -> "BatchEngine":
        from extractor.llm.engines.batch import BatchEngine

        def save(ledger: Ledger) -> None:
            self.workspace.save_ledger(ledger)
            on_save()

        return BatchEngine(self.contents.ledger, save, self.listener)

    def _as_submitted(self, entry: Submission, wait: bool) -> Job:
        """A batch is read under the settings that it was sent with, whatever they are now."""
        contents, patience = self.contents, self.options.patience
        main_url = contents.settings.servers(contents.ledger)[0]
        endpoint = Endpoint(
            model=entry.model,
            url=entry.base_url,
            key=api_key(entry.base_url, contents.consent, main_url),
            given_price=entry.given_price,
            patience=patience if wait else min(patience, PATIENCE_FOR_A_GLANCE),
        )
        endpoint.require_key()
        schema, own = schema_from_definition(entry.schema), self.options.schema
        if isinstance(own, type) and Schema(own).definition() == entry.schema:
            schema = Schema(own)  # with its validators
        return Job(endpoint, "", schema)

    def _confirm(self, work: Work) -> None:
        if all(job.endpoint.price() is FREE for job, _ in work):
            return
        expected = estimate(work, self.options.batch)
        cost = "price unknown" if expected.cost is None else f"about {dollars(expected.cost)}"
        self.listener.say(f"To extract: {expected.papers:,} ({cost}).")
        # One model with no price must not hide what the others cost.
        known_cost = sum(estimate([part], self.options.batch).cost or 0 for part in work)
        is_costly = self.options.max_cost is None and known_cost > ASK_ABOVE_USD
        if is_costly and not self.listener.confirm(f"Spend about {dollars(known_cost)}?"):
            raise ExtractorError(
                f"Nothing was sent, as this would cost about {dollars(known_cost)}. "
                f"Allow it with --max-cost {1.5 * known_cost:.0f}."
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
                if outcome.status == "failed":
                    self.failed.add(outcome.id)
                if outcome.status == "ok":
                    self.answered.add(outcome.id)
                    on_answer()
                done += 1
                cost = None if self.spend.unpriced else self.spend.cost
                self.listener.progress(done, total, cost)

            yield deliver
