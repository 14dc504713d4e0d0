"""One pace for all requests, from --rpm, the rate-limit headers and the server's refusals."""

import asyncio
import math
import re
from collections import deque
from collections.abc import Mapping
from time import monotonic
from typing import NamedTuple

SLOWEST_RATE = 2.0  # requests a second; anything slower is left to pauses
LONGEST_PAUSE = 60.0
# A gentle start, so that a low limit shows before every worker has run into it.
STARTING_RATE, STARTING_REQUESTS = 100, 64
REPLIES_REMEMBERED, REFUSALS_OF_AN_OVERLOAD = 12, 8
AFTER_A_REFUSAL, AFTER_AN_ACCEPTANCE = 0.96, 1.0008  # factors on the rate
QUIET_SECONDS = 5  # with no refusal for this long, the limit has probably lifted
GROWTH_WHEN_QUIET = 0.35  # added for each acceptance, which doubles the rate in two seconds
SLEEP_OVERSHOOT = 0.01
LONGEST_SLEEP = 0.25  # as a reply may change the wait
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


class Turn(NamedTuple):
    number: int
    at: float


class Pace:
    """Unlimited until the first 429.

    When most replies are refusals, everyone pauses and the rate falls to what got through in the
    last second. A lone refusal takes 4% off and each accepted request adds 0.08%, so the rate
    settles just at the limit, with about one request in 50 refused.
    """

    def __init__(self, rpm: float | None) -> None:
        self.ceiling = rpm / 60 if rpm else math.inf
        self.rate = self.peak = math.inf
        self.sent, self.paused_at = 0, 0.0
        self.started = self.next_at = self.resume_at = self.slowed_at = monotonic()
        self.accepted: deque[float] = deque()  # when, in the last second
        self.recent: deque[bool] = deque(maxlen=REPLIES_REMEMBERED)  # True for a refusal
        self.last_allowed, self.resets_at = math.inf, 0.0  # by the headers
        self.window_limit = math.inf
        self.queue = asyncio.Lock()

    async def turn(self) -> Turn:
        async with self.queue:
            while (wait := self.seconds_to_wait()) > 0:
                await asyncio.sleep(min(wait, LONGEST_SLEEP))
            return self.take_turn()

    def seconds_to_wait(self) -> float:
        used_up = self.sent >= self.last_allowed
        return max(self.next_at, self.resume_at, self.resets_at if used_up else 0) - monotonic()

    def take_turn(self) -> Turn:
        now = monotonic()
        if now >= self.resets_at:
            self.last_allowed, self.resets_at = self.sent + self.window_limit, now + 1
        starting_rate = STARTING_RATE if self.sent < STARTING_REQUESTS else math.inf
        gap = 1 / min(self.rate, self.ceiling, starting_rate)
        self.next_at = max(self.next_at, now - min(gap, SLEEP_OVERSHOOT)) + gap
        self.sent += 1
        return Turn(self.sent, now)

    def on_accepted(self, turn: Turn, headers: Mapping[str, str], tokens: int) -> None:
        now = monotonic()
        self.recent.append(False)
        self.accepted.append(now)
        self._accepted_in_last_second(now)
        if now - self.slowed_at > QUIET_SECONDS:
            self.rate += GROWTH_WHEN_QUIET
        else:
            self.rate *= AFTER_AN_ACCEPTANCE
        self.peak = max(self.peak, self.rate)
        self._read_headers(turn, headers, tokens)

    def on_refused(self, turn: Turn, wait: float | None) -> None:
        now = monotonic()
        if turn.at < self.paused_at:
            return  # one more of the burst that we have already answered
        self.recent.append(True)
        is_overloaded = sum(self.recent) >= REFUSALS_OF_AN_OVERLOAD
        # Retry-After counts whole seconds, so "1" says little; a longer wait is meant for all.
        if is_overloaded or (wait or 0) > 1:
            self.resume_at = max(self.resume_at, now + (1 if wait is None else wait))
        got_through = self._accepted_in_last_second(now)
        if is_overloaded:
            self.rate = self.peak = max(SLOWEST_RATE, min(self.rate, got_through))
            self.recent.clear()
            self.paused_at = now
        elif turn.at < self.slowed_at:
            return  # sent at the earlier pace
        elif self.rate == math.inf:
            measured = got_through / min(1, now - self.started + 0.001)
            self.rate = self.peak = max(measured, 10 * SLOWEST_RATE)
        elif self.rate < self.peak / 3:  # slowing down has not helped, so pace is not the cause
            self.rate = self.peak = 2 * self.peak
        else:
            self.rate *= AFTER_A_REFUSAL
        self.slowed_at = now

    def _accepted_in_last_second(self, now: float) -> int:
        while self.accepted and self.accepted[0] < now - 1:
            self.accepted.popleft()
        return len(self.accepted)

    def _read_headers(self, turn: Turn, headers: Mapping[str, str], tokens: int) -> None:
        allowances = []
        for kind, each in (("requests", 1), ("tokens", max(tokens, 1))):
            remaining = headers.get(f"x-ratelimit-remaining-{kind}", "")
            reset = headers.get(f"x-ratelimit-reset-{kind}", "")
            parts = re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h|)", reset)
            if remaining.isdecimal() and parts:
                seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
                allowances.append((int(remaining) // each, min(seconds, LONGEST_PAUSE)))
        if allowances:
            left, seconds = min(allowances)
            self.last_allowed, self.resets_at = (
                turn.number + left,
                turn.at + seconds + SLEEP_OVERSHOOT,
            )
            limit = headers.get("x-ratelimit-limit-requests", "")
            self.window_limit = max(1, int(limit)) if limit.isdecimal() else math.inf
