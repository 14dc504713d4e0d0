"""The metrics that a column may have, each with what speaks for it."""

import math
import re

from extractor.grounding.names import name_key
from extractor.own_results.benchmarks import spelled_out
from extractor.own_results.linear import Features, share
from extractor.own_results.options import Options
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import (
    AVERAGE,
    LOWER_IS_BETTER,
    METRIC,
    SETTING,
    SPLIT,
    bare,
    is_short_for,
    tidied,
)

LONGEST_METRIC = 32  # characters
_EVERYDAY_WORD = re.compile(r"(?i:pass|hits?|win|success|solve|loss|return|errors?|precision)|IS")
_ONLY_A_SPLIT = re.compile(rf"(?:{SPLIT.pattern})(?:-\w+)?", re.IGNORECASE)
_WITH_ITS_SPREAD = re.compile(r"(?:mean)? ?± ?[a-z.]+", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r";|\. |, (?=\w+ (?:is|are|scores?) )|(?:,| and) (?=(?:[\w’'-]+ ){1,2}for )"
)


def metric_options(
    view: View, measure: Line, benchmark: str, facts: PaperFacts
) -> dict[str, Features]:
    """The empty name stands for none."""
    options = Options()
    for depth, label in enumerate(reversed(measure.all_labels)):
        text = bare(_WITH_ITS_SPREAD.sub("", label))
        is_short = is_short_for(text, benchmark) and not METRIC.search(text)
        if is_short or spelled_out(label, view, facts) == benchmark:
            continue  # "HS" under HellaSwag is no metric
        for name in (benchmark, *(n for n in facts.known_names_in(label) if n in benchmark)):
            text = text.replace(name, "")
        text = _with_its_stem(tidied(text).strip("- "), view)
        features = {
            "in the header": 1,
            "a metric in the header": bool(METRIC.search(text)),
            "in the last label": depth == 0,
            "comes again": depth == 0 and view.labels_at(0).count(label) > 1,
            "beside metrics": share(map(METRIC.search, view.labels_at(depth))),
            "beside benchmarks": share(map(facts.known_names_in, view.labels_at(depth)))
            * (not METRIC.search(text)),
            "in brackets": f"({text})" in label and not METRIC.search(text),
            "has an arrow or %": bool(re.search("[↑↓%]", label)),
            "looks like a setting": bool(SETTING.search(text)),
            "a split": bool(SPLIT.search(text)),
            "a number": not re.search("[A-Za-z]{2}|^[A-Z]$", text),
            "short": len(text) < 4,
            "a known benchmark": facts.is_known(text),
        }
        if (
            not (AVERAGE.fullmatch(text) or _ONLY_A_SPLIT.fullmatch(text))
            and len(text) <= LONGEST_METRIC
        ):
            options.add(text, features)
    for source, text in (("caption", view.grid.caption), ("citing text", view.grid.citing)):
        _add_from_prose(options, source, bare(text), view, measure, benchmark, facts)
    return {"": {"none": 1, "none, of many": math.log(len(view.measures))}, **options.by_name}


def repeated_label(view: View, measure: Line, benchmark: str) -> str:
    """A word that comes again under each benchmark is a metric, even one that we do not know."""
    label = bare(measure.last_label)
    is_something_else = any(kind.search(label) for kind in (SETTING, SPLIT, AVERAGE))
    names_the_benchmark = benchmark in label or is_short_for(label, benchmark)
    comes_again = view.labels_at(0).count(measure.last_label) > 1 and len(measure.labels) > 1
    return (
        label
        if comes_again and label[:1].isalpha() and not is_something_else and not names_the_benchmark
        else ""
    )


def with_its_kind(metric: str, view: View) -> str:
    """Only the caption may say that "Top-1" is an error, or that "P@10" is a precision."""
    caption = view.grid.caption.lower()
    if re.fullmatch(r"(?i)top[ -]?\d", metric) and "error" in caption and "accura" not in caption:
        return f"{metric} error"
    short = re.fullmatch(r"([A-Z])(@\d+)", metric)
    stem = short and re.search(rf"\b({short[1].lower()}[a-z]+)@", caption)
    return stem[1] + short[2] if short and stem else metric


def with_its_arrow(metric: str, measure: Line) -> str:
    """For a metric that we do not know, only the paper's arrow says that lower is better."""
    is_needed = metric and "↓" in measure.text and not LOWER_IS_BETTER.search(metric)
    return f"{metric} ↓" if is_needed else metric


def _with_its_stem(text: str, view: View) -> str:
    """For "10" or "@10" in a table of pass@k."""
    corner = [row[0] for row in view.grid.cells[: view.grid.header_rows]]
    stem = re.search(r"\w+@", " ".join([view.grid.caption, *corner]))
    return stem[0] + text.removeprefix("@") if stem and re.fullmatch(r"@?\d+", text) else text


def _add_from_prose(
    options: Options,
    source: str,
    text: str,
    view: View,
    measure: Line,
    benchmark: str,
    facts: PaperFacts,
) -> None:
    names = [re.sub("ies$", "y", name) for name in METRIC.findall(text) if len(name) > 1]
    kinds = {name_key(name)[:3] for name in names}
    benchmarks = {name for other in view.measures for name in facts.known_names_in(other.text)}
    about_it = " ".join(clause for clause in _CLAUSE_END.split(text) if benchmark in clause)
    for name in names:
        if len(kinds) > 1 and len(benchmarks) > 1 and name not in about_it:
            continue  # it may as well be another benchmark's
        features = {
            f"in the {source}": 1,
            f"first in the {source}": name == names[0],
            f"alone in the {source}": len(kinds) == 1,
            "one of several": min(3, len(kinds) - 1),
            "said with its benchmark": name in about_it,
            "an everyday word": bool(_EVERYDAY_WORD.fullmatch(name)),
            "the column has its own": any(map(METRIC.search, measure.all_labels)),
            "other columns have theirs": share(METRIC.search(m.text) for m in view.measures),
            "heads another column": any(name in m.text for m in view.measures if m is not measure),
        }
        options.add(name, features)
