"""What particular servers refuse, in their own words, and the parameters that we send."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from extractor.llm.dialect import Dialect
from extractor.llm.endpoint import Endpoint
from tests.helpers import papers, records, statuses, write, write_rows
from tests.scripted import MODEL, abstract, asked, completion, error

pytestmark = pytest.mark.usefixtures("no_backoff")

FULL = {
    "llama.cpp": lambda: error(500, "Context size has been exceeded.", type="server_error"),
    "OpenRouter": lambda: error(
        402,
        "This request would exceed your available credits.",
        headers={"Retry-After": "0"},
        metadata={"reason": "in_flight_budget_exhausted"},
    ),
}
LIMIT_TOO_HIGH = [
    "'max_tokens' or 'max_completion_tokens' is too large: 2048. This model's maximum context "
    "length is 2048 tokens and your request has 1200 input tokens",
    "This model's maximum context length is 2048 tokens. However, you requested 3248 tokens "
    "(1200 in the messages, 2048 in the completion).",
    "This model's maximum context length is 2048 tokens. However, you requested 2048 output "
    "tokens and your prompt contains at least 1200 input tokens",
    "This model's maximum context length is 2048 tokens. However, your request has 1200 input "
    "tokens plus 2048 'max_tokens'.",
    "max_tokens=2048 cannot be greater than max_model_len=max_total_tokens=2000.",
]
NO_ENDPOINTS = "No endpoints found that can handle the requested parameters."


@pytest.mark.parametrize("kind", FULL)
def test_a_server_that_is_full_gets_fewer_at_once(cli, server, kind):
    inside = []

    async def room_for_two(body):
        inside.append(body)
        await asyncio.sleep(0.03)
        is_full = len(inside) > 2
        await asyncio.sleep(0.01)
        inside.remove(body)
        return FULL[kind]() if is_full else None

    server.script = room_for_two
    cli.ok("run", papers(40), *server.flags)
    assert len(server.requests) < 80


def test_a_paper_that_fills_the_context_alone_is_too_long(cli, server):
    server.script = lambda body: FULL["llama.cpp"]() if "Net3 " in asked(body) else None
    cli("run", papers(8), *server.flags)
    assert (statuses().count("ok"), "too long" in records()["p3"]["error"]) == (7, True)


@pytest.mark.parametrize("wording", LIMIT_TOO_HIGH)
def test_the_room_for_an_answer_is_fitted_to_a_small_context(cli, server, wording):
    server.script = lambda body: error(400, wording) if body["max_tokens"] > 848 else None
    cli.ok("run", papers(3), *server.flags)
    assert [body["max_tokens"] for body in server.requests] == [2048, 1024, 512, 512, 512]


def test_a_cut_off_answer_gets_as_much_more_room_as_there_is(cli, server):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    server.replies(error(400, message), error(400, LIMIT_TOO_HIGH[0]))
    cli.ok("run", papers(1), *server.flags)
    assert [body["max_tokens"] for body in server.requests] == [2048, 8192, 4096]


@pytest.mark.parametrize(
    ("refused", "kept"), [("temperature", "response_format"), ("response_format", "temperature")]
)
def test_a_refusal_that_names_nothing_costs_only_the_parameter_at_fault(cli, server, refused, kept):
    server.script = lambda body: error(404, NO_ENDPOINTS) if refused in body else None
    cli.ok("run", papers(3), *server.flags)
    assert kept in server.requests[-1]


def test_a_gateway_passes_on_what_its_provider_refused(cli, server):
    raw = json.dumps({"error": {"message": "max_tokens is not supported"}})

    def gateway(body):
        is_refused = "max_tokens" in body
        return error(400, "Provider returned error", metadata={"raw": raw}) if is_refused else None

    server.script = gateway
    cli.ok("run", papers(2), *server.flags)
    assert len(server.requests) == 3


@pytest.mark.parametrize("host", ["api.openai.com", "ours.openai.azure.com", "openrouter.ai"])
def test_reasoning_is_switched_off(host):
    dialect = Dialect.first_guess(Endpoint(model=MODEL, url=f"https://{host}/v1"))
    assert dialect.body({"messages": [{"content": ""}]}, 9)["reasoning_effort"] == "none"


def test_own_parameters_are_sent_remembered_and_part_of_the_cache_key(cli, server):
    cli.ok("run", papers(1), *server.flags)
    given = ['think={"on": false}', "tier=flex", "temperature=null", "max_tokens=700"]
    cli.ok("run", *(f"--param={pair}" for pair in given))
    cli.ok("run", papers(2))
    for body in server.requests[1:]:
        assert (body["think"], body["tier"], body["max_tokens"]) == ({"on": False}, "flex", 700)
        assert "temperature" not in body
    cli.ok("run", "--param", "default")
    assert ["tier" in body for body in server.requests] == [False, True, True, False]


def test_a_column_has_parameters_of_its_own(cli, server, started):
    server.script = lambda body: completion({"rival": None})
    cli.ok("add-column", "Rival", "What it beats", "--param", "seed=1")
    cli.ok("run")
    assert [body.get("seed") for body in server.requests] == [None] * 4 + [1] * 4


@pytest.mark.parametrize("pair", ["seed", "stream=true", "max_tokens=null", "think={on: false}"])
def test_a_parameter_that_cannot_work_is_refused(cli, server, pair):
    ran = cli("run", papers(1), "--param", pair, *server.flags)
    assert (ran.code, "--param" in ran.err, server.requests) == (2, True, [])


LLAMA_CPP_AS_IT_STARTS = """
import os, sys, xllamacpp
params = xllamacpp.CommonParams()
params.model.path, params.n_ctx = sys.argv[1], 1536
params.n_parallel, params.kv_unified = 4, True  # what llama-server makes of no --parallel
params.hostnames, params.port = ["127.0.0.1"], 0
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
server = xllamacpp.Server(params)
print("\\nready", server.listening_address, flush=True)
sys.stdin.read()
os._exit(0)
"""


def test_a_real_llama_cpp_server_whose_slots_share_one_context(cli, tuned_weights):
    write("s.yaml", "fields:\n  area: {type: choice, options: [nlp, vision]}")
    write_rows("in.jsonl", ({"abstract": f"{abstract(n)} " * (12 if n else 1)} for n in range(4)))
    command = [sys.executable, "-c", LLAMA_CPP_AS_IT_STARTS, tuned_weights]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with open("log", "wb") as log, subprocess.Popen(command, stderr=log, **pipes) as llama:
        url = next(line for line in llama.stdout if line.startswith("ready")).split()[1]
        cli.ok("run", "in.jsonl", "--schema", "s.yaml", "--model", "m", "--base-url", f"{url}/v1")
    assert b"Context size has been exceeded" in Path("log").read_bytes()
