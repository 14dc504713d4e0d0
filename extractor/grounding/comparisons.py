"""How a figure's sentence puts it: its word of comparison, and whether it is an average."""

import re

from extractor.grounding.figures import LIST_GAP, Reading
from extractor.grounding.sentences import sentence_around

_ADJECTIVE = (
    r"(?:more|less)(?: [\w-]*(?:accurate|efficient|robust|effective|stable|compact|likely))?"
    r"|faster|slower|cheaper|larger|bigger|smaller|higher|lower|greater|fewer|longer|shorter"
)
# A verb or noun of change, as the noun that can stand between a figure and its metric.
_CHANGES = {
    "reduc": "reduction in",
    "increas": "increase in",
    "decreas": "decrease in",
    "drop": "drop in",
    "lower": "lower",
    "cut": "cut in",
}
_CHANGE = rf"(?P<change>{'|'.join(_CHANGES)})(?:e|es|ed|s|ing|tions?|ped|ping|ting)?\b"
_HEDGE = r"(?:(?:relative|absolute|average|mean|overall|times) )?"
_FOLLOWS = re.compile(rf"\)? {_HEDGE}(?:(?P<adjective>{_ADJECTIVE})\b(?!-)|{_CHANGE})", re.I)
_METRIC_THEN_NOUN = re.compile(rf" {_HEDGE}\0 {_CHANGE}")  # "a 52% memory reduction"
_VERB_THEN_METRIC = re.compile(  # "reduces the memory of BERT by up to 52%"
    rf"\b{_CHANGE} (?:(?!and |while )[\w-]+ ){{0,2}}\0(?: of [\w-]+)? by (?:[a-z]+ ){{0,4}}\W?$"
)
_AVERAGE = re.compile(r"\baverag(?:e|ed|ing)\b(?! (?:precision|recall))")
_CLAUSE_END = re.compile(r"[,;:]|\b(?:and|while|whereas|up to)\b")
AVERAGE_REACH = 60  # characters


def comparison_word(text: str, figure: Reading, readings: list[Reading], metric: str) -> str | None:
    """Such as "larger" or "reduction in". None where the sentence has no plainer word than
    "improves" or "outperforms"."""
    first, last = _ends_of_its_list(text, figure, readings)
    if after := _FOLLOWS.match(text, last.end):
        return after["adjective"].lower() if after["adjective"] else _noun_for(after)
    metric = re.sub(rf" {_CHANGE}$", "", metric)
    if not metric:
        return None
    # With the metric as one character, the patterns need not be compiled again for each.
    following = text[last.end : last.end + 100].replace(metric, "\0")
    preceding = text[max(0, first.start - 150) : first.start].replace(metric, "\0")
    match = _METRIC_THEN_NOUN.match(following) or _VERB_THEN_METRIC.search(preceding)
    return _noun_for(match) if match else None


def _noun_for(match: re.Match[str]) -> str:
    return _CHANGES[match["change"].lower()]


def _ends_of_its_list(
    text: str, figure: Reading, readings: list[Reading]
) -> tuple[Reading, Reading]:
    """The figures of "2× and 3× faster" share their words."""
    first = last = figure
    while first.after and LIST_GAP.fullmatch(text[first.after.end : first.start]):
        first = first.after
    for other in readings:
        if other.start > last.end and LIST_GAP.fullmatch(text[last.end : other.start]):
            last = other
    return first, last


def is_an_average(text: str, figure: Reading, readings: list[Reading]) -> bool:
    """Whether "average" stands near it, with no other figure or clause in between."""
    start, end = sentence_around(text, figure.start) or figure.span
    others = [other for other in readings if other.unit == figure.unit]
    start = max([start, *(other.end for other in others if other.end <= figure.start)])
    end = min([end, *(other.start for other in others if other.start >= figure.end)])
    before = _CLAUSE_END.split(text[start : figure.start])[-1][-AVERAGE_REACH:]
    after = _CLAUSE_END.split(text[figure.end : end])[0][:AVERAGE_REACH]
    return bool(_AVERAGE.search(before) or _AVERAGE.search(after))
