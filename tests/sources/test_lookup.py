"""Abstracts that come from OpenAlex, from arXiv, or from the user's own hand."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from aiohttp import web

from extractor.sources.remote import arxiv, openalex
from tests.helpers import records, spawn, statuses, write, write_rows
from tests.samples import atom
from tests.scripted import Server, abstract
from tests.sheets import Sheet, copy_of_the_workbook, corrections, editing

pytestmark = pytest.mark.usefixtures("no_backoff")


def title(n):
    return f"Tides, and how to read them: part {n}"


def work(n, **changes):
    index = {}
    for place, word in enumerate(abstract(n).split()):
        index.setdefault(word, []).append(place)
    return {
        "id": f"https://openalex.org/W{n}",
        "doi": f"https://doi.org/10.5555/tide.2024.{n:06}",
        "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{n + 1000}"},
        "title": title(n),
        "publication_year": 2024,
        "publication_date": "2024-05-01",
        "authorships": [{"author": {"display_name": "Ada Lind"}}],
        "primary_location": {"source": {"display_name": "Harbour Letters"}},
        "abstract_inverted_index": index,
    } | changes


def fits(found, key, values):
    if key == "from_publication_date":
        return found["publication_date"] >= values
    if key.endswith(".search"):
        words = set(re.findall(r"\w+(?:['.]\w+)*", found["title"].lower()))
        return any(words >= set(value.split()) for value in values.split("|"))
    own = found["doi"] if key == "doi" else found["ids"]["pmid"]
    return str(own).split("/", 3)[-1] in values.split("|")


class Site(Server):
    def __init__(self):
        super().__init__()
        self.works, self.asked, self.fault = [work(n) for n in range(3)], [], lambda: None
        self.app.router.add_get("/v1/works", self.list_works)
        self.app.router.add_get("/v1/arxiv", self.from_arxiv)

    async def list_works(self, request):
        self.asked.append(request)
        assert len(str(request.url)) < 4096
        if fault := self.fault():
            return fault
        if re.search(r"search:.*[*?]", request.query["filter"]):
            return web.json_response({"error": "Wildcards need an unstemmed field."}, status=400)
        conditions = [part.split(":", 1) for part in request.query["filter"].split(",")]
        found = [w for w in self.works if all(fits(w, *condition) for condition in conditions)]
        start, size = (
            int(request.query.get("cursor", "*").strip("*") or 0),
            request.query["per_page"],
        )
        page = found[start : start + int(size)]
        meta = {"count": len(found), "next_cursor": str(start + len(page)) if page else None}
        return web.json_response({"meta": meta, "results": page})

    async def from_arxiv(self, request):
        self.asked.append(request)
        name = request.query["id_list"]
        text = f"<title>{title(7)}</title><summary>{abstract(7)}</summary>"
        return web.Response(
            text=atom(f"<entry><id>http://arxiv.org/abs/{name}</id>{text}</entry>", 1)
        )


@pytest.fixture
def site(monkeypatch):
    with Site() as site:
        monkeypatch.setenv("EXTRACTOR_OPENALEX_URL", site.url)
        monkeypatch.setenv("EXTRACTOR_ARXIV_URL", f"{site.url}/arxiv")
        for client in (arxiv.CLIENT, openalex.CLIENT):
            monkeypatch.setattr(client, "seconds_between_requests", 0)
        yield site


def entry(n, **changes):
    fields = {"title": title(n), "author": "Lind, A. and others", "year": 2024} | changes
    return f"@article{{e{n}, {', '.join(f'{k}={{{v}}}' for k, v in fields.items())}}}\n"


def test_a_thousand_dois_take_ten_requests_and_a_second_run_none(cli, site):
    site.works = [work(n) for n in range(1000)]
    write("dois.txt", "\n".join(found["doi"] for found in site.works))
    ran = cli.ok("run", "dois.txt", *site.flags)
    assert ("--lookup" in ran.err, site.asked) == (True, [])
    cli("run", "--lookup", "--limit", 1)
    cli("run", "dois.txt", "--limit", 0)
    record = records()["10.5555/tide.2024.000999"]
    assert (len(site.asked), len(records()), record["abstract"]) == (10, 1000, abstract(999))
    assert (record["authors"], record["venue"]) == (["Ada Lind"], "Harbour Letters")
    assert Sheet()[record["id"], "Abstract from"].value == "OpenAlex W999, by its DOI"


def test_each_kind_of_name_is_looked_up_and_the_choice_is_remembered(cli, site):
    cli.ok("run", write("a.bib", entry(0)), "--lookup", *site.flags)
    preprint = entry(7, journal="arXiv preprint arXiv:2401.00007")
    write("a.bib", entry(0) + entry(1, pmid=1001) + preprint)
    cli.ok("refresh")
    sources = ["OpenAlex W0, by its title", "OpenAlex W1, by its PMID", "arXiv 2401.00007"]
    assert [record["abstract_source"] for record in records().values()] == sources
    assert (statuses(), len(site.asked), len(site.requests)) == (["ok"] * 3, 3, 3)


def test_titles_go_together(cli, site):
    cli.ok("run", write("a.bib", "".join(map(entry, range(3)))), "--lookup", *site.flags)
    assert (statuses(), len(site.asked)) == (["ok"] * 3, 1)


@pytest.mark.parametrize(
    "other",
    [
        {"title": f"{title(0)} revisited"},
        {"publication_year": 2023},
        {"authorships": [{"author": {"display_name": "Ben Okafor"}}]},
        {"authorships": []},
    ],
)
def test_a_near_miss_is_not_accepted(cli, site, other):
    site.works = [work(0, **other)]
    cli.ok("run", write("a.bib", entry(0)), "--lookup", *site.flags)
    assert (statuses(), records()["e0"]["doi"]) == (["no_abstract"], "")


def test_a_doi_of_another_paper_and_a_title_of_several_give_nothing(cli, site):
    site.works += [work(9, title=title(1), authorships=[{"author": {"display_name": "B. Okafor"}}])]
    rows = [{"title": "Counting sheep by night", "doi": work(0)["doi"]}, {"title": title(1)}]
    cli.ok("run", write_rows("a.jsonl", rows), "--column", "none", "--lookup", *site.flags)
    assert statuses() == ["no_abstract"] * 2


def test_a_mistyped_doi_gives_nothing_and_a_mended_one_its_own_abstract(cli, site):
    others = {"authorships": [{"author": {"display_name": "B. Okafor"}}]}
    site.works = [work(0, title=f"{title(0)} again", **others), work(1, title=title(0)), work(2)]
    site.works[1:] = [
        found | {"title": title(0), "publication_year": 2023} for found in site.works[1:]
    ]
    abstracts = []
    for n in range(3):
        cli.ok("run", write("a.bib", entry(0, doi=work(n)["doi"])), "--lookup", *site.flags)
        abstracts += [record["abstract"] for record in records().values()]
    assert abstracts == ["", abstract(1), abstract(2)]


def test_a_wrong_abstract_that_is_cleared_stays_away(cli, site):
    cli.ok("run", write("a.bib", entry(0)), "--lookup", *site.flags)
    with editing() as sheet:
        sheet["e0", "Abstract"] = None
    cli.ok("refresh")
    cli.ok("refresh")
    assert (statuses(), len(site.asked)) == (["no_abstract"], 1)


def test_not_found_holds_for_some_weeks_or_until_the_entry_is_mended(cli, site):
    cli.ok("run", write("a.bib", entry(0, year=1999) + entry(5)), "--lookup", *site.flags)
    site.asked, site.works = [], [work(0), work(5)]
    cli.ok("refresh")
    assert (site.asked, "none was found" in records()["e5"]["error"]) == ([], True)
    write("a.bib", entry(0) + entry(5))
    cli.ok("refresh")
    assert statuses() == ["ok", "no_abstract"]
    library = Path("extracted/library.jsonl")
    long_ago = date.today() - timedelta(weeks=5)
    write(library, library.read_text("utf-8").replace(str(date.today()), str(long_ago)))
    cli.ok("refresh")
    assert statuses() == ["ok", "ok"]


@pytest.mark.parametrize(
    ("fault", "requests"),
    [
        (lambda: web.Response(status=503), 5),
        (lambda: web.Response(text="<html>"), 5),
        (lambda: web.Response(status=429, headers={"X-RateLimit-Remaining": "0"}), 1),
        (lambda: web.Response(status=403, text="no such key: secret-key"), 1),
    ],
)
def test_an_outage_never_counts_as_not_found(cli, site, monkeypatch, fault, requests):
    monkeypatch.setenv("OPENALEX_API_KEY", "secret-key")
    site.fault = fault
    ran = cli("run", write("a.bib", entry(0) + entry(1, pmid=1001)), "--lookup", *site.flags)
    assert (ran.code, len(site.asked), "next run: 2" in ran.err) == (1, requests, True)
    site.fault = lambda: None
    cli.ok("refresh")
    assert (statuses(), site.asked[0].headers["Authorization"]) == (["ok"] * 2, "Bearer secret-key")
    stored = b"".join(path.read_bytes() for path in Path("extracted").iterdir())
    assert b"secret-key" not in stored + ran.err.encode()


def test_a_doi_is_an_input_and_sends_no_other_paper(cli, site):
    cli.ok("run", work(2)["doi"], write("a.bib", entry(0)), *site.flags)
    assert (statuses(), len(site.asked)) == (["ok", "no_abstract"], 1)
    cli.ok("forget", "doi:10.5555/tide.2024.000002")
    assert list(records()) == ["e0"]


def test_a_standing_search(cli, site):
    site.works = [work(n) for n in range(150)] + [work(150, publication_date="2020-01-01")]
    ran = cli("run", "openalex:tides, read", "--since", "2024-01-01", "--limit", 0, *site.flags)
    assert (len(records()), "150 match" in ran.err) == (150, True)
    site.asked, site.works = [], [*site.works, work(151, publication_date=str(date.today()))]
    assert "Read 1: 1 new" in cli("refresh", "--limit", 0).err
    assert len(site.asked) == 1


def test_a_typed_abstract_is_extracted_and_outlives_one_from_the_input(cli, server):
    cli.ok("run", write("a.bib", entry(0)), *server.flags)
    with editing() as sheet:
        sheet["e0", "Abstract"] = abstract(4).replace(". ", ".\n")
    cli.ok("refresh")
    assert Sheet()["e0", "Method"].value == "Net4"
    write("a.bib", entry(0, abstract=abstract(0)))
    cli.ok("refresh")
    assert (records()["e0"]["abstract_source"], len(server.requests)) == ("typed", 1)
    cli.ok("undo", "e0", "Abstract")
    cli.ok("refresh")
    assert (records()["e0"]["fields"]["method_name"], corrections()) == ("Net0", {})


def test_a_co_authors_typed_abstract_is_merged(cli, server):
    cli.ok("run", write("a.bib", entry(0)), *server.flags)
    with editing(path=copy_of_the_workbook("ann.xlsx")) as sheet:
        sheet["e0", "Abstract"] = abstract(4)
    cli.ok("merge", "ann.xlsx")
    cli.ok("refresh")
    assert (records()["e0"]["abstract"], statuses()) == (abstract(4), ["ok"])


@pytest.mark.parametrize("pmid", ["1001", "1001.0", "https://pubmed.ncbi.nlm.nih.gov/1001/"])
def test_a_sheet_of_pmids(cli, site, pmid):
    write("a.csv", f"PubMed ID,Notes\n{pmid},mine\n")
    cli.ok("run", "a.csv", "--column", "none", "--lookup", *site.flags)
    assert [record["abstract"] for record in records().values()] == [abstract(1)]


@pytest.mark.parametrize(
    "part",
    [
        {"meta": {"count": 1, "timed_out": True, "next_cursor": None}, "results": [work(2)]},
        {"meta": {"count": 3, "next_cursor": None}, "results": []},
    ],
)
def test_a_part_of_the_works_is_not_taken_for_all(cli, site, monkeypatch, part):
    monkeypatch.setattr(openalex, "PAGE_SIZE", 1)
    site.fault = lambda: web.json_response(part) if len(site.asked) > 1 else None
    ran = cli("run", "openalex:how tides?", *site.flags)
    assert (ran.code, len(records()), "try again later" in ran.err) == (1, 1, True)
    site.fault = lambda: None
    cli.ok("refresh")
    assert len(records()) == 3


def test_a_search_that_timed_out_is_no_miss(cli, site):
    site.works = [work(0, title="Why don't tides 2.0 turn at the harbour's mouth?")]
    site.fault = lambda: web.json_response({"meta": {"count": 0, "timed_out": True}, "results": []})
    bib = write("a.bib", entry(0, title=site.works[0]["title"]))
    assert cli("run", bib, "--lookup", *site.flags).code == 1
    site.fault = lambda: None
    cli.ok("refresh")
    assert statuses() == ["ok"]


def test_a_pause_for_those_without_a_key_is_told_at_once(cli, site):
    said = {"message": "Anonymous search is paused. Use a free API key."}
    site.fault = lambda: web.json_response(said, status=503, headers={"Retry-After": "60"})
    assert "OPENALEX_API_KEY" in cli("run", "openalex:tides", *site.flags).err
    assert len(site.asked) == 1


def test_a_kill_repeats_no_search(cli, site):
    site.works = []
    bib = write("a.bib", "".join(map(entry, range(4))))
    with spawn("run", bib, "--lookup", *site.flags) as process:
        site.fault = lambda: process.kill() if len(site.asked) == 5 else None
        process.wait()
    site.asked.clear()
    cli.ok("refresh")
    assert len(site.asked) == 1
