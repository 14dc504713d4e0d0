"""JSON records: plain ones, CSL, OpenReview, OpenAlex, Semantic Scholar, the arXiv snapshot."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from extractor.markup import plain
from extractor.paper import Paper
from extractor.sources.common import Items, Notice, clean, make_paper
from extractor.sources.headers import (
    OR_WITHOUT_ABSTRACTS,
    NotAPaperListError,
    header_key,
    lists_papers,
    match_names,
)
from extractor.sources.json_shapes import records_in, without_type_suffixes
from extractor.sources.json_stream import json_values

_TEXT_KEYS = ("value", "text", "#text", "p", "name", "title")  # of an object around a text
_FIRST_IN_MILLISECONDS = 10**11  # the year 1973; in seconds it would be 5138


def read_json(text: str, column: str | None) -> Items:
    has_abstracts = False
    keys: list[str] = []
    held: list[Paper | Notice] = []  # until it is clear that this is a list of papers at all
    for item in _records(text, column):
        if isinstance(item, Notice):
            held.append(item)
        else:
            place, record = item
            try:
                record = _flattened(record)
                keys = keys or list(record)
                has_abstracts |= lists_papers(match_names(list(record), column), column)
                held.append(_paper(place, record, column))
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError):
                held.append(Notice(f"{place}: the record does not look like a paper"))
        if has_abstracts:
            yield from held
            held.clear()
    if not has_abstracts and (keys or not held):
        raise NotAPaperListError(
            f"no record has the key '{column or 'abstract'}' "
            f"(found: {clean(', '.join(keys[:12])) or 'nothing'}). Name the key with --column, "
            f"{OR_WITHOUT_ABSTRACTS}"
        )
    yield from held


def paper_in(place: str, record: dict[str, Any]) -> Paper | Notice:
    """One record of a service's reply."""
    return _paper(place, _flattened(record), None)


def _records(text: str, column: str | None) -> Iterator[tuple[str, Any] | Notice]:
    for item in json_values(text):
        if isinstance(item, Notice):
            yield item
            continue
        line, value = item
        try:
            records = records_in(value, column)
        except RecursionError:
            yield Notice(f"line {line}: nested too deeply")
            continue
        for number, record in enumerate(records, start=1):
            if isinstance(record, dict) and record.get("itemType") in ("attachment", "note"):
                continue  # Zotero lists them beside the paper that they belong to
            yield f"line {line}" + (f", record {number}" if len(records) > 1 else ""), record


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Lift what each service nests to the top, under the usual names."""
    record = dict(without_type_suffixes(record).items())
    for inner in list(record.values()) if record.get("title") else ():
        if isinstance(inner, dict) and inner.get("title") == record["title"]:
            record |= inner  # a listing around the paper itself, as on Hugging Face
    for entry in ids if isinstance(ids := record.get("identifier"), list) else ():
        if isinstance(entry, dict) and str(entry.get("type")).lower() == "doi":  # DOAJ
            record.setdefault("doi", entry.get("id"))
    if isinstance(content := record.get("content"), dict):  # OpenReview
        record |= {k: v.get("value") if isinstance(v, dict) else v for k, v in content.items()}
        if stamp := record.get("pdate") or record.get("cdate"):
            seconds = stamp / 1000 if stamp > _FIRST_IN_MILLISECONDS else stamp
            record.setdefault("year", datetime.fromtimestamp(seconds, UTC).year)
        record.setdefault("url", f"https://openreview.net/forum?id={record.get('id')}")
    if "abstract_inverted_index" in record:  # OpenAlex
        index = record["abstract_inverted_index"] or {}
        words = sorted((int(place), word) for word, places in index.items() for place in places)
        location = record.get("primary_location") or {}
        record |= {
            "id": str(record.get("id") or "").removeprefix("https://openalex.org/"),
            "abstract": " ".join(word for _, word in words),
            "pmid": (record.get("ids") or {}).get("pmid"),
            "pages": (record.get("biblio") or {}).get("first_page"),
            "authors": [entry.get("author") for entry in record.get("authorships") or []],
            "venue": (location.get("source") or {}).get("display_name"),
            "url": location.get("landing_page_url"),
        }
    ids = record.get("externalIds")
    if isinstance(ids, dict):  # Semantic Scholar
        record |= {"doi": ids.get("DOI"), "arxiv": ids.get("ArXiv"), "pmid": ids.get("PubMed")}
    elif isinstance(ids, list):  # OpenReview
        record.setdefault("doi", next((i for i in ids if i.startswith("doi:")), None))
    if "versions" in record and isinstance(record.get("authors"), str):  # the arXiv snapshot
        record["authors"] = re.split(r",? and |, ", plain(record["authors"]))
        record["year"] = record["versions"][0]["created"] if record["versions"] else None
    return record


def _paper(place: str, record: dict[str, Any], column: str | None) -> Paper | Notice:
    keys = list(record)
    values = {part: record[keys[index]] for part, index in match_names(keys, column).items()}
    for part in ("abstract", "title", "venue"):
        if isinstance(inner := values.get(part), dict):
            values[part] = next((inner[key] for key in _TEXT_KEYS if key in inner), inner)
        if isinstance(values.get(part), list):
            values[part] = " ".join(values[part])
    if isinstance(values.get("venue"), dict):
        values["venue"] = None
    if not isinstance(values.get("abstract"), str | None):
        return Notice(f"{place}: the abstract is not text")
    if isinstance(values.get("authors"), dict):  # around the list, or the only author
        lists = [inner for inner in values["authors"].values() if isinstance(inner, list)]
        values["authors"] = lists[0] if lists else [values["authors"]]
    if isinstance(values.get("authors"), list):
        values["authors"] = list(map(_author, _without_editors(values["authors"])))
    if isinstance(values.get("url"), list | dict):
        del values["url"]
    values["citation_key"] = record.get("citation-key") or record.get("citationKey")
    return make_paper(place, values)


def _without_editors(creators: list[Any]) -> list[Any]:
    """Zotero lists them with the authors."""
    return [
        c for c in creators if not (isinstance(c, dict) and "ditor" in c.get("creatorType", ""))
    ]


def _author(author: Any) -> Any:
    if not isinstance(author, dict):
        return author
    names = {header_key(key): name for key, name in author.items()}

    def first_of(*keys: str) -> Any:
        return next(filter(None, map(names.get, keys)), "")

    in_parts = f"{first_of('given', 'firstname')} {first_of('family', 'lastname')}"
    name = first_of("name", "fullname", "displayname", "literal", "text") or in_parts
    return re.sub(r" \d{4}$", "", name)  # by which DBLP tells namesakes apart
