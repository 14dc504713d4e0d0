"""Any table of papers: a header row somewhere near the top, then a paper a row."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from extractor.sources.common import Items, Notice, carried, clean, make_paper
from extractor.sources.headers import (
    OR_WITHOUT_ABSTRACTS,
    STAND_INS_IN_A_TABLE,
    NotAPaperListError,
    header_key,
    is_surely_a_detail,
    lists_papers,
    match_names,
)

Rows = Iterator[tuple[str, Sequence[Any]] | Notice]

HEADER_SEARCH_ROWS = 50
LONGEST_HEADER = 100
# A column that marks a database's export, whose dozens of other columns nobody wants carried.
_EXPORT_COLUMNS = {
    *("abstractnote", "eid", "authorsid", "authorswithaffiliations", "ieeeterms"),
    *(
        "originalabstract",
        "embaseaccessionid",
        "ut",
        "utuniquewosid",
        "authorshipsauthordisplayname",
    ),
}
_FOOTER = re.compile(
    r"(?:grand |sub)?totals?(?: (?:records|papers|rows|results))?[:\s]*(?:\d[\d,.]*(?: \w+)?)?"
    r"|(?:sum|count|average|mean|合计|总计)[:\s\d]*"
    r"|\d[\d,]* (?:records|papers|rows|results)\b.{0,20}"
    r"|(?:exported|downloaded|generated|retrieved) (?:on|from|by|at)\b.{0,150}"
    r"|(?:©|copyright (?:©|\(c\)|\d{4})|source:|end of (?:report|file|export|list)).{0,150}",
    re.IGNORECASE,
)


def header_score(row: Sequence[Any], column: str | None) -> int:
    """0 for a row that names no abstract column, 1 for that name alone, more for more."""
    names = [cell if len(str(cell)) < LONGEST_HEADER else "" for cell in row]
    found = match_names(names, column)
    if not lists_papers(found, column):
        return 0
    has_other_columns = sum(bool(header_key(name or "")) for name in names) > 1
    return len(found) + has_other_columns


def read_rows(rows: Rows, column: str | None, sheet: str) -> Items:
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    candidates = [() if isinstance(row, Notice) else row[1] for row in top]
    scores = [header_score(row, column) for row in candidates]
    if not any(scores):
        widest = max(candidates, key=len, default=())
        seen = ", ".join(clean(cell)[:30] for cell in widest[:12] if cell)
        wanted = f"no column '{column}'" if column else "no abstract column"
        raise NotAPaperListError(
            f"{sheet}{wanted} (found: {seen or 'nothing'}). "
            f"Export it with abstracts, name the column with --column, {OR_WITHOUT_ABSTRACTS}"
        )
    start = scores.index(max(scores))
    header = candidates[start]
    keys = [header_key(cell or "") for cell in header]
    parts = match_names(header, column)
    is_export = not _EXPORT_COLUMNS.isdisjoint(keys)
    id_header = keys[parts["id"]] if "id" in parts else None
    holds_keywords = id_header == "id" and "ut" in keys  # Web of Science
    is_users_own = id_header == "key" and not is_export  # only Zotero's Key is an id
    if holds_keywords or is_users_own:
        del parts["id"]
    for part, names in STAND_INS_IN_A_TABLE.items():
        for index in (keys.index(name) for name in names if name in keys):
            if index not in parts.values():
                parts.setdefault(part, index)
    used = {index for part, index in parts.items() if is_surely_a_detail(header[index], part)}
    extras = {} if is_export else _extra_columns(header, used)

    for item in chain(top[start + 1 :], rows):
        if isinstance(item, Notice):
            yield item
            continue
        place, row = item
        filled = [index for index, cell in enumerate(row) if str(cell or "").strip()]
        if not filled or list(row) == list(header):
            continue
        if _is_a_footer([row[index] for index in filled]):
            yield Notice(f"{place}: skipped as a footer", is_problem=False)
            continue
        if filled[-1] >= len(header) and not is_export and place.startswith("line"):
            yield Notice(
                f"{place}: the row has {filled[-1] + 1} cells but the header has {len(header)}; "
                "put quotation marks around text that contains the separator"
            )
            continue
        cells = dict(enumerate(row))
        yield make_paper(
            place,
            {part: cells.get(index) for part, index in parts.items()},
            {name: carried(cells.get(index)) for index, name in extras.items()},
        )


def _is_a_footer(cells: list[Any]) -> bool:
    with_letters = (text for text in map(clean, cells) if any(map(str.isalpha, text)))
    words = list(islice(with_letters, 2))  # a second one settles it, and every row comes here
    if len(words) == 1:
        return bool(_FOOTER.fullmatch(words[0]))
    return not words and not clean(cells[0]).strip("`-=*_ ")  # a rule, or a Markdown fence


def _extra_columns(header: Sequence[Any], used: set[int]) -> dict[int, str]:
    names: dict[int, str] = {}
    for index, cell in enumerate(header):
        if index not in used and (name := clean(cell)):
            names[index] = f"{name} ({index + 1})" if name in names.values() else name
    return names
