"""Decimal commas and spaces between thousands, rewritten as in English. No character moves."""

import re

# Looking behind only after the first digit lets the engine skip ordinary text quickly.
_FIRST_DIGIT = r"[0-9](?<![\d.,].)"
_POINTS_THEN_A_COMMA = re.compile(rf"{_FIRST_DIGIT}\d{{0,2}}(?:\.\d{{3}})+,\d+(?![.,]?\d)")
_BELOW_ONE = re.compile(r"0(?<![\d.,].),\d\d+(?![.,]?\d|\])")  # but not the interval [0,10]
# Only a unit tells 3,5 from a list of two numbers.
_BEFORE_A_UNIT = re.compile(
    rf"{_FIRST_DIGIT}\d*,\d\d?(?=(?:(?: ?[-–±] ?| to | and )\d+(?:,\d\d?)?)? ?"
    r"(?:[%×]|(?:x|-?fold|times|points?|pts?|pp|dB)\b))"
)
_SPACED = re.compile(r"[1-9](?<![\w.,@-].)\d{0,2}(?:[ ']\d{3})+(?![^\Wx]|-[A-Za-z]{2}(?!ld))")
_ENDS_IN_A_NAME = re.compile(r"[^.] [A-Z]\w* $")
_HAS_A_COMMA = re.compile(r",(?<=\d,)\d")


def with_english_separators(text: str) -> str:
    if _HAS_A_COMMA.search(text):
        text = _POINTS_THEN_A_COMMA.sub(lambda m: m[0].translate(str.maketrans(".,", ",.")), text)
        for pattern in (_BELOW_ONE, _BEFORE_A_UNIT):
            text = pattern.sub(lambda match: match[0].replace(",", "."), text)
    return _SPACED.sub(_with_commas, text)


def _with_commas(number: re.Match[str]) -> str:
    """Unless it may be two numbers, as in "Llama 3 200 times"."""
    follows_a_name = _ENDS_IN_A_NAME.search(number.string[: number.start()][-40:])
    may_be_two = follows_a_name and re.search(" [1-9]", number[0])
    return number[0] if may_be_two else re.sub("[ ']", ",", number[0])
