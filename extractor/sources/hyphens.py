"""Joining the words and links that a line's end splits."""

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
_ENDS_IN_A_LINK = re.compile(r"(?:https?:|www\.|github\.)\S*$")


def joined(text: str, elsewhere: str = "") -> str:
    """Where the text, or one `elsewhere`, has the word whole, that spelling decides."""
    texts, is_in_capitals = (text.lower(), elsewhere.lower()), text.isupper()

    def rejoined(match: re.Match[str]) -> str:
        start, hyphen, end = match.groups()
        if end in ("and", "or", "to"):  # pre- and post-training
            return f"{start}- {end}"
        whole, compound = start + end, f"{start}-{end}"
        spellings = (word for t in texts for word in (whole, compound) if word.lower() in t)
        if hyphen == "\u00ad":
            return whole
        if known := next(spellings, None):
            return known
        if is_in_capitals:
            start, end = start.lower(), end.lower()
        return compound if _is_a_compound(start, end) else whole

    return _SPLIT_WORD.sub(rejoined, _with_whole_links(text))


def _is_a_compound(start: str, end: str) -> bool:
    if _COMPOUND_START.fullmatch(start) or _COMPOUND_END.fullmatch(end):
        return True
    is_the_rest_of_a_word = re.fullmatch(r"[a-z]+|[a-z]+[A-Z].*", end)  # as in Im-ageNet
    return not (start.isalpha() and start[-1].islower() and is_the_rest_of_a_word)


def _with_whole_links(text: str) -> str:
    whole, *lines = text.split("\n")
    for line in lines:
        last_line = whole[whole.rfind("\n") + 1 :]
        whole = (
            whole.rstrip() + line.lstrip()
            if continues_a_link(line, last_line)
            else f"{whole}\n{line}"
        )
    return whole


def continues_a_link(line: str, last_line: str) -> bool:
    link, words = _ENDS_IN_A_LINK.search(last_line.rstrip()), line.split()
    if not link or not words:
        return False
    word, has_more = words[0].rstrip(".,;)"), bool(words[1:]) and words[0][-1].isalnum()
    is_a_path = bool(re.search(r"[/_]|\w\.[a-z]", word))
    if link[0].endswith("."):
        return word[:1].islower() and (is_a_path or not has_more)
    if link[0].endswith("/"):
        return is_a_path or not has_more or not word[1:].islower()
    return link[0].endswith((":", "-", "_")) or word.startswith("/")
