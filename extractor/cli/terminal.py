"""Messages and the progress bar, on standard error."""

import re
import sys
import time
from contextlib import AbstractContextManager

from rich import progress
from rich.console import Console
from rich.prompt import Confirm

from extractor.llm.money import dollars
from extractor.options import Listener

SECONDS_BETWEEN_LOG_LINES = 30
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Papers and servers must not be able to send commands to the terminal."""
    return CONTROL_CHARACTERS.sub(" ", text)


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


class Terminal(Listener, AbstractContextManager["Terminal"]):
    def __init__(self) -> None:
        self.console = console(stderr=True)
        self.has_warned = False
        self.bar: progress.Progress | None = None
        self.logged_at = time.monotonic()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close_bar()
        if kind is KeyboardInterrupt:
            self.say("Interrupted. The answers so far are saved; run the same command to continue.")

    def say(self, message: str) -> None:
        self.console.print(printable(message), soft_wrap=True)

    def warn(self, message: str) -> None:
        self.has_warned = True
        self.console.print(printable(f"Warning: {message}"), style="yellow", soft_wrap=True)

    def confirm(self, question: str) -> bool:
        return sys.stdin.isatty() and Confirm.ask(question, console=self.console, default=False)

    def progress(self, done: int, total: int, cost: float | None) -> None:
        spend = "" if cost is None else f", spend {dollars(cost)}"
        if not self.console.is_terminal:
            if time.monotonic() - self.logged_at > SECONDS_BETWEEN_LOG_LINES:
                self.logged_at = time.monotonic()
                self.say(f"{done:,} of {total:,}{spend}")
            return
        if not self.bar:
            self.bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("left{task.description}"),
                console=self.console,
                transient=True,
                refresh_per_second=4,
            )
            self.bar.add_task(spend)
            self.bar.start()
        self.bar.update(self.bar.task_ids[0], completed=done, total=total, description=spend)
        if done == total:
            self._close_bar()

    def _close_bar(self) -> None:
        if self.bar:
            self.bar.stop()
            self.bar = None
