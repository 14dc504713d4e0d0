"""What a caller can choose for a run, and how it hears of progress."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

DEFAULT_WORKSPACE = "extracted"


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the flag of the same name in docs/commands.md."""

    model: str | None = None
    base_url: str | None = None
    key_variable: str | None = None
    schema: "str | Path | type[BaseModel] | None" = None
    prompt: str | Path | None = None
    mode: str | None = None
    price: str | Sequence[float] | None = None
    params: Mapping[str, Any] | Sequence[str] | None = field(default=None, hash=False)  # --param
    column: str | None = None
    encoding: str | None = None
    since: str | None = None
    lookup: bool | None = None
    concurrency: int | None = None
    rpm: float | None = None
    patience: float = 300
    limit: int | None = None
    max_cost: float | None = None
    ask_again: bool = False
    dry_run: bool = False
    batch: bool = False
    wait: bool = True
    engine: str = "direct"


class Listener:
    """Hears what a run is doing. This one logs it; subclass it to show it."""

    def say(self, message: str) -> None:
        logging.getLogger("extractor").info(message)

    def warn(self, message: str) -> None:
        logging.getLogger("extractor").warning(message)

    def confirm(self, question: str) -> bool:
        """Asked before a costly run that has no cap."""
        return False

    def progress(self, done: int, total: int, cost: float | None) -> None:
        """Of answers, or of PDFs. `cost` is in USD so far, or None where no price is known."""

    def should_stop(self) -> bool:
        """Polled during extraction: True ends the run as Ctrl-C does, with KeyboardInterrupt."""
        return False
