"""OpenAI's Batch API. The ledger is saved at each step, so a kill never submits a paper twice."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import openai
from openai.types import Batch
from pydantic import ValidationError

from extractor.errors import ExtractorError
from extractor.llm.conversation import first_requests, why_invalid
from extractor.llm.dialect import Dialect
from extractor.llm.engines.loop import run_to_its_end
from extractor.llm.faults import FatalError, PaperError, RejectedError, classify
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.money import charge, usage_in
from extractor.llm.prices import Usage
from extractor.llm.replies import answer_text
from extractor.llm.transport import Transport, connected, first_choice
from extractor.options import Listener

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.5, 60
_PATH: Final = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")


@dataclass
class BatchEngine:
    ledger: Ledger
    save: Callable[[Ledger], None]
    listener: Listener

    def submit(self, job: Job, questions: list[Question]) -> None:
        self._run(job, lambda batches: batches.submit(questions))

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

    async def submit(self, questions: list[Question]) -> None:
        client = self.transport.client
        for content, part in self._files(questions):
            upload = partial(client.files.create, file=("papers.jsonl", content), purpose="batch")
            file = await self.transport.persist(upload)
            entry = Submission(
                file_id=file.id,
                model=self.job.endpoint.model,
                base_url=self.job.endpoint.url,
                schema=self.job.schema.definition(),
                papers={question.key: (question.text_digest, question.paper) for question in part},
                job=self.job.digest,
            )
            self.ledger.submissions.append(entry)
            self.save(self.ledger)
            entry.batch_id = (await self._create_once(entry)).id
            self.save(self.ledger)
            self.say(f"Submitted {len(part):,} papers as {entry.batch_id}.")

    def _files(self, questions: list[Question]) -> Iterator[tuple[bytes, list[Question]]]:
        dialect, price = self._dialect(), self.job.endpoint.price(batch=True)
        budget = self.job.budget
        content, part = bytearray(), list[Question]()
        for question, body in first_requests(self.job, dialect, questions):
            if budget and price and not budget.commit(price.most(body, dialect.token_limit)):
                break
            entry = {"custom_id": question.key, "method": "POST", "url": _PATH, "body": body}
            line = json.dumps(entry).encode() + b"\n"
            if part and (len(part) == MOST_REQUESTS or len(content) + len(line) > MOST_BYTES):
                yield bytes(content), part
                content, part = bytearray(), []
            content += line
            part.append(question)
        if part:
            yield bytes(content), part

    def _dialect(self) -> Dialect:
        dialect = Dialect.first_guess(self.job.endpoint)
        for refusal in self.ledger.refusals.get(self.job.endpoint.model, []):
            dialect = dialect.after(RejectedError(refusal), may_change_mode=False) or dialect
        return dialect

    async def _create_once(self, entry: Submission) -> Batch:
        tried = False

        async def create() -> Batch:
            nonlocal tried
            # The last try may have worked although its reply was lost.
            if tried and (batch := await self._find(entry)):
                return batch
            tried = True
            return await self.transport.client.batches.create(
                input_file_id=entry.file_id, endpoint=_PATH, completion_window="24h"
            )

        return await self.transport.persist(create)

    async def _find(self, entry: Submission) -> Batch | None:
        async for batch in self.transport.client.batches.list(limit=100):
            if batch.input_file_id == entry.file_id:
                return batch
        return None

    async def _look_up(self, entry: Submission) -> Batch | None:
        if not entry.batch_id:  # killed around submission: it happened, or it did not
            return await self._find(entry)
        try:
            return await self.transport.client.batches.retrieve(entry.batch_id)
        except openai.NotFoundError:
            raise FatalError(
                f"{self.job.endpoint.host} does not know {entry.batch_id}. Use the key that "
                "submitted it, or delete the workspace's batches.json to give it up."
            ) from None

    async def collect(self, entry: Submission, deliver: Deliver, wait: bool) -> None:
        pause = FIRST_POLL_SECONDS
        while batch := await self.transport.persist(lambda: self._look_up(entry)):
            entry.batch_id = batch.id
            if batch.status in ENDED:
                await self._read_results(entry, batch, deliver)
                break
            if not wait:
                self.say(f"{batch.id} is {batch.status}; a later run or refresh collects it.")
                return
            await asyncio.sleep(pause)
            pause = min(1.5 * pause, LONGEST_POLL_SECONDS)
        self.ledger.submissions.remove(entry)
        self.save(self.ledger)

    async def _read_results(self, entry: Submission, batch: Batch, deliver: Deliver) -> None:
        if batch.status != "completed":
            errors = (batch.errors.data if batch.errors else None) or []
            cause = f" ({errors[0].message})" if errors else ""
            self.say(f"{batch.id} {batch.status}{cause}; its unanswered papers are pending again.")
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            content = await self.transport.persist(partial(self._download, file_id))
            for line in filter(bytes.strip, content.split(b"\n")):
                result = json.loads(line)
                if (key := result.get("custom_id")) in entry.papers:
                    text, paper = entry.papers[key]
                    outcome = Outcome(key, text, paper, entry.model, batch=batch.id, job=entry.job)
                    self._read_line(result, outcome)
                    deliver(outcome)

    async def _download(self, file_id: str) -> bytes:
        try:
            return (await self.transport.client.files.content(file_id)).content
        except openai.NotFoundError:
            self.say(f"{file_id} is gone, as results are after 30 days; its papers are pending.")
            return b""

    def _read_line(self, result: dict[str, Any], outcome: Outcome) -> None:
        response = result.get("response") or {}
        reply = response.get("body") or result.get("error")
        charge(outcome, usage_in(reply, Usage(0, 0)), self.job.endpoint.price(batch=True))
        choice = first_choice(reply)
        if not choice:
            error = classify(response.get("status_code", 500), reply, {}, self.job.endpoint)
            outcome.error = str(error) if response else f"not run: {(reply or {}).get('code')}"
            if type(error) is RejectedError and self._dialect().after(error, False):
                self.ledger.refusals.setdefault(self.job.endpoint.model, []).append(str(error))
            return
        try:
            answer = self.job.endpoint.form(self.job.schema).read(answer_text(choice))
            outcome.status, outcome.answer = "ok", answer.model_dump(mode="json")
        except ValidationError as error:
            outcome.status, outcome.error = "failed", f"no valid answer ({why_invalid(error)})"
        except PaperError as error:
            outcome.status, outcome.error = "failed", str(error)
