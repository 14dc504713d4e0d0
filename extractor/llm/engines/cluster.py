"""The Ray engine. Ray schedules the chunks, and runs one again when its worker dies."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from extractor.errors import ExtractorError
from extractor.llm.engines.direct import DEFAULT_CONCURRENCY, ask_all, served_by
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.local.models import LocalModel
from extractor.local.server import Server

CORES_FOR_A_MODEL = 4
LOCAL_CHUNK = 16


@contextmanager
def connected() -> Iterator[Any]:
    """Ray, attached to RAY_ADDRESS or to a new local cluster."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    if ray.is_initialized():
        yield ray
        return
    address = os.environ.get("RAY_ADDRESS")
    own: dict[str, Any] = {} if address else {"include_dashboard": False}
    try:
        ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **own)
    except (ConnectionError, ValueError) as error:
        raise ExtractorError(f"No Ray cluster at RAY_ADDRESS={address} ({error})") from error
    try:
        yield ray
    finally:
        ray.shutdown()


async def ask_cluster(ray: Any, job: Job, questions: list[Question], deliver: Deliver) -> None:
    sizes = [int(n["Resources"].get("CPU", 0)) for n in ray.nodes() if n["Alive"]]
    cores = min([CORES_FOR_A_MODEL, *(max(size, 1) for size in sizes if size)]) if job.local else 1
    workers = max(1, sum(sizes) // cores)
    full = LOCAL_CHUNK if job.local else 32 * (job.concurrency or DEFAULT_CONCURRENCY)
    size = max(1, min(full, len(questions) // (2 * workers)))
    task = ray.remote(num_cpus=cores, max_retries=5)(_ask_chunk)
    chunks = (questions[start : start + size] for start in range(0, len(questions), size))

    async def keep_one_chunk_out() -> None:
        for chunk in chunks:
            reference = task.remote(job, chunk, cores)
            try:
                outcomes, fatal = await reference
            except asyncio.CancelledError:
                ray.cancel(reference, force=True)
                raise
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise ExtractorError(
                    f"Ray could not run a task ({cause}). Is extractor installed on every node?"
                ) from error
            for outcome in outcomes:
                deliver(outcome)
            if fatal:
                raise ExtractorError(fatal)

    # Twice as many as fit, so that no worker idles and an autoscaler sees demand.
    await asyncio.gather(*(keep_one_chunk_out() for _ in range(2 * workers)))


@cache
def _server(model: LocalModel, cores: int) -> Server:
    """One for each worker process, which takes it along when it ends."""
    return Server(model, threads=cores)


def _ask_chunk(job: Job, chunk: list[Question], cores: int) -> tuple[list[Outcome], str | None]:
    outcomes: list[Outcome] = []
    try:
        job = served_by(job, _server(job.local, cores)) if job.local else job
        asyncio.run(ask_all(job, chunk, outcomes.append))
    except ExtractorError as error:
        _server.cache_clear()
        return outcomes, str(error)  # what arrived before it is still worth keeping
    return outcomes, None
