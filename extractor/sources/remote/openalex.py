"""OpenAlex: a standing search, and works by DOI, PMID or title."""

import os
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import quote_plus

import httpx2

from extractor.errors import ExtractorError, fit_to_show
from extractor.paper import Paper
from extractor.sources.common import Items, Notice
from extractor.sources.json_records import paper_in
from extractor.sources.remote.client import Client, TemporaryError, long_read

CLIENT = Client("OpenAlex", seconds_between_requests=0.1)
PAGE_SIZE = MOST_VALUES = 100
LONGEST_FILTER = 3600  # characters, as an address ends at about 4,000
# Works arrive well after their dates, and asking by arrival needs a paid plan.
LONGEST_WAIT_FOR_INDEXING = timedelta(days=90)
# As OpenAlex cuts a title, since it needs every token: "don't" and "2.0" are one each.
_TOKEN = re.compile(r"[^\W_]+(?:(?:(?<=\d)\.(?=\d)|(?<!\d)['’.](?!\d))[^\W_]+)*")
_FIELDS = (
    "id,doi,ids,title,publication_year,authorships,primary_location,biblio,abstract_inverted_index"
)


class Page(NamedTuple):
    total: int
    items: list[Paper | Notice]
    next_cursor: str | None

    @property
    def papers(self) -> list[Paper]:
        return [item for item in self.items if isinstance(item, Paper)]


def read_openalex(query: str, since: str | None, read_on: str | None = None) -> Items:
    """Newest first. `read_on` is when the query was last read whole."""
    if not re.search(r"\w", query):
        raise ExtractorError('say what to search for, as in "openalex:table question answering"')
    if read_on:
        recently = date.fromisoformat(read_on) - LONGEST_WAIT_FOR_INDEXING
        since = max(since or "", recently.isoformat())
    words = re.sub("[,|*?]", " ", query).split()  # a search that stems words refuses wildcards
    conditions = "title_and_abstract.search:" + " ".join(words)
    conditions += f",from_publication_date:{since}" if since else ""
    for number, page in enumerate(_pages(conditions, sort="publication_date:desc")):
        if number == 0 and page.total > PAGE_SIZE:
            yield long_read(page.total, PAGE_SIZE)
        yield from page.items


def works_with(key: str, values: list[str]) -> Iterator[list[Paper]]:
    """A list for each request. `key` is doi or pmid."""
    for group in _groups([value for value in values if not re.search(r"[,|]", value)]):
        pages = _pages(f"{key}:{'|'.join(group)}")  # several, as works may share a DOI
        yield [paper for page in pages for paper in page.papers]


def works_titled(titles: list[str]) -> list[Paper]:
    """The best hits for any of them, which may well be other papers."""
    searches = (" ".join(_TOKEN.findall(title.lower())[:25]) for title in titles)
    return _page("display_name.search:" + "|".join(searches), _read_page).papers


def _groups(values: list[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for value in dict.fromkeys(values):
        is_too_long = len(quote_plus("|".join([*group, value]))) > LONGEST_FILTER
        if group and (len(group) == MOST_VALUES or is_too_long):
            yield group
            group = []
        group.append(value)
    if group:
        yield group


def _key() -> str:
    key = os.environ.get("OPENALEX_API_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ExtractorError("OPENALEX_API_KEY contains an invalid character")
    return key


def _pages(conditions: str, **more: str) -> Iterator[Page]:
    """Until there are as many works as OpenAlex has counted."""
    cursor, count = "*", 0

    def read(response: httpx2.Response) -> Page:
        page = _read_page(response)
        if count + len(page.items) < page.total and not (page.items and page.next_cursor):
            sent = f"{count + len(page.items):,} of {page.total:,}"
            raise TemporaryError(f"OpenAlex sent only {sent} works; try again later")
        return page

    while True:
        yield (page := _page(conditions, read, **more, cursor=cursor))
        cursor, count = page.next_cursor or "", count + len(page.items)
        if count >= page.total:
            return


def _page(conditions: str, read: Callable[[httpx2.Response], Page], **more: str) -> Page:
    address = os.environ.get("EXTRACTOR_OPENALEX_URL", "https://api.openalex.org").rstrip("/")
    parameters = {"filter": conditions, "select": _FIELDS, "per_page": str(PAGE_SIZE), **more}
    # In a header, as an address turns up in error messages and logs.
    headers = {"Authorization": f"Bearer {_key()}"} if _key() else {}
    return CLIENT.get(f"{address}/works", parameters, read, headers)


def _read_page(response: httpx2.Response) -> Page:
    status = response.status_code
    if status == 429 and _is_the_budget_spent(response):
        advice = "" if _key() else "; a free key in OPENALEX_API_KEY gives ten times as much"
        raise ExtractorError(f"OpenAlex's budget for today is spent{advice}")
    if status == 503 and "key" in response.text.lower() and not _key():
        raise ExtractorError(
            "OpenAlex has paused searches without a key; put a free one in OPENALEX_API_KEY"
        )
    if status in (400, 401, 403):
        said = fit_to_show(response.text, _key())
        raise ExtractorError(f"OpenAlex refused (HTTP {status}: {said})")
    if status != 200:
        raise CLIENT.unavailable(response)
    try:
        reply = response.json()
        if reply["meta"].get("timed_out"):
            raise TemporaryError("OpenAlex ran out of time, and sent only a part; try again later")
        items = [paper_in("a work", work) for work in reply["results"]]
        return Page(int(reply["meta"]["count"]), items, reply["meta"].get("next_cursor"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise TemporaryError("OpenAlex's reply is not a list of works; try again later") from None


def _is_the_budget_spent(response: httpx2.Response) -> bool:
    """The same status also means too many in one second."""
    remaining = response.headers.get("X-RateLimit-Remaining", "")
    return bool(re.fullmatch(r"0(\.0*)?|-.+", remaining)) or "budget" in response.text.lower()
