"""How figures and papers read in a cell."""

from collections.abc import Mapping
from typing import Any

from extractor.grounding.sentences import proposal
from extractor.markup import plain
from extractor.records.record import Record, ReportedFigure
from extractor.records.row_edits import UNIT_SIGNS

BOUNDS = {"up_to": "up to", "at_least": "at least", "below": "below", "about": "about"}


def bounded_figure(result: Mapping[str, Any], key: str = "figure") -> str:
    if result.get("value") is None:  # typed by the user
        return str(result[key])
    figure = plain(result[key])
    # The unit of "2.1, 3.4 and 5 points" stands only at the end of the list.
    if figure[-1].isdigit() and not figure.startswith(("×", "x")):
        figure += UNIT_SIGNS.get(result["unit"], "")
    return f"{BOUNDS.get(result['bound'], '')} {figure}".lstrip()


def figure_with_metric(result: ReportedFigure) -> str:
    """A gain says "better" or "worse", so it reads as neither a score nor an increase."""
    metric, direction = plain(result.get("metric") or ""), result.get("direction")
    if direction == "better" and metric.startswith(("faster", "speedup", "speed-up")):
        return f"{bounded_figure(result)} {metric}"  # which says it already
    return " ".join(filter(None, [bounded_figure(result), direction, metric and f"({metric})"]))


def figure_in_full(result: ReportedFigure) -> str:
    parts = [figure_with_metric(result)]
    if result["benchmarks"]:
        parts.append("on " + ", ".join(map(plain, result["benchmarks"])))
    if baseline := result.get("baseline"):
        parts.append(f"vs {plain(baseline)}")
    return " ".join(parts)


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
