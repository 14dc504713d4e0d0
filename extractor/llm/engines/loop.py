"""Running an engine's event loop from ordinary code."""

from collections.abc import Awaitable, Callable
from concurrent.futures import wait

from anyio.from_thread import start_blocking_portal

from extractor.errors import StoppedError
from extractor.options import Listener

POLL_SECONDS = 0.1


def run_to_its_end(main: Callable[[], Awaitable[None]], listener: Listener) -> None:
    """On a thread of its own, so that it works where a loop is already running, as in Jupyter.

    Leaving the portal with an exception, Ctrl-C included, cancels `main` and waits for it.
    """
    with start_blocking_portal() as portal:
        future = portal.start_task_soon(main)
        while not wait([future], timeout=POLL_SECONDS).done:
            if listener.should_stop():
                raise StoppedError
    future.result()
