"""The seam between the pipeline and the ways to get answers: direct, batch and Ray."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from typing import Any

from extractor.errors import ExtractorError
from extractor.llm.engines.batch import Batches
from extractor.llm.engines.direct import ask_all, served_by
from extractor.llm.faults import PaperError
from extractor.llm.job import OPENAI_URL, Deliver, Job, Question
from extractor.llm.ledger import Ledger, Submission
from extractor.llm.transport import Transport, open_client
from extractor.local.server import Server
from extractor.options import Listener
from extractor.pipeline.configure import api_key
from extractor.schema.from_yaml import schema_from_definition


def ask(
    job: Job, engine: str, questions: list[Question], deliver: Deliver, listener: Listener
) -> None:
    _require_key(job)
    if engine == "ray":
        from extractor.llm.engines.cluster import ask_cluster, connected

        with connected() as ray:
            _run(ask_cluster(ray, job, questions, deliver), listener)
    elif job.local:
        with closing(Server(job.local, listener.say)) as server:
            listener.progress(0, len(questions), 0)
            _run(ask_all(served_by(job, server), questions, deliver), listener)
    else:
        _run(ask_all(job, questions, deliver), listener)


class BatchEngine:
    def __init__(self, ledger: Ledger, save: Callable[[Ledger], None], listener: Listener) -> None:
        self.ledger, self.save, self.listener = ledger, save, listener

    def submit(self, job: Job, questions: list[Question]) -> None:
        self._with_batches(job, lambda batches: batches.submit(questions))

    def collect(self, job: Job, entry: Submission, deliver: Deliver, wait: bool) -> None:
        """Under the settings that it was submitted with, whatever they are now."""
        if entry.schema != job.schema.definition():
            job = replace(job, schema=schema_from_definition(entry.schema))
        url = entry.base_url
        job = replace(job, model=entry.model, local=None, base_url=url, api_key=api_key(url))
        self._with_batches(job, lambda batches: batches.collect(entry, deliver, wait))

    def _with_batches(self, job: Job, step: Callable[[Batches], Coroutine[Any, Any, None]]) -> None:
        async def main() -> None:
            async with open_client(job) as client:
                transport = Transport(job, client)
                await step(Batches(job, transport, self.ledger, self.save, self.listener.say))

        _require_key(job)
        try:
            _run(main(), self.listener)
        except PaperError as error:
            raise ExtractorError(f"The Batch API refused ({error}). Try without --batch.") from None


def _require_key(job: Job) -> None:
    if job.base_url == OPENAI_URL and not job.api_key:
        raise ExtractorError(
            f"{job.model} at OpenAI needs a key: set OPENAI_API_KEY. "
            "For another server add --base-url; for no server, use --model local."
        )


def _run(main: Coroutine[Any, Any, None], listener: Listener) -> None:
    """On a thread of its own, so that it works where a loop is already running, as in Jupyter."""
    interrupted = threading.Event()

    async def watched() -> None:
        task = asyncio.create_task(main)
        while not task.done():
            await asyncio.wait([task], timeout=0.1)
            if interrupted.is_set():
                task.cancel()
                await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(asyncio.run, watched())
        try:
            while not wait([future], timeout=0.1).done:
                if listener.should_stop():
                    raise KeyboardInterrupt
        finally:
            interrupted.set()
    future.result()
