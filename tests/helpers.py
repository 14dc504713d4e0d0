"""Making inputs and reading a workspace's files."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from extractor.pipeline import configure
from extractor.schema.own_results import OWN_RESULTS
from extractor.workspace import migrate
from tests.scripted import abstract

ROOT = Path(__file__).parent.parent
HOSTILE = r"=1+1 <script>x</script> | **b** \input{/x} 50% $y_1$ [a](b) # ~ ^ & é τ 论 " + "\x08."


def spawn(*arguments, **options):
    """The command as a process of its own, for tests that kill it."""
    command = [sys.executable, "-m", "extractor", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    # A shell's background job ignores SIGINT, and its children would too.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, **pipes, **options)
    finally:
        signal.signal(signal.SIGINT, earlier)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def write_rows(name, rows):
    return write(name, "".join(json.dumps(row) + "\n" for row in rows))


def papers(count, name="papers.jsonl"):
    return write_rows(name, ({"id": f"p{n}", "abstract": abstract(n)} for n in range(count)))


def read_rows(name):
    path = Path(name)
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def records(workspace="extracted"):
    return {row["id"]: row for row in read_rows(f"{workspace}/records.jsonl")}


def statuses():
    return [record["status"] for record in records().values()]


@contextmanager
def asking_as_formats_1_and_2_did():
    make = configure._JobMaker.job

    def as_then(*arguments):
        job = make(*arguments)
        return job if job.schema is OWN_RESULTS else migrate._as_asked_in_2(job)

    with patch.object(configure._JobMaker, "job", as_then):
        yield
