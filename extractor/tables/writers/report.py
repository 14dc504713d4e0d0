"""report.html: one file, with its data inside."""

from collections import Counter
from typing import Any

from extractor.records.corrections import EXTRA, FIELD
from extractor.records.rows import RESULTS
from extractor.tables.catalogue import Tables
from extractor.tables.papers import ABSTRACT, DOUBTS
from extractor.tables.writers.pages import FOLDER, page_html, pieces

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
        "results": _results(tables) if matrix else None,
    }
    return page_html(FOLDER / "report.html", data)


def _results(tables: Tables) -> dict[str, Any]:
    results = tables.get(RESULTS)
    own = [column.key for column in results.columns if column.key.startswith(EXTRA)]
    results = results.only([*results.brief, *own, DOUBTS, "sentence"])
    return {"columns": results.headers, "rows": results.rows, "note": results.note}
