import asyncio
import heapq
import random
from pathlib import Path

import pytest

from extractor.llm import pace
from extractor.llm.dialect import Dialect
from extractor.llm.endpoint import Endpoint
from extractor.llm.prices import Usage, listed_price
from extractor.schema.prompt import messages
from tests.helpers import papers, read_rows, statuses
from tests.scripted import completion, good, twenty_a_second

EACH = (1000 * 0.10 + 200 * 0.50) / 1e6  # a scripted reply, at the model's list price


def test_prices():
    assert listed_price("gpt-6-luna", False).of(Usage(1000, 200)) == pytest.approx(EACH)
    assert listed_price("gpt-6-luna", True).of(Usage(1000, 200)) == pytest.approx(EACH / 2)
    assert listed_price("gpt-6-luna", False).of(Usage(1000, 200, cache_read=900)) < EACH


def test_a_dry_run_sends_and_saves_nothing(cli, server):
    ran = cli("run", papers(30), "--dry-run", *server.flags)
    assert (ran.code, server.requests, Path("extracted").exists()) == (0, [], False)
    assert "Papers to extract: 30" in ran.out
    assert "Cost: about $0.00" in ran.out


def test_an_unknown_price_is_never_zero(cli, server):
    flags = [papers(1), "--model", "home-made", "--base-url", server.url]
    assert "Cost: unknown" in cli("run", *flags, "--dry-run").out
    assert "cannot hold" in cli("run", *flags, "--max-cost", 1).err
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


def simulate(monkeypatch, serve, rpm=None, workers=16, wanted=2000):
    """A Pace on a simulated clock. Returns requests accepted a second, and the share refused."""
    now = 0.0
    monkeypatch.setattr(pace, "monotonic", lambda: now)
    pacer = pace.Pace(rpm)
    events = [(0.0, worker, None) for worker in range(workers)]
    accepted = refused = 0
    while accepted < wanted:
        now, worker, reply = heapq.heappop(events)
        if reply is None and (wait := pacer.seconds_to_wait()) > 0:
            event = now + min(wait, 0.25) + 1e-9, worker, None
        elif reply is None:
            event = now + 0.05, worker, (pacer.take_turn(), serve(now))
        elif reply[1] is None:
            refused += 1
            pacer.on_refused(reply[0], 1)
            event = now + 1, worker, None
        else:
            accepted += 1
            pacer.on_accepted(reply[0], reply[1], 1000)
            event = now, worker, None
        heapq.heappush(events, event)
    return accepted / now, refused / (accepted + refused)


@pytest.mark.parametrize("workers", [16, 64])
@pytest.mark.parametrize("kind", ["bucket", "window", "headers"])
def test_the_pace_settles_at_the_limit(monkeypatch, kind, workers):
    rate, refused = simulate(monkeypatch, twenty_a_second(kind), workers=workers)
    assert rate >= 18
    assert refused < (0.025 if kind == "headers" else 0.05)


def test_refusals_that_have_nothing_to_do_with_pace_do_not_stall_a_run(monkeypatch):
    dice = random.Random(0)
    assert simulate(monkeypatch, lambda now: None if dice.random() < 0.15 else {})[0] > 20


def test_the_pace_recovers_when_a_limit_lifts(monkeypatch):
    assert simulate(monkeypatch, lambda now: None if now < 3 else {})[0] > 50


def test_rpm(monkeypatch):
    assert simulate(monkeypatch, lambda now: {}, rpm=600)[0] == pytest.approx(10, rel=0.01)
