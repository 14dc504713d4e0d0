import heapq
import random

import pytest

from extractor.llm import pace
from tests.scripted import twenty_a_second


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
