"""Starting and stopping the embedded servers.

The threads of one llama.cpp server wait for each other at every layer, so one busy program beside
it holds up all of them. Servers of one thread each wait for nobody, and share the mapped weights.
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from extractor.local.causes import require_llama_cpp, why_it_ended
from extractor.local.models import LocalModel
from extractor.local.weights import gguf_file

MOST_THREADS = 8  # small models gain nothing from more
TUNED_SERVER_BYTES = 300_000_000


@dataclass(frozen=True)
class Layout:
    servers: int
    threads: int  # of each server
    context: int  # tokens, for text and answer together


def fitted_layout(model: LocalModel, papers: int, cores: int, free_bytes: int) -> Layout:
    cores = min(cores, MOST_THREADS)
    if not model.is_tuned:  # a larger model takes a gigabyte or more
        return Layout(servers=1, threads=cores, context=4096)
    fit_in_memory = free_bytes // 2 // TUNED_SERVER_BYTES  # the other half is for other programs
    servers = max(1, min(cores, papers, fit_in_memory))
    return Layout(servers, threads=cores // servers, context=3072)


def usable_cores() -> int:
    cores = int(psutil.cpu_count(logical=False) or 1)
    if sys.platform == "linux":  # a container may be allowed less than it can see
        cores = min(cores, len(os.sched_getaffinity(0)))
        with suppress(OSError, ValueError):
            quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
            cores = min(cores, int(quota) // int(period))
    return max(1, cores)


def free_bytes() -> int:
    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return free


class Running(NamedTuple):
    urls: list[str]
    key: str


@contextmanager
def serving(
    model: LocalModel, papers: int, say: Callable[[str], None], cores: int | None = None
) -> Iterator[Running]:
    """llama.cpp on free loopback ports, until the `with` block or this process ends."""
    require_llama_cpp()  # before a long download
    weights, key = gguf_file(model, say), secrets.token_hex(16)
    layout = fitted_layout(model, papers, cores or usable_cores(), free_bytes())
    with ExitStack() as stack:

        def start() -> _Child:
            return stack.enter_context(closing(_Child(weights, key, layout)))

        url, device = start().wait_until_ready()
        more = 0 if device == "gpu" else layout.servers - 1  # for a GPU they would only queue
        others = [start() for _ in range(more)]
        yield Running([url, *(child.wait_until_ready()[0] for child in others)], key)


class _Child:
    def __init__(self, weights: Path, key: str, layout: Layout) -> None:
        self.weights = weights
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            # Threads that wait by spinning are dozens of times slower on a busy machine.
            env={"GOMP_SPINCOUNT": "5000"} | dict(os.environ),
            start_new_session=True,  # Ctrl-C is for us to handle
        )
        assert self.process.stdin
        # Through the pipe, as other users can read a command line.
        config = asdict(layout) | {"weights": str(weights), "key": key}
        with suppress(OSError):  # if it has died already, `wait_until_ready` says why
            self.process.stdin.write(json.dumps(config).encode() + b"\n")
            self.process.stdin.flush()

    def wait_until_ready(self) -> tuple[str, str]:
        """Its address, and "gpu" or "cpu"."""
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith(b"ready "):
                _, address, device = line.decode().split()
                return f"{address}/v1", device
        self.log.seek(0)
        said = self.log.read().decode("utf-8", "replace")
        raise why_it_ended(self.process.wait(), said, self.weights)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()
