"""Papers that a program hands over: texts, dicts, Papers, and the rows of a DataFrame."""

import math
from collections.abc import Mapping
from typing import Any

from extractor.errors import ExtractorError
from extractor.paper import Paper
from extractor.sources.common import Notice, carried, make_paper
from extractor.sources.headers import NAMES, is_surely_a_detail, lists_papers, match_names

_PLACEHOLDER_TITLE = "(empty)"


def rows_in(table: Any) -> list[dict[str, Any]] | None:
    """Those of a pandas or Polars DataFrame, which we know by its methods; else None."""
    if hasattr(table, "to_dicts"):
        return list(table.to_dicts())
    if hasattr(table, "to_dict") and hasattr(table, "columns"):
        has_named_index = any(getattr(getattr(table, "index", None), "names", ()))
        return list((table.reset_index() if has_named_index else table).to_dict("records"))
    return None


def as_paper(item: Any, place: str, column: str | None) -> Paper:
    extra: dict[str, Any] = {}
    if isinstance(item, Paper):
        values = {name: getattr(item, name) for name in (*NAMES, "citation_key")}
        extra = item.extra
    elif isinstance(item, Mapping):
        values, extra = _parts_of(item, column)
    else:
        values = {"abstract": item}
    values = {name: None if _is_missing(value) else value for name, value in values.items()}
    if not isinstance(values.get("abstract"), str | None):
        kind = type(values["abstract"]).__name__
        raise ExtractorError(f"{place}: the abstract must be text, not {kind}.")
    if hasattr(values.get("authors"), "__len__") and not isinstance(values["authors"], str):
        values["authors"] = list(values["authors"])  # Parquet gives an array

    # Even a row with nothing in it gets a record, so that the results line up with the input.
    is_empty = not any(values.get(name) for name in ("title", "id", "doi", "arxiv"))
    cells = {name: None if _is_missing(cell) else carried(cell) for name, cell in extra.items()}
    paper = make_paper(place, values | {"title": _PLACEHOLDER_TITLE} if is_empty else values, cells)
    if isinstance(paper, Notice):
        raise ExtractorError(paper.message)
    if is_empty and paper.abstract:
        paper.title = ""
    return paper


def check_has_abstracts(items: list[Any], column: str | None) -> None:
    """A row may lack the key, but if all do, it has another name."""
    keys = list(dict.fromkeys(key for item in items if isinstance(item, Mapping) for key in item))
    if keys and not lists_papers(match_names(keys, column), column):
        found = ", ".join(map(str, keys[:12]))
        raise ExtractorError(
            f"No row has the key '{column or 'abstract'}' (found: {found}). "
            "Name the key with Options(column=...), or give column='none' and lookup=True."
        )


def _parts_of(row: Mapping[Any, Any], column: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values for a Paper, and the other columns."""
    keys = list(row)
    parts = match_names(keys, column)
    values = {part: row[keys[index]] for part, index in parts.items()}
    values["citation_key"] = row.get("citation_key")
    used = {keys[index] for part, index in parts.items() if is_surely_a_detail(keys[index], part)}
    used.add("citation_key")
    return values, {str(key): row[key] for key in keys if key not in used}


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")
