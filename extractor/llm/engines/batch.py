"""OpenAI's Batch API. The ledger is saved at each step, so a kill never submits a paper twice."""

import asyncio
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import openai
from instructor.processing.response import handle_response_model
from openai.types import Batch
from pydantic import ValidationError

from extractor.llm.conversation import INSTRUCTOR_MODES, response_model, why_invalid
from extractor.llm.dialect import Dialect
from extractor.llm.faults import FatalError, PaperError, RejectedError, classify
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.money import Usage, charge, price_of, usage_in
from extractor.llm.replies import answer_text
from extractor.llm.transport import Transport, first_choice
from extractor.schema.prompt import messages

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000
LONGEST_POLL_SECONDS = 60
_ENDPOINT: Final = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")


@dataclass
class Batches:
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
            papers = {question.key: (question.text, question.id) for question in part}
            job = self.job
            entry = Submission(file.id, job.model, job.base_url, job.schema.definition(), papers)
            self.ledger.submissions.append(entry)
            self.save(self.ledger)
            entry.batch_id = (await self._create_once(entry)).id
            self.save(self.ledger)
            self.say(f"Submitted {len(part):,} papers as {entry.batch_id}.")

    def _files(self, questions: list[Question]) -> Iterator[tuple[bytes, list[Question]]]:
        dialect, model = self._dialect(), response_model(self.job)
        price = price_of(self.job, batch=True)
        allowance = math.inf if self.job.max_cost is None else self.job.max_cost
        content, part = bytearray(), list[Question]()
        for question in questions:
            _, request = handle_response_model(
                model,
                mode=INSTRUCTOR_MODES[dialect.mode],
                model=self.job.model,
                messages=messages(self.job.prompt, question.abstract),
            )
            body = dialect.body(request, dialect.room)
            allowance -= price.most(body, dialect.room) if price else 0
            if allowance < 0:
                break
            entry = {"custom_id": question.key, "method": "POST", "url": _ENDPOINT, "body": body}
            line = json.dumps(entry).encode() + b"\n"
            if part and (len(part) == MOST_REQUESTS or len(content) + len(line) > MOST_BYTES):
                yield bytes(content), part
                content, part = bytearray(), []
            content += line
            part.append(question)
        if part:
            yield bytes(content), part

    def _dialect(self) -> Dialect:
        dialect = Dialect.first_guess(self.job)
        for refusal in self.ledger.refusals.get(self.job.model, []):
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
                input_file_id=entry.file_id, endpoint=_ENDPOINT, completion_window="24h"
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
                f"{self.job.host} does not know {entry.batch_id}. Use the key that submitted it, "
                "or delete the workspace's batches.json to give it up."
            ) from None

    async def collect(self, entry: Submission, deliver: Deliver, wait: bool) -> None:
        pause = 0.5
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
                    outcome = Outcome(key, *entry.papers[key], entry.model, batch=batch.id)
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
        charge(outcome, usage_in(reply, Usage(0, 0)), price_of(self.job, batch=True))
        choice = first_choice(reply)
        if not choice:
            error = classify(response.get("status_code", 500), reply, {}, self.job)
            outcome.error = str(error) if response else f"not run: {(reply or {}).get('code')}"
            if type(error) is RejectedError and self._dialect().after(error, False):
                self.ledger.refusals.setdefault(self.job.model, []).append(str(error))
            return
        try:
            answer = self.job.schema.model.model_validate_json(answer_text(choice), strict=True)
            outcome.status, outcome.answer = "ok", answer.model_dump(mode="json")
        except ValidationError as error:
            outcome.status, outcome.error = "failed", f"no valid answer ({why_invalid(error)})"
        except PaperError as error:
            outcome.status, outcome.error = "failed", str(error)
