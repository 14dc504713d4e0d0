"""Getting one reply from a server: the openai client, inside the only retry loop."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import anyio
import httpx2
import openai
import tenacity
from pydantic_core import to_json

from extractor.llm.budget import Budget
from extractor.llm.endpoint import Endpoint
from extractor.llm.faults import (
    FatalError,
    PaperError,
    TransientError,
    classify,
    retry_after,
    without_key,
)
from extractor.llm.money import CHARACTERS_A_TOKEN, usage_in
from extractor.llm.pace import Pace
from extractor.llm.prices import Usage

T = TypeVar("T")

MOST_TRIES_WHILE_OTHERS_SUCCEED = 14
TRIES_TO_REACH_A_NEW_SERVER = 5
TRIES_AT_OUR_OWN_SERVER = 2
TRIES_BEFORE_STRUGGLING = 3
SHORTEST_PROMPT_THAT_SERVERS_CUT = 2000  # tokens
# All in seconds.
FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 20.0
TIMEOUT, LOOPBACK_TIMEOUT, CONNECT_TIMEOUT = 240.0, 3600.0, 10.0
LONGEST_SILENCE_OF_A_LIVE_SERVER = 30.0


@asynccontextmanager
async def connected(endpoint: Endpoint, budget: Budget | None) -> AsyncIterator["Transport"]:
    is_loopback = endpoint.host in ("127.0.0.1", "localhost", "::1")
    # A server on this machine may queue our requests, and take long over each.
    timeout = LOOPBACK_TIMEOUT if is_loopback else TIMEOUT
    client = openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",  # the client insists on one
        max_retries=0,
        timeout=httpx2.Timeout(timeout, connect=CONNECT_TIMEOUT),
        http_client=openai.DefaultAioHttpClient(trust_env=not is_loopback),
    )
    try:
        yield Transport(endpoint, client, budget)
    finally:
        with anyio.CancelScope(shield=True):
            await client.close()


class Transport:
    def __init__(
        self, endpoint: Endpoint, client: openai.AsyncOpenAI, budget: Budget | None
    ) -> None:
        self.endpoint, self.client = endpoint, client
        self.price = endpoint.price()
        self.pace = Pace(endpoint.rpm)
        self.budget = budget
        self.last_success = 0.0
        self.has_answered = False
        self.is_struggling = asyncio.Event()

    async def persist(self, request: Callable[[], Awaitable[T]]) -> T:
        """Repeat `request` through transient faults, for as long as that makes sense."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=_wait,
            stop=self._should_stop,
            retry_error_callback=self._give_up,
        )
        return await retrying(self._translated, request)

    async def _translated(self, request: Callable[[], Awaitable[T]]) -> T:
        try:
            result = await request()
        except openai.APIStatusError as error:
            self.has_answered = True
            raise classify(
                error.status_code, error.body, error.response.headers, self.endpoint
            ) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = without_key(str(error.__cause__ or "") or str(error), self.endpoint)
            raise TransientError(cause) from None
        self.has_answered, self.last_success = True, time.monotonic()
        return result

    def _should_stop(self, state: tenacity.RetryCallState) -> bool:
        tries = state.attempt_number
        if tries >= TRIES_BEFORE_STRUGGLING:
            self.is_struggling.set()
        if self.endpoint.advice_when_gone:
            return _fault(state).status is None or tries >= TRIES_AT_OUR_OWN_SERVER
        if not self.has_answered and tries >= TRIES_TO_REACH_A_NEW_SERVER:
            return True
        silence = time.monotonic() - max(self.last_success, state.start_time)
        if silence + (_fault(state).wait or 0) > self.endpoint.patience:
            return True
        others_succeed = (
            self.last_success > state.start_time and silence < LONGEST_SILENCE_OF_A_LIVE_SERVER
        )
        is_limited = _fault(state).status == 429
        return others_succeed and not is_limited and tries >= MOST_TRIES_WHILE_OTHERS_SUCCEED

    def _give_up(self, state: tenacity.RetryCallState) -> None:
        fault = _fault(state)
        advice = self.endpoint.advice_when_gone
        if advice and fault.status is None:
            raise FatalError(advice)
        is_about_this_paper = (
            fault.status not in (None, 429)
            and state.attempt_number >= MOST_TRIES_WHILE_OTHERS_SUCCEED
            and self.last_success > state.start_time
        )
        if advice or is_about_this_paper:
            raise PaperError(f"the server keeps failing on this paper ({fault})")
        asked = f", and asks to wait {fault.wait:.0f} s" if fault.wait else ""
        raise FatalError(
            f"{self.endpoint.url} stays unavailable ({fault}){asked}. Check that it is up and "
            "that --base-url is right, then run again; --patience SECONDS waits longer."
        )

    async def complete(
        self, body: dict[str, Any], token_limit: int, charge: Callable[[Usage], float]
    ) -> dict[str, Any]:
        """The first choice of a chat completion. Every billed attempt goes to `charge`."""
        return await self.persist(lambda: self._attempt(body, token_limit, charge))

    async def _attempt(
        self, body: dict[str, Any], token_limit: int, charge: Callable[[Usage], float]
    ) -> dict[str, Any]:
        cost = reserved = 0.0
        if self.budget and self.price:
            reserved = await self.budget.reserve(self.price.most(body, token_limit))
        try:
            turn = await self.pace.turn()
            try:
                # Encoded here, as the client's own way takes a fifth of a request's time.
                response = await self.client.post(
                    "/chat/completions", content=to_json(body), cast_to=httpx2.Response
                )
            except openai.RateLimitError as error:
                self.pace.on_refused(turn, retry_after(error.response.headers))
                raise
            except openai.APIConnectionError as error:
                if not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                    cost = reserved  # the reply is lost, but it may have been billed
                raise
            self.has_answered = True
            reply = _parsed(response)
            choice = first_choice(reply)
            size = sum(len(str(message["content"])) for message in body["messages"])
            guess = Usage(size // CHARACTERS_A_TOKEN, len(response.content) // CHARACTERS_A_TOKEN)
            usage = usage_in(reply, guess if choice else Usage(0, 0))
            cost = charge(usage)
            if not choice:
                raise classify(200, reply, response.headers, self.endpoint)
            self.pace.on_accepted(turn, response.headers, usage.input + token_limit)
            if choice.get("finish_reason") == "error":
                raise TransientError("the provider failed midway", 200)
            if SHORTEST_PROMPT_THAT_SERVERS_CUT <= usage.input < guess.input / 2:
                raise PaperError(
                    "the server read only part of the abstract; raise its context size"
                )
            return choice
        finally:
            if self.budget and self.price:
                self.budget.settle(reserved, cost)


def first_choice(reply: Any) -> dict[str, Any] | None:
    choices = reply.get("choices") if isinstance(reply, dict) else None
    is_usable = isinstance(choices, list) and choices and isinstance(choices[0], dict)
    return choices[0] if choices and is_usable else None


def _parsed(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return "the reply is not JSON"


def _fault(state: tenacity.RetryCallState) -> TransientError:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, TransientError)
    return fault


def _wait(state: tenacity.RetryCallState) -> float:
    backoff = min(FIRST_BACKOFF * 2.0 ** min(state.attempt_number - 1, 10), LONGEST_BACKOFF)
    asked = _fault(state).wait
    if asked is not None:  # never sooner; a little later, and more so each time
        return asked + random.uniform(0, backoff / 4)
    return random.uniform(backoff / 2, backoff)
