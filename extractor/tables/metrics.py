"""Which spellings mean the same metric, and which way is better."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from extractor.markup import plain
from extractor.own_results.vocabulary import LOWER_IS_BETTER, SPLIT
from extractor.tables.aliases import Aliases

# Both lists are applied in order, whatever the case. The first also decides what a header says.
_SPELLED_OUT = {
    r"[↑↓]|\(%\)|%|^the ": "",
    rf"^{SPLIT.pattern}\.? ": "",  # which is a setting
    r"\btop[ -]?(\d+)": r"top-\1",
    r"\bacc(?:s|uracy|uracies)?\b\.?": "accuracy",
    r"\berr(?:ors?)?\b\.?": "error",
    r"\b(?:avg|ave|average)\b\.?": "average",
    r"\b(accuracy|error) \(?(top-\d+)\)?": r"\2 \1",
    r"(top-\d+)(?= *(?:\(|$))": r"\1 accuracy",
    r"\bm?AP ?[_^]?(?:b?box|bb|b)\b|\bb?box m?AP\b": "box AP",
    r"\bm?AP ?[_^]?(?:mask|mk)\b|\bmask m?AP\b": "mask AP",
}
_THE_SAME = {
    r"\b(?:scores?|rates?|classification|performance)\b": "",
    r"\bmap(?![a-z])": "ap",
    r"\bap ?@ ?(?:0?\.50?|50)\b(?![:.])": "ap50",
    r"\bmean iou\b": "miou",
    r"\bppl\b": "perplexity",
    r"\bem\b": "exact match",
    r"\bwer\b": "word error",
    r"\bcer\b": "character error",
    r"\br-([12l])\b": r"rouge-\1",
    r"^\s*(?:overall|mean|average accuracy)\s*$": "average",
    r"(?<=[a-z]) ?[@_-]? ?(?=\d)": "",
}
_WORD = re.compile(r"[^\W_]+(?:\.\d+)?\+*")
_A_COST = re.compile(r"latency|(?<!-)time\b|param|flop|macs\b|memory|cost", re.IGNORECASE)
_AN_ERROR_RATE = re.compile(r"(?:top\d+|word|character|equal)error|[a-z]er|misclassification")
_TOP_1 = "top1"


class Metric(NamedTuple):
    name: str
    words: frozenset[str]
    key: str  # equal for its spellings
    is_lower_better: bool

    @property
    def may_be_a_percentage(self) -> bool:
        """Unlike a distance, a loss or a cost."""
        return not self.is_lower_better or bool(_AN_ERROR_RATE.fullmatch(self.key))


def _rewritten(text: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return " ".join(text.split())


def _words(text: str) -> list[str]:
    return _WORD.findall(_rewritten(text.casefold(), _THE_SAME))


@lru_cache(maxsize=10_000)
def _read(spelling: str) -> Metric:
    name = _rewritten(spelling, _SPELLED_OUT)
    words = _words(name)
    # An accuracy or an error is that of the first guess, unless it says otherwise.
    if words in (["accuracy"], ["error"]):
        words.insert(0, _TOP_1)
    is_lower_better = LOWER_IS_BETTER.search(spelling) or _A_COST.search(spelling)
    return Metric(
        name, frozenset(words), "".join(words), bool(is_lower_better) and "↑" not in spelling
    )


def metric_called(written: str | None, aliases: Aliases) -> Metric:
    """The user's name for it stays as they wrote it, but for its arrow."""
    metric = _read(text := plain(written or ""))
    if own := aliases.find("metrics", text) or aliases.find("metrics", metric.name):
        arrow = "↓" if metric.is_lower_better else ""  # an arrow of the user's own overrules it
        return _read(own[0] + arrow)._replace(name=own[0].strip("↑↓ "))
    return metric


def is_asked_for(metric: Metric, wanted: str) -> bool:
    """By some of its words, so that "top-1" takes both the accuracy and the error."""
    words = _read(wanted).words
    if not re.search("acc", wanted, re.IGNORECASE):
        words -= {"accuracy"}
    if not re.search("top", wanted, re.IGNORECASE):
        words -= {_TOP_1}
    as_written = _WORD.findall(metric.name.casefold())  # so that "pass" takes pass@1
    return words <= {*metric.words, *as_written} and bool(words or not metric.words)


def usual_name(spellings: Iterable[Metric]) -> str:
    """The commonest, of those that are most exact."""
    counts = Counter(metric.name for metric in spellings)
    return min(counts, key=lambda name: ("top-" not in name, -counts[name], len(name), name))
