"""Never lose an edit."""

from datetime import datetime
from pathlib import Path

import pytest
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

import extractor
from extractor.workbook.snapshot import write_snapshot
from tests.helpers import HOSTILE, papers, records, write, write_rows
from tests.scripted import MODEL, abstract, answer_to, asked, completion
from tests.sheets import BOOK, Sheet, corrections, editing, needs_libreoffice, save_in_libreoffice


@needs_libreoffice
def test_edits_survive_libreoffice_new_papers_and_another_model(cli, server):
    odd = {"id": "2401.10000", "title": "-1 _x000D_ 😀", "abstract": HOSTILE * 600, "year": 2024}
    cli.ok("run", papers(4), write_rows("odd.jsonl", [odd]), *server.flags)
    with editing() as table:
        table["p1", "Method"] = "Renamed"
        table["p2", "Reported gains"] = "about a third, says Table 2"
        table["p3", "Benchmarks"] = "Bench3, NewSet (introduced)"
        table["p3", "Task"] = None
        table["p0", "Read on"] = datetime(2026, 1, 2)
        table["p1", "Stars"] = 4.5
        table.book.create_sheet("Mine")["A1"] = "=1+2"
    save_in_libreoffice()

    papers(6)
    ran = cli("refresh", "--model", "another")
    assert "Warning" not in ran.err, ran.err
    assert (ran.code, cli("run").code) == (0, 0)
    assert corrections() == {
        ("p1", "Method"): "Renamed",
        ("p2", "Reported gains"): "about a third, says Table 2",
        ("p3", "Benchmarks"): "Bench3, NewSet (introduced)",
        ("p3", "Task"): None,
        ("p0", "Read on"): "2026-01-02",
        ("p1", "Stars"): 4.5,
    }
    table = Sheet()
    assert [table["p1", name].value for name in ("Method", "Edited")] == ["Renamed", "Method"]
    assert table["p0", "Read on"].value == datetime(2026, 1, 2)
    assert (table["p5", "Method"].value, table.book["Mine"]["A1"].value) == ("Net5", "=1+2")
    record = records()["p1"]
    assert (record["model"], record["corrected"]) == ("another", ["method_name"])
    assert record["fields"]["method_name"] == "Renamed"
    assert "method_name" not in record["evidence"]
    benchmarks = {row["Benchmark"]: row for row in extractor.table("benchmarks")}
    assert benchmarks["NewSet"]["Introduced by"] == "Net3 (edited)"
    [typed] = [r for r in extractor.table("results") if r["ID"] == "p2" and r["Type"] == "gain"]
    assert (typed["Figure"][:5], typed["Value"], typed["Edited"]) == ("about", None, "yes")


def test_order_colours_comments_and_formulas_stay(cli, started):
    with editing() as table:
        table.reverse()
        table.sheet.insert_cols(2)
        table.sheet["B1"] = "Notes"
        table["p1", "Notes"] = "check"
        table["p1", "Notes"].fill = PatternFill("solid", fgColor="FFFF00")
        table["p1", "Task"].comment = Comment("really?", "me")
        table["p0", "Length"] = "=LEN(C5)"
    cli.ok("run", papers(5))
    cli.ok("forget", "p2")
    table = Sheet()
    assert [row["ID"] for row in table.dicts()] == ["p3", "p1", "p0", "p4"]
    assert (table.sheet["B3"].value, table.sheet["B3"].fill.fgColor.rgb) == ("check", "00FFFF00")
    assert (table["p1", "Task"].comment.text, table["p0", "Length"].value) == (
        "really?",
        "=LEN(C4)",
    )
    assert {column for _, column in corrections()} == {"Notes", "Length"}


def test_edits_outlive_the_workbook_itself(cli, started):
    with editing() as table:
        table["p1", "Method"], table["p2", "Notes"] = "Mine", "read it"
    cli.ok("run")
    BOOK.unlink()
    cli.ok("run")
    assert (Sheet()["p1", "Method"].value, Sheet()["p2", "Notes"].value) == ("Mine", "read it")


def test_an_older_copy_brings_no_false_corrections(cli, started):
    older = BOOK.read_bytes()
    write_rows("papers.jsonl", [{"id": "p0", "abstract": abstract(50)}])
    cli.ok("refresh")
    BOOK.write_bytes(older)
    with editing() as table:
        table["p1", "Kind"] = "theory"
    cli.ok("run")
    assert (corrections(), Sheet()["p0", "Method"].value) == ({("p1", "Kind"): "theory"}, "Net50")


def test_undoing_by_command_and_by_typing_back(cli, started):
    with editing() as table:
        table["p1", "Method"] = table["p2", "Method"] = table["p2", "Notes"] = "Mine"
    cli.ok("run")
    with editing() as table:
        table["p1", "Method"] = "Net1"
    assert cli("undo", "p2", "method").code == 0
    assert (corrections(), Sheet()["p2", "Method"].value) == ({("p2", "Notes"): "Mine"}, "Net2")
    cli.ok("undo", "p2")
    assert (corrections(), Sheet()["p2", "Notes"].value) == ({}, None)


def test_what_cannot_be_carried_over_is_named_and_backed_up(cli, started):
    with editing() as table:
        table["p0", "Abstract"] = "rewritten"
        table.sheet.delete_rows(3)
        table.add(ID="stranger", Title="A row of mine")
        table.book["Matrix"]["B2"] = "changed"
    saved = BOOK.read_bytes()
    said = cli("run").err
    for loss in (
        "'rewritten' under Abstract",
        "deleted rows come back (p1)",
        "no known ID",
        "Matrix sheet",
    ):
        assert loss in said
    assert [path.read_bytes() for path in Path("extracted/backups").iterdir()] == [saved]
    assert (corrections(), Sheet()["stranger", "Title"].value) == ({}, "A row of mine")
    assert Sheet()["p0", "Abstract"].comment.text == "Typed here: rewritten"
    assert Sheet().book["Matrix (yours)"]["B2"].value == "changed"
    assert Sheet().book["Matrix"]["B2"].value != "changed"


@pytest.mark.parametrize("cause", ["open in a spreadsheet", "damaged", "another program"])
def test_a_workbook_that_is_open_or_damaged_is_left_alone(cli, started, monkeypatch, cause):
    with editing() as table:
        table["p1", "Method"] = "Mine"
    edited, replace = BOOK.read_bytes(), Path.replace

    def as_on_windows(part, target):
        if target.name == BOOK.name:
            raise PermissionError(13, "Access is denied")
        return replace(part, target)

    with monkeypatch.context() as patch:
        if cause == "another program":
            patch.setattr(Path, "replace", as_on_windows)
        else:
            write(BOOK if cause == "damaged" else "extracted/~$papers.xlsx", edited[:200])
        before = BOOK.read_bytes()
        ran = cli("run", papers(5))
    assert (ran.code, cause in ran.err, BOOK.read_bytes()) == (1, True, before)
    assert records()["p4"]["status"] == "ok"
    Path("extracted/~$papers.xlsx").unlink(missing_ok=True)
    BOOK.write_bytes(edited)
    assert cli("run").code == 0
    assert [Sheet()[paper, "Method"].value for paper in ("p1", "p4")] == ["Mine", "Net4"]


def test_export_sees_edits_that_no_run_has_read_yet(cli, started):
    with editing() as table:
        table["p2", "Keep"] = "yes"
    ran = cli("export", "-", "--format", "csv", "--where", "Keep=yes", "--columns", "Method")
    assert ran.out.split() == ["Method", "Net2"]


def test_edits_return_with_their_schema(cli, server, started):
    with editing() as table:
        table["p1", "Method"] = "Mine"
    cli.ok("run", "--schema", write("s.yaml", "fields:\n  task: phrase"))
    assert "Benchmarks" not in [cell.value for cell in Sheet().sheet[1]]
    cli.ok("run", "--schema", "paper")
    assert [Sheet()[paper, "Method"].value for paper in ("p1", "p2")] == ["Mine", "Net2"]
    assert corrections() == {("p1", "Method"): "Mine"}


@pytest.mark.parametrize("header", ["Status", "Method", "ID"])
def test_a_column_of_the_users_may_have_one_of_our_headers(cli, started, header):
    with editing() as table:
        table.sheet.insert_cols(1)
        table.sheet["A1"], table.sheet["A2"] = header, "mine"
    cli.ok("run")
    assert corrections() == {("p0", f"{header} (yours)"): "mine"}
    assert Sheet()["p0", f"{header} (yours)"].value == "mine"


def test_a_column_of_the_users_can_be_renamed(cli, started):
    with editing() as table:
        table["p0", "Notes"] = "mine"
    cli.ok("run")
    with editing() as table:
        table[1, "Notes"] = "Remarks"
    cli.ok("run")
    assert corrections() == {("p0", "Remarks"): "mine"}


def test_a_note_on_a_forgotten_paper_follows_its_renamed_column(cli, started):
    with editing() as table:
        table["p0", "Notes"], table["p1", "Notes"] = "hidden", "in sight"
    cli.ok("forget", "p0")
    with editing() as table:
        table[1, "Notes"] = "Remarks"
    cli.ok("forget", "--undo", "p0")
    assert corrections() == {("p0", "Remarks"): "hidden", ("p1", "Remarks"): "in sight"}


def test_an_edit_outlives_a_model_that_agrees_with_it(cli, server, started):
    with editing() as table:
        table["p0", "Kind"] = "theory"
    server.script = lambda body: completion(answer_to(asked(body)) | {"kind": "theory"})
    cli.ok("run", "--model", "agreeing")
    with editing() as table:
        table["p1", "Notes"] = "saved meanwhile"
    cli.ok("run", "--model", MODEL)
    assert [row["Kind"] for row in extractor.table()[:2]] == ["theory", "method"]


@pytest.mark.parametrize(
    ("away", "back"),
    [("forget p0", "forget --undo p0"), ("run --schema s.yaml", "run --schema paper")],
)
def test_a_cleared_cell_stays_empty(cli, started, away, back):
    write("s.yaml", "fields:\n  task: phrase")
    with editing() as table:
        table["p0", "Method"] = None
    cli.ok(*away.split())
    cli.ok(*back.split())
    assert Sheet()["p0", "Method"].value is None


def test_a_copied_row_that_sorts_first_does_not_erase_the_edit(cli, started):
    with editing() as table:
        table.add(**table.dicts()[0])
        table[2, "Method"] = "Mine"
        table.reverse()
    cli.ok("run")
    assert corrections() == {("p0", "Method"): "Mine"}


@pytest.mark.parametrize(
    ("title", "header"), [("Papers", "ID"), ("Papers", "Method"), ("Results", "Value")]
)
def test_a_sheet_with_one_column_sorted_alone_is_left_alone(cli, server, title, header):
    cli.ok("run", papers(20), *server.flags)
    with editing(title) as table:
        table.reverse(header)
    saved = BOOK.read_bytes()
    ran = cli("run")
    assert ran.code == 1
    assert f"column {header} had been sorted" in ran.err
    assert BOOK.read_bytes() == saved
    assert corrections() == {}


def test_two_values_may_be_swapped(cli, started):
    with editing() as table:
        table["p0", "Method"], table["p1", "Method"] = "Net1", "Net0"
    cli.ok("run")
    assert corrections() == {("p0", "Method"): "Net1", ("p1", "Method"): "Net0"}


def test_a_workbook_that_is_saved_while_we_write_is_left_alone(cli, started, monkeypatch):
    def saved_meanwhile(*arguments):
        with editing() as table:
            table["p1", "Method"] = "Just in time"
        return write_snapshot(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr("extractor.workbook.update.write_snapshot", saved_meanwhile)
        ran = cli("run", papers(5))
    assert ran.code == 1
    assert "saved while this command was running" in ran.err
    cli.ok("run")
    assert records()["p1"]["fields"]["method_name"] == "Just in time"


def test_without_the_hidden_sheet_own_columns_are_read_and_other_edits_named(cli, started):
    with editing() as table:
        del table.book["_extractor"]
        table["p0", "Notes"], table["p1", "Method"] = "mine", "Unsure"
    ran = cli.ok("run")
    assert "its hidden sheet is gone" in ran.err
    assert "'Unsure' under Method" in ran.err
    assert corrections() == {("p0", "Notes"): "mine"}
    assert Sheet()["p1", "Method"].comment.text == "Typed here: Unsure"
