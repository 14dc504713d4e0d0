"""Counting what was spent, estimating what will be, and a cap that holds meanwhile."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from extractor.llm.job import Job, Outcome, Question
from extractor.llm.prices import Price, Usage

CHARACTERS_A_TOKEN = 4
TYPICAL_ANSWER_TOKENS = 200


@dataclass
class Spend:
    """`cost` is in USD, and leaves out the `unpriced` outcomes."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    unpriced: int = 0

    def add(self, outcome: Outcome) -> None:
        self.input_tokens += outcome.input_tokens
        self.output_tokens += outcome.output_tokens
        self.cost += outcome.cost or 0
        self.unpriced += outcome.cost is None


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
    fixed = len(job.prompt) + len(json.dumps(job.schema.definition()))
    characters = sum(fixed + len(question.abstract) for question in questions)
    usage = Usage(characters // CHARACTERS_A_TOKEN, TYPICAL_ANSWER_TOKENS * len(questions))
    price = job.endpoint.price(batch)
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
