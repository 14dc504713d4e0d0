import re
import time
from datetime import datetime, timedelta

import pytest
from aiohttp import web

import extractor
from extractor.sources.remote import arxiv
from tests.helpers import read_rows, records
from tests.samples import atom
from tests.scripted import Server, abstract

pytestmark = pytest.mark.usefixtures("no_backoff")
LONG_AGO = datetime(2020, 1, 1)


def name(n):
    return f"2601.{n:05}"


class Site(Server):
    """Like arXiv's server, it rounds `start` to a page and ends early. `odd` replies go first."""

    def __init__(self):
        super().__init__()
        self.queries, self.odd, self.size, self.revised = [], {}, 7, {}
        self.app.router.add_get("/v1/query", self.answer)

    def submitted(self, n):
        return LONG_AGO + timedelta(days=40 * n)

    def updated(self, n):
        return datetime.now() if n in self.revised else self.submitted(n)

    def feed(self, numbers, total):
        entries = (
            f"<entry><id>http://arxiv.org/abs/{name(n)}v1</id><updated>{self.updated(n)}</updated>"
            f"<summary>{abstract(n)}{self.revised.get(n, '')}</summary></entry>"
            for n in numbers
        )
        return atom("".join(entries), total)

    async def answer(self, request):
        query = dict(request.query)
        self.queries.append(query | {"at": time.monotonic()})
        first, last = re.findall(r"\d{12}", query.get("search_query", "")) or ("0", "9")
        found = [n for n in range(self.size) if first <= f"{self.submitted(n):%Y%m%d%H%M}" <= last]
        order = self.updated if query.get("sortBy") == "lastUpdatedDate" else self.submitted
        found.sort(key=order, reverse=query.get("sortOrder") == "descending")
        size = int(query["max_results"])
        start = int(query["start"]) // size * size
        usual = self.feed(found[:10][start : start + size], len(found))
        reply = self.odd.get(len(self.queries), usual)
        return reply if isinstance(reply, web.Response) else web.Response(text=reply)


@pytest.fixture
def site(monkeypatch):
    with Site() as site:
        monkeypatch.setenv("EXTRACTOR_ARXIV_URL", f"{site.url}/query")
        monkeypatch.setattr(arxiv.CLIENT, "seconds_between_requests", 0.02)
        monkeypatch.setattr(arxiv, "PAGE_SIZE", 3)
        monkeypatch.setattr(arxiv, "MOST_RESULTS_A_QUERY", 9)
        yield site


def test_a_query_is_paged_to_its_end_within_the_rate_limit(cli, site):
    site.odd = {1: site.feed([6, 5], 7), 2: site.feed([], 7), 3: web.Response(status=429)}
    site.odd |= {4: site.feed([], 0), 5: "<html>"}
    ran = cli.ok("run", "arxiv:cat:cs.CL", "--since", "2020-01-01", *site.flags)
    assert (sorted(records()), "7 match" in ran.err) == (list(map(name, range(7))), True)
    assert "(cat:cs.CL) AND submittedDate:[202001010000 TO" in site.queries[0]["search_query"]
    times = [query["at"] for query in site.queries]
    assert min(map(float.__sub__, times[1:], times)) >= 0.02


def test_a_query_over_the_cap_comes_whole_and_newest_first(site):
    site.size = 25
    assert [paper.id for paper in extractor.read("arxiv:all:x")] == list(map(name, range(25)))[::-1]


@pytest.mark.parametrize(("changed", "most_requests"), [(2, 1), (12, 30)])
def test_a_refresh_asks_only_for_what_changed(cli, site, changed, most_requests):
    site.size = 15
    cli.ok("run", "arxiv:all:x", *site.flags)
    site.size, site.queries = 16, []
    site.revised = {15: ""} | dict.fromkeys(range(changed - 1), " Revised.")
    assert f"1 new, {changed - 1} revised" in cli.ok("refresh").err
    assert len(site.queries) <= most_requests


def test_a_read_that_broke_off_is_repeated_whole(cli, site):
    site.odd = dict.fromkeys(range(2, 7), site.feed([], 7))
    ran = cli("run", "arxiv:all:x", *site.flags)
    assert (ran.code, next(iter(records())), "only 3 of 7" in ran.err) == (1, name(6), True)
    cli.ok("refresh")
    assert len(records()) == 7


def test_an_interrupted_read_keeps_the_newest_papers(cli, site, monkeypatch):
    get = arxiv.CLIENT.get

    def interrupt_the_second(*arguments):
        if site.queries:
            raise KeyboardInterrupt
        return get(*arguments)

    monkeypatch.setattr(arxiv.CLIENT, "get", interrupt_the_second)
    assert cli("run", "arxiv:all:x", *site.flags).code == 130
    assert [row["id"] for row in read_rows("extracted/library.jsonl")] == list(map(name, (6, 5, 4)))
    monkeypatch.setattr(arxiv.CLIENT, "get", get)
    cli.ok("refresh")
    assert len(records()) == 7


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("large language models", "all:large AND all:language AND all:models"),
        ('"chain of thought" for maths', 'all:"chain of thought" AND all:maths'),
        ("cat:cs.CL (cats or dogs)", "cat:cs.CL AND (all:cats OR all:dogs)"),
        ('ti:"a b" ANDNOT au:(x OR y)', 'ti:"a b" ANDNOT (au:x OR au:y)'),
        ("ti:(tides of bays) AND NOT waves", "(ti:tides AND ti:bays) ANDNOT all:waves"),
        ('"to be AND NOT to be" NOT x', 'all:"to be AND NOT to be" ANDNOT all:x'),
        ("abs:x AND submittedDate:[1 TO 2]", "abs:x AND submittedDate:[1 TO 2]"),
    ],
)
def test_bare_words_must_all_be_there(typed, sent):
    assert arxiv.with_every_word(typed) == sent


def test_an_error_feed_is_no_paper(cli, site):
    entry = "<entry><id>http://arxiv.org/api/errors#x</id><summary>bad query</summary></entry>"
    site.odd = {1: web.Response(status=400, text=atom(entry, 1))}
    ran = cli("read", "arxiv:nonsense")
    assert (ran.code, ran.out, "bad query" in ran.err) == (2, "", True)


def test_ids_and_links_go_in_one_request(cli, site):
    site.size = 2
    ran = cli("read", "2601.00000", "https://arxiv.org/abs/2601.00001v2", "arxiv:2601.00009")
    assert [query["id_list"] for query in site.queries] == ["2601.00000,2601.00001,2601.00009"]
    assert (ran.code, "no paper 2601.00009" in ran.err) == (1, True)
