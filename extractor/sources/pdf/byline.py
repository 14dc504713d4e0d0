"""A paper's authors and year on its first page. When in doubt there are none."""

import re
from itertools import takewhile

from extractor.sources.pdf.lines import Line

_PARTICLE = r"(?:d[aeiou]|de[lnr]|dos|v[ao]n|te[nr]|l[ae]|el|al|bin)"
_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f.'’-])*"
_NAME = re.compile(rf"{_WORD}(?: {_WORD}){{1,4}}")
_NO_PERSON = re.compile(
    r"\b(?:univ|institu|college|school|department|dept|faculty|academy|laborator|labs?\b|research"
    r"|cent(?:er|re)\b|group|team|inc\b|corp|ltd|compan|hospital|scien|technolog|engineer|comput"
    r"|intelligen|google|microsoft|facebook|deepmind|amazon|nvidia|tencent|alibaba|huawei|baidu"
    r"|anonym|authors?\b|abstract|review|submi|paper|corresp|contribut|united|kingdom|states\b"
    r"|china|hong kong|new york|street|january|february|march|july|september|october|november"
    r"|december|project|page\b|code\b|member|fellow|student|(?:with|for|the|of|via|using|from)\b|learning|models?\b)",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"[,;&·•]|\b(?:and|AND)\b")
_RANK = re.compile(
    r"(?:(?:Senior|Student|Graduate|Life) )*(?:Member|Fellow)|IEEE|M\.?D\.?|Ph\.?D\.?|Jr\.?"
)
_SAYS_WHEN = re.compile(
    r"(?:©|\bc(?= \d)|copyright|published|proceedings|conference|workshop|volume)"
    r".{0,90}?(?<![\d/.-])((?:19|20)\d\d)(?![\d/-])",
    re.IGNORECASE,
)
LINES_AT_THE_TOP, LINES_AT_THE_FOOT = 3, 5


def authors_in(lines: list[Line]) -> list[str]:
    """`lines` stand between the title and the abstract. Names are in the type of the first."""
    lines = [line for line in lines if re.search(r"\w\w", line.text)]
    if not lines:
        return []
    first = max(lines, key=lambda line: line.baseline)
    alike = [line for line in lines if line.font == first.font and line.has_the_size_of(first)]
    alike.sort(key=lambda line: (round((first.baseline - line.baseline) / line.size), line.left))
    parts = [(line, text) for line in alike for text in _parts_of(line)]
    is_in_capitals = all(text.isupper() for _, text in parts[:1])
    names = list(takewhile(lambda part: _is_a_name(part[1], is_in_capitals), parts))
    last_line = names[-1][0] if names else None
    if any(
        line is last_line or _is_a_name(text, is_in_capitals) for line, text in parts[len(names) :]
    ):
        return []  # as a name was misread, or an address looks like one
    return [name.title() if is_in_capitals else name for _, name in names]


def _parts_of(line: Line) -> list[str]:
    parts = (
        part.strip(" *∗†‡§¶⋆") for piece in line.pieces for part in _BETWEEN_NAMES.split(piece)
    )
    return [part for part in parts if re.search(r"[^\W\d]", part) and not _RANK.fullmatch(part)]


def _is_a_name(text: str, is_in_capitals: bool) -> bool:
    words = [word for word in text.split() if not re.fullmatch(_PARTICLE, word)]
    are_capitalised = all(word[0].isupper() for word in words)
    has_an_acronym = not is_in_capitals and bool(re.search(r"\b[A-Z]{2,}$|[A-Z]{3}", text))
    is_odd = has_an_acronym or _NO_PERSON.search(text)
    return bool(_NAME.fullmatch(text)) and are_capitalised and not is_odd


def year_on(page: list[Line], arxiv: str) -> int | None:
    """That of the notice in its header or footer, or else of its first version on arXiv."""
    from_the_top = sorted(page, key=lambda line: -line.baseline)
    margins = from_the_top[:LINES_AT_THE_TOP] + from_the_top[-LINES_AT_THE_FOOT:]
    years = {int(year) for line in margins for year in _SAYS_WHEN.findall(line.text)}
    digits = re.search(r"(?:^|/)(\d\d)", arxiv)
    posted = digits and int(digits[1]) + (1900 if digits[1] > "90" else 2000)
    # A template may still carry an earlier year's notice.
    return years.pop() if len(years) == 1 and min(years) >= (posted or 0) else posted or None
