import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from extractor.cli import main
from extractor.local.models import TUNED
from extractor.local.weights import gguf_file
from tests.scripted import Server, abstract

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Each test has its own folder, no key, and no host but this one."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "EXTRACTOR_", "RAY_ADDRESS")) and name != "EXTRACTOR_CACHE":
            monkeypatch.delenv(name)
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"A test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(scope="session")
def tuned_weights():
    """For tests of the real model. Its wider scope has it download before `isolated` forbids."""
    return gguf_file(TUNED, print)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("extractor.llm.transport.FIRST_BACKOFF", 0.001)
    monkeypatch.setattr("extractor.llm.transport.LONGEST_BACKOFF", 0.01)


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["extractor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run


def spawn(*arguments, **options):
    """The command as a process of its own, for tests that kill it."""
    command = [sys.executable, "-m", "extractor", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, **pipes, **options)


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
