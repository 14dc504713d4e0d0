"""A model's confidence in each value of its answer, from the probabilities of its tokens."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from extractor.llm.replies import ANSWER_START
from extractor.schema.form import NOTHING_IS_MISSING, Path

Logs = dict[Path, float]

_PIECE = re.compile(rb'"(?:[^"\\]|\\.)*"|[\[\]{},:]|[^\s\[\]{},:"]+', re.DOTALL)
_START = re.compile(ANSWER_START.encode())


def log_probabilities(choice: dict[str, Any]) -> Logs:
    """By the path of each value; a list's own are those of its going on and ending.

    Empty if the server gave none, or none that make sense: they are only an extra.
    """
    try:
        tokens = choice["logprobs"]["content"]
        texts = [bytes(t["bytes"]) if t.get("bytes") else t["token"].encode() for t in tokens]
        amounts = [min(0.0, float(token["logprob"])) for token in tokens]
        ends = list(accumulate(map(len, texts)))
        owners: dict[int, Path] = {}
        text, answer = (
            b"".join(texts),
            (choice.get("message", {}).get("content") or "").strip().encode(),
        )
        # Ollama's tokens begin with the thinking, which its message leaves out.
        answer_start = max(text.rfind(b"</think>"), text.rfind(answer) if answer else 0, 0)
        for path, start, end in _values(text, answer_start):
            for number in range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1):
                if len(path) > len(owners.get(number, ())):  # a token may span several pieces
                    owners[number] = path
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    sums: Logs = {}
    for number, path in owners.items():
        sums[path] = sums.get(path, 0.0) + amounts[number]
    return sums


def _values(text: bytes, start: int) -> Iterator[tuple[Path, int, int]]:
    """The pieces of the first JSON object that the model had to choose, with their places."""
    opening = _START.search(text, start)
    path: list[str | int] = []
    awaits_a_key = False
    for match in _PIECE.finditer(text, opening.start() if opening else len(text)):
        piece = match[0]
        if piece == b"{":
            path.append("")
            awaits_a_key = True
        elif piece == b"[":
            yield tuple(path), *match.span()
            path.append(0)
        elif piece == b"]":
            path.pop()
            yield tuple(path), *match.span()
        elif piece == b"}":
            path.pop()
            awaits_a_key = False
            if not path:
                return
        elif piece == b"," and isinstance(path[-1], int):
            path[-1] += 1
            yield tuple(path[:-1]), *match.span()
        elif piece == b",":
            awaits_a_key = True
        elif awaits_a_key:
            path[-1], awaits_a_key = json.loads(piece), False
        elif piece != b":":
            yield tuple(path), *match.span()


def confidence(logs: Logs, in_the_answer: Callable[[Path], str | None]) -> dict[str, float]:
    """The product for each value. Those that are all but certain are left out, to keep it small."""
    products: dict[str, float] = {}
    for path, log in logs.items():
        with suppress(LookupError):  # if the tokens are those of another text than the answer
            if name := in_the_answer(path):
                products[name] = products.get(name, 1) * math.exp(log)
    rounded = {name: round(product, 2) for name, product in products.items()}
    return {name: p for name, p in rounded.items() if p < 1 or name == NOTHING_IS_MISSING}
