"""arXiv's search API: newest first, and to the last page."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import chain

import httpx2

from extractor.paper import Paper, arxiv_id
from extractor.sources.common import Items, Notice
from extractor.sources.remote.client import Client, TemporaryError, long_read
from extractor.sources.xml_records import read_xml

CLIENT = Client("arXiv", seconds_between_requests=3)
PAGE_SIZE = 1000
MOST_RESULTS_A_QUERY = 9000  # the server ends at 10,000, although its manual says 30,000
FIRST_DAY = datetime(1991, 1, 1, tzinfo=UTC)
# A paper carries the date of its submission, but can be found only once it is announced.
LONGEST_WAIT_FOR_ANNOUNCEMENT = timedelta(days=7)

_TERM = re.compile(r'(?:\w+:\s*)(?:\[[^\]]*\]|\([^()]*\))|(?:\w+:\s*)?"[^"]*"|[()]|[^\s()]+')
_GROUP = re.compile(r"(?P<field>\w+):\s*\((?P<words>[^()]*)\)")
_AND_NOT = re.compile(r'(?: (?i:AND))? NOT (?=(?:[^"]*"[^"]*")*[^"]*$)')  # outside quotation marks
_OPERATORS = ("AND", "OR", "ANDNOT")
_NOT_INDEXED = {"a", "an", "the", "of", "for", "in", "on", "to", "with", "by"}


@dataclass
class _Page:
    total: int
    items: list[Paper | Notice]  # without those that an earlier page had
    last_updated: str  # the day, for its last entry


def read_arxiv(query: str, since: str | None, read_on: str | None = None) -> Items:
    """`query` is a search, or ids with commas between. `read_on` is when it was last read whole."""
    ids = [part.strip() for part in query.split(",")]
    if all(map(arxiv_id, ids)):
        yield from _by_ids(ids)
        return
    search = with_every_word(query)
    start = datetime.fromisoformat(since).replace(tzinfo=UTC) if since else None
    yield from _changes(search, start, read_on) if read_on else _whole(search, start)


def with_every_word(query: str, field: str = "all") -> str:
    """Between words with no operator, arXiv would understand OR, also after `ti:(`."""
    terms: list[str] = []
    for term in _TERM.findall(_AND_NOT.sub(" ANDNOT ", query)):
        if term.upper() in _OPERATORS:
            terms.append(term.upper())
        elif term.lower() not in _NOT_INDEXED:
            if terms and terms[-1] not in (*_OPERATORS, "(") and term != ")":
                terms.append("AND")
            terms.append(_with_its_field(term, field))
    return " ".join(terms).replace("( ", "(").replace(" )", ")")


def _with_its_field(term: str, field: str) -> str:
    if group := _GROUP.fullmatch(term):
        return f"({with_every_word(group['words'], group['field'])})"
    return term if term in "()" or re.match(r"\w+:", term) else f"{field}:{term}"


def _by_ids(ids: list[str]) -> Items:
    missing = set(map(arxiv_id, ids))
    for page in _pages({"id_list": ",".join(ids)}):
        missing -= {item.arxiv for item in page.items if isinstance(item, Paper)}
        yield from page.items
    if missing:
        yield Notice(f"arXiv has no paper {', '.join(sorted(missing))}")


def _whole(query: str, start: datetime | None, end: datetime | None = None) -> Items:
    pages = _sorted_by(query, "submittedDate", start, end)
    page = next(pages)
    if page.total > PAGE_SIZE and not end:
        yield long_read(page.total, PAGE_SIZE)
    first, last = start or FIRST_DAY, end or _tomorrow()
    if page.total <= MOST_RESULTS_A_QUERY or last - first < timedelta(hours=1):
        yield from (item for each in chain([page], pages) for item in each.items)
    else:
        middle = first + (last - first) / 2
        yield from _whole(query, middle + timedelta(minutes=1), last)
        yield from _whole(query, first, middle)


def _changes(query: str, start: datetime | None, read_on: str) -> Items:
    """arXiv can sort by the latest update, but not filter by it."""
    oldest_wanted = date.fromisoformat(read_on) - LONGEST_WAIT_FOR_ANNOUNCEMENT
    given = set()
    for page in _sorted_by(query, "lastUpdatedDate", start, None):
        given |= {item.id for item in page.items if isinstance(item, Paper)}
        yield from page.items
        if page.last_updated and page.last_updated < oldest_wanted.isoformat():
            return
        if page.total > len(given) >= MOST_RESULTS_A_QUERY:
            yield from (item for item in _whole(query, start) if _name_of(item) not in given)
            return


def _sorted_by(
    query: str, order: str, start: datetime | None, end: datetime | None
) -> Iterator[_Page]:
    if start:
        span = f"{start:%Y%m%d%H%M} TO {end or _tomorrow():%Y%m%d%H%M}"
        query = f"({query}) AND submittedDate:[{span}]"
    return _pages({"search_query": query, "sortBy": order, "sortOrder": "descending"})


def _tomorrow() -> datetime:
    return datetime.now(UTC) + timedelta(days=1)


def _pages(search: dict[str, str]) -> Iterator[_Page]:
    """A page may be short, and the server rounds `start` to a whole page, so pages can overlap."""
    address = os.environ.get("EXTRACTOR_ARXIV_URL", "https://export.arxiv.org/api/query")
    seen: set[str] = set()
    total = 0

    def read(response: httpx2.Response) -> _Page:
        page = _read_page(response, seen)
        expected = total or page.total
        if not page.items and len(seen) < expected:
            raise TemporaryError(
                f"arXiv sent only {len(seen)} of {expected} papers; try again later"
            )
        return page

    while True:
        window = {"start": str(len(seen)), "max_results": str(PAGE_SIZE)}
        page = CLIENT.get(address, search | window, read)
        total = total or page.total
        seen.update(map(_name_of, page.items))
        yield page
        if len(seen) >= total:
            return


def _name_of(item: Paper | Notice) -> str:
    return item.id if isinstance(item, Paper) else item.message


def _read_page(response: httpx2.Response, seen: set[str]) -> _Page:
    if response.status_code not in (200, 400):  # the body of a 400 is a feed that names the mistake
        raise CLIENT.unavailable(response)
    feed = response.text
    total = re.search(r"totalResults[^>]*>\s*(\d+)", feed)
    if not total or "</feed>" not in feed:
        raise TemporaryError("arXiv's reply is incomplete; try again later")
    items = [item for item in read_xml(feed) if _name_of(item) not in seen]
    updated = re.search(r"<updated>\s*([\d-]{10})", feed.rpartition("<entry")[2])
    return _Page(int(total[1]), items, updated[1] if updated else "")
