"""A workspace that 2bc9a76 wrote opens with every cell as it was, also after a kill."""

import json
import shutil
from pathlib import Path

import pytest

import extractor
from extractor.files import stored
from tests.helpers import ROOT, read_rows, write, write_rows
from tests.scripted import abstract
from tests.sheets import BOOK, Sheet, editing

STORED = ROOT / "tests" / "workspaces" / "format-2" / "every-edit"
SHOWN = json.loads((STORED / "shown.json").read_bytes())
# The one cell that 2bc9a76 got wrong: it named a benchmark that had been taken off the list.
for state in SHOWN.values():
    p1 = state["papers"][1]
    p1["Reported gains"] = p1["Reported gains"].replace(" on Bench1", "")
CO_AUTHORS = ["early.xlsx", "dee.xlsx", "eve.xlsx"]


@pytest.fixture
def restored():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def assert_it_shows(expected):
    for name in ("papers", "results", "matrix"):
        found, wanted = extractor.table(name), expected[name]
        for row, as_it_was in zip(found, wanted, strict=True):
            assert {header: row[header] for header in as_it_was} == as_it_was
    assert len(extractor.status().conflicts) == expected["conflicts"]
    checked = {record["id"]: sorted(record["checked"]) for record in extractor.load_records()}
    assert checked == expected["checked"]


def test_every_cell_is_as_before_and_nothing_is_asked(cli, restored):
    files = {path: path.read_bytes() for path in Path("extracted").iterdir()}
    assert_it_shows(SHOWN["opened"])
    assert "Papers to extract: 0" in cli.ok("run", "--dry-run").out
    assert {path: path.read_bytes() for path in Path("extracted").iterdir()} == files

    cli.ok("run")
    assert_it_shows(SHOWN["opened"])
    assert Sheet()["p0", "Task"].comment.text == "really?"
    assert Sheet().book["Mine"]["A1"].value == "=Papers!A2"
    BOOK.unlink()
    cli.ok("refresh")
    assert_it_shows(SHOWN["opened"])
    assert Path("extracted/cache.jsonl").read_bytes() == files[Path("extracted/cache.jsonl")]


@pytest.mark.parametrize("is_refreshed_first", [False, True])
def test_co_authors_old_workbooks_merge_as_before(cli, restored, is_refreshed_first):
    if is_refreshed_first:
        cli.ok("refresh")
    cli.ok("merge", *CO_AUTHORS)
    assert_it_shows(SHOWN["merged"])
    assert cli.ok("merge", *CO_AUTHORS).err.count("nothing new") == 3


def test_old_edits_can_still_be_undone_split_and_settled(cli, restored):
    with editing("Conflicts") as sheet:
        sheet.sheet.delete_rows(2, 4)
    cli.ok("split", "p6")
    cli.ok("forget", "--undo", "p12")
    cli.ok("undo", "p0", "Results")
    rows = {row["ID"]: row for row in extractor.table()}
    assert [rows[paper]["Method"] for paper in ("p0", "p6", "p7")] == ["Ours", "Stays", "Joined"]
    assert rows["p6"]["Notes"] is None
    assert rows["p12"]["Notes"] == "on a forgotten paper"
    assert rows["p0"]["Reported gains"].startswith("up to 1.5%")
    assert extractor.status().conflicts == []


def test_an_abstract_stored_with_its_split_words_is_not_paid_for_again(cli, server):
    row = {"abstract": abstract(1).replace("propose", "pro- pose")}
    cli.ok("run", write_rows("a.jsonl", [row]), *server.flags)
    for name in ("library.jsonl", "settings.json"):
        path = Path("extracted", name)
        path.write_bytes(path.read_bytes().replace(b'"format": 3', b'"format": 1'))
    cli.ok("refresh")
    write("a.jsonl", json.dumps(row).replace("- ", r"-\n"))
    assert "Nothing new" in cli.ok("refresh").err
    assert len(server.requests) == 1
    assert len(read_rows("extracted/library.jsonl")) == 1


def tables_in(workspace):
    return [extractor.table(name, workspace=workspace) for name in ("papers", "results")]


@pytest.mark.parametrize("command", ["refresh", "join p0 p1", "split p6"])
def test_a_kill_at_any_write_leaves_the_state_before_or_after(cli, restored, monkeypatch, command):
    if command != "refresh":  # which is the one that migrates
        cli.ok("refresh")
    before, move, killed = tables_in("extracted"), stored.move_into_place, []

    def keeping_what_a_kill_would_leave(part, target):
        copy = Path(f"killed-{len(killed)}", "extracted")
        killed.append(shutil.copytree("extracted", copy))
        shutil.copy("papers.jsonl", copy.parent)
        move(part, target)

    with monkeypatch.context() as patch:
        patch.setattr(stored, "move_into_place", keeping_what_a_kill_would_leave)
        cli.ok(*command.split())
    after = tables_in("extracted")
    assert len(killed) > 4
    for home in killed:
        state = tables_in(home)
        assert state in (before, after)
        extractor.refresh(workspace=home)
        assert tables_in(home) == state
