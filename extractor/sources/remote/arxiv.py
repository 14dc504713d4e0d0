"""arXiv's search API: within its rate limit, and to the last page."""

import io
import os
import re
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import httpx2
import tenacity

from extractor.errors import ExtractorError
from extractor.paper import Paper, arxiv_id
from extractor.sources.common import Items, Notice
from extractor.sources.xml_records import read_xml

SECONDS_BETWEEN_REQUESTS = 3.0
PAGE_SIZE = 1000
MOST_RESULTS_A_QUERY = 30_000
TRIES = 5
TIMEOUT_SECONDS, LONGEST_PAUSE_SECONDS = 120, 300
FIRST_DAY = datetime(1991, 1, 1, tzinfo=UTC)

_next_request_at = 0.0


class _TransientError(ExtractorError):
    pass


class _Page(NamedTuple):
    total: int
    items: list[Paper | Notice]


def read_arxiv(query: str, since: str | None) -> Items:
    """`query` is a search, or ids with commas between."""
    ids = [part.strip() for part in query.split(",")]
    if not all(map(arxiv_id, ids)):
        start = datetime.fromisoformat(since).replace(tzinfo=UTC) if since else None
        yield from _search(query, start, None)
        return
    missing = set(map(arxiv_id, ids))
    for item in _pages({"id_list": ",".join(ids)}):
        missing.discard(item.arxiv if isinstance(item, Paper) else "")
        yield item
    if missing:
        yield Notice(f"arXiv has no paper {', '.join(sorted(missing))}")


def _search(query: str, start: datetime | None, end: datetime | None) -> Items:
    first, last = start or FIRST_DAY, end or datetime.now(UTC) + timedelta(days=1)
    dated = f"({query}) AND submittedDate:[{first:%Y%m%d%H%M} TO {last:%Y%m%d%H%M}]"
    # Oldest first, so that a paper that arrives meanwhile does not shift the pages.
    search = {"search_query": dated if start else query}
    search |= {"sortBy": "submittedDate", "sortOrder": "ascending"}
    page = _page(search, 0)
    if page.total <= MOST_RESULTS_A_QUERY or last - first < timedelta(hours=1):
        yield from _pages(search, page)
    else:
        middle = first + (last - first) / 2
        yield from _search(query, first, middle)
        yield from _search(query, middle + timedelta(minutes=1), last)


def _pages(search: dict[str, str], first: _Page | None = None) -> Items:
    total, items = first or _page(search, 0)
    received = len(items)
    yield from items
    while received < total:
        items = _page(search, received, total).items
        received += len(items)  # a page may be short
        yield from items


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_TransientError),
    stop=tenacity.stop_after_attempt(TRIES),
    reraise=True,
)
def _page(search: dict[str, str], start: int, known: int = 0) -> _Page:
    feed = _fetch(search | {"start": str(start), "max_results": str(PAGE_SIZE)})
    total = re.search(r"totalResults[^>]*>\s*(\d+)", feed)
    if not total or "</feed>" not in feed:
        raise _TransientError("arXiv's reply is not a whole feed; try again later")
    items = list(read_xml(io.StringIO(feed.lstrip())))
    expected = max(known, int(total[1]))
    if not items and start < expected:
        raise _TransientError(f"arXiv sent only {start} of {expected} papers; try again later")
    return _Page(expected, items)


def _fetch(parameters: dict[str, str]) -> str:
    global _next_request_at  # noqa: PLW0603 - the limit holds across all queries
    address = os.environ.get("EXTRACTOR_ARXIV_URL", "https://export.arxiv.org/api/query")
    time.sleep(max(0.0, _next_request_at - time.monotonic()))
    try:
        response = httpx2.get(
            address,
            params=parameters,
            headers={"User-Agent": "extractor"},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
        )
    except httpx2.HTTPError as error:
        raise _TransientError(f"arXiv cannot be reached ({error})") from error
    finally:
        _next_request_at = time.monotonic() + SECONDS_BETWEEN_REQUESTS
    if response.status_code in (200, 400):  # the body of a 400 is a feed that names the mistake
        return response.text

    asked = response.headers.get("Retry-After", "")
    pause = (
        min(int(asked), LONGEST_PAUSE_SECONDS)
        if asked.isdecimal()
        else 3 * SECONDS_BETWEEN_REQUESTS
    )
    _next_request_at = max(_next_request_at, time.monotonic() + pause)
    raise _TransientError(f"arXiv answered HTTP {response.status_code}; try again later")
