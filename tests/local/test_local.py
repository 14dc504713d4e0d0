"""The real embedded model."""

import subprocess
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openai import OpenAI

from extractor import ExtractorError
from extractor.local import weights
from extractor.local.form import MOST_ITEMS, BoundedForm
from extractor.local.models import ADAPTER, TUNED, LocalModel, local_model
from extractor.local.servers import _Child, fitted_layout, serving
from extractor.schema.builtin import PaperFields
from tests.helpers import ROOT, papers, records, statuses, wait_until, write
from tests.scripted import abstract


def test_the_seeds_with_no_key_and_an_overlong_text(cli, monkeypatch, tuned_weights):
    ran = cli("run", ROOT / "seeds" / "starter.txt", write("long.txt", abstract(1) * 200))
    assert ran.err.startswith("Model: local")
    assert statuses() == ["ok"] * 8 + ["failed"]
    first, *_, long = records().values()
    assert first["fields"]["method_name"] == "RowWalker"
    assert [entry["name"] for entry in first["fields"]["benchmarks"]] == ["LedgerQA", "SheetHop"]
    assert first["fields"]["reported_gains"][0]["value"] == 7.4
    assert "too long" in long["error"]

    cli.ok("forget", long["id"])
    monkeypatch.setattr(
        "extractor.llm.endpoint.serving", lambda *_: pytest.fail("a model was started")
    )
    assert cli("run", ROOT / "seeds" / "starter.txt").code == 0


def test_an_answer_does_not_depend_on_what_else_is_read(tuned_weights):
    def ask(text):
        messages = [{"role": "user", "content": text}]
        reply = client.chat.completions.create(
            model="", messages=messages, temperature=0, max_tokens=6, logprobs=True, top_logprobs=1
        )
        return [token.logprob for token in reply.choices[0].logprobs.content]

    texts = [abstract(0) * (n + 1) for n in range(3)]
    with (
        serving(TUNED, 1, print, cores=1) as running,
        OpenAI(base_url=running.urls[0], api_key=running.key) as client,
        ThreadPoolExecutor(3) as threads,
    ):
        together = list(threads.map(ask, texts))
        assert together == [ask(text) for text in reversed(texts)][::-1]


def status_of(url):
    try:
        return urllib.request.urlopen(f"{url}/chat/completions", b"{}").status
    except urllib.error.HTTPError as error:
        with error:
            return error.code
    except OSError:
        return None


def test_the_server_wants_its_key_works_offline_and_dies_with_its_parent(
    monkeypatch, tuned_weights
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    code = (
        "from extractor.local import models, servers\n"
        "with servers.serving(models.TUNED, 1, print) as running:\n"
        "    print(*running.urls, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        url = parent.stdout.readline().strip()
        assert status_of(url) == 401
        parent.kill()
    wait_until(lambda: status_of(url) is None, 20)


def test_a_crash_of_the_server_ends_the_run_cleanly(cli, monkeypatch, tuned_weights):
    wait_until_ready = _Child.wait_until_ready

    def crash_when_ready(child):
        ready = wait_until_ready(child)
        child.process.kill()
        return ready

    monkeypatch.setattr(_Child, "wait_until_ready", crash_when_ready)
    ran = cli("run", papers(2))
    assert (ran.code, "embedded model stopped" in ran.err) == (2, True)
    assert statuses() == ["pending"] * 2


def test_a_file_that_is_no_model(cli):
    ran = cli("run", papers(1), "--model", f"local:{write('bad.gguf', 'nonsense')}")
    assert (ran.code, "could not load" in ran.err) == (2, True)


def test_an_interrupted_merge_is_started_again(monkeypatch):
    monkeypatch.setenv("EXTRACTOR_CACHE", "cache")

    def build(model, repo, part, say):
        part.write_bytes(content := contents.pop(0))
        if content == b"half":
            raise KeyboardInterrupt

    contents = [b"half", b"whole"]
    monkeypatch.setattr(weights, "_build", build)
    with pytest.raises(KeyboardInterrupt):
        weights.gguf_file(TUNED, print)
    assert weights.gguf_file(TUNED, print).read_bytes() == b"whole"


@pytest.mark.parametrize("fault", [OSError, RuntimeError])  # the second is Xet's
def test_a_failed_download_names_the_model(monkeypatch, fault):
    def unreachable(*_, **__):
        raise fault("no route")

    monkeypatch.setenv("EXTRACTOR_CACHE", "cache")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(ExtractorError, match=r"Could not download .*SmolLM2.*no route"):
        weights.gguf_file(TUNED, print)


def test_a_gguf_repository_gives_its_usual_file(monkeypatch):
    def download(repo, name, local_dir):
        return write(local_dir / name, f"{repo}/{name}")

    monkeypatch.setenv("EXTRACTOR_CACHE", "cache")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: ["F16.gguf", "Q4_K_M.gguf"])
    file = weights.gguf_file(local_model("local:some/model"), print)
    assert file.read_bytes() == b"some/model/Q4_K_M.gguf"


def test_weights_and_not_their_path_are_in_the_cache_key():
    files = [write(name, text) for name, text in (("a", "one"), ("b", "one"), ("c", "two"))]
    a, b, c = (LocalModel(file=name).identity() for name in files)
    assert a == b != c


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    "command",
    [
        "run --schema clinical-trial",
        "run --schema models-and-compute",
        "run --prompt prompt.txt",
        "run --model local:general",
        "add-column Relevant Why --options yes,no",
    ],
)
def test_what_the_tuned_model_cannot_answer_is_refused_at_once(cli, monkeypatch, command, dry_run):
    monkeypatch.setattr(
        "extractor.llm.endpoint.serving", lambda *_: pytest.fail("a model was started")
    )
    write("prompt.txt", "Mine")
    cli("run", papers(1), "--limit", 0)
    settings = Path("extracted/settings.json").read_bytes()
    ran = cli(*command.split(), *dry_run)
    assert ran.code == 2
    for way in ("--model gpt-6-luna", "--base-url http://localhost", "--model local:FILE.gguf"):
        assert way in ran.err
    assert Path("extracted/settings.json").read_bytes() == settings


def test_lists_are_bounded():
    schema = BoundedForm(PaperFields).grammar("")
    assert schema["$defs"]["Gain"]["properties"]["benchmarks"]["maxItems"] == MOST_ITEMS


@pytest.mark.parametrize(
    ("papers", "cores", "gigabytes", "servers", "threads"),
    [(100, 2, 8, 2, 1), (100, 32, 64, 8, 1), (100, 8, 1.5, 2, 4), (1, 4, 8, 1, 4), (9, 4, 0, 1, 4)],
)
def test_the_servers_are_fitted_to_the_machine(papers, cores, gigabytes, servers, threads):
    layout = fitted_layout(TUNED, papers, cores, gigabytes * 10**9)
    assert (layout.servers, layout.threads) == (servers, threads)
    assert fitted_layout(LocalModel(file="a.gguf"), papers, cores, gigabytes * 10**9).servers == 1


def test_the_shipped_adapter_is_small():
    assert ADAPTER.stat().st_size <= 20_000_000
