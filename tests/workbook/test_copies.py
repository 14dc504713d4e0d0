"""Older copies and co-authors' copies of the workbook."""

import shutil
from pathlib import Path

import pytest
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation

import extractor
from tests.helpers import read_rows, write_rows
from tests.sheets import BOOK, Sheet, copy_of_the_workbook, corrections, editing

pytestmark = pytest.mark.usefixtures("started")


def type_in(path, by, **methods):
    with editing(path=path, by=by) as sheet:
        for paper, method in methods.items():
            sheet[paper, "Method"] = method
    return path


def methods():
    return [row["Method"] for row in extractor.table()]


def test_a_correction_records_what_it_replaced_who_and_when(cli):
    type_in(BOOK, "Ana", p1="Mine")
    cli.ok("run")
    [line] = read_rows("extracted/corrections.jsonl")
    assert (line["replaced"], line["by"], line["at"][:2]) == ("Net1", "Ana", "20")
    assert "was Net1" in cli.ok("show", "p1").out


@pytest.mark.parametrize("way", ["merged", "put in its place"])
def test_a_workbook_that_a_co_author_refreshed_brings_their_edits(cli, way):
    theirs = Path(shutil.copytree("extracted", "theirs"), "papers.xlsx")
    type_in(theirs, "Bo", p1="Theirs")
    cli.ok("refresh", "-w", "theirs")
    type_in(BOOK, "Ana", p0="Ours")
    cli.ok("run")
    if way == "merged":
        ran = cli.ok("merge", theirs)
    else:
        shutil.copyfile(theirs, BOOK)
        ran = cli.ok("run")
    assert "1 by Bo" in ran.err
    assert methods() == ["Ours", "Theirs", "Net2", "Net3"]


def test_an_older_copy_does_not_revert_a_newer_edit(cli):
    type_in(BOOK, "Ana", p0="First")
    cli.ok("run")
    older = copy_of_the_workbook("older.xlsx")
    type_in(BOOK, "Ana", p0="Second")
    cli.ok("run")
    shutil.copyfile(type_in(older, "Ana", p1="Other"), BOOK)
    assert "Conflict" not in cli.ok("run").err
    assert methods()[:2] == ["Second", "Other"]


@pytest.fixture
def conflict(cli):
    theirs = type_in(copy_of_the_workbook("bo.xlsx"), "Bo", p0="Theirs", p1="Same")
    type_in(BOOK, "Ana", p0="Ours", p1="Same")
    return cli.ok("merge", theirs)


def test_a_conflict_keeps_ours_and_shows_both(cli, conflict):
    for said in (conflict.err, cli.ok("status").out):
        assert said.count("Conflict in") == 1
        assert "shown 'Ours' (Ana" in said
        assert "other 'Theirs' (Bo" in said
    assert methods()[:2] == ["Ours", "Same"]
    assert Sheet("Conflicts").find(ID="p0", Shown="Ours", Other="Theirs")
    assert Sheet()["p0", "Method"].fill.fill_type


@pytest.mark.parametrize("typed", ["Theirs", "Neither", None])
def test_a_conflict_ends_when_the_cell_is_typed_again_or_its_row_deleted(cli, conflict, typed):
    with editing() as sheet:
        if typed:
            sheet["p0", "Method"] = typed
        else:
            sheet.other("Conflicts").delete(ID="p0")
    cli.ok("merge", "bo.xlsx")
    assert methods()[0] == (typed or "Ours")
    assert extractor.status().conflicts == []
    assert "Conflicts" not in Sheet().book
    assert not Sheet()["p0", "Method"].fill.fill_type


def test_deleting_a_figure_that_someone_else_corrected_is_a_conflict(cli):
    with editing("Results", copy_of_the_workbook("bo.xlsx"), "Bo") as sheet:
        sheet.delete(Value=1.5)
    with editing("Results", by="Ana") as sheet:
        sheet[sheet.find(Value=1.5), "Value"] = 1.75
    assert "other '(deleted)' (Bo" in cli.ok("merge", "bo.xlsx").err
    assert Sheet("Results").find(Value=1.75)


def test_a_merge_brings_columns_comments_and_drop_downs_once(cli):
    with editing() as sheet:
        sheet["p0", "Task"].comment = Comment("ours", "Ana")
        theirs = copy_of_the_workbook("bo.xlsx")
    with editing(path=theirs, by="Bo") as sheet:
        sheet["p0", "Task"].comment = Comment("theirs", "Bo")
        sheet["p2", "Keep"] = "yes"
        rule = DataValidation("list", '"yes,no"')
        rule.add(sheet["p2", "Keep"])
        sheet.sheet.add_data_validation(rule)
        sheet.other("Results").add(ID="p3", Value=7, Origin="Table 2")
        sheet.book.create_sheet("Scratch")
    ran = cli.ok("merge", theirs)
    assert "Keep (1)" in ran.err
    assert "not merged (Scratch)" in ran.err
    sheet = Sheet()
    assert sheet["p0", "Task"].comment.text == "Ana: ours\n\nBo: theirs"
    assert sheet["p2", "Keep"].value == "yes"
    assert '"yes,no"' in [rule.formula1 for rule in sheet.sheet.data_validations.dataValidation]
    assert sheet.other("Results").find(ID="p3", Value=7, Origin="Table 2")

    stored = read_rows("extracted/corrections.jsonl")
    assert "nothing new" in cli.ok("merge", theirs).err
    assert read_rows("extracted/corrections.jsonl") == stored


def test_undo_takes_back_one_merge_and_leaves_the_rest(cli):
    type_in(BOOK, "Ana", p0="Ours")
    cli.ok("run")
    theirs = type_in(copy_of_the_workbook("bo.xlsx"), "Bo", p0="Theirs", p1="Theirs")
    assert "extractor undo --save 2" in cli.ok("merge", theirs).err
    type_in(BOOK, "Ana", p2="Later")
    cli.ok("undo", "--save", 2)
    assert methods() == ["Ours", "Net1", "Later", "Net3"]
    cli.ok("undo", "--last")
    assert methods() == ["Theirs", "Theirs", "Later", "Net3"]


def test_one_bad_file_stops_the_whole_merge(cli):
    good = type_in(copy_of_the_workbook("bo.xlsx"), "Bo", p0="Theirs")
    ran = cli("merge", good, "papers.jsonl")
    assert ran.code == 2
    assert "papers.jsonl cannot be merged" in ran.err
    assert corrections() == {}


def test_a_co_authors_other_paper_under_one_of_our_ids_is_not_taken_for_ours(cli, server):
    write_rows("other.jsonl", [{"id": "p0", "abstract": "Proteins fold. Nobody knows quite how."}])
    cli.ok("run", "other.jsonl", "-w", "theirs", *server.flags)
    ran = cli.ok("merge", type_in(Path("theirs/papers.xlsx"), "Bo", p0="Folder"))
    assert "belongs to another paper" in ran.err
    assert corrections() == {}


def figures(paper):
    return [row["Figure"] for row in extractor.table("results") if row["ID"] == paper]


@pytest.mark.parametrize("is_refreshed", [False, True])
@pytest.mark.parametrize("theirs", ["3x", "about 50%", "10-20%", "-4"])
def test_a_conflict_never_mixes_two_figures(cli, theirs, is_refreshed):
    copy = Path(shutil.copytree("extracted", "theirs"), "papers.xlsx")
    for path, typed in ((BOOK, 7), (copy, theirs)):
        with editing("Results", path) as sheet:
            sheet[sheet.find(Value=60), "Value"] = typed
    if is_refreshed:
        cli.ok("refresh", "-w", "theirs")
    assert f"other '{theirs}'" in cli.ok("merge", copy).err
    with editing("Conflicts") as sheet:
        sheet.delete(ID="p0")
    cli.ok("merge", copy)
    assert (figures("p0"), extractor.status().conflicts) == (["up to 1.5%", "7%"], [])


def test_a_later_version_of_a_co_authors_file_replaces_the_earlier(cli):
    copy = type_in(copy_of_the_workbook("ann.xlsx"), "Ann", p0="A", p1="B", p2="C")
    with editing("Results", copy, "Ann") as sheet:
        sheet.add(ID="p3", Value=28.4)
    cli.ok("merge", copy)
    type_in(BOOK, "Bo", p2="Ours")

    type_in(copy, "Ann", p0="A2", p1="Net1")
    with editing("Results", copy, "Ann") as sheet:
        sheet[sheet.find(Value=28.4), "Value"] = 29.4
    cli.ok("merge", copy)
    assert (methods(), extractor.status().conflicts) == (["A2", "Net1", "Ours", "Net3"], [])
    assert figures("p3") == ["up to 4.5%", "63%", "29.4"]
    assert "nothing new" in cli.ok("merge", copy).err

    cli.ok("merge", type_in(copy, "Ann", p0="A", p2="C2"))
    assert methods() == ["A", "Net1", "Ours", "Net3"]
    assert len(extractor.status().conflicts) == 1


def test_another_authors_file_of_the_same_name_replaces_nothing(cli):
    base = copy_of_the_workbook("base.xlsx")
    cli.ok("merge", type_in(shutil.copyfile(base, "theirs.xlsx"), "Ann", p0="Ann", p1="Ann"))
    cli.ok("merge", type_in(shutil.copyfile(base, "theirs.xlsx"), "Bo", p0="Bo", p2="Bo"))
    assert methods() == ["Ann", "Ann", "Bo", "Net3"]
    assert len(extractor.status().conflicts) == 1


def test_merging_what_was_taken_back_says_how_to_restore_it(cli):
    copy = type_in(copy_of_the_workbook("ann.xlsx"), "Ann", p0="A")
    cli.ok("merge", copy)
    cli.ok("undo", "--last")
    assert "`extractor undo --save 2` restores it" in cli.ok("merge", copy).err
    cli.ok("undo", "--save", 2)
    assert methods()[0] == "A"
    assert "restores" not in cli.ok("merge", copy).err
