"""cache.jsonl: every outcome, appended the moment it arrives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from extractor.files.stored import json_line, parse_stored
from extractor.llm.job import Deliver, Outcome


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


class Cache:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is stored."""
        self.path = path
        self.by_key: dict[str, Outcome] = {}  # the answer, else the latest failure
        self.by_text: dict[str, Outcome] = {}  # the latest answer under any settings
        self.collected: set[tuple[str, str]] = set()  # batch and key
        self.spend = Spend()
        self.damaged_lines = 0
        if path and path.exists():
            with path.open("rb") as file:
                for line in filter(bytes.strip, file):
                    self._load(parse_stored(line, path))

    def _load(self, stored: dict[str, Any] | None) -> None:
        try:
            self._index(Outcome(**(stored or {})))
        except TypeError:
            self.damaged_lines += 1

    def _index(self, outcome: Outcome) -> None:
        self.spend.add(outcome)
        if outcome.batch:
            self.collected.add((outcome.batch, outcome.key))
        if outcome.answer is not None:
            self.by_text[outcome.text] = outcome
        if outcome.answer is not None or not self.answered(outcome.key):
            self.by_key[outcome.key] = outcome

    def answered(self, key: str) -> Outcome | None:
        outcome = self.by_key.get(key)
        return outcome if outcome and outcome.answer is not None else None

    @contextmanager
    def appending(self) -> Iterator[Deliver]:
        if not self.path:
            yield self._index
            return
        with self.path.open("a+b", buffering=0) as file:

            def append(outcome: Outcome) -> None:
                line = json_line(vars(outcome))
                while line:  # a nearly full disk takes a part, then raises
                    line = line[file.write(line) :]
                self._index(outcome)

            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a torn line must not take the next one with it
                    file.write(b"\n")
            try:
                yield append
            finally:
                os.fsync(file.fileno())
