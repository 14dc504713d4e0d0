import os
import socket
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from extractor.cli import main
from extractor.local.models import TUNED
from extractor.local.weights import gguf_file
from tests.helpers import papers
from tests.scripted import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """Each test has its own folder and configuration, no key, and no host but this one."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if (
            name.startswith(("OPENAI_", "OPENALEX_", "EXTRACTOR_", "RAY_ADDRESS"))
            and name != "EXTRACTOR_CACHE"
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("EXTRACTOR_CONFIG", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setattr(os, "fsync", lambda _: None)  # it is slow, and matters only in a power cut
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
    monkeypatch.setattr("extractor.sources.remote.client.PAUSE_AFTER_A_FAULT", 0.001)


class Ran(NamedTuple):
    code: int
    out: str
    err: str


class CommandLine:
    def __init__(self, monkeypatch, capsys):
        self.monkeypatch, self.capsys = monkeypatch, capsys

    def __call__(self, *arguments):
        self.monkeypatch.setattr(sys, "argv", ["extractor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code, *self.capsys.readouterr())

    def ok(self, *arguments):
        ran = self(*arguments)
        assert ran.code == 0, ran.err
        return ran


@pytest.fixture
def cli(monkeypatch, capsys):
    return CommandLine(monkeypatch, capsys)


@pytest.fixture
def started(cli, server):
    """A workspace of the papers p0 to p3."""
    cli.ok("run", papers(4), *server.flags)
