"""The default engine: each slot of each server asks about one paper at a time."""

import asyncio
from collections.abc import Iterable
from contextlib import AsyncExitStack

from extractor.errors import fit_to_show
from extractor.llm.budget import OverBudgetError
from extractor.llm.conversation import Asker
from extractor.llm.endpoint import DEFAULT_SLOTS, Endpoint
from extractor.llm.engines.loop import run_to_its_end
from extractor.llm.faults import FatalError, PaperError, RejectedError
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.llm.transport import connected
from extractor.options import Listener

REJECTIONS_BEFORE_STOPPING = 3


def ask(job: Job, questions: list[Question], deliver: Deliver, listener: Listener) -> None:
    with job.endpoint.opened(len(questions), listener.say) as endpoints:
        listener.progress(0, len(questions), 0)
        run_to_its_end(lambda: ask_all(job, endpoints, questions, deliver), listener)


async def ask_all(
    job: Job, endpoints: list[Endpoint], questions: Iterable[Question], deliver: Deliver
) -> None:
    queue = Queue(questions, deliver)
    async with AsyncExitStack() as connections:
        askers = [
            Asker(job, await connections.enter_async_context(connected(endpoint, job.budget)))
            for endpoint in endpoints
        ]
        try:
            await _fill_the_slots(queue, askers, endpoints[0].slots or DEFAULT_SLOTS)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


async def _fill_the_slots(queue: "Queue", askers: list[Asker], slots: int) -> None:
    async with asyncio.TaskGroup() as group:
        scout = group.create_task(queue.find_dialect(askers[0]))
        # A paper that the server keeps failing on must not hold up the others.
        struggling = group.create_task(askers[0].transport.is_struggling.wait())
        await asyncio.wait([scout, struggling], return_when=asyncio.FIRST_COMPLETED)
        struggling.cancel()

        # Slot by slot, so that a few papers are spread over all the servers.
        first, *others = [asker for _ in range(slots) for asker in askers]
        group.create_task(queue.work(first, after=scout))  # the scout may still hold this slot
        for asker in others:
            group.create_task(queue.work(asker))


class Queue:
    def __init__(self, questions: Iterable[Question], deliver: Deliver) -> None:
        self.questions, self.deliver = iter(questions), deliver
        self.rejections = 0

    async def find_dialect(self, asker: Asker) -> None:
        """Papers go one at a time until the server has accepted one."""
        while not asker.is_proven and await self.ask_next(asker):
            pass

    async def work(self, asker: Asker, after: asyncio.Task[None] | None = None) -> None:
        if after:
            await after
        while await self.ask_next(asker):
            pass

    async def ask_next(self, asker: Asker) -> bool:
        question = next(self.questions, None)
        if question is None:
            return False
        model, job = asker.endpoint.model, asker.job.digest
        outcome = Outcome(question.key, question.text_digest, question.paper, model, job=job)
        try:
            outcome.answer = await asker.ask(question.text, outcome)
            outcome.status = "ok"
        except OverBudgetError:
            self.questions = iter(())
        except PaperError as error:
            outcome.status, outcome.error = "failed", fit_to_show(str(error), asker.endpoint.key)
            self.rejections += isinstance(error, RejectedError)
            if self.rejections >= REJECTIONS_BEFORE_STOPPING and not asker.is_proven:
                raise FatalError(
                    f"The server rejects every request ({error}). Check --model and --mode."
                ) from None
        finally:
            # Even a paper that was interrupted may have cost something.
            if outcome.status != "pending" or outcome.input_tokens:
                self.deliver(outcome)
        return True
