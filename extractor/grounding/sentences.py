"""What code picks from an abstract without the model: sentences, and the link to the code."""

import re
from collections.abc import Sequence
from functools import lru_cache

from extractor.markup import Span

_SENTENCE_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])"
    r"|(?<!\bvs\.)(?<!\bal\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bFig\.)[\"')*]*\s+(?![a-z]))"
)
_PROPOSES = re.compile(
    r"\b(?:we|this (?:paper|work|study))(?: \w+){0,2}? (?:propos|introduc|present|develop|design)",
    re.IGNORECASE,
)
_SPEAKS_OF_ITSELF = re.compile(r"\b(?:we|this (?:paper|work|study)(?!,? we))\b", re.IGNORECASE)
_LINK = re.compile(
    r"(?=[hwg])(?:https?://|(?<![\w./])(?=(?:www\.)?git(?:hub|lab)\.com/))(?:\\[_%#&~]|[^\s<>{}\[\]\"\\*`$"
    r"\u3000-\u9fff\uff00-\uffef])+"
)
_CODE_HOST = re.compile(r"git(?:hub|lab|ee)\.com/|bitbucket\.org/|codeberg\.org/|4open\.science/")
_CODE_WORD = re.compile(r"\b(?:code|implementation|software|repositor|open[- ]sourc)", re.I)


@lru_cache(maxsize=10_000)  # each of a paper's figures asks for them
def sentences(text: str) -> Sequence[Span]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [(a, b) for a, b in zip([0, *ends], [*ends, len(text)], strict=True) if a < b]


def sentence_around(text: str, position: int) -> Span | None:
    return next(((start, end) for start, end in sentences(text) if position < end), None)


def sentence_at(text: str, position: int) -> str:
    start, end = sentence_around(text, position) or (0, 0)
    return text[start:end].strip()


def proposal(abstract: str) -> str:
    """The "We propose ..." sentence, or the nearest thing to one."""
    match = _PROPOSES.search(abstract) or _SPEAKS_OF_ITSELF.search(abstract)
    return sentence_at(abstract, match.start() if match else 0)


def code_link(abstract: str) -> tuple[str, Span] | None:
    """A link to a code host, else one in a sentence that speaks of code."""
    if "http" not in abstract and ".com/" not in abstract:
        return None
    links = []
    for match in _LINK.finditer(abstract):
        url = match[0].rstrip(".,;:!?'”’")
        while url.count(")") > url.count("("):
            url = url[: url.rindex(")")].rstrip(".,;:")
        links.append((url.replace("\\", ""), (match.start(), match.start() + len(url))))
    hosted = [link for link in links if _CODE_HOST.search(link[0])]
    named = [link for link in links if _CODE_WORD.search(sentence_at(abstract, link[1][0]))]
    if not hosted and not named:
        return None
    url, span = (hosted or named)[0]
    return url if url.startswith("http") else f"https://{url}", span
