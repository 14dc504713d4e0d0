"""cache.jsonl: every outcome, appended the moment it arrives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from extractor.files.stored import json_line, numbered_lines, parse, typed, write_whole
from extractor.llm.job import Deliver, Outcome
from extractor.llm.money import Spend


class Cache:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.spend = Spend()
        self.damaged_lines = 0
        self._by_key: dict[str, Outcome] = {}
        self._by_text: dict[str, list[Outcome]] = {}
        self._from_batches: set[tuple[str | None, str]] = set()
        for _, line in numbered_lines(path):
            try:
                self.index(typed(parse(line, path), Outcome))
            except ValueError:
                self.damaged_lines += 1

    def index(self, outcome: Outcome) -> None:
        """In memory only."""
        self.spend.add(outcome)
        if outcome.batch:
            self._from_batches.add((outcome.batch, outcome.key))
        if outcome.answer is not None:
            self._by_text.setdefault(outcome.text, []).append(outcome)
        known = self._by_key.get(outcome.key)
        if outcome.answer is not None or not known or known.answer is None:
            self._by_key[outcome.key] = outcome

    def latest(self, key: str) -> Outcome | None:
        """The answer under this key, else the latest attempt at one."""
        return self._by_key.get(key)

    def answers_about(self, text_digest: str) -> list[Outcome]:
        """From any job, oldest first."""
        return self._by_text.get(text_digest, [])

    def has_collected(self, outcome: Outcome) -> bool:
        """Whether this line of a batch was stored already, before a kill."""
        return (outcome.batch, outcome.key) in self._from_batches

    @contextmanager
    def appending(self) -> Iterator[Deliver]:
        with self.path.open("a+b", buffering=0) as file:

            def append(outcome: Outcome) -> None:
                write_whole(file, json_line(vars(outcome)))
                self.index(outcome)

            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a torn line must not take the next one with it
                    file.write(b"\n")
            try:
                yield append
            finally:
                os.fsync(file.fileno())
