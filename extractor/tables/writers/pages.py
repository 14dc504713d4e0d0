"""What the report and the review page share. A page builds itself with textContent only."""

import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from extractor.grid import Grid
from extractor.markup import PlainText
from extractor.records.record import Record, spans_in
from extractor.records.rows import Row

FOLDER = Path(__file__).with_name("page")


def page_html(template: Path, data: dict[str, Any]) -> str:
    """One file: each /*NAME.css*/ and /*NAME.js*/ becomes the file beside it, or a shared one."""

    def content(match: re.Match[str]) -> str:
        own = template.with_name(match[1])
        return (own if own.exists() else FOLDER / match[1]).read_text(encoding="utf-8")

    page = re.sub(r"/\*(\w+\.(?:css|js))\*/", content, template.read_text(encoding="utf-8"))
    # With no "<" left, nothing in the data can end its script element.
    return page.replace("/*DATA*/", json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def pieces(record: Record, without_markup: bool = False) -> list[Any]:
    """The abstract, cut where evidence starts and ends: text, or [text, field].

    Cut here because JavaScript counts characters differently.
    """
    text, places = record["abstract"], spans_in(record)
    if without_markup and (read := PlainText(text)).text != text:
        text = read.text
        places = {path: list(map(read.index_of, span)) for path, span in places.items()}
    spans = sorted(places.items(), key=lambda item: item[1][1] - item[1][0])
    cuts = sorted({0, len(text), *(place for _, span in spans for place in span)})
    fields = {}  # by a piece's start; the shortest evidence comes last, and wins
    for path, (first, last) in reversed(spans):
        for start in cuts[cuts.index(first) : cuts.index(last)]:
            fields[start] = _field_of(path)
    return [[text[a:b], fields[a]] if a in fields else text[a:b] for a, b in pairwise(cuts)]


def cell_shown(row: Row) -> list[int] | None:
    """The number of its grid, and its row and column from 0."""
    return row.cell and [row.cell["grid"], row.cell["row"] - 1, row.cell["column"] - 1]


def grid_shown(grid: Grid) -> dict[str, Any]:
    return {
        "source": f"Table {grid.number}, p. {grid.page}",
        "caption": grid.caption,
        "cells": grid.cells,
        "headerRows": grid.header_rows,
    }


def about(record: Record) -> str:
    authors = [record["authors"][0], "et al."] if len(record["authors"]) > 1 else record["authors"]
    status = "" if record["status"] == "ok" else record["status"].replace("_", " ")
    parts = [record["id"], " ".join(authors), record["year"], record["venue"], status]
    return " · ".join(str(part) for part in parts if part)


@cache
def _field_of(path: str) -> str:
    return ".".join(part for part in path.split(".") if not part.isdigit())
