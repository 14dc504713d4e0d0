"""PDFs are parsed in processes of their own, so that a bad file costs only itself.

PDFium is also not safe to call from two threads.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import psutil

from extractor.errors import ExtractorError
from extractor.files.shipped import PACKAGE

MOST_SECONDS, MOST_MEGABYTES = 60.0, 800  # of CPU time and memory, for one file
MOST_WORKERS = 8
_TOO_SLOW, _TOO_LARGE = 3, 4  # exit statuses

T = TypeVar("T")
R = TypeVar("R")
_idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()


def in_a_worker(function: str, *arguments: object) -> Any:
    """`function` is one in `extractor.sources.pdf.document`, which this process need not import."""
    worker = _any_worker()
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(pickle.dumps((function, arguments, MOST_SECONDS, MOST_MEGABYTES)))
        worker.stdin.flush()
        result = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        causes = {
            _TOO_SLOW: f"reading it took over {MOST_SECONDS:g} seconds",
            _TOO_LARGE: f"reading it took over {MOST_MEGABYTES:,} MB of memory",
        }
        cause = causes.get(_ended(worker), "it crashed the PDF reader")
        raise ExtractorError(f"{cause}; print it to a new PDF, and give that") from None
    except BaseException:
        worker.kill()
        _ended(worker)
        raise
    _idle.put(worker)
    if isinstance(result, ExtractorError):
        raise result
    return result


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """The results in order, with a worker's work under way for each core."""
    count = min(os.cpu_count() or 1, MOST_WORKERS)
    under_way: deque[Future[R]] = deque()
    with ThreadPoolExecutor(count) as threads:
        for item in items:
            under_way.append(threads.submit(work, item))
            if len(under_way) > 2 * count:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def start_a_worker() -> None:
    """Ahead of its first job, which then need not wait for it."""
    _idle.put(_any_worker())


def _any_worker() -> subprocess.Popen[bytes]:
    with suppress(Empty):
        return _idle.get_nowait()
    # From our own folder, so that no file of the user's can stand in for a module.
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=PACKAGE.parent)


def _ended(worker: subprocess.Popen[bytes]) -> int:
    with suppress(OSError), worker:  # which closes its input, and waits
        pass
    return worker.wait()


@atexit.register
def dismiss_workers() -> None:
    with suppress(Empty):
        while True:
            _ended(_idle.get_nowait())


def _watch(is_done: threading.Event, seconds: float, megabytes: float) -> None:
    process, deadline = psutil.Process(), time.process_time() + seconds
    while not is_done.wait(0.05):
        if time.process_time() > deadline:
            os._exit(_TOO_SLOW)
        if process.memory_info().rss > megabytes * 1e6:
            os._exit(_TOO_LARGE)


def _serve() -> None:
    """Until its input closes, however the parent ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    document = import_module("extractor.sources.pdf.document")
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments, *limits = pickle.load(sys.stdin.buffer)
            is_done = threading.Event()
            threading.Thread(target=_watch, args=[is_done, *limits], daemon=True).start()
            try:
                result = getattr(document, function)(*arguments)
            except ExtractorError as error:
                result = error
            is_done.set()
            sys.stdout.buffer.write(pickle.dumps(result))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
