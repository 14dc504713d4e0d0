"""An amount is one value, although it has four cells, so that no two people's numbers get mixed."""

import re
from typing import Any

from extractor.markup import plain
from extractor.records.rows import Values
from extractor.schema.tree import READ_BY_CODE

UNIT_SIGNS = {"percent": "%", "points": " points", "times": "×"}
_WORDS_AFTER_THE_NUMBER = re.compile(r"\D*$")

Amount = dict[str, Any]  # its figure, value, high, unit and bound


class Parts(dict[str, Any]):
    """What one typed cell says of an amount: any of its four numbers, a `sign`, a `measure`."""


def amount_in(values: Values, lead: str) -> Amount:
    return {"figure": values[lead]} | {part: values[part] for part in READ_BY_CODE}


def changed(shown: Amount, typed: dict[str, Any]) -> Amount:
    """What was not typed stays as it was shown, but a range ends if it no longer is one."""
    amount = shown | {part: typed[part] for part in READ_BY_CODE if part in typed}
    if amount["value"] is None or typed.keys() == {"bound"}:
        return amount
    if "value" in typed and "high" not in typed:
        is_a_whole_figure = "unit" in typed
        if is_a_whole_figure or typed["value"] >= (amount["high"] or 0):
            amount["high"] = None
    amount["unit"], amount["bound"] = amount["unit"] or "other", amount["bound"] or "exact"
    return amount | {"figure": _written(amount, shown, typed)}


def _written(amount: Amount, shown: Amount, typed: dict[str, Any]) -> str:
    earlier = plain(shown["figure"] or "")
    numbers = (number for number in (amount["value"], amount["high"]) if number is not None)
    text = "–".join(f"{number:.15g}" for number in numbers)
    # Value shows no sign, so a bare number leaves the sign as it is.
    if typed.get("sign", earlier).startswith(("-", "–")):
        text = f"-{text}"
    if amount["unit"] != "other":
        return text + UNIT_SIGNS[amount["unit"]]
    if measure := typed.get("measure"):
        return f"{text} {measure}"
    words = _WORDS_AFTER_THE_NUMBER.search(earlier)
    return text + (words[0] if words and shown["unit"] == "other" else "")
