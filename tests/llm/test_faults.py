"""The real openai and instructor clients, against a server that misbehaves."""

import asyncio
import json
import random
from pathlib import Path

import pytest
from aiohttp import web

from tests.helpers import papers, read_rows, records, statuses, write_rows
from tests.scripted import DROP, Server, abstract, answer_to, asked, completion, error

pytestmark = pytest.mark.usefixtures("no_backoff")
ANSWER = json.dumps(answer_to(abstract(0)))

TRANSIENT = {
    "429": lambda: error(429, code="rate_limit_exceeded", headers={"Retry-After": "0"}),
    "500": lambda: error(500),
    "503": lambda: web.Response(status=503, text="<html>busy</html>"),
    "dropped": lambda: DROP,
    "error in 200": lambda: error(200, code=502),
    "gateway timeout": lambda: error(504),
    "html in 200": lambda: web.Response(text="<html>hello</html>", content_type="text/html"),
    "failed midway": lambda: completion("{", finish="error"),
}


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_transient_fault_is_waited_out(cli, server, fault):
    server.replies(None, *(TRANSIENT[fault]() for _ in range(6)))
    assert cli("run", papers(2), *server.flags).code == 0
    assert len(server.requests) == 8


def test_a_timeout_is_tried_again(cli, server, monkeypatch):
    monkeypatch.setattr("extractor.llm.transport.LOOPBACK_TIMEOUT", 0.3)
    server.script = lambda body: asyncio.sleep(5) if len(server.requests) == 1 else None
    cli.ok("run", papers(1), *server.flags)
    assert len(server.requests) == 2


def test_retry_after_holds_everyone_back(cli, server):
    server.replies(None, error(429, headers={"Retry-After": "1.2"}))
    cli.ok("run", papers(4), "--concurrency", 2, "--rpm", 300, *server.flags)
    assert server.times[-2] - server.times[1] >= 1.2


def test_many_papers_with_a_third_of_requests_failing(cli, server):
    dice, faults = random.Random(0), list(TRANSIENT.values())
    server.script = lambda body: dice.choice(faults)() if dice.random() < 1 / 3 else None
    assert cli("run", papers(150), *server.flags).code == 0
    names = [record["fields"]["method_name"] for record in records().values()]
    assert names == [f"Net{n}" for n in range(150)]


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (lambda: error(401, "Incorrect API key: secret-key-123"), "EXTRACTOR_API_KEY"),
        (lambda: error(404, code="model_not_found"), "--model"),
        (lambda: error(429, type="insufficient_quota"), "no credit"),
        (lambda: error(402), "no credit"),
        (lambda: error(400, "Please pass a valid API key"), "EXTRACTOR_API_KEY"),
        (
            lambda: web.json_response([{"error": {"message": "API key not valid"}}], status=400),
            "key",
        ),
    ],
)
def test_a_fatal_fault_stops_the_run_and_keeps_what_arrived(
    cli, server, monkeypatch, reply, advice
):
    monkeypatch.setenv("EXTRACTOR_API_KEY", "secret-key-123")
    server.replies(None, None, reply())
    ran = cli("run", papers(9), "--concurrency", 1, *server.flags)
    assert (ran.code, len(server.requests), advice in ran.err) == (2, 3, True)
    assert statuses() == ["ok"] * 2 + ["pending"] * 7
    assert "secret-key" not in ran.err


@pytest.mark.parametrize(
    "echo",
    [
        lambda text: error(400, text),
        lambda text: error(400, param=text),
        lambda text: error(400, "Provider returned error", metadata={"raw": text}),
        lambda text: completion(None, refusal=text),
    ],
)
def test_the_key_is_in_no_file(cli, server, monkeypatch, echo):
    monkeypatch.setenv("EXTRACTOR_API_KEY", "secret-key-123")
    server.replies(None, echo("Bad request from secret-key-123"))
    ran = cli("run", papers(2), *server.flags)
    assert server.keys == {"Bearer secret-key-123"}
    assert "Bad request from" in ran.err
    stored = b"".join(path.read_bytes() for path in Path("extracted").iterdir())
    assert b"secret-key" not in stored + ran.err.encode()


def test_a_server_that_is_not_there(cli):
    with Server() as gone:
        pass
    ran = cli("run", papers(3), *gone.flags)
    assert (ran.code, "--base-url" in ran.err, statuses()) == (2, True, ["pending"] * 3)


def test_a_server_that_stays_down(cli, server):
    server.script = lambda body: error(503) if len(server.requests) > 2 else None
    ran = cli("run", papers(5), "--patience", 0.5, "--concurrency", 1, *server.flags)
    assert (ran.code, statuses()) == (2, ["ok"] * 2 + ["pending"] * 3)


def test_one_paper_that_breaks_the_server_fails_alone(cli, server):
    server.script = lambda body: error(500) if "Net0 " in asked(body) else None
    assert cli("run", papers(3), *server.flags).code == 1
    assert statuses() == ["failed", "ok", "ok"]


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        (lambda: completion(None, refusal="I will not"), "refused", 1),
        (lambda: completion("{", finish="content_filter"), "content filter", 1),
        (lambda: error(400, code="content_filter"), "content filter", 1),
        (lambda: error(400, code="context_length_exceeded"), "too long", 1),
        (lambda: error(400, type="exceed_context_size_error"), "too long", 1),
        (lambda: completion("", finish="content_filter: RECITATION"), "RECITATION", 1),
        (lambda: completion("no JSON here"), "no valid answer", 4),
        (lambda: completion({}), "task: Field required", 4),
        (lambda: completion(None), "no valid answer", 4),
        (lambda: completion(ANSWER, finish="length"), "cut off", 4),
    ],
)
def test_a_paper_fails_alone_and_is_tried_again_next_time(cli, server, reply, reason, requests):
    server.script = lambda body: reply() if "Net0 " in asked(body) else None
    assert cli("run", papers(2), *server.flags).code == 1
    failed = records()["p0"]
    assert (failed["status"], failed["fields"], reason in failed["error"]) == ("failed", None, True)
    assert len(server.requests) == requests + 1
    server.replies()
    assert [cli("run").code, len(server.requests)] == [0, requests + 2]


def test_a_malformed_answer_is_asked_again_with_the_reason(cli, server):
    server.replies(completion(ANSWER.replace('"method"', '"poem"')))
    assert cli("run", papers(1), *server.flags).code == 0
    assert "kind" in server.requests[1]["messages"][-1]["content"]
    assert read_rows("extracted/cache.jsonl")[0]["input_tokens"] == 2000


def test_an_invalid_tool_call_is_replayed_under_the_name_of_the_tool(cli, server):
    server.replies(completion({"task": 7}))
    cli.ok("run", papers(1), "--mode", "tools", *server.flags)
    first, second = server.requests
    [call] = second["messages"][-2]["tool_calls"]
    assert call["function"]["name"] == first["tools"][0]["function"]["name"]
    assert second["messages"][-1]["tool_call_id"] == call["id"]


def test_cut_off_and_malformed_answers_share_four_requests(cli, server):
    server.script = lambda body: completion("{", "length" if len(server.requests) % 2 else "stop")
    assert cli("run", papers(1), *server.flags).code == 1
    assert [body["max_tokens"] for body in server.requests] == [2048, 8192, 8192, 16384]


@pytest.mark.parametrize(
    "reply",
    [
        completion("<think>" + 'x_{i} {"a": 1} ' * 60 + f"</think>{ANSWER}"),
        completion(f"Sure!\n```json\n{ANSWER}\n```"),
        completion(ANSWER + ' See [1] and {"note": 2}.'),
        completion("", reasoning_content=ANSWER),
    ],
)
def test_an_untidy_answer_costs_no_second_request(cli, server, reply):
    server.replies(reply)
    cli.ok("run", papers(1), *server.flags)
    assert (records()["p0"]["fields"]["method_name"], len(server.requests)) == ("Net0", 1)


@pytest.mark.parametrize(
    "name", [r"$\beta$-VAE", r"\alpha-Net", r"A\times B", r"$\nu$Net", r"R\&D"]
)
def test_latex_that_the_model_did_not_escape(cli, server, name):
    server.replies(completion(ANSWER.replace("Net0", name)))
    cli.ok(
        "run",
        write_rows("in.jsonl", [{"id": "a", "abstract": f"We propose {name}."}]),
        *server.flags,
    )
    assert (records()["a"]["fields"]["method_name"], len(server.requests)) == (name, 1)


@pytest.mark.parametrize(
    ("characters", "tokens_read", "is_cut"),
    [(24_000, 4096, True), (14_500, 4095, True), (24_000, 3000, True), (24_000, 5600, False)],
)
def test_a_prompt_that_the_server_cut_short_fails_its_paper(
    cli, server, characters, tokens_read, is_cut
):
    server.replies(completion(ANSWER, tokens=(tokens_read, 50)))
    write_rows("in.jsonl", [{"id": "a", "abstract": (abstract(0) * 400)[:characters]}])
    assert cli("run", "in.jsonl", *server.flags).code == is_cut
    assert ("only part" in str(records()["a"]["error"])) == is_cut


@pytest.mark.parametrize(
    ("refused", "wasted"),
    [
        (["json_schema"], 1),
        (["json_schema", "tool_choice"], 2),
        (["response_format", "tool_choice"], 3),
        (["max_tokens", "temperature"], 2),
    ],
)
def test_the_first_paper_finds_what_the_server_accepts(cli, server, refused, wasted):
    def script(body):
        sent = [*body, body.get("response_format", {}).get("type")]
        return next((error(400, f"Unsupported: {name}") for name in refused if name in sent), None)

    server.script = script
    assert cli("run", papers(6), *server.flags).code == 0
    assert len(server.requests) == 6 + wasted
    prompts = {body["messages"][0]["content"] for body in server.requests[wasted:]}
    assert len(prompts) == 1
    assert "a survey would use as a row heading" in prompts.pop()
    assert [cli("run").code, len(server.requests)] == [0, 6 + wasted]


def test_mode_overrides_the_search(cli, server):
    server.script = lambda body: error(400, "tools are not supported")
    ran = cli("run", papers(9), "--mode", "tools", *server.flags)
    assert (ran.code, "--mode" in ran.err) == (2, True)
    assert ["tools" in body for body in server.requests] == [True] * 3
