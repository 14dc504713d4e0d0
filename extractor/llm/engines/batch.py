"""OpenAI's Batch API. The ledger is saved at each step, so a kill never submits a paper twice."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Final

import openai
from openai.types import Batch

from extractor.errors import ExtractorError, fit_to_show
from extractor.llm.conversation import Asker, first_requests
from extractor.llm.dialect import LOGPROBS, Dialect
from extractor.llm.engines.batch_results import outcome_in
from extractor.llm.engines.direct import Queue
from extractor.llm.engines.loop import run_to_its_end
from extractor.llm.faults import (
    FatalError,
    LostReplyError,
    NotFoundError,
    PaperError,
    TransientError,
)
from extractor.llm.job import Deliver, Job, Question
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.refusals import FILE_NOT_READY
from extractor.llm.transport import Transport, connected
from extractor.options import Listener

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.5, 60
SECONDS_RESULTS_ARE_KEPT = 30 * 24 * 3600
SECONDS_UNTIL_LISTED = 120  # a batch that has not shown up by then was never made
MOST_BATCHES_FOR_A_FILE = 4
_PATH: Final = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")


@dataclass
class BatchEngine:
    ledger: Ledger
    save: Callable[[Ledger], None]
    listener: Listener

    def submit(self, job: Job, questions: list[Question], deliver: Deliver) -> None:
        self._run(job, lambda batches: batches.submit(questions, deliver))

    def collect(self, job: Job, entry: Submission, deliver: Deliver, wait: bool) -> None:
        self._run(job, lambda batches: batches.collect(entry, deliver, wait))

    def _run(self, job: Job, step: Callable[["_Batches"], Awaitable[None]]) -> None:
        async def main() -> None:
            async with connected(job.endpoint, job.budget) as transport:
                await step(_Batches(job, transport, self.ledger, self.save, self.listener.say))

        try:
            run_to_its_end(main, self.listener)
        except PaperError as error:
            raise ExtractorError(f"The Batch API refused ({error}). Try without --batch.") from None


@dataclass
class _Batches:
    job: Job
    transport: Transport
    ledger: Ledger
    save: Callable[[Ledger], None]
    say: Callable[[str], None]

    async def submit(self, questions: list[Question], deliver: Deliver) -> None:
        # A batch would take a day to say that the server refuses our form of request.
        queue, asker = Queue(questions, deliver), Asker(self.job, self.transport)
        await queue.find_dialect(asker)
        try:
            # Token probabilities would make the results some twenty times as large.
            for content, part in self._files(queue.questions, asker.dialect.without(LOGPROBS)):
                await self._submit_file(content, part)
        except NotFoundError:
            url = self.job.endpoint.url
            raise ExtractorError(f"{url} has no Batch API. Run without --batch.") from None

    def _files(
        self, questions: Iterable[Question], dialect: Dialect
    ) -> Iterator[tuple[bytes, list[Question]]]:
        budget, price = self.job.budget, self.job.endpoint.price(batch=True)
        content, part = bytearray(), list[Question]()
        for question, body in first_requests(self.job, dialect, questions):
            entry = {"custom_id": question.key, "method": "POST", "url": _PATH, "body": body}
            line = json.dumps(entry).encode() + b"\n"
            if budget and price and not budget.commit(price.most(line, dialect.token_limit)):
                break
            if part and (len(part) == MOST_REQUESTS or len(content) + len(line) > MOST_BYTES):
                yield bytes(content), part
                content, part = bytearray(), []
            content += line
            part.append(question)
        if part:
            yield bytes(content), part

    async def _submit_file(self, content: bytes, part: list[Question]) -> None:
        upload = self.transport.client.files.create
        file = await self.transport.persist(
            partial(upload, file=("papers.jsonl", content), purpose="batch")
        )
        entry = Submission(
            file_id=file.id,
            model=self.job.endpoint.model,
            base_url=self.job.endpoint.url,
            schema=self.job.schema.definition(),
            papers={question.key: (question.text_digest, question.paper) for question in part},
            job=self.job.digest,
            given_price=self.job.endpoint.given_price,
        )
        self.ledger.submissions.append(entry)
        await self._create_once(entry)
        self.say(f"Submitted {len(part):,} papers as {entry.batch_id}.")

    async def _create_once(self, entry: Submission) -> None:
        may_exist = False

        async def create() -> Batch:
            nonlocal may_exist
            if entry.created_at and (batch := await self._find(entry, patiently=may_exist)):
                return batch
            entry.batch_id, entry.created_at, may_exist = None, time.time(), False
            self.save(self.ledger)
            request = partial(
                self.transport.client.batches.create,
                input_file_id=entry.file_id,
                endpoint=_PATH,
                completion_window="24h",
            )
            try:
                return await self.transport.once(request)
            except TransientError as fault:
                may_exist = isinstance(fault, LostReplyError) or fault.status in (500, 502)
                raise
            except (FatalError, PaperError):  # refused outright, so there is nothing to wait for
                self._strike_off(entry)
                raise

        entry.batch_id = (await self.transport.persist(create)).id
        self.save(self.ledger)

    async def _find(self, entry: Submission, patiently: bool) -> Batch | None:
        """The batch that was made of this file, although we never heard so."""
        for pause in _pauses():
            is_last_look = not (patiently and _may_yet_be_listed(entry))
            try:
                async for batch in self.transport.client.batches.list(limit=100):
                    is_for_the_file = batch.input_file_id == entry.file_id
                    if is_for_the_file and batch.id not in entry.failed_batches:
                        return batch
            except openai.NotFoundError:  # a server without batches
                break
            except AttributeError:  # which is what the client makes of a web page
                raise TransientError("the list of batches is not JSON", 200) from None
            if is_last_look:
                break
            await asyncio.sleep(pause)
        return None

    async def _look_up(self, entry: Submission, wait: bool) -> Batch | None:
        if not entry.batch_id:  # killed around submission: it happened, or it did not
            return await self._find(entry, patiently=wait)
        try:
            return await self.transport.client.batches.retrieve(entry.batch_id)
        except openai.NotFoundError:
            host = self.job.endpoint.host
            raise FatalError(f"{host} has no such batch. Use the key that submitted it.") from None

    async def collect(self, entry: Submission, deliver: Deliver, wait: bool) -> None:
        for pause in _pauses():
            batch = await self.transport.persist(partial(self._look_up, entry, wait))
            if not batch and not wait and _may_yet_be_listed(entry):
                self.say("An interrupted run may have created a batch. Run again in 2 minutes.")
                return
            if not batch:
                break
            entry.batch_id = batch.id
            if _missed_its_file(batch) and len(entry.failed_batches) + 1 < MOST_BATCHES_FOR_A_FILE:
                entry.failed_batches.append(batch.id)
                await asyncio.sleep(pause)
                await self._create_once(entry)
            elif batch.status in ENDED:
                await self._read_results(entry, batch, deliver)
                break
            elif wait:
                await asyncio.sleep(pause)
            else:
                self.say(f"{batch.id} is {batch.status}; a later run or refresh collects it.")
                return
        self._strike_off(entry)

    def _strike_off(self, entry: Submission) -> None:
        self.ledger.submissions.remove(entry)
        self.save(self.ledger)

    async def _read_results(self, entry: Submission, batch: Batch, deliver: Deliver) -> None:
        if batch.status != "completed":
            cause = fit_to_show(_cause_of_failure(batch), self.job.endpoint.key)
            ending = f"{batch.status} ({cause})" if cause else batch.status
            self.say(f"{batch.id} {ending}; its unanswered papers are pending again.")
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            content = await self.transport.persist(partial(self._download, file_id, batch))
            for number, line in enumerate(content.split(b"\n"), start=1):
                if outcome := outcome_in(line, self.job, entry):
                    deliver(outcome)
                elif line.strip():
                    self.say(f"{file_id}, line {number}, cannot be read; its paper is pending.")

    async def _download(self, file_id: str, batch: Batch) -> bytes:
        """What is paid for is given up only when it is surely gone."""
        try:
            content = (await self.transport.client.files.content(file_id)).content
        except openai.NotFoundError:
            if time.time() - batch.created_at < SECONDS_RESULTS_ARE_KEPT:
                raise FatalError(f"its results, {file_id}, cannot be found.") from None
            self.say(f"{file_id} expired after 30 days, so its papers are pending again.")
            return b""
        if content.strip() and b'"custom_id"' not in content:
            raise TransientError(f"{file_id} is not a file of results", 200)
        return content


def _pauses() -> Iterator[float]:
    pause = FIRST_POLL_SECONDS
    while True:
        yield pause
        pause = min(1.5 * pause, LONGEST_POLL_SECONDS)


def _may_yet_be_listed(entry: Submission) -> bool:
    return abs(time.time() - entry.created_at) < SECONDS_UNTIL_LISTED


def _cause_of_failure(batch: Batch) -> str:
    errors = (batch.errors.data if batch.errors else None) or []
    return (errors[0].message or "") if errors else ""


def _missed_its_file(batch: Batch) -> bool:
    """It ran nothing, as it started before the upload had reached all of OpenAI's servers."""
    return batch.status == "failed" and FILE_NOT_READY in _cause_of_failure(batch).lower()
