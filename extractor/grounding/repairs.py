"""Mending an answer where the sentence leaves no doubt.

A rule is here only if labelled abstracts all but never contradict it.
"""

import re
from typing import Any

from extractor.grounding.sentences import sentence_at
from extractor.markup import plain

_A_CHANGE = re.compile(
    r"gain|improv|reduc|speed|increas|decreas|margin|overhead|drop|boost|sav|accel|gap|ratio", re.I
)
_SHARE_OF_CASES = re.compile(r" of (?:the |all )?(?:cases|instances|problems|questions)\b")
_HIGH_IS_GOOD = re.compile(
    r"(?!.*(?:attack|jailbreak|time)).*\b(?:accurac(?:y|ies)|success rates?|F1|throughput)$", re.I
)
_LOW_IS_GOOD = re.compile(r".*\b(?:errors?|latency|memory|costs?|FLOPs|parameters)$", re.I)
_HIGH_IS_BAD = re.compile(  # more errors may be those that a tester found
    r".*\b(?:latency|costs?|FLOPs|(?:inference|training|compute|run) ?time)$", re.I
)
_DOWN = ("lower", "less", "fewer", "reduction in", "decrease in", "drop in")
_UP = ("higher", "increase in")


def repaired(answer: dict[str, Any], text: str) -> dict[str, Any]:
    """Each item keeps its place in its list, by which the model's confidence is stored."""
    listed = _objects(answer.get("benchmarks"))
    unused = [e["name"] for e in listed if _is_done_without(str(e.get("name")), text)]
    names = [str(entry.get("name")) for entry in listed if entry.get("name") not in unused]
    gains, scores = (
        [_with_its_benchmarks(figure, names, unused) for figure in _objects(answer.get(key))]
        for key in ("reported_gains", "reported_scores")
    )
    for word in re.finditer("respectively", text):
        _pair_respectively(gains + scores, names, sentence_at(text, word.start()))
    levels = [gain for gain in gains if _is_a_level(gain, text)]
    return answer | {
        "benchmarks": [entry for entry in listed if entry.get("name") not in unused],
        "reported_gains": [None if gain in levels else gain for gain in gains],
        "reported_scores": scores + levels,
    }


def _objects(value: Any) -> list[dict[str, Any]]:
    """An answer made under an earlier schema can hold anything."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _is_done_without(name: str, text: str) -> bool:
    """As in "without ImageNet-22k", if it is named nowhere else."""
    return 0 < text.count(f"without {name}") == text.count(name)


def _with_its_benchmarks(
    figure: dict[str, Any], listed: list[str], unused: list[str]
) -> dict[str, Any]:
    """A "Harmbench attack success rate" is an attack success rate on Harmbench."""
    tied, metric = figure.get("benchmarks"), figure.get("metric")
    if not isinstance(tied, list):
        return figure
    tied = [name for name in tied if name not in unused]
    for name in listed:
        if isinstance(metric, str) and metric.startswith(f"{name} ") and tied in ([], [name]):
            tied, metric = [name], metric.removeprefix(f"{name} ")
    return figure | {"benchmarks": tied, "metric": metric}


def _pair_respectively(figures: list[dict[str, Any]], listed: list[str], sentence: str) -> None:
    """For "3% and 5% on A and B, respectively", where the model has given both figures to A."""
    figures = _in_order_of(sentence, [(figure.get("figure"), figure) for figure in figures])
    in_turn = _in_order_of(sentence, [(name, [name]) for name in listed])
    ties = [figure.get("benchmarks") for figure in figures]
    has_one_each = len(ties) == len(in_turn) and all(tie in in_turn for tie in ties)
    if has_one_each and any(ties.count(tie) > 1 for tie in ties):
        for figure, tie in zip(figures, in_turn, strict=True):
            figure["benchmarks"] = tie


def _in_order_of(sentence: str, by_wording: list[tuple[Any, Any]]) -> list[Any]:
    """The items whose wording it has."""
    placed = []
    for wording, item in by_wording:
        if match := re.search(rf"(?<![\w.]){re.escape(plain(str(wording)))}(?![.-]?\w)", sentence):
            placed.append((match.start(), item))
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]


def _is_a_level(gain: dict[str, Any], text: str) -> bool:
    """As in "a top-5 error of 2.3%" and "in 20% of the cases"."""
    figure, metric = plain(str(gain.get("figure"))), plain(str(gain.get("metric")))
    if text.count(figure) != 1 or not re.fullmatch(r"[\d.]+ ?%?", figure):
        return False
    before, _, after = text.partition(figure)
    if _A_CHANGE.search(before[-len(metric) - 25 :] + after[:25]):
        return False
    is_named = before.endswith((f" a {metric} of ", f" an {metric} of "))
    return is_named or bool(_SHARE_OF_CASES.match(after))


def direction_of(word: str | None, metric: str) -> str | None:
    """Where the sentence's word and the metric decide it, as in "lower accuracy"."""
    if _HIGH_IS_GOOD.match(metric) and word in _DOWN + _UP:
        return "worse" if word in _DOWN else "better"
    if _HIGH_IS_BAD.match(metric) and word in (*_UP, "more"):
        return "worse"
    return "better" if word in _DOWN and _LOW_IS_GOOD.match(metric) else None
