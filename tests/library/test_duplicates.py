"""Which records are one paper, and overruling that."""

import shutil
from pathlib import Path

import pytest

import extractor
from tests.helpers import read_rows, records, write, write_rows
from tests.scripted import abstract
from tests.sheets import copy_of_the_workbook, editing

TITLE = "Mapping Rivers from Space"
PAPER = {"title": TITLE, "authors": "Roë, Ann", "year": 2024, "abstract": abstract(1)}
PREPRINT = {"doi": "10.48550/arXiv.2401.10000", "venue": "arXiv preprint"}
PUBLISHED = {"doi": "10.5555/a", "venue": "Maps", "year": 2026, "abstract": abstract(2)}
BARE = {"abstract": ""}
UNRELATED = {"abstract": "Proteins fold quickly. Nobody knows quite how."}

SAME = {
    "a title saved otherwise": ({}, BARE | {"title": "MAPPING rivers, from space. [Dutch]"}),
    "an author saved otherwise": ({"doi": "10.5555/a"}, BARE | {"authors": "Roe AB"}),
    "no author": ({}, BARE | {"authors": ""}),
    "pages saved otherwise": ({"pages": "11-17"}, BARE | {"pages": "11-7"}),
    "a DOI, and a subtitle": (PUBLISHED, {"doi": "10.5555/A", "title": f"{TITLE}: A Study"}),
    "a preprint": (PREPRINT, PUBLISHED),
    "a preprint that comes later": (PUBLISHED, PREPRINT),
}
DIFFERENT = {
    "DOIs": ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}),
    "titles over a boilerplate": ({}, {"title": "A History of Receipts"}),
    "parts": ({"title": f"{TITLE}, Part I"}, {"title": f"{TITLE}, Part II"}),
    "a plus": (BARE, BARE | {"title": f"{TITLE}++"}),
    "chapters": ({"doi": "10.5555/a"}, UNRELATED | {"doi": "10.5555/a", "title": "Folding"}),
    "first pages": ({"pages": "11-17"}, BARE | {"pages": "S40"}),
    "years": ({}, BARE | {"year": 2025}),
    "authors": (BARE, BARE | {"authors": "Ann Poe"}),
    "abstracts": ({}, UNRELATED),
    "a short title": ({"title": "Editorial"}, BARE | {"title": "Editorial", "authors": ""}),
    "namesakes": (BARE, BARE | {"authors": "Roë, Ben"}),
    "an erratum": ({}, BARE | {"title": f"{TITLE} [Erratum]"}),
    "authors under one DOI": (
        PUBLISHED,
        PUBLISHED | BARE | {"title": f"{TITLE} Too", "authors": "Poe"},
    ),
    "authors of a boilerplate": ({}, {"title": "Mapping Rivers from Ships", "authors": "Poe"}),
    "editorials": tuple(BARE | {"title": "Editorial", "authors": "", "venue": v} for v in "AB"),
    "too late a publication": (PREPRINT, PUBLISHED | {"year": 2029}),
}


def rows_after(cli, server, pair, layout):
    rows = [PAPER | change for change in pair]
    if layout == "one file":
        cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    else:
        for name, row in zip(("a.jsonl", "b.jsonl"), rows, strict=True):
            cli.ok("run", write_rows(name, [row]), *server.flags)
    before, asked = records(), len(server.requests)
    assert "Nothing new" in cli.ok("refresh").err
    assert (records(), len(server.requests)) == (before, asked)
    return list(before.values())


@pytest.mark.parametrize("layout", ["one file", "two runs"])
@pytest.mark.parametrize("case", SAME)
def test_one_paper(cli, server, case, layout):
    [record] = rows_after(cli, server, SAME[case], layout)
    assert record["status"] == "ok"
    if "preprint" in case:
        assert {key: record[key] for key in PUBLISHED} == PUBLISHED
        assert record["arxiv"] == "2401.10000"


@pytest.mark.parametrize("layout", ["one file", "two runs"])
@pytest.mark.parametrize("case", DIFFERENT)
def test_two_papers(cli, server, case, layout):
    assert len(rows_after(cli, server, DIFFERENT[case], layout)) == 2


def test_a_record_with_no_doi_is_no_bridge(cli, server):
    rows = [PAPER | {"doi": doi} for doi in ("", "10.5555/a", "10.5555/b")]
    cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    assert [record["doi"] for record in records().values()] == ["10.5555/a", "10.5555/b"]


def test_an_entry_that_gets_published_keeps_its_id_and_edits(cli, server):
    cli.ok("run", write_rows("a.jsonl", [PAPER | PREPRINT | {"id": "p"}]), *server.flags)
    with editing() as table:
        table["p", "Notes"] = "mine"
    write_rows("a.jsonl", [PAPER | PUBLISHED | {"id": "p", "title": "River Maps, Renamed"}])
    cli.ok("refresh")
    [record] = records().values()
    assert (record["id"], record["doi"], record["extra"]) == ("p", "10.5555/a", {"Notes": "mine"})


def test_an_abstract_pasted_on_the_wrong_paper_and_mended(cli, server):
    other = {"id": "b", "title": "Folding Proteins", "doi": "10.5555/b"}
    first = PAPER | {"id": "a", "doi": "10.5555/a"}
    for text in (abstract(2), abstract(1), abstract(2)):
        cli.ok("run", write_rows("a.jsonl", [first, other | {"abstract": text}]), *server.flags)
        found = {name: record["abstract"] for name, record in records().items()}
        assert found == {"a": abstract(1), "b": text}


def test_two_alike_abstracts_mended_at_once_keep_their_rows(cli, server):
    texts = [f"{abstract(1)} {abstract(2)} It is {word} and smal." for word in ("red", "blue")]
    cli.ok("run", write("a.txt", "\n\n".join(texts)), *server.flags)
    ids = list(records())
    write("a.txt", "\n\n".join(reversed(texts)).replace("smal", "small"))
    cli.ok("refresh")
    assert [(name, "red" in r["abstract"]) for name, r in records().items()] == [
        (ids[0], True),
        (ids[1], False),
    ]


@pytest.mark.parametrize(
    ("change", "rows"), [({}, 1), ({"id": "other"}, 2), ({"authors": ["Okafor, N."]}, 2)]
)
def test_a_new_title_over_the_same_abstract_takes_the_row_only_if_nothing_else_changed(
    cli, server, change, rows
):
    first = {"title": "Parsing tables", "authors": ["Lind, A."], "abstract": abstract(1)}
    cli.ok("run", write_rows("a.jsonl", [first]), *server.flags)
    write_rows("a.jsonl", [first | {"title": "Counting sheep by night"} | change])
    cli.ok("refresh")
    assert len(records()) == rows


def test_a_mended_chinese_abstract_keeps_its_row(cli, server):
    text = "我们提出了一种新的河流制图方法。它在三个数据集上都优于现有的方法。代码已经公开。"
    cli.ok("run", write("a.txt", text), *server.flags)
    write("a.txt", text.replace("三", "四"))
    assert "0 new, 1 revised" in cli.ok("refresh").err


def test_merges_and_near_misses_are_listed(cli, server):
    write_rows("a.jsonl", [PAPER | {"id": "a"}, PAPER | BARE | {"id": "c", "year": 2025}])
    write_rows("b.jsonl", [PAPER | BARE | {"id": "b"}])
    assert "may be one paper: 1." in cli.ok("run", "a.jsonl", "b.jsonl", *server.flags).err
    merges, _, misses = cli.ok("duplicates").out.partition("Near misses: 1")
    assert "[b.jsonl, b, the same title, first author and year]" in merges
    assert f"the same title:\n  a: {TITLE} (Roë, Ann; 2024)\n  c: " in misses
    assert [Path(c.paper.source).name for c in extractor.show("a").sources] == [
        "a.jsonl",
        "b.jsonl",
    ]
    assert "2. Mapping" in cli.ok("show", "a").out


def test_a_split_lasts_also_when_the_record_changes(cli, server):
    second = PAPER | {"id": "b", "abstract": abstract(2), "doi": "10.5555/b"}
    cli.ok("run", write_rows("a.jsonl", [PAPER | {"id": "a"}, second]), *server.flags)
    assert cli("split", "a", 1).code == 2
    cli.ok("split", "a")
    write_rows("a.jsonl", [PAPER | {"id": "a"}, second | {"abstract": abstract(3)}])
    shutil.copytree(".", "moved", ignore=shutil.ignore_patterns("moved"))
    for home in ("extracted", "moved/extracted"):
        cli.ok("refresh", "-w", home)
        found = {name: (r["abstract"], r["doi"]) for name, r in records(home).items()}
        assert found == {"a": (abstract(1), ""), "b": (abstract(3), "10.5555/b")}
    assert extractor.duplicates().near_misses == []


def test_a_join_lasts_takes_the_edits_along_and_can_be_split(cli, server):
    rows = [PAPER | {"id": "a"}, {"id": "b", "abstract": abstract(2), "venue": "Maps"}]
    cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    with editing(path=copy_of_the_workbook("ann.xlsx")) as table:
        table["b", "Family"] = "Agents"
    with editing() as table:
        table["a", "Method"], table["b", "Method"], table["b", "Notes"] = "Ours", "Theirs", "mine"
    assert "Theirs" in cli.ok("join", "a", "b").err  # as a conflict
    cli.ok("merge", "ann.xlsx")
    cli.ok("refresh")
    [record] = records().values()
    assert (record["abstract"], record["venue"], len(server.requests)) == (abstract(1), "Maps", 2)
    assert record["extra"] == {"Notes": "mine", "Family": "Agents"}
    assert extractor.show("b").record["fields"]["method_name"] == "Ours"

    cli.ok("split", "a")
    cli.ok("refresh")
    found = {n: (r["fields"]["method_name"], r["extra"].get("Notes")) for n, r in records().items()}
    assert found == {"a": ("Ours", None), "b": ("Theirs", "mine")}
    assert (extractor.status().conflicts, len(server.requests)) == ([], 2)


def test_rows_that_a_workspace_already_has_are_only_listed(cli, server):
    rows = [PAPER | {"id": "a"}, PAPER | {"id": "b", "abstract": abstract(2), "year": 2020}]
    cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    for name in ("a.jsonl", "extracted/library.jsonl"):  # as earlier rules would have left them
        write_rows(name, [row | {"year": 2024} for row in read_rows(name)])
    cli.ok("refresh")
    assert (list(records()), len(extractor.duplicates().near_misses)) == (["a", "b"], 1)
