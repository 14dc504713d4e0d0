"""Getting answers into the cache: what is missing, what it will cost, and asking for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from extractor.errors import ExtractorError
from extractor.llm.job import Deliver, Job, Outcome, Question, cache_key
from extractor.llm.ledger import Ledger
from extractor.llm.money import Estimate, dollars, estimate
from extractor.options import Listener, Options
from extractor.paper import Paper, digest
from extractor.workspace.cache import Cache, Spend

ASK_ABOVE_USD = 5


@dataclass
class Asking:
    job: Job
    options: Options
    listener: Listener
    cache: Cache
    ledger: Ledger = field(default_factory=Ledger)
    save_ledger: Callable[[Ledger], None] = lambda _: None
    spend: Spend = field(default_factory=Spend)
    answered: int = 0
    failed: int = 0

    def missing(self, papers: list[Paper], keep_old_answers: bool = False) -> list[Question]:
        """One question for each abstract that has no answer, and none on its way."""
        settings, awaited = self.job.digest(), self.ledger.awaited()
        questions: dict[str, Question] = {}
        for paper in papers:
            text = digest(paper.abstract)
            key = cache_key(settings, text)
            if not paper.abstract or key in awaited or self.cache.answered(key):
                continue
            has_failed = key in self.cache.by_key and self.cache.by_key[key].status == "failed"
            if has_failed or not (keep_old_answers and text in self.cache.by_text):
                questions.setdefault(key, Question(key, text, paper.id, paper.abstract))
        # Earlier failures go last, so that they cannot use up every --limit.
        ordered = sorted(questions.values(), key=lambda question: question.key in self.cache.by_key)
        return ordered[: self.options.limit]

    def estimate(self, questions: list[Question]) -> Estimate:
        return estimate(self.job, questions, self.options.batch)

    def ask(self, questions: list[Question]) -> None:
        if not questions:
            return
        self._confirm(self.estimate(questions))
        from extractor.llm.engines import start as engines

        if self.options.batch:
            engines.BatchEngine(self.ledger, self.save_ledger, self.listener).submit(
                self.job, questions
            )
        else:
            with self._delivering(len(questions)) as deliver:
                engines.ask(self.job, self.options.engine, questions, deliver, self.listener)

    def collect_batches(self, wait: bool) -> None:
        if not self.ledger.submissions:
            return
        from extractor.llm.engines import start as engines

        engine = engines.BatchEngine(self.ledger, self.save_ledger, self.listener)
        if wait:
            self.listener.say("Waiting for the batches. Ctrl-C is safe: a later run collects them.")
        with self._delivering(len(self.ledger.awaited())) as deliver:
            for entry in list(self.ledger.submissions):
                engine.collect(self.job, entry, deliver, wait)

    def _confirm(self, expected: Estimate) -> None:
        if self.job.local:
            return
        cost = f"about {dollars(expected.cost)}" if expected.cost is not None else "price unknown"
        self.listener.say(f"To extract: {expected.papers:,} ({cost}).")
        is_costly = self.job.max_cost is None and (expected.cost or 0) > ASK_ABOVE_USD
        if is_costly and not self.listener.confirm(f"Spend {cost}?"):
            raise ExtractorError(
                f"Nothing was sent, as this would cost {cost}. "
                f"Allow it with --max-cost {1.5 * (expected.cost or 0):.0f}."
            )

    @contextmanager
    def _delivering(self, total: int) -> Iterator[Deliver]:
        done = 0
        with self.cache.appending() as append:

            def deliver(outcome: Outcome) -> None:
                nonlocal done
                if (outcome.batch, outcome.key) in self.cache.collected:
                    return  # before a kill
                append(outcome)
                self.spend.add(outcome)
                self.answered += outcome.status == "ok"
                self.failed += outcome.status == "failed"
                done += 1
                self.listener.progress(
                    done, total, None if self.spend.unpriced else self.spend.cost
                )

            yield deliver
