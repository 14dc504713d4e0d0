"""Which papers are the same, and what next week's run costs."""

import json
import os
import shutil
from pathlib import Path

import pytest

from extractor.pipeline import assemble
from extractor.sources import inputs
from tests.helpers import papers, records, write, write_rows
from tests.scripted import abstract, answer_to, asked, completion, error
from tests.sheets import editing


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": "arXiv:2401.10000v1"}, {"url": "https://arxiv.org/pdf/2401.10000v2.pdf"}),
        ({"doi": "10.1234/ABC"}, {"doi": "https://doi.org/10.1234/abc", "abstract": abstract(2)}),
        ({}, {"abstract": abstract(1).replace("Net1", "**Net1**\n").replace("%", r"\%")}),
        ({"id": "a", "doi": "10.1234/x", "abstract": ""}, {"doi": "10.1234/x"}),
    ],
)
def test_one_paper_in_two_files_is_one_row_and_one_request(cli, server, first, second):
    write_rows("a.jsonl", [{"abstract": abstract(1)} | first])
    write_rows("b.jsonl", [{"abstract": abstract(1), "year": 2024} | second])
    assert "1 duplicates joined" in cli("run", "a.jsonl", "b.jsonl", *server.flags).err
    assert "Nothing new" in cli("refresh").err
    assert ([r["year"] for r in records().values()], len(server.requests)) == ([2024], 1)


def test_ids_belong_to_their_file(cli, server):
    write("a.csv", f'id,abstract\n1,"{abstract(1)}"\n1,"{abstract(2)}"')
    write("b.csv", f'id,abstract\n1,"{abstract(3)}"')
    cli.ok("run", "a.csv", "b.csv", *server.flags)
    cli.ok("refresh")
    names = {name: record["fields"]["method_name"] for name, record in records().items()}
    assert (names, len(server.requests)) == ({"1": "Net1", "a:1": "Net2", "b:1": "Net3"}, 3)


def test_renumbering_rows_moves_no_id(cli, server):
    cli.ok("run", write_rows("a.jsonl", [{"id": 1, "abstract": abstract(1)}]), *server.flags)
    write_rows("a.jsonl", [{"id": 1, "abstract": abstract(9)}, {"id": 2, "abstract": abstract(1)}])
    cli.ok("refresh")
    assert [r["fields"]["method_name"] for r in records().values()] == ["Net1", "Net9"]


def test_a_revised_abstract_replaces_the_old_whose_answer_shows_meanwhile(cli, server):
    cli.ok("run", papers(1), *server.flags)
    write_rows("papers.jsonl", [{"id": "p0", "abstract": abstract(0).replace("1.5%", "9.5%")}])
    server.replies(error(400, code="content_filter"))
    assert cli("refresh").code == 1
    meanwhile = records()["p0"]
    assert (meanwhile["out_of_date"], meanwhile["fields"]["method_name"]) == (True, "Net0")
    assert meanwhile["fields"]["reported_gains"] == []
    cli.ok("refresh")
    assert records()["p0"]["fields"]["reported_gains"][0]["value"] == 9.5


def test_a_mended_typo_keeps_the_row_and_a_vanished_paper_stays(cli, server):
    typo = abstract(1).replace("improves", "imporves")
    cli.ok("run", write("a.txt", f"{typo}\n\n{abstract(2)}"), *server.flags)
    ids = list(records())
    write("a.txt", f"{abstract(1)}\n\n{abstract(3)}")
    assert "1 new, 1 revised" in cli("refresh").err
    assert list(records())[:2] == ids
    assert [r["abstract"] for r in records().values()] == [abstract(n) for n in (1, 2, 3)]


def test_refresh_from_anywhere_costs_only_the_new_papers(cli, server):
    cli.ok("run", papers(4, "in/a.jsonl").rpartition("/")[0], papers(1), *server.flags)
    home = Path("extracted").resolve()
    papers(6, "in/b.jsonl")
    os.remove("papers.jsonl")
    os.chdir("in")
    ran = cli("refresh", "-w", home)
    assert (ran.code, "papers.jsonl: no such file" in ran.err) == (1, True)
    assert sorted(map(asked, server.requests[4:])) == [abstract(4), abstract(5)]
    assert [name for name, record in records(home).items() if record["new"]] == ["p4", "p5"]
    assert "Net5" in ran.out


def test_forgetting_lasts_and_can_be_taken_back(cli, server):
    papers(2, "in/a.jsonl")
    papers(4, "in/b.jsonl")
    cli.ok("run", "in", *server.flags)
    assert cli("forget", "p0", "in/b.jsonl").code == 0
    cli.ok("refresh")
    assert list(records()) == ["p1"]
    cli.ok("forget", "--undo", "p0")
    cli.ok("run", "in/b.jsonl")
    assert (len(records()), len(server.requests)) == (4, 4)
    assert cli("forget", "nobody").code == 2


def test_a_row_number_used_again_is_another_paper(cli, server):
    cli.ok("run", write_rows("a.jsonl", [{"id": 1, "abstract": abstract(1)}]), *server.flags)
    write_rows("a.jsonl", [{"id": 1, "abstract": "Proteins fold quickly. Nobody knows quite how."}])
    cli.ok("refresh")
    assert [records()["1"]["abstract"], len(records())] == [abstract(1), 2]


@pytest.mark.parametrize("shared", [{"doi": "10.1234/supplement"}, {"abstract": "Poster session"}])
def test_different_papers_that_share_a_doi_or_a_placeholder_stay_apart(cli, server, shared):
    rows = [{"title": f"Paper {n}", "abstract": abstract(n)} | shared for n in range(2)]
    cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    cli.ok("refresh")
    assert [record["title"] for record in records().values()] == ["Paper 0", "Paper 1"]


def test_a_copied_project_reads_its_own_files(cli, server):
    cli.ok("run", papers(1, "old/in.jsonl"), "-w", "old/w", *server.flags)
    shutil.copytree("old", "new")
    write_rows("new/in.jsonl", [{"id": "p0", "abstract": abstract(5)}])
    assert "0 new, 1 revised" in cli("refresh", "-w", "new/w").err


def test_an_export_neither_replaces_an_input_nor_becomes_one(cli, server):
    write("in/a.csv", f'abstract,Notes\n"{abstract(1)}",keep me')
    write("in/b.csv", f'abstract,Notes\n"{abstract(1)}",')
    cli.ok("run", "in", *server.flags)
    assert [cli("export", name).code for name in ("in/a.csv", "in/table.csv")] == [2, 0]
    assert cli("refresh").code == 0
    assert [record["extra"] for record in records().values()] == [{"Notes": "keep me"}]


def test_a_refresh_opens_only_the_files_that_changed_or_had_a_problem(cli, server, monkeypatch):
    for n, name in enumerate(["same", "changed"]):
        write(f"in/{name}.txt", abstract(n))
    write("in/torn.jsonl", json.dumps({"abstract": abstract(2)}) + "\n{")
    assert cli("run", "in", *server.flags).code == 1
    opened, read_file = [], inputs.read_file
    monkeypatch.setattr(
        inputs, "read_file", lambda *args: opened.append(args[1]) or read_file(*args)
    )
    write("in/changed.txt", abstract(3))
    ran = cli("refresh")
    assert (ran.code, "Read 3:" in ran.err, opened) == (1, True, ["changed.txt", "torn.jsonl"])


def test_a_refresh_reads_unchanged_files_into_a_library_that_was_put_back(cli, server):
    cli.ok("run", papers(1), *server.flags)
    earlier = Path("extracted/library.jsonl").read_bytes()
    cli.ok("run", papers(2))
    write("extracted/library.jsonl", earlier)
    cli.ok("refresh")
    assert list(records()) == ["p0", "p1"]


def test_only_what_changed_is_grounded_again_and_the_records_are_the_same(
    cli, server, started, monkeypatch
):
    with editing() as sheet:
        sheet["p1", "Method"] = "Typed"
    cli.ok("join", "p0", "p1")
    cli.ok("split", "p0")
    server.script = lambda body: completion({"rival": "OldNet"} | answer_to(asked(body)))
    cli.ok("add-column", "Rival", "What it beats")
    grounded, ground = [], assemble.ground
    monkeypatch.setattr(assemble, "ground", lambda *a: grounded.append(a[1]) or ground(*a))
    papers(5)
    cli.ok("refresh")
    assert set(grounded) == {abstract(1), abstract(4)}

    reused = Path("extracted/records.jsonl").read_bytes()
    Path("extracted/.written.json").unlink()
    cli.ok("refresh")
    assert len(set(grounded)) == 5
    assert Path("extracted/records.jsonl").read_bytes() == reused


def test_a_model_that_was_tried_and_given_up_does_not_come_back(cli, server):
    for model in ("kept", "tried", "kept"):
        cli.ok("run", papers(2), *server.flags, "--model", model)
    cli("run", "--model", "newest", "--limit", 1)
    assert [record["model"] for record in records().values()] == ["newest", "kept"]
