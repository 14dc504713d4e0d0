"""The words that make a figure a limit or a rough one: "up to", "over", "about"."""

import re
from typing import Literal, cast

from extractor.grounding.figures import LIST_GAP, Reading

Bound = Literal["exact", "up_to", "at_least", "below", "about"]

_CHARACTERS_BEFORE = 45  # as far back as the longest wording reaches
_BOUND_WORDS: dict[Bound, str] = {
    "up_to": r"up[ -]?to|as (?:much|high|large|many) as|at most|no more than"
    r"|(?:max(?:imum|imal)?|peak)(?: [\w-]+){0,3} of|maximum|maximally",
    "at_least": r"over|(?:more|greater|higher|larger) than|at ?least|no less than|above|beyond"
    r"|exceed(?:s|ed|ing)?|surpass(?:es|ing)?|upwards of|in excess of|minimum of"
    r"|(?<![-–—=])>=?|≥|⩾",  # the > of an arrow is no bound
    "below": r"(?:less|fewer|lower|smaller) than|within|under|below|<(?!-)=?|≤|⩽",
    "about": r"approx(?:imately|imate|\.)?|around|about|near(?:ly)?|roughly|almost|close to|~|≈",
}
_BOUND_BEFORE = re.compile(
    "(?! )(?:(?<![a-z])|(?![a-z]))(?:"
    + "|".join(f"(?P<{bound}>{words})" for bound, words in _BOUND_WORDS.items())
    + r")(?: an?| by)?[ +(-]*$",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"(?:\bnot|n't|\bnever|\bno(?: \w+)?) (?:(?:fall|drop|go)\w* )?$")
_NEGATED: dict[str | None, str] = {"at_least": "up_to", "below": "at_least"}
_BOUND_AFTER = re.compile(
    r"(?P<at_least>\+(?! ?\d)| or (?:more|higher|greater|above)\b)"
    r"|(?P<below> or (?:less|lower|fewer|below)\b)|(?P<up_to> at most\b)"
)
_PARALLEL_GAP = re.compile(r"( (?:on|for|in|over|with|against) )[^,;:]{1,50}?(?:,|,? and) ")


def read_bound(text: str, figure: Reading) -> Bound:
    """Said before or after the figure, or before the list that it is in."""
    while True:
        if said := _said_before(text, figure):
            return cast(Bound, said)
        if after := _BOUND_AFTER.match(text, figure.end):
            return cast(Bound, after.lastgroup)
        if not figure.after:
            return "exact"
        gap = text[figure.after.end : figure.start]
        if _is_parallel(text, figure, gap):
            return "up_to" if read_bound(text, figure.after) == "up_to" else "exact"
        if " to " in gap or not LIST_GAP.fullmatch(gap):
            return "exact"
        figure = figure.after


def _is_parallel(text: str, figure: Reading, gap: str) -> bool:
    """As the 12% in "by up to 7% on A and 12% on B"."""
    match = _PARALLEL_GAP.fullmatch(gap)
    if not (match and figure.after and figure.unit == figure.after.unit):
        return False
    following = text[figure.end : figure.end + 20]
    return following.startswith(match[1]) and "average" not in following


def _said_before(text: str, figure: Reading) -> str | None:
    bound = None
    before = text[max(0, figure.start - _CHARACTERS_BEFORE) : figure.start]
    while match := _BOUND_BEFORE.search(before):  # the outer one wins: "up to ~3x"
        bound, before = match.lastgroup, before[: match.start()]
    if bound in _NEGATED and _NEGATION.search(before):
        return _NEGATED[bound]
    return bound
