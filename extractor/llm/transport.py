"""Getting one reply from a server: the openai client, inside the only retry loop."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import aiohttp
import anyio
import httpx2
import openai
import tenacity
from pydantic_core import to_json

from extractor.errors import fit_to_show
from extractor.llm.budget import Budget
from extractor.llm.crowd import Crowd
from extractor.llm.endpoint import Embedded, Endpoint
from extractor.llm.faults import (
    ContextFullError,
    CrowdedError,
    CutOffError,
    FatalError,
    LostReplyError,
    PaperError,
    TransientError,
)
from extractor.llm.money import CHARACTERS_A_TOKEN, usage_in
from extractor.llm.pace import Pace, Turn
from extractor.llm.prices import Usage, most_tokens
from extractor.llm.refusals import TOO_LONG, classify, retry_after

T = TypeVar("T")

MOST_TRIES_WHILE_OTHERS_SUCCEED = 14
TRIES_TO_REACH_A_NEW_SERVER = 5
TRIES_AT_OUR_OWN_SERVER = 2
TRIES_BEFORE_STRUGGLING = 3
TRIES_ALONE_IN_A_FULL_CONTEXT = 3  # another program may be what fills it
CONTEXT_SIZES = [2**power for power in range(11, 19)]  # in tokens, as servers are set up
MOST_CHARACTERS_A_TOKEN = 6  # prose has four to five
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
        self.crowd = Crowd()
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
        result: T = await retrying(self.once, request)
        self.last_success = time.monotonic()
        return result

    async def once(self, request: Callable[[], Awaitable[T]]) -> T:
        """With the client's errors turned into our faults."""
        try:
            result = await request()
        except openai.APIStatusError as error:
            self.has_answered = True
            raise classify(
                error.status_code, error.body, error.response.headers, self.endpoint
            ) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = fit_to_show(str(error.__cause__ or "") or str(error), self.endpoint.key)
            raise (TransientError if _was_never_sent(error) else LostReplyError)(cause) from None
        self.has_answered = True
        if isinstance(result, str):  # the client passes on what it cannot parse
            raise LostReplyError("the reply is not JSON", 200)
        return result

    def _should_stop(self, state: tenacity.RetryCallState) -> bool:
        tries, fault = state.attempt_number, _fault(state)
        if isinstance(fault, CrowdedError) and not fault.was_alone:
            return False  # fewer go each time, down to one
        if isinstance(fault, ContextFullError):
            return tries >= TRIES_ALONE_IN_A_FULL_CONTEXT
        if tries >= TRIES_BEFORE_STRUGGLING:
            self.is_struggling.set()
        if isinstance(self.endpoint, Embedded):  # which never comes back by itself
            return fault.status is None or tries >= TRIES_AT_OUR_OWN_SERVER
        if not self.has_answered and tries >= TRIES_TO_REACH_A_NEW_SERVER:
            return True
        silence = time.monotonic() - max(self.last_success, state.start_time)
        if silence + (fault.wait or 0) > self.endpoint.patience:
            return True
        others_succeed = (
            self.last_success > state.start_time and silence < LONGEST_SILENCE_OF_A_LIVE_SERVER
        )
        is_limited = fault.status == 429
        return others_succeed and not is_limited and tries >= MOST_TRIES_WHILE_OTHERS_SUCCEED

    def _give_up(self, state: tenacity.RetryCallState) -> None:
        fault = _fault(state)
        if isinstance(fault, ContextFullError):
            raise PaperError(TOO_LONG.message.format(said=fault))
        is_embedded = isinstance(self.endpoint, Embedded)
        if is_embedded and fault.status is None:
            raise FatalError("The embedded model stopped, perhaps for lack of memory. Run again.")
        is_about_this_paper = (
            fault.status not in (None, 429)
            and state.attempt_number >= MOST_TRIES_WHILE_OTHERS_SUCCEED
            and self.last_success > state.start_time
        )
        if is_embedded or is_about_this_paper:
            raise PaperError(f"the server keeps failing on this paper ({fault})")
        asked = f", and asks to wait {fault.wait:.0f} s" if fault.wait else ""
        raise FatalError(
            f"{self.endpoint.url} is still unavailable ({fault}){asked}. Check that it is up and "
            "that --base-url is right, then run again; --patience SECONDS waits longer."
        )

    async def complete(
        self, body: dict[str, Any], token_limit: int, charge: Callable[[Usage], float]
    ) -> dict[str, Any]:
        """One try, for `persist`: the reply's first choice. What is billed goes to `charge`."""
        # Encoded here, as the client's own way takes a fifth of a request's time.
        request = to_json(body)
        async with self.crowd.joined(), self._paying(request, token_limit) as bill:
            turn = await self.pace.turn()
            response = await self.once(lambda: self._post(request, turn))
            reply = _parsed(response)
            choice = first_choice(reply)
            written = to_json(choice and choice.get("message"))
            guess = Usage(most_tokens(request), most_tokens(written))
            usage = usage_in(reply, guess if choice else Usage(0, 0))
            bill.cost = charge(usage)
            if not choice:
                raise classify(200, reply, response.headers, self.endpoint)
        self.pace.on_accepted(turn, response.headers, usage.input + token_limit)
        if choice.get("finish_reason") == "error":
            raise TransientError("the provider failed midway", 200)
        if _was_cut(body, usage.input):
            raise PaperError("the server read only part of the abstract; raise its context size")
        return choice

    async def _post(self, request: bytes, turn: Turn) -> httpx2.Response:
        try:
            return await self.client.post(
                "/chat/completions", content=request, cast_to=httpx2.Response
            )
        except openai.RateLimitError as error:
            self.pace.on_refused(turn, retry_after(error.response.headers))
            raise

    @asynccontextmanager
    async def _paying(self, request: bytes, token_limit: int) -> AsyncIterator["_Bill"]:
        bill = _Bill()
        if not (self.budget and self.price):
            yield bill
            return
        reserved = await self.budget.reserve(self.price.most(request, token_limit))
        try:
            yield bill
        except (LostReplyError, CutOffError):  # the work was done, but no usage came
            bill.cost = bill.cost or reserved
            raise
        finally:
            self.budget.settle(reserved, bill.cost)


@dataclass
class _Bill:
    cost: float = 0.0


def _was_cut(body: dict[str, Any], tokens_read: int) -> bool:
    """Ollama drops what exceeds its context, and only the count of tokens shows it."""
    sent = sum(len(str(message["content"])) for message in body["messages"])
    if any(0 <= size - tokens_read <= 4 for size in CONTEXT_SIZES):
        return sent > tokens_read * CHARACTERS_A_TOKEN
    return tokens_read >= CONTEXT_SIZES[0] and sent > tokens_read * MOST_CHARACTERS_A_TOKEN


def _was_never_sent(error: BaseException | None) -> bool:
    """By aiohttp's own error, as the client calls a dropped connection a timeout in connecting."""
    while error:
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return True
        error = error.__cause__
    return False


def first_choice(reply: Any) -> dict[str, Any] | None:
    match reply:
        case {"choices": [dict(choice), *_]}:
            return choice
    return None


def _parsed(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise LostReplyError("the reply is not JSON", 200) from None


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
