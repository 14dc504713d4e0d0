"""Joining the words that a hyphen splits at a line's end."""

import re

_SPLIT_WORD = re.compile(r"(?<![\w-])([\w-]*\w)([-\u2010\u00ad])[ \t\r]*\n\s*(\w[\w-]*)")
# No dictionary has this field's compounds, but most begin or end with one of a few words.
_COMPOUND_START = re.compile(
    r"cross|end|few|fine|high|large|long|low|non|open|real|self|semi|short|small|well|zero", re.I
)
_COMPOUND_END = re.compile(
    r"agnostic|art|aware|based|dependent|dimensional|driven|free|grained|guided|language|level"
    r"|like|order|related|scale|shot|specific|supervised|term|time|trained|training|tuned|tuning"
    r"|world"
)


def joined(text: str) -> str:
    """Where the text has the word elsewhere, that spelling decides."""
    lowered = text.lower()

    def rejoined(match: re.Match[str]) -> str:
        start, hyphen, end = match.groups()
        if end in ("and", "or", "to"):  # pre- and post-training
            return f"{start}- {end}"
        whole, compound = start + end, f"{start}-{end}"
        if hyphen == "\u00ad" or whole.lower() in lowered:
            return whole
        is_compound = (
            compound.lower() in lowered
            or not (whole.isalpha() and start[-1].islower() and end.islower())
            or _COMPOUND_START.fullmatch(start)
            or _COMPOUND_END.fullmatch(end)
        )
        return compound if is_compound else whole

    return _SPLIT_WORD.sub(rejoined, text)
