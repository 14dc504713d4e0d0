"""Decimal commas and spaces between thousands, rewritten as in English. No character moves."""

import re

_ANY = re.compile(r"\d[, ']\d")
_START = r"(?<![\d.,])"
_POINTS_THEN_A_COMMA = re.compile(rf"{_START}[1-9]\d{{0,2}}(?:\.\d{{3}})+,\d+(?![.,]?\d)")
_BELOW_ONE = re.compile(rf"{_START}0,\d\d+(?![.,]?\d|\])")  # but not the interval [0,10]
# Only a unit tells 3,5 from a list of two numbers.
_BEFORE_A_UNIT = re.compile(
    rf"{_START}\d+,\d\d?(?=(?:(?: ?[-–±] ?| to | and )\d+(?:,\d\d?)?)? ?"
    r"(?:[%×]|(?:x|-?fold|times|points?|pts?|pp|dB)\b))"
)
_SPACED = re.compile(
    r"(?P<name>(?<=[^.] )[A-Z]\w* (?!\d+(?:'| 0)))?"  # as in "Llama 3 200 times"
    r"(?<![\w.,@-])[1-9]\d{0,2}(?:[ ']\d{3})+(?![^\Wx]|-[A-Za-z]{2}(?!ld))"
)


def with_english_separators(text: str) -> str:
    if not _ANY.search(text):
        return text
    text = _POINTS_THEN_A_COMMA.sub(lambda m: m[0].translate(str.maketrans(".,", ",.")), text)
    for pattern in (_BELOW_ONE, _BEFORE_A_UNIT):
        text = pattern.sub(lambda match: match[0].replace(",", "."), text)
    return _SPACED.sub(lambda m: m[0] if m["name"] else re.sub("[ ']", ",", m[0]), text)
