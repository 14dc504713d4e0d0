"""The default engine: a fixed number of workers ask one server, a paper at a time each."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace

from extractor.llm.conversation import Asker
from extractor.llm.faults import FatalError, PaperError, RejectedError
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.llm.money import OverBudgetError
from extractor.llm.transport import Transport, open_client
from extractor.local.server import Server

DEFAULT_CONCURRENCY = 16
REJECTIONS_BEFORE_STOPPING = 3


def served_by(job: Job, server: Server) -> Job:
    """From here on, the embedded model is a server like any other."""
    concurrency = job.concurrency or server.slots
    return replace(job, base_url=server.url, api_key=server.key, concurrency=concurrency)


async def ask_all(job: Job, questions: Iterable[Question], deliver: Deliver) -> None:
    async with open_client(job) as client:
        workers = _Workers(Asker(job, Transport(job, client)), iter(questions), deliver)
        try:
            async with asyncio.TaskGroup() as group:
                scout = group.create_task(workers.find_dialect())
                struggling = group.create_task(workers.asker.transport.is_struggling.wait())
                # A paper that the server cannot digest must not hold up the others.
                await asyncio.wait([scout, struggling], return_when=asyncio.FIRST_COMPLETED)
                struggling.cancel()
                for number in range(job.concurrency or DEFAULT_CONCURRENCY):
                    group.create_task(workers.work(after=None if number else scout))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


class _Workers:
    def __init__(self, asker: Asker, questions: Iterator[Question], deliver: Deliver) -> None:
        self.asker, self.questions, self.deliver = asker, questions, deliver
        self.rejections = 0

    async def find_dialect(self) -> None:
        """Papers go one at a time until the server has accepted one. Our own needs no test."""
        while not (self.asker.is_proven or self.asker.job.local) and await self.ask_next():
            pass

    async def work(self, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        while await self.ask_next():
            pass

    async def ask_next(self) -> bool:
        question = next(self.questions, None)
        if question is None:
            return False
        outcome = Outcome(question.key, question.text, question.id, self.asker.job.model)
        try:
            outcome.answer = await self.asker.ask(question.abstract, outcome)
            outcome.status = "ok"
        except OverBudgetError:
            self.questions = iter(())
        except PaperError as error:
            outcome.status, outcome.error = "failed", str(error)
            self.rejections += type(error) is RejectedError
            if self.rejections >= REJECTIONS_BEFORE_STOPPING and not self.asker.is_proven:
                raise FatalError(
                    f"The server rejects every request ({error}). Check --model and --mode."
                ) from None
        finally:
            # Even a paper that was interrupted may have cost something.
            if outcome.status != "pending" or outcome.input_tokens:
                self.deliver(outcome)
        return True
