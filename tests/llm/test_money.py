import asyncio
import json
import random
from pathlib import Path

import pytest
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import extractor
from extractor.llm.dialect import Dialect
from extractor.llm.endpoint import OPENAI_URL, Endpoint
from extractor.llm.prices import Usage, listed_price
from extractor.schema.prompt import messages
from tests.helpers import papers, read_rows, statuses
from tests.scripted import DROP, MODEL, abstract, completion, error, good

EACH = (1000 * 0.10 + 200 * 0.50) / 1e6  # a scripted reply, at the model's list price


def test_prices():
    direct, batch = (listed_price(MODEL, OPENAI_URL, batch) for batch in (False, True))
    assert direct.of(Usage(1000, 200)) == pytest.approx(EACH)
    assert batch.of(Usage(1000, 200)) == pytest.approx(EACH / 2)
    assert direct.of(Usage(1000, 200, cache_read=900)) < EACH


@pytest.mark.parametrize(
    ("model", "url", "is_known"),
    [
        ("deepseek-r1:8b", "http://localhost:11434/v1", False),
        ("gpt-oss-20b", "http://localhost:8000/v1", False),
        ("meta-llama/llama-3.1-8b-instruct", "http://localhost:8000/v1", False),
        ("meta-llama/llama-3.1-8b-instruct", "https://openrouter.ai/api/v1", True),
        ("deepseek-chat", "https://api.deepseek.com/v1", True),
        (MODEL, "http://localhost:4000/v1", True),
        (MODEL, "https://ours.openai.azure.com/openai/v1", True),
        (f"openai/{MODEL}", "http://localhost:4000/v1", True),
        ("claude-haiku-4-5", "http://localhost:4000/v1", True),
    ],
)
def test_open_weights_have_a_price_only_where_they_are_sold(model, url, is_known):
    assert bool(listed_price(model, url, False)) == is_known


def test_a_given_price_makes_the_cap_work_and_stays_with_its_model(cli, server):
    flags = ["--model", "home-made", "--base-url", server.url]
    assert cli("run", papers(50), *flags, "--price", "1,5", "--max-cost", 0.03).code == 1
    assert cli("refresh", "--max-cost", 0.03).code == 1
    costs = [row["cost"] for row in read_rows("extracted/cache.jsonl")]
    assert (set(costs), 10 < len(costs) <= 30) == ({0.002}, True)
    assert "--price" in cli("run", "--model", "other", "--max-cost", 1).err
    assert "such as" in cli("run", "--price", "1").err


REPORTS = {
    "honest": lambda i, o, t: {"prompt_tokens": i, "completion_tokens": o + t},
    "thinking only in the total": lambda i, o, t: {
        "prompt_tokens": i,
        "completion_tokens": o,
        "total_tokens": i + o + t,
    },
    "thinking beside the answer": lambda i, o, t: {
        "prompt_tokens": i,
        "completion_tokens": o,
        "completion_tokens_details": {"reasoning_tokens": t},
    },
    "only a total": lambda i, o, t: {"total_tokens": i + o + t},
    "zero": lambda i, o, t: {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    "nothing": lambda i, o, t: None,
}


@pytest.mark.parametrize("report", REPORTS)
@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 999), cap=st.floats(0.004, 0.03), lost=st.sampled_from([0.3, 0]))
def test_the_true_bill_is_within_the_cap(server, no_backoff, report, seed, cap, lost):
    dice, bills = random.Random(seed), []

    async def bill_and_reply(body):
        reply = good(body) if dice.random() < 0.9 else completion("nonsense")
        tokens = len(json.dumps(body)) // 3, len(reply["choices"][0]["message"]["content"]) // 3
        thinking = 0 if report in ("zero", "nothing") else dice.randrange(200, 1800)
        bills.append((tokens[0] * 0.10 + (tokens[1] + thinking) * 0.50) / 1e6)
        await asyncio.sleep(dice.random() / 200)
        if dice.random() < lost:
            return dice.choice([DROP, error(504), web.Response(text='{"choices": [{"mes')])
        return reply | {"usage": REPORTS[report](*tokens, thinking)}

    server.script = bill_and_reply
    options = extractor.Options(model=MODEL, base_url=server.url, max_cost=cap, concurrency=32)
    extractor.extract(map(abstract, range(200)), options)
    assert cap / 10 < sum(bills) <= cap


def test_a_dry_run_sends_and_saves_nothing(cli, server):
    ran = cli("run", papers(30), "--dry-run", *server.flags)
    assert (ran.code, server.requests, Path("extracted").exists()) == (0, [], False)
    assert "Papers to extract: 30" in ran.out
    assert "Cost: about $0.00" in ran.out


def test_an_unknown_price_is_never_zero(cli, server):
    flags = [papers(1), "--model", "home-made", "--base-url", server.url]
    assert "Cost: unknown" in cli("run", *flags, "--dry-run").out
    assert "--max-cost needs it" in cli("run", *flags, "--max-cost", 1).err
    assert "cost unknown" in cli("run", *flags).err
    assert read_rows("extracted/cache.jsonl")[0]["cost"] is None


def test_the_cap_holds_with_requests_in_flight_and_counts_failed_attempts(cli, server):
    async def slow_and_often_wrong(body):
        is_wrong = len(server.requests) % 3 == 0
        await asyncio.sleep(0.02)
        return completion("nonsense") if is_wrong else good(body)

    server.script = slow_and_often_wrong
    ran = cli("run", papers(200), "--max-cost", 0.01, "--concurrency", 64, *server.flags)
    billed = len(server.requests) * EACH
    assert 0.008 < billed <= 0.01
    assert sum(row["cost"] for row in read_rows("extracted/cache.jsonl")) == pytest.approx(billed)
    assert (ran.code, statuses().count("pending") > 150) == (1, True)


def test_a_costly_run_with_no_cap_and_no_terminal_stops(cli, server):
    ran = cli("run", papers(2000), "--model", "gpt-6.2-sol", "--base-url", server.url)
    assert (ran.code, server.requests, "--max-cost" in ran.err) == (2, [], True)


def test_openai_is_told_to_cache_only_the_fixed_part():
    body = Dialect.first_guess(Endpoint(model="m")).body({"messages": messages("fixed", "own")}, 9)
    assert body["prompt_cache_options"] == {"mode": "explicit"}
    assert ["prompt_cache_breakpoint" in str(m) for m in body["messages"]] == [True, False]
    assert body["max_completion_tokens"] == 9
