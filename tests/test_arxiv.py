import re
import time

import pytest
from aiohttp import web

import extractor
from extractor.sources.remote import arxiv
from tests.helpers import records
from tests.samples import atom
from tests.scripted import Server, abstract


def feed(numbers, total):
    entry = "<entry><id>http://arxiv.org/abs/2601.{:05}v1</id><summary>{}</summary></entry>"
    return atom("".join(entry.format(n, abstract(n)) for n in numbers), total)


@pytest.fixture
def site(monkeypatch):
    """Holds `size` papers, and never gives more than three a page; `odd` replies go first."""
    site = Server()
    site.queries, site.odd, site.size = [], {}, 7

    async def answer(request):
        site.queries.append(dict(request.query) | {"at": time.monotonic()})
        start = int(request.query["start"])
        usual = feed(range(start, min(start + 3, site.size)), site.size)
        reply = site.odd.get(len(site.queries), usual)
        return reply if isinstance(reply, web.Response) else web.Response(text=reply)

    site.app.router.add_get("/v1/query", answer)
    with site:
        monkeypatch.setenv("EXTRACTOR_ARXIV_URL", f"{site.url}/query")
        monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_REQUESTS", 0.05)
        yield site


def test_a_query_is_paged_to_its_end_within_the_rate_limit_and_refreshed(cli, site):
    site.odd = {2: feed([], 7), 3: web.Response(status=429), 4: feed([], 0), 5: "<html>"}
    assert cli("run", "arxiv:cat:cs.CL", "--since", "2026-01-01", *site.flags).code == 0
    assert list(records()) == [f"2601.{n:05}" for n in range(7)]
    assert "(cat:cs.CL) AND submittedDate:[202601010000 TO" in site.queries[0]["search_query"]
    times = [query["at"] for query in site.queries]
    assert min(map(float.__sub__, times[1:], times)) >= 0.05
    site.size = 8
    assert "1 new" in cli("refresh").err


def test_pages_that_stay_empty_are_not_taken_for_the_end(cli, site):
    site.odd = dict.fromkeys(range(2, 9), feed([], 7))
    ran = cli("run", "arxiv:all:x", *site.flags)
    assert (ran.code, len(records()), "only 3 of 7" in ran.err) == (1, 3, True)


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


def test_a_query_over_the_cap_is_split_by_date(site):
    site.odd = {1: feed([0], 40_000), 2: feed([1], 1), 3: feed([2], 1)}
    assert [paper.id for paper in extractor.read("arxiv:all:x")] == ["2601.00001", "2601.00002"]
    first, second = (re.findall(r"\d{12}", query["search_query"]) for query in site.queries[1:])
    assert first[0] < first[1] < second[0] < second[1]
