"""The engines that `--engine` can name."""

from collections.abc import Callable
from importlib import import_module

from extractor.llm.job import Deliver, Job, Question
from extractor.options import Listener

Engine = Callable[[Job, list[Question], Deliver, Listener], None]

# Each module has an `ask` of the type above. It is imported only when there is something to ask.
ENGINES = {"direct": "direct", "ray": "cluster"}


def engine_named(name: str) -> Engine:
    ask: Engine = import_module(f"extractor.llm.engines.{ENGINES[name]}").ask
    return ask
