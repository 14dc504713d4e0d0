"""report.html: one file, with its data inside."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from extractor.records.corrections import EXTRA, FIELD
from extractor.records.rows import RESULTS
from extractor.tables.catalogue import Tables
from extractor.tables.papers import ABSTRACT, DOUBTS
from extractor.tables.writers.pages import FOLDER, page_html, pieces

CHART_BARS = 12


def report_html(tables: Tables, is_hidden: Callable[[str, str], bool]) -> str:
    """`is_hidden` takes a table's name and a column's key: what the workbook hides is left out."""
    papers = tables.get("papers")
    keys = [c.key for c in papers.columns if c is not ABSTRACT and not is_hidden("papers", c.key)]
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
                    {headers[FIELD + p.partition(".")[0]] for p in record["doubts"]}
                ),
                "dropped": record["dropped"],
            }
            for record, row in zip(tables.records, papers.rows, strict=True)
        ],
        "benchmarks": counts.most_common(),
        "bars": CHART_BARS,
        "matrix": matrix and {"columns": matrix.headers, "rows": matrix.rows, "note": matrix.note},
        "results": _results(tables, is_hidden) if matrix else None,
    }
    return page_html(FOLDER / "report.html", data)


def _results(tables: Tables, is_hidden: Callable[[str, str], bool]) -> dict[str, Any]:
    results = tables.get(RESULTS)
    own = [column.key for column in results.columns if column.key.startswith(EXTRA)]
    doubtful = [bool(doubt) for doubt in results.cells(DOUBTS)]
    keys = [*results.brief, *own, DOUBTS, "sentence"]
    results = results.only([key for key in keys if not is_hidden(RESULTS, key)])
    shown = {"columns": results.headers, "rows": results.rows, "note": results.note}
    return shown | {"doubtful": doubtful}
