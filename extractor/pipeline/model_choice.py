"""Which model is asked, and how: the workspace's choice, or a column's own."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from extractor.errors import ExtractorError
from extractor.llm.endpoint import LIMIT_NAMES
from extractor.options import Options
from extractor.pipeline.choices import chosen_model
from extractor.workspace.settings import ModelChoice

DEFAULT = "default"
# With other values for these, a reply could not be read, or would cost more than was set aside.
_OURS_ALONE = ("model", "messages", "stream", "n")
_NAMES_A_SECRET = re.compile(r"api.?key|secret|password|authorization|access.token", re.IGNORECASE)


def names_a_model(options: Options) -> bool:
    return any(getattr(options, name) for name in vars(ModelChoice()))


def chosen(options: Options, remembered: ModelChoice) -> ModelChoice:
    """What was said of one model is forgotten with it."""
    model, base_url = chosen_model(options, remembered.model, remembered.base_url)
    if not base_url:
        if options.price or options.params:
            raise ExtractorError("--price and --param go with a server's model, not with local.")
        return ModelChoice(model=model)
    if (model, base_url) != (remembered.model, remembered.base_url):
        remembered = ModelChoice()
    mode = options.mode or remembered.mode
    return ModelChoice(
        model=model,
        base_url=base_url,
        mode=None if mode == "auto" else mode,
        price=_price(options.price) if options.price else remembered.price,
        params=_params(options.params) if options.params else remembered.params,
    )


def _price(given: str | Sequence[float]) -> tuple[float, float] | None:
    if given == DEFAULT:
        return None
    with suppress(ValueError, TypeError):
        tokens_in, tokens_out = map(float, given.split(",") if isinstance(given, str) else given)
        if 0 <= tokens_in < math.inf and 0 <= tokens_out < math.inf:
            return tokens_in, tokens_out
    raise ExtractorError("--price takes USD for a million tokens in and out, such as 0.15,0.60.")


def _params(given: Mapping[str, Any] | Sequence[str]) -> dict[str, Any] | None:
    if not isinstance(given, Mapping):
        pairs = [given] if isinstance(given, str) else given
        given = dict(_name_and_value(pair) for pair in pairs if pair != DEFAULT)
    for name, value in given.items():
        if name in _OURS_ALONE:
            raise ExtractorError(f"--param cannot set '{name}'.")
        if _NAMES_A_SECRET.search(name):
            raise ExtractorError(
                "--param is stored in the workspace. For a key, use --key-variable."
            )
        if name in LIMIT_NAMES and not (type(value) is int and value > 0):
            raise ExtractorError(f"--param {name} takes a whole number above zero.")
    return dict(given) or None


def _name_and_value(pair: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, pair.partition("="))
    if not (name and equals):
        raise ExtractorError(f"--param takes NAME=VALUE, such as seed=1, not '{pair}'.")
    try:
        return name, json.loads(value)
    except ValueError:
        if value.startswith(("{", "[")):
            raise ExtractorError(
                f"--param {name}: {value} is not JSON. Did the shell remove its quotation marks?"
            ) from None
        return name, value
