"""Counting what was spent, and estimating what will be."""

import json
import math
from dataclasses import dataclass
from typing import Any

from extractor.llm.job import Job, Outcome, Question, Work
from extractor.llm.prices import Price, Usage
from extractor.schema.own_results import OWN_RESULTS

CHARACTERS_A_TOKEN, CHARACTERS_A_TOKEN_IN_TABLES = 4, 3
TYPICAL_ANSWER_TOKENS, ONE_VALUE_TOKENS, TABLES_ANSWER_TOKENS = 200, 30, 700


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
    """The most that a reply admits to; `guess` for what it leaves out or calls zero."""

    def count(*path: str) -> int:
        value = reply
        for key in ("usage", *path):
            value = value.get(key) if isinstance(value, dict) else None
        return int(value) if isinstance(value, int | float) and 0 < value < math.inf else 0

    prompt, completion = count("prompt_tokens"), count("completion_tokens")
    # Some count thinking only in the total. All that is unexplained goes in at the higher rate.
    rest_of_the_total = count("total_tokens") - prompt
    thinking = count("completion_tokens_details", "reasoning_tokens")
    if thinking > completion:  # so it is not part of it
        completion += thinking
    return Usage(
        prompt or guess.input,
        max(completion, rest_of_the_total) or guess.output,
        count("prompt_tokens_details", "cached_tokens"),
        count("prompt_tokens_details", "cache_write_tokens"),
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


def estimate(work: Work, batch: bool) -> Estimate:
    papers = {question.paper for _, questions in work for question in questions}
    input_tokens = output_tokens = 0
    cost: float | None = 0.0
    for job, questions in work:
        if questions:
            usage, price = _expected_usage(job, questions), job.endpoint.price(batch)
            input_tokens += usage.input
            output_tokens += usage.output
            cost = cost + price.of(usage) if price and cost is not None else None
    return Estimate(len(papers), input_tokens, output_tokens, cost)


def _expected_usage(job: Job, questions: list[Question]) -> Usage:
    fixed = len(job.prompt) + len(json.dumps(job.schema.definition()))
    characters = sum(fixed + len(question.text) for question in questions)
    first, *others = job.schema.fields
    is_one_value = not others and first.type not in ("fields", "text")
    answer = ONE_VALUE_TOKENS if is_one_value else TYPICAL_ANSWER_TOKENS
    if job.schema is OWN_RESULTS:
        return Usage(
            characters // CHARACTERS_A_TOKEN_IN_TABLES, TABLES_ANSWER_TOKENS * len(questions)
        )
    return Usage(characters // CHARACTERS_A_TOKEN, answer * len(questions))


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"
