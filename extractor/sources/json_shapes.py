"""Finding the papers in a JSON value by their shape, wherever a service has put them."""

import re
from enum import IntEnum
from typing import Any, NamedTuple

from extractor.sources.headers import is_a_stand_in, match_names

# Only where shapes leave a doubt: a feed has a title and a description, as its items do.
_USUAL_LISTS = ("notes", "results", "data", "items", "papers", "records", "abstracts")
FEWEST_WORDS = 5  # for a bare string to be an abstract


class Likeness(IntEnum):
    """To a paper."""

    NONE = 0
    TITLE = 1
    SUMMARY = 2
    ABSTRACT = 3


class Found(NamedTuple):
    likeness: Likeness  # of the best among them
    records: list[Any]


def records_in(value: Any, column: str | None) -> list[Any]:
    """With no paper in it, the value itself, so that it is accounted for."""
    found = _search(_as_record(value, column), column)
    return found.records if found.likeness or _is_an_empty_page(value) else [value]


def _is_an_empty_page(value: Any) -> bool:
    return isinstance(value, dict) and any(value.get(key) == [] for key in _USUAL_LISTS)


def _is_long_enough(text: str) -> bool:
    return len(text.split()) >= FEWEST_WORDS or "。" in text


def _as_record(value: Any, column: str | None) -> Any:
    is_an_abstract = isinstance(value, str) and _is_long_enough(value)
    return {column or "abstract": value} if is_an_abstract else value


def _search(value: Any, column: str | None) -> Found:
    if isinstance(value, list):
        return _search_list(value, column)
    if not isinstance(value, dict):
        return Found(Likeness.NONE, [])
    if rows := _rows_of_columns(value):
        return _search_list(rows, column)
    own = _likeness(value, column)
    if own == Likeness.ABSTRACT:
        return Found(own, [value])

    members = {}
    for key, member in value.items():
        is_a_usual_list = key in _USUAL_LISTS and isinstance(member, list)
        items = [_as_record(item, column) for item in member] if is_a_usual_list else member
        members[key] = _search(items, column)
    best = max((found.likeness for found in members.values()), default=Likeness.NONE)
    ties = [key for key, found in members.items() if found.likeness == own and key in _USUAL_LISTS]
    if own > best or (own == best and not ties):
        return Found(own, [value] if own else [])
    if len(value) > 1 and all(found.records == [value[key]] for key, found in members.items()):
        return Found(best, [{"id": key} | record for key, record in value.items()])
    chosen = (found for found in members.values() if found.likeness == best)
    return Found(best, [record for found in chosen for record in found.records])


def _search_list(items: list[Any], column: str | None) -> Found:
    """Among papers, an item that is none is a bad record, and must be named."""
    found = [_search(item, column) for item in items]
    best = max((each.likeness for each in found), default=Likeness.NONE)
    records = (each.records or [item] for each, item in zip(found, items, strict=True))
    return Found(best, [record for some in records for record in some] if best else [])


def _likeness(record: dict[str, Any], column: str | None) -> Likeness:
    content = record.get("content")
    if isinstance(content, dict):  # OpenReview, whose details lie around it
        record = record | content
    if "abstract_inverted_index" in record:  # OpenAlex
        return Likeness.ABSTRACT
    record = without_type_suffixes(record)
    keys = [key for key in record if not (key in _USUAL_LISTS and isinstance(record[key], list))]
    parts = match_names(keys, column)
    if "abstract" in parts:
        key = keys[parts["abstract"]]
        if column or not is_a_stand_in(key):
            return Likeness.ABSTRACT
        if "title" in parts or _is_long_enough(str(record[key])):  # and no status or name
            return Likeness.SUMMARY
    return Likeness.TITLE if "title" in parts else Likeness.NONE


def without_type_suffixes(record: dict[str, Any]) -> dict[str, Any]:
    """A Solr index, such as HAL, has keys like abstract_s."""
    if "title_s" not in record:
        return record
    return {re.sub(r"_[sit]$", "", key): value for key, value in record.items()}


def _rows_of_columns(value: dict[str, Any]) -> list[dict[str, Any]]:
    """For a table that was saved by columns, as pandas does unless told otherwise."""
    columns = list(value.values())
    if len(columns) < 2 or not all(isinstance(column, dict | list) for column in columns):
        return []
    places = [list(c) if isinstance(c, dict) else list(range(len(c))) for c in columns]
    is_a_table = len(places[0]) > 1 and all(each == places[0] for each in places)
    if not is_a_table or "abstract" not in match_names(list(value), None):
        return []
    return [{name: column[place] for name, column in value.items()} for place in places[0]]
