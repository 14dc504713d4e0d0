"""report.html: one file, with its data inside."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from extractor.records.keys import EXTRA, FIELD, RESULTS
from extractor.tables.catalogue import Tables
from extractor.tables.papers import ABSTRACT, DOUBTS
from extractor.tables.writers.pages import FOLDER, page_html, pieces

CHART_BARS = 12


def report_html(tables: Tables, hidden: Mapping[str, list[str]]) -> str:
    """`hidden` has the keys of the columns to leave out, by table."""
    papers = tables.get("papers")
    keys = [
        c.key for c in papers.columns if c is not ABSTRACT and c.key not in hidden.get("papers", [])
    ]
    headers = {column.key: column.header for column in papers.columns}
    papers = papers.only(keys)
    benchmarks = {paper.record["id"]: list(paper.benchmarks) for paper in tables.surveyed}
    counts = Counter(name for names in benchmarks.values() for name in names)
    matrix = tables.get("matrix") if tables.schema.has_paper_fields else None
    brief = [key for key in papers.brief if key in keys and key not in ("status", "edited")]
    data = {
        "columns": papers.headers,
        "brief": [headers[key] for key in brief or keys[:1]],
        "papers": [
            {
                "cells": row,
                "status": record["status"],
                "isNew": record["new"],
                "benchmarks": benchmarks.get(record["id"], []),
                "pieces": pieces(record),
                "doubtful": sorted(
                    {headers[FIELD + path.partition(".")[0]] for path in record["doubts"]}
                ),
                "dropped": record["dropped"],
            }
            for record, row in zip(tables.records, papers.rows, strict=True)
        ],
        "benchmarks": counts.most_common(),
        "bars": CHART_BARS,
        "matrix": matrix and {"columns": matrix.headers, "rows": matrix.rows, "note": matrix.note},
        "results": _results(tables, hidden.get(RESULTS, [])) if matrix else None,
    }
    return page_html(FOLDER / "report.html", data)


def _results(tables: Tables, hidden: list[str]) -> dict[str, Any]:
    results = tables.get(RESULTS)
    own = [column.key for column in results.columns if column.key.startswith(EXTRA)]
    doubtful = [bool(doubt) for doubt in results.cells(DOUBTS)]
    keys = [*results.brief, *own, DOUBTS, "sentence"]
    results = results.only([key for key in keys if key not in hidden])
    shown = {"columns": results.headers, "rows": results.rows, "note": results.note}
    return shown | {"doubtful": doubtful}
