"""The Ray engine. Ray schedules the chunks, and runs one again when its worker dies."""

import asyncio
import logging
import os
from contextlib import ExitStack
from functools import cache
from typing import Any

from extractor.errors import ExtractorError
from extractor.llm.endpoint import DEFAULT_SLOTS, Embedded, Endpoint
from extractor.llm.engines.direct import ask_all
from extractor.llm.engines.loop import run_to_its_end
from extractor.llm.job import Deliver, Job, Outcome, Question
from extractor.options import Listener

CORES_FOR_A_MODEL = 4
CHUNK_FOR_A_MODEL = 16
CHUNK_FOR_A_SLOT = 32
MOST_RETRIES = 5

_opened_by_this_worker = ExitStack()


def ask(job: Job, questions: list[Question], deliver: Deliver, listener: Listener) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            _connect(ray)
            stack.callback(ray.shutdown)
        run_to_its_end(lambda: _ask_cluster(ray, job, questions, deliver), listener)


def _connect(ray: Any) -> None:
    """To RAY_ADDRESS, or to a new local cluster."""
    address = os.environ.get("RAY_ADDRESS")
    own: dict[str, Any] = {} if address else {"include_dashboard": False}
    try:
        ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **own)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise ExtractorError(
            f"Could not join the Ray cluster at {address or 'this machine'} ({error}). Check "
            "RAY_ADDRESS, that RAY_AUTH_TOKEN is the cluster's, and that it has the same versions "
            "of Ray and Python."
        ) from error


async def _ask_cluster(ray: Any, job: Job, questions: list[Question], deliver: Deliver) -> None:
    node_sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    if isinstance(job.endpoint, Embedded):  # each worker then does the computing itself
        cores = min([CORES_FOR_A_MODEL, *filter(None, node_sizes)])
        full_chunk = CHUNK_FOR_A_MODEL
    else:
        cores = 1
        full_chunk = CHUNK_FOR_A_SLOT * (job.endpoint.slots or DEFAULT_SLOTS)
    workers = max(1, sum(node_sizes) // cores)
    size = max(1, min(full_chunk, len(questions) // (2 * workers)))
    task = ray.remote(num_cpus=cores, max_retries=MOST_RETRIES)(_ask_chunk)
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
def _opened(endpoint: Endpoint, cores: int) -> list[Endpoint]:
    """Once for each worker process, which takes any embedded servers along when it ends."""
    opening = endpoint.opened(CHUNK_FOR_A_MODEL, say=lambda _: None, cores=cores)
    return _opened_by_this_worker.enter_context(opening)


def _ask_chunk(job: Job, chunk: list[Question], cores: int) -> tuple[list[Outcome], str | None]:
    outcomes: list[Outcome] = []
    try:
        asyncio.run(ask_all(job, _opened(job.endpoint, cores), chunk, outcomes.append))
    except ExtractorError as error:
        _opened.cache_clear()
        _opened_by_this_worker.close()
        return outcomes, str(error)  # what arrived before it is still worth keeping
    return outcomes, None
