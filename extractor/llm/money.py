"""Prices, estimates, and a cap that holds while requests are in flight."""

import asyncio
import json
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from pydantic_core import to_json

from extractor.llm.job import Job, Outcome, Question

CHARACTERS_A_TOKEN = 4
TYPICAL_ANSWER_TOKENS = 200


class Usage(NamedTuple):
    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Price:
    """USD a token, in the order of Usage."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def of(self, usage: Usage) -> float:
        uncached = max(0, usage.input - usage.cache_read - usage.cache_write)
        return (
            uncached * self.input
            + usage.output * self.output
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
        )

    def most(self, body: dict[str, Any], room: int) -> float:
        """The most that a request can cost: text rarely has under two bytes a token."""
        size = len(to_json(body)) // 2
        return size * max(self.input, self.cache_write) + room * self.output


def price_of(job: Job, batch: bool = False) -> Price | None:
    return Price(0, 0, 0, 0) if job.local else listed_price(job.model, batch)


@cache
def listed_price(model: str, batch: bool) -> Price | None:
    """Looked up once a run, as the library takes longer than the rest of a request."""
    import genai_prices

    size = 1000  # under the sizes at which long prompts cost more

    def rate(**tokens: int) -> float:
        price = genai_prices.calc_price(
            genai_prices.Usage(**tokens),
            model,
            provider_id="openrouter" if "/" in model else None,
            price_context={"processing": "batch"} if batch else None,
        )
        return float(price.total_price) / size

    try:
        return Price(
            rate(input_tokens=size),
            rate(output_tokens=size),
            rate(input_tokens=size, cache_read_tokens=size),
            rate(input_tokens=size, cache_write_tokens=size),
        )
    except LookupError:
        return None


def usage_in(reply: Any, guess: Usage) -> Usage:
    """What a reply says that it used; `guess` for what it leaves out."""

    def count(holder: Any, name: str, otherwise: int) -> int:
        value = holder.get(name) if isinstance(holder, dict) else None
        return value if isinstance(value, int) and value >= 0 else otherwise

    usage = reply.get("usage") if isinstance(reply, dict) else None
    details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
    return Usage(
        count(usage, "prompt_tokens", guess.input),
        count(usage, "completion_tokens", guess.output),
        count(details, "cached_tokens", 0),
        count(details, "cache_write_tokens", 0),
    )


def charge(outcome: Outcome, usage: Usage, price: Price | None) -> float:
    outcome.input_tokens += usage.input
    outcome.output_tokens += usage.output
    cost = price.of(usage) if price else 0.0
    outcome.cost = round((outcome.cost or 0) + cost, 10) if price else None
    return cost


@dataclass(frozen=True)
class Estimate:
    papers: int
    input_tokens: int
    output_tokens: int
    cost: float | None


def estimate(job: Job, questions: list[Question], batch: bool) -> Estimate:
    if not questions:
        return Estimate(0, 0, 0, 0.0)
    fixed = len(job.prompt) + (0 if job.local else len(json.dumps(job.schema.definition())))
    characters = sum(fixed + len(question.abstract) for question in questions)
    usage = Usage(characters // CHARACTERS_A_TOKEN, TYPICAL_ANSWER_TOKENS * len(questions))
    price = price_of(job, batch)
    return Estimate(len(questions), usage.input, usage.output, price.of(usage) if price else None)


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


class OverBudgetError(Exception):
    pass


class Budget:
    """A request sets aside the most that it can cost, and returns the rest when it is over."""

    def __init__(self, cap: float) -> None:
        self.left = cap
        self.in_flight = 0
        self.dearest = 0.0  # in case a server bills more than it was allowed to
        self.settled = asyncio.Event()

    async def reserve(self, most: float) -> float:
        while max(most, self.dearest) > self.left:
            if not self.in_flight:
                raise OverBudgetError
            self.settled.clear()
            await self.settled.wait()
        amount = max(most, self.dearest)
        self.left -= amount
        self.in_flight += 1
        return amount

    def settle(self, reserved: float, cost: float) -> None:
        self.left += reserved - cost
        self.in_flight -= 1
        self.dearest = max(self.dearest, cost)
        self.settled.set()
