"""A model's confidence in each value of its answer, from the probabilities of its tokens."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from extractor.llm.replies import ANSWER_START
from extractor.schema.form import NOTHING_IS_MISSING, Path

Logs = dict[Path, float]

# Servers give -9999 for "very unlikely", which would round to a probability of 0.
LEAST_LOG = -100.0

_PIECE = re.compile(rb'"(?:[^"\\]|\\.)*"|[\[\]{},:]|[^\s\[\]{},:"]+', re.DOTALL)
_START = re.compile(ANSWER_START.encode())


def log_probabilities(choice: dict[str, Any]) -> Logs:
    """By the path of each value; a list's own are those of its going on and ending.

    Empty if the server gave none, or none that make sense: they are only an extra.
    """
    try:
        tokens = choice["logprobs"]["content"]
        text = b"".join(map(_bytes, tokens))
        by_byte = _by_byte(tokens)
        answer = (choice.get("message", {}).get("content") or "").strip().encode()
        # Ollama's tokens begin with the thinking, which its message leaves out.
        answer_start = max(text.rfind(b"</think>"), text.rfind(answer) if answer else 0, 0)
        sums: Logs = {}
        for path, start, end in _values(text, answer_start):
            sums[path] = sums.get(path, 0.0) + sum(by_byte[start:end])
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    return sums


def _bytes(token: dict[str, Any]) -> bytes:
    return bytes(token["bytes"]) if token.get("bytes") else str(token["token"]).encode()


def _probability(token: dict[str, Any]) -> float:
    return math.exp(max(LEAST_LOG, min(0.0, float(token["logprob"]))))


def _by_byte(tokens: list[dict[str, Any]]) -> list[float]:
    """Each byte's log probability, given those before it.

    One token can hold two decisions: `"],"` ends a list, and says that the next value is not null.
    Its rivals show which was in doubt, as each takes its share at the byte where it parts ways.
    """
    logs = [0.0]
    for token in tokens:
        text, own = _bytes(token), _probability(token)
        rivals = {_bytes(rival): _probability(rival) for rival in token.get("top_logprobs") or []}
        rivals[text] = own
        before = 1.0
        for length in range(1, len(text) + 1):
            share = sum(p for rival, p in rivals.items() if rival.startswith(text[:length]))
            logs[-1] += math.log(share / before)
            logs.append(0.0)
            before = share
        logs[-1] += math.log(own / before)  # longer rivals part ways at the next token's first byte
    return logs


def _values(text: bytes, start: int) -> Iterator[tuple[Path, int, int]]:
    """The pieces of the first JSON value that the model had to choose, with their places."""
    opening = _START.search(text, start)
    path: list[str | int] = []
    awaits_a_key, key_ended = False, None
    for match in _PIECE.finditer(text, opening.start() if opening else len(text)):
        piece = match[0]
        if piece == b":":
            continue
        # The token that closes a key, such as `":[`, often opens its value too.
        span, key_ended = (key_ended or match.start(), match.end()), None
        if piece == b"{":
            path.append("")
            awaits_a_key = True
        elif piece == b"[":
            yield tuple(path), *span
            path.append(0)
        elif piece in (b"]", b"}"):
            path.pop()
            awaits_a_key = False
            if not path:
                return
            yield tuple(path), *span
        elif piece == b"," and isinstance(path[-1], int):
            path[-1] += 1
            yield tuple(path[:-1]), *span
        elif piece == b",":
            awaits_a_key = True
        elif awaits_a_key:
            path[-1], awaits_a_key, key_ended = json.loads(piece), False, match.end() - 1
        else:
            yield tuple(path), *span


def confidence(logs: Logs, in_the_answer: Callable[[Path], str | None]) -> dict[str, float]:
    """The product for each value. Those that are all but certain are left out, to keep it small."""
    products: dict[str, float] = {}
    for path, log in logs.items():
        with suppress(LookupError):  # if the tokens are those of another text than the answer
            if name := in_the_answer(path):
                products[name] = products.get(name, 1) * math.exp(log)
    rounded = {name: round(product, 2) for name, product in products.items()}
    return {name: p for name, p in rounded.items() if p < 1 or name == NOTHING_IS_MISSING}
