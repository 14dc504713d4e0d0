"""Checks on a task or metric that is not in the abstract word for word."""

import re
from itertools import pairwise

_PIECE = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")  # a run of letters, or a number
_STEM_LENGTH = 5


def keeps_its_numbers(phrase: str, text: str) -> bool:
    """Whether each number in `phrase` stands in `text` too, beside one of the same words.

    The word matters, as pass@10 is not borne out by "pass@1 on 10 tasks".
    """
    wanted = _PIECE.findall(phrase.lower())
    numbers = [place for place, piece in enumerate(wanted) if piece[0].isdigit()]
    if not numbers:
        return True
    pieces = _PIECE.findall(text.lower())
    if len(wanted) == 1:
        return wanted[0] in pieces
    pairs = set(pairwise(pieces))
    return all(
        tuple(wanted[max(0, place - 1) : place + 1]) in pairs
        or tuple(wanted[place : place + 2]) in pairs
        for place in numbers
    )


def shares_most_words(phrase: str, text: str) -> bool:
    """Endings do not count, so that "forecasting" is found in "forecasts"."""
    stems = [word[:_STEM_LENGTH] for word in _PIECE.findall(phrase.lower())]
    found = [stem for stem in stems if re.search(rf"\b{stem}", text, re.IGNORECASE)]
    return 2 * len(found) > len(stems)
