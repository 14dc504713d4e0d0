"""How figures and papers read in a cell."""

import re
from enum import Enum, auto

from extractor.edits.amounts import UNIT_SIGNS
from extractor.grounding.sentences import proposal
from extractor.markup import plain
from extractor.records.record import Record
from extractor.records.rows import Row, Values

BOUNDS = {"up_to": "up to", "at_least": "at least", "below": "below", "about": "about"}
# As in "a 3.1-point gain" and "7.1% points", which read badly before "better".
_UNIT_AS_AN_ADJECTIVE = re.compile(
    r"(?<=\d)(?:-(?!fold)[a-z -]+|(?: ?%[ -]?p[a-z.]*| [a-z -]*point))$"
)
_ANY_UNIT = re.compile(
    r"(?<=\d) ?(?:%|per ?cent|[xX×]|-?fold|times|(?:percentage )?points|pts?|p\.?p\.?)$"
)
_RANGE_DASH = re.compile(r"(?<=[\d%×x]) ?[-~] ?(?=\d)")
_BOUND_SIGNS = {"at_least": "≥", "below": "<", "about": "≈"}
_SAYS_BETTER = re.compile(
    r"^faster|^speed-?up|(?:speed-?up|acceleration|reduction|saving)s?$", re.I
)
_EMPTY_METRICS = ("gain", "gains", "improvement", "improvements", "performance", "score")


class Audience(Enum):
    AUTHORS = auto()  # they see what was edited
    READERS = auto()
    PRINT = auto()  # for readers too, but with little room


def bounded_figure(result: Values, key: str = "figure") -> str:
    if result.get("value") is None:  # typed by the user
        return str(result[key])
    figure = plain(result[key])
    if result["unit"] in UNIT_SIGNS:
        figure = _UNIT_AS_AN_ADJECTIVE.sub(UNIT_SIGNS[result["unit"]], figure)
    # The unit of "2.1, 3.4 and 5 points" stands only at the end of the list.
    if figure[-1].isdigit() and not figure.startswith(("×", "x")):
        figure += UNIT_SIGNS.get(result["unit"], "")
    return f"{BOUNDS.get(result['bound'], '')} {figure}".lstrip()


def figure_with_metric(result: Values) -> str:
    return _with_conditions(_measured(result), result)


def _measured(result: Values) -> str:
    """A gain with no word of the paper's says "better" or "worse", so it reads as no score."""
    metric, direction = plain(result.get("metric") or ""), result.get("direction")
    if words := _in_the_papers_words(result, metric):
        return f"{bounded_figure(result)} {words}"
    return " ".join(filter(None, [bounded_figure(result), direction, metric and f"({metric})"]))


def _in_the_papers_words(result: Values, metric: str) -> str:
    """Such as "larger batch size", or nothing."""
    word: str = result.get("word") or ""
    if result.get("direction") == "better" and _SAYS_BETTER.search(metric):
        return metric
    if not word:
        return ""
    if not metric or metric in word:
        return word.removesuffix(" in")
    if word.removesuffix(" in") in metric:
        return metric
    is_whole = word in ("faster", "slower", "cheaper") or word.startswith(("more ", "less "))
    return f"{word} ({metric})" if is_whole else f"{word} {metric}"


def _with_conditions(text: str, result: Values) -> str:
    """For a cell under one benchmark, where the figure would otherwise mislead."""
    if result.get("average"):
        text += f", average of {len(result['benchmarks'])} benchmarks"
    return text + _setting(result)


def _setting(result: Values) -> str:
    return f" [{plain(result['setting'])}]" if result.get("setting") else ""


def figure_in_print(result: Values, heading_has_metric: bool) -> str:
    """With one way to write each unit, and without a metric that says nothing."""
    figure = bounded_figure(result)
    if result["value"] is not None and result["unit"] in UNIT_SIGNS:
        figure = _ANY_UNIT.sub(UNIT_SIGNS[result["unit"] or ""], figure)
    figure = _RANGE_DASH.sub("–", figure)
    if sign := _BOUND_SIGNS.get(result["bound"] or ""):
        figure = figure.replace(f"{BOUNDS[result['bound'] or '']} ", sign, 1)
    metric, direction = plain(result["metric"] or ""), result.get("direction")
    if words := _in_the_papers_words(result, metric):
        if heading_has_metric:
            words = "" if words == metric else _in_the_papers_words(result, "")
    else:
        metric = "" if heading_has_metric or metric.lower() in _EMPTY_METRICS else metric
        words = f"{direction} ({metric})" if direction and metric else direction or metric
    return _with_conditions(f"{figure} {words}".strip(), result)


def figure_in_full(result: Values) -> str:
    parts = [_measured(result)]
    if result["benchmarks"]:
        on = "on average over " if result.get("average") else "on "
        parts.append(on + ", ".join(map(plain, result["benchmarks"])))
    if baseline := result.get("baseline"):
        parts.append(f"vs {plain(baseline)}")
    return " ".join(parts) + _setting(result)


def source_of(row: Row) -> str | None:
    """None for a figure that a person added."""
    place = row.cell or row.values
    if place.get("table"):
        return f"Table {place['table']}, p. {place['page']}"
    return None if row.at is None else "Abstract"


def introduced(record: Record) -> list[str]:
    entries = (record["fields"] or {}).get("benchmarks")
    return [
        plain(entry["name"])
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and entry.get("role") == "introduced"
    ]


def title_of(record: Record) -> str:
    """Its title; else its method, the benchmark it introduces, or its "We propose" sentence."""
    if record["title"]:
        return plain(record["title"])
    method = (record["fields"] or {}).get("method_name")
    names = [method] if isinstance(method, str) else introduced(record)
    return plain(names[0] if names else proposal(record["abstract"]))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def listed(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
