"""The main job, through the command line."""

import asyncio
import errno
import os
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from extractor.workspace.folder import Workspace
from tests.helpers import (
    papers,
    read_rows,
    records,
    spawn,
    statuses,
    wait_until,
    write,
    write_rows,
)
from tests.scripted import MODEL, Server, abstract, asked, error

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


def test_abstracts_become_records_and_tables(cli, server):
    write_rows("in.jsonl", [{"id": "a", "abstract": abstract(3)}, {"id": "b", "title": "Empty"}])
    ran = cli("run", "in.jsonl", *server.flags)
    assert ran.code == 0
    assert ran.err.startswith(f"Model: {MODEL}")
    assert "Net3" in ran.out
    assert statuses() == ["ok", "no_abstract"]
    record = records()["a"]
    assert record["fields"]["reported_gains"] == [
        {"figure": "4.5%", "value": 4.5, "high": None, "unit": "percent", "bound": "up_to"}
        | {"metric": "accuracy", "benchmarks": ["Bench3"], "baseline": "OldNet"}
        | {"direction": "better", "setting": None, "word": None, "average": False}
    ]
    assert record["abstract"][slice(*record["evidence"]["method_name"])] == "Net3"
    assert "up to 4.5% better (accuracy)" in Path("extracted/papers.csv").read_text("utf-8-sig")
    assert "1 ok, 1 no_abstract" in cli("status").out
    assert "method_name [11:15] Net3" in cli("show", "a").out


def test_the_abstract_reaches_the_model_unchanged(cli, server):
    text = r"In $\mathcal{{O}}(n)$, 50{% of 10^{{2}} a {#P} b {#Q#} {{ abstract }} \times work."
    cli.ok("run", write_rows("in.jsonl", [{"abstract": text}]), *server.flags)
    assert asked(server.requests[0]) == text


def test_a_rerun_asks_only_for_what_is_new_and_rewrites_nothing(cli, server):
    cli.ok("run", papers(5), *server.flags)
    written = {path: path.stat().st_mtime_ns for path in Path("extracted").glob("[!.]*")}
    assert cli("run", "papers.jsonl", "--concurrency", 3).code == 0
    assert len(server.requests) == 5
    assert written == {path: path.stat().st_mtime_ns for path in written}
    cli.ok("run", papers(6))
    assert len(server.requests) == 6


def test_other_settings_ask_again_and_going_back_is_free(cli, server):
    cli.ok("run", papers(2), *server.flags)
    cli.ok("run", "--model", "other")
    cli.ok("run", "--prompt", write("prompt.txt", "Be {{brief}}."))
    assert server.requests[-1]["messages"][0]["content"].startswith("Be {{brief}}.")
    cli.ok("run", "--model", MODEL, "--prompt", "default")
    assert len(server.requests) == 6


def test_the_workspace_beats_the_environment(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "the-openai-key")
    cli.ok("run", papers(1))
    assert (server.requests[0]["model"], server.keys) == (MODEL, {"Bearer the-openai-key"})
    monkeypatch.setenv("EXTRACTOR_MODEL", "stray")
    with Server() as stray:
        monkeypatch.setenv("OPENAI_BASE_URL", stray.url)
        cli.ok("run", papers(2))
    assert (len(server.requests), stray.requests) == (2, [])
    assert "Bearer none" in server.keys  # the key is now meant for another server


def test_a_mistyped_model_is_not_remembered(cli, server):
    cli.ok("run", papers(2), *server.flags)
    server.replies(error(404, "The model `typo` does not exist"))
    assert cli("run", "--model", "typo").code == 2
    assert not any(record["out_of_date"] for record in records().values())
    assert MODEL in cli("status").out


def test_a_first_run_that_stops_remembers_its_server(cli, server):
    server.replies(error(401))
    assert [cli("run", papers(2), *server.flags).code, cli("run").code] == [2, 0]
    assert len(server.requests) == 3


def test_limit_leaves_the_rest_pending(cli, server):
    assert cli("run", papers(3), "--limit", 1, *server.flags).code == 1
    assert statuses() == ["ok", "pending", "pending"]


@pytest.mark.parametrize(
    "stop", [pytest.param(signal.SIGINT, marks=posix_only), getattr(signal, "SIGKILL", 15)]
)
def test_after_a_kill_only_what_had_not_arrived_is_asked(cli, server, stop):
    server.script = lambda body: asyncio.sleep(600) if len(server.requests) > 7 else None
    process = spawn("run", papers(20), *server.flags)
    wait_until(lambda: len(read_rows("extracted/cache.jsonl")) == 7 and len(server.requests) == 20)
    busy = cli("run")
    assert (busy.code, "busy" in busy.err) == (2, True)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    if stop == signal.SIGINT:
        assert (process.returncode, statuses().count("ok")) == (130, 7)
    server.replies()
    assert cli("run").code == 0
    assert len(server.requests) == 20 + 13


def test_a_torn_line_costs_that_line_only(cli, server):
    cli.ok("run", papers(3), *server.flags)
    cache = Path("extracted/cache.jsonl")
    cache.write_bytes(cache.read_bytes()[:-30])
    assert [cli("run").code, cli("run").code, len(server.requests)] == [0, 0, 4]


def test_a_full_disk_leaves_everything_readable(cli, server, monkeypatch):
    cli.ok("run", papers(2), *server.flags)

    def full(book, path):
        Path(path).write_bytes(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = Path("extracted/papers.xlsx").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("openpyxl.Workbook.save", full)
        ran = cli("run", papers(3))
    assert (ran.code, "Free some space" in ran.err) == (2, True)
    assert Path("extracted/papers.xlsx").read_bytes() == before
    assert [cli("run").code, len(server.requests)] == [0, 3]
    assert Path("extracted/papers.xlsx").read_bytes() != before


@posix_only
def test_a_cache_that_cannot_grow_stops_the_spending(cli, server):
    import resource

    assert cli("run", papers(60), "--limit", 0, *server.flags).code == 1
    write("extracted/cache.jsonl", "\n" * 1_000_000)
    small = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1_015_000, 1_015_000))
    process = spawn("run", "--concurrency", 1, preexec_fn=small)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, 10 < len(server.requests) < 60) == (2, True)
    assert [cli("run").code, len(server.requests)] == [0, 61]


@pytest.mark.parametrize("name", ["cache.jsonl", "settings.json", "library.jsonl"])
def test_a_newer_format_is_refused(cli, server, name):
    cli.ok("run", papers(1), *server.flags)
    path = Path("extracted", name)
    path.write_bytes(path.read_bytes().replace(b'"format": 3', b'"format": 4'))
    assert "newer extractor" in cli("run").err


def test_a_folder_with_files_of_the_same_names_is_not_taken_over(cli, server):
    write("mine/papers.csv", "precious")
    assert "would be overwritten" in cli("run", papers(1), "-w", "mine", *server.flags).err
    assert not Workspace("mine").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("run nowhere.txt", "no such file"),
        ("status", "extractor run FILE"),
        ("refresh", "extractor run FILE"),
        ("run papers.jsonl --model gpt-6-luna", "OPENAI_API_KEY"),
        ("run papers.jsonl --model m --base-url localhost:80", "http://"),
        ("run papers.jsonl --model m --base-url http://u:secret@localhost", "EXTRACTOR_API_KEY"),
        ("run papers.jsonl --base-url http://localhost/v1", "--model NAME"),
        ("run papers.jsonl --model local:gone.gguf", "No such file"),
        ("run papers.jsonl --model m --key-variable sk-123", "name of an environment variable"),
        ("run papers.jsonl --model m --param api_key=sk-123", "--key-variable"),
        ("run papers.jsonl --concurrency 0", "positive"),
        ("run papers.jsonl --batch", "hosted model"),
        ("run papers.jsonl --engine ray --rpm 5", "models that you host"),
        ("run papers.jsonl --schema nothing", "clinical-trial"),
        ("run arxiv:cat:cs.CL --since yesterday", "a date"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, advice):
    papers(1)
    ran = cli(*arguments.split())
    assert ran.code == 2
    assert ran.err.splitlines()[-1].startswith("Error: ")
    assert advice in ran.err.splitlines()[-1]
