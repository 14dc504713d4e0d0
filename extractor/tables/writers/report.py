"""report.html: one file, with its data inside. The page builds itself with textContent only."""

import json
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from extractor.records.corrections import EXTRA
from extractor.records.record import Record
from extractor.records.rows import RESULTS
from extractor.tables.catalogue import Tables
from extractor.tables.papers import ABSTRACT

_FOLDER = Path(__file__).with_name("page")
CHART_BARS = 12


def report_html(tables: Tables) -> str:
    papers = tables.get("papers")
    benchmarks = {paper.record["id"]: list(paper.benchmarks) for paper in tables.surveyed}
    counts = Counter(name for names in benchmarks.values() for name in names)
    hidden = papers.columns.index(ABSTRACT)
    matrix = tables.get("matrix") if tables.schema.has_paper_fields else None
    headers = {column.key: column.header for column in papers.columns}
    data = {
        "columns": papers.headers[:hidden] + papers.headers[hidden + 1 :],
        "brief": [headers[key] for key in papers.brief if key not in ("status", "edited")],
        "papers": [
            {
                "cells": row[:hidden] + row[hidden + 1 :],
                "status": record["status"],
                "isNew": record["new"],
                "benchmarks": benchmarks.get(record["id"], []),
                "pieces": _pieces(record),
                "dropped": record["dropped"],
            }
            for record, row in zip(tables.records, papers.rows, strict=True)
        ],
        "benchmarks": counts.most_common(),
        "bars": CHART_BARS,
        "matrix": matrix and {"columns": matrix.headers, "rows": matrix.rows, "note": matrix.note},
        "results": _results(tables) if matrix else None,
    }
    # With no "<" left, nothing in the data can end its script element.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    page = (_FOLDER / "report.html").read_text(encoding="utf-8")
    page = page.replace("/*STYLE*/", (_FOLDER / "report.css").read_text(encoding="utf-8"))
    page = page.replace("/*SCRIPT*/", (_FOLDER / "report.js").read_text(encoding="utf-8"))
    return page.replace("/*DATA*/", embedded)


def _results(tables: Tables) -> dict[str, Any]:
    results = tables.get(RESULTS)
    own = [column.key for column in results.columns if column.key.startswith(EXTRA)]
    results = results.only([*results.brief, *own, "sentence"])
    return {"columns": results.headers, "rows": results.rows, "note": results.note}


def _pieces(record: Record) -> list[Any]:
    """The abstract, cut where evidence starts and ends: text, or [text, field].

    Cut here because JavaScript counts characters differently.
    """
    text = record["abstract"]
    spans = sorted(record["evidence"].items(), key=lambda item: item[1][1] - item[1][0])
    cuts = sorted({0, len(text), *(place for _, span in spans for place in span)})
    fields = {}  # by a piece's start; the shortest evidence comes last, and wins
    for path, (first, last) in reversed(spans):
        for start in cuts[cuts.index(first) : cuts.index(last)]:
            fields[start] = _field_of(path)
    return [[text[a:b], fields[a]] if a in fields else text[a:b] for a, b in pairwise(cuts)]


@cache
def _field_of(path: str) -> str:
    return ".".join(part for part in path.split(".") if not part.isdigit())
