"""Never lose or misplace an edit.

Paper pN has a gain of (N+1).5% on BenchN and a score of (60+N)%.
"""

import base64
import json
import shutil
import zlib
from pathlib import Path

import pytest
from openpyxl.comments import Comment

import extractor
from tests.helpers import papers, records, write, write_rows
from tests.reviews import reviewing
from tests.scripted import abstract, answer_to, completion
from tests.sheets import BOOK, Sheet, copy_of_the_workbook, editing, parts


def cell(paper, column):
    return extractor.show(paper).cells.get(column)


def figures(paper, column="Figure"):
    return [row[column] for row in extractor.table("results") if row["ID"] == paper]


def conflicts():
    return extractor.status().conflicts


def type_in(paper, column, text, path=BOOK, by=None):
    with editing(path=path, by=by) as sheet:
        sheet[paper, column] = text
    return path


def type_in_figure(value, path=BOOK, by=None, **cells):
    with editing("Results", path, by) as sheet:
        row = sheet.find(Value=value)
        for header, text in cells.items():
            sheet[row, header] = text
    return path


def run_on(cli, server, *texts, **details):
    rows = [{"id": f"p{n}", "abstract": text} | details for n, text in enumerate(texts)]
    cli.ok("run", write_rows("papers.jsonl", rows), *server.flags)


def settle(paper, keeps_what_is_shown):
    with reviewing() as review:
        while found := review.change(paper)["conflicts"]:
            action = {"kind": "settle", "path": found[0]["path"]}
            review.change(paper, action | {"keeps_what_is_shown": keeps_what_is_shown})


# Joins


def test_joining_again_after_a_split_brings_the_edits_again(cli, started):
    type_in("p1", "Notes", "of p1")
    for command in ("join p0 p1", "split p0", "join p0 p1"):
        cli.ok(*command.split())
    assert cell("p0", "Notes") == "of p1"


def test_another_file_with_both_joined_papers_leaves_the_abstract_that_stays(cli, started):
    cli.ok("join", "p0", "p1")
    cli.ok("run", shutil.copy(papers(4), "again.jsonl"))
    assert cell("p0", "Abstract") == abstract(0)


def test_an_edit_that_was_undone_after_a_join_stays_undone_in_the_next(cli, started):
    type_in("p1", "Method", "Undone")
    for command in ("join p0 p1", "undo p0 Method", "join p2 p0"):
        cli.ok(*command.split())
    assert cell("p2", "Method") == "Net2"


def test_a_figure_that_was_edited_in_both_joined_papers_is_one_row_in_conflict(cli, server):
    run_on(cli, server, abstract(0), f"Another version. {abstract(0).replace('F1', 'in F1')}")
    with editing("Results") as sheet:
        for paper, metric in (("p0", "ours"), ("p1", "theirs")):
            sheet[sheet.find(ID=paper, Value=1.5), "Metric"] = metric
    cli.ok("join", "p0", "p1")
    assert figures("p0", "Metric") == ["ours", "F1"]
    [conflict] = conflicts()
    assert "other 'theirs'" in conflict


def test_a_joined_papers_typed_abstract_and_key_stay_with_it(cli, server):
    run_on(cli, server, abstract(0), "")
    type_in("p1", "Abstract", abstract(9))
    type_in("p1", "Citation key", "other")
    cli.ok("refresh")
    cli.ok("join", "p0", "p1")
    assert cell("p0", "Abstract") == abstract(0)
    assert cell("p0", "Citation key") == "paper-p0"
    assert len(extractor.status().waiting) == 2
    cli.ok("split", "p0")
    assert cell("p1", "Abstract") == abstract(9)


def test_a_joined_papers_typed_abstract_serves_one_that_has_none(cli, server):
    cli.ok(
        "run",
        write_rows("a.jsonl", [{"id": n, "title": n, "abstract": ""} for n in "ab"]),
        *server.flags,
    )
    type_in("b", "Abstract", abstract(9))
    cli.ok("refresh")
    cli.ok("join", "a", "b")
    assert cell("a", "Method") == "Net9"


def test_a_split_while_the_workbook_is_open_takes_the_edits_back(cli, started):
    type_in("p1", "Notes", "of p1")
    cli.ok("join", "p0", "p1")
    lock = Path(write("extracted/~$papers.xlsx", ""))
    cli.ok("split", "p0")
    lock.unlink()
    cli.ok("refresh")
    assert Sheet()["p0", "Notes"].value is None
    assert Sheet()["p1", "Notes"].value == "of p1"


def test_undoing_a_merge_takes_back_an_edit_to_a_paper_that_was_joined_meanwhile(cli, started):
    theirs = type_in("p1", "Method", "Theirs", copy_of_the_workbook("ann.xlsx"))
    cli.ok("join", "p0", "p1")
    cli.ok("merge", theirs)
    assert cell("p0", "Method") == "Theirs"
    cli.ok("undo", "--last")
    assert cell("p0", "Method") == "Net0"


def test_a_co_authors_join_puts_no_edit_on_another_paper(cli, started):
    theirs = Path(shutil.copytree("extracted", "theirs"), "papers.xlsx")
    type_in("p1", "Method", "Of p1", theirs)
    cli.ok("join", "p0", "p1", "-w", "theirs")
    cli.ok("merge", theirs)
    assert cell("p0", "Method") == "Net0"
    assert cell("p1", "Method") == "Of p1"


# Co-authors


def test_two_who_typed_the_same_word_are_in_conflict_when_one_changes_it(cli, started):
    ann, bo = (copy_of_the_workbook(f"{name}.xlsx") for name in ("ann", "bo"))
    cli.ok(
        "merge",
        type_in("p0", "Method", "Same", ann, "Ann"),
        type_in("p0", "Method", "Same", bo, "Bo"),
    )
    assert conflicts() == []
    cli.ok("merge", type_in("p0", "Method", "Changed", ann, "Ann"))
    [conflict] = conflicts()
    assert "'Same' (Bo" in conflict
    assert "'Changed' (Ann" in conflict


@pytest.mark.parametrize("author", ["Microsoft Office User", "Windows-Benutzer", "Admin", None])
def test_two_files_under_a_default_user_name_are_two_peoples(cli, started, author):
    base = copy_of_the_workbook("base.xlsx")
    for paper, word in (("p1", "First"), ("p2", "Second")):
        shutil.copyfile(base, "theirs.xlsx")
        for name in ("p0", paper):
            type_in(name, "Method", word, "theirs.xlsx", author)
        cli.ok("merge", "theirs.xlsx")
    assert [row["Method"] for row in extractor.table()] == ["First", "First", "Second", "Net3"]
    assert len(conflicts()) == 1


def test_edits_in_a_column_that_only_the_co_author_has_wait_for_it(cli, server, started):
    server.script = lambda body: completion({"rival": "OldNet"})
    shutil.copytree("extracted", "theirs")
    cli.ok("add-column", "Rival", "What it beats", "-w", "theirs", *server.flags)
    said = cli.ok("merge", type_in("p0", "Rival", "Theirs", Path("theirs/papers.xlsx"))).err
    for text in (said, cli.ok("status").out):
        assert "Waiting in p0, Rival: 'Theirs'" in text
    cli.ok("add-column", "Rival", "What it beats")
    assert cell("p0", "Rival") == "Theirs"
    assert extractor.status().waiting == []


@pytest.mark.parametrize(("second", "taken"), [("3-6x", "3–6×"), ("4.2 points", "4.2 points")])
def test_taking_one_side_of_a_conflict_takes_its_whole_amount(cli, started, second, taken):
    ann, bo = (copy_of_the_workbook(f"{name}.xlsx") for name in ("ann", "bo"))
    cli.ok("merge", type_in_figure(60, ann, Value="2-4x"), type_in_figure(60, bo, Value=second))
    settle("p0", keeps_what_is_shown=False)
    assert figures("p0") == ["up to 1.5%", taken]


@pytest.mark.parametrize("way", ["page", "workbook"])
def test_a_deletion_that_is_kept_against_two_edits_stays(cli, started, way):
    theirs = type_in_figure(1.5, copy_of_the_workbook("bo.xlsx"), Metric="recall", Baseline="X")
    with editing("Results") as sheet:
        sheet.delete(Value=1.5)
    cli.ok("merge", theirs)
    assert len(conflicts()) == 2
    if way == "page":
        settle("p0", keeps_what_is_shown=True)
    else:
        with editing("Conflicts") as sheet:
            sheet.sheet.delete_rows(2, 2)
    assert figures("p0") == ["60%"]
    assert conflicts() == []


def all_text_in(workbook):
    _, *lines = [json.loads(row[0]) for row in Sheet(path=workbook).book["_extractor"].values]
    return zlib.decompress(base64.b64decode("".join(lines))) + b"".join(parts(workbook).values())


def test_a_workbook_holds_nothing_that_was_deleted(cli, started):
    with editing() as sheet:
        sheet["p0", "Notes"], sheet["p1", "Notes"] = "secret 1", "secret 2"
        sheet["p2", "Notes"], sheet["p3", "Notes"] = "secret 3", "kept"
        sheet["p3", "Task"].comment = Comment("secret 4", "me")
        sheet["p3", "Benchmarks"], sheet["p3", "secret column"] = "secret 5", "secret 6"
        sheet.other("Results").add(ID="p3", Value=7, Metric="secret 7")
    cli.ok("refresh")
    theirs = shutil.copytree("extracted", "theirs")
    with editing() as sheet:
        sheet["p0", "Notes"], sheet["p1", "Notes"], sheet["p3", "Benchmarks"] = None, "new", "Open"
        sheet["p3", "Task"].comment = None
        sheet.sheet.delete_cols(sheet["p3", "secret column"].column)
        sheet.other("Results").delete(Value=7)
    cli.ok("forget", "p2")
    assert b"kept" in all_text_in(BOOK)
    assert b"secret" not in all_text_in(BOOK)

    cli.ok("merge", BOOK, "-w", theirs)  # the deletions still reach a copy that had the texts
    shown = [cell for row in extractor.table(workspace=theirs) for cell in row.values()]
    assert [cell for cell in shown if "secret" in str(cell)] == ["secret 3"]


# Columns of one's own


def change_the_header(old, new):
    """With None, the column is deleted."""
    with editing() as sheet:
        column = sheet["p0", old].column
        if new:
            sheet.sheet.cell(1, column).value = new
        else:
            sheet.sheet.delete_cols(column)
    extractor.refresh()


@pytest.fixture
def noted(started):
    type_in("p1", "Notes", "of p1")
    extractor.refresh()


@pytest.mark.parametrize("new_header", ["Remarks", None])
def test_undoing_the_renaming_or_deletion_of_a_column_brings_it_back(cli, noted, new_header):
    change_the_header("Notes", new_header)
    sent = copy_of_the_workbook("sent.xlsx")
    cli.ok("undo", "--last")
    assert cell("p1", "Notes") == "of p1"
    assert "nothing new" in cli.ok("merge", sent).err
    assert cell("p1", "Notes") == "of p1"


def test_a_columns_name_can_be_used_again(noted):
    change_the_header("Notes", "Remarks")
    change_the_header("Remarks", "Notes")
    assert cell("p1", "Notes") == "of p1"
    change_the_header("Notes", None)
    type_in("p1", "Notes", "new")
    assert cell("p1", "Notes") == "new"
    assert conflicts() == []


def test_a_note_goes_back_to_its_paper_after_a_join_a_renaming_and_a_split(cli, noted):
    cli.ok("join", "p0", "p1")
    change_the_header("Notes", "Remarks")
    cli.ok("split", "p0")
    assert cell("p0", "Remarks") is None
    assert cell("p1", "Remarks") == "of p1"


def test_a_later_version_of_a_named_authors_file_may_share_no_cell_with_the_first(cli, started):
    theirs = type_in("p0", "Notes", "withdrawn", copy_of_the_workbook("ann.xlsx"), "Ann")
    cli.ok("merge", theirs)
    type_in("p0", "Notes", None, theirs, "Ann")
    said = cli.ok("merge", type_in("p1", "Notes", "other", theirs, "Ann")).err
    assert "earlier edits undone (1)" in said
    assert [row["Notes"] for row in extractor.table()[:2]] == [None, "other"]


def test_no_key_is_made_that_was_typed_for_another_paper(cli, started):
    type_in("p0", "Citation key", "paper-p4")
    papers(5)
    cli.ok("refresh")
    assert cell("p0", "Citation key") == "paper-p4"
    assert cell("p4", "Citation key") == "paper-p4-2"


def test_a_typed_number_is_in_doubt_when_the_abstract_gets_a_third(cli, server):
    run_on(cli, server, abstract(0))
    type_in_figure(1.5, Value=1.4)
    run_on(cli, server, abstract(0).replace("1.5%", "8.8%"))
    assert figures("p0")[0] == "up to 1.4%"
    assert "another number" in figures("p0", "Doubts")[0]


# Benchmarks


def test_a_typed_name_that_was_renamed_is_not_sent(cli, started):
    type_in("p0", "Benchmarks", "Bench0; secret")
    type_in_figure(60, Benchmark="secret")
    cli.ok("refresh")
    type_in("p0", "Benchmarks", "Bench0; Public")
    cli.ok("refresh")
    assert figures("p0", "Benchmark") == ["Bench0", "Public"]
    assert b"secret" not in all_text_in(BOOK)


def test_the_old_name_can_be_typed_for_one_figure_after_a_rename(cli, started):
    type_in("p0", "Benchmarks", "Renamed")
    cli.ok("refresh")
    type_in_figure(1.5, Benchmark="Bench0")
    cli.ok("refresh")
    type_in("p0", "Benchmarks", "Renamed; Another")
    assert figures("p0", "Benchmark") == ["Bench0", None]


@pytest.mark.parametrize("typed", [{"Metric": "recall"}, {"Benchmark": "Bench0; Other"}])
def test_undoing_a_rename_takes_it_off_an_edited_figure(cli, started, typed):
    if "Benchmark" in typed:
        type_in_figure(1.5, **typed)
        cli.ok("refresh")
    type_in("p0", "Benchmarks", "Renamed")
    cli.ok("refresh")
    type_in_figure(1.5, Metric="recall")
    assert "Renamed" in str(figures("p0", "Benchmark"))
    cli.ok("undo", "p0", "Benchmarks")
    assert figures("p0", "Benchmark") == [typed.get("Benchmark", "Bench0"), None]


def test_a_benchmark_that_is_taken_out_of_the_list_leaves_every_table(started):
    type_in("p0", "Benchmarks", None)
    assert "Bench0" not in cell("p0", "Reported gains")
    assert figures("p0", "Benchmark") == [None, None]
    assert "Bench0" not in extractor.table("matrix")[0]


# Figures


def test_a_correction_on_the_page_outlives_more_typing_in_the_open_workbook(cli, started):
    with editing("Results") as sheet:
        sheet.add(ID="p0", Value=7, Metric="in the workbook")
    lock = Path(write("extracted/~$papers.xlsx", ""))
    with reviewing("--all") as review:
        row = review.change("p0")["rows"][-1]["id"]
        review.change(
            "p0", {"kind": "type", "key": "fields.metric", "text": "on the page", "row": row}
        )
    type_in_figure(7, Benchmark="Bench0")
    lock.unlink()
    cli.ok("refresh")
    assert Sheet("Results").find(Value=7, Metric="on the page", Benchmark="Bench0")
    assert conflicts() == []


def test_typing_on_in_an_open_workbook_is_no_conflict_with_oneself(cli, started):
    write("extracted/~$papers.xlsx", "")
    for first, second in (("One", "Net1"), ("Two", "Mine"), ("Net0", "Mine")):
        type_in("p0", "Method", first)
        type_in("p1", "Method", second)
        cli("refresh")
        assert [record["fields"]["method_name"] for record in records().values()][:2] == [
            first,
            second,
        ]
    assert conflicts() == []


@pytest.mark.parametrize("is_corrected", [False, True])
def test_a_confirmed_figure_that_the_abstract_has_lost_is_not_checked(cli, server, is_corrected):
    run_on(cli, server, abstract(2))
    with reviewing("--all") as review:
        review.confirm("p0", "reported_gains.0")
    if is_corrected:
        type_in_figure(3.5, Metric="recall")
    run_on(
        cli, server, abstract(2).replace("it improves accuracy by up to 3.5%", "we gain up to 4.1%")
    )
    assert records()["p0"]["checked"] == []
    if is_corrected:
        assert "no longer has this figure" in figures("p0", "Doubts")[1]
    else:
        assert figures("p0") == ["up to 4.1%", "62%"]
        assert "(confirmed 3.5%)" in extractor.status().waiting[0]


@pytest.mark.parametrize(
    ("typed", "shown"), [("12%", "12%"), (12, "12%"), ("2%", "2%"), (2, "2–6%")]
)
def test_typing_over_a_range(cli, server, typed, shown):
    text = "We propose Net0. It gains 3-6% here."
    score = {"figure": "3-6%", "metric": None, "benchmarks": []}
    server.replies(completion(answer_to(text) | {"reported_scores": [score]}))
    run_on(cli, server, text)
    type_in_figure(3, Value=typed)
    assert figures("p0") == [shown]


@pytest.mark.parametrize("name", ["S²-MLP", "a_{1} for $5", "C--"])
def test_what_is_typed_shows_as_it_was_typed(cli, started, name):
    for column in ("Method", "Title", "Benchmarks", "Baselines"):
        type_in("p0", column, name)
    type_in_figure(1.5, Metric=name)
    cli.ok("refresh")
    for row in (Sheet().dicts()[0], extractor.table()[0]):
        assert [row[column] for column in ("Method", "Title", "Benchmarks", "Baselines")] == [
            name
        ] * 4
    [row] = extractor.table("matrix", extractor.Filter(where="ID=p0"))
    assert row["Method"] == f"{name} (edited)"
    assert row[name] == f"up to 1.5% better ({name})"


# Citation keys, and the files


def test_a_made_citation_key_never_passes_to_another_paper(cli, server):
    def keys_after(first_year):
        rows = [{"id": f"p{n}", "abstract": abstract(n), "authors": "Roe, A."} for n in range(2)]
        rows[0] |= {"title": "Maps of rivers", "year": first_year}
        rows[1] |= {"title": "Maps for a city", "year": 2024}
        cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
        return [record["citation_key"] for record in records().values()]

    assert keys_after(None) == ["roemaps", "roe2024maps"]
    assert keys_after(2024) == ["roemaps", "roe2024maps"]


def test_a_citation_key_that_is_typed_twice_is_used_once(cli, started):
    for paper, key in (("p0", "same"), ("p1", "Same"), ("p2", "paper-p3")):
        type_in(paper, "Citation key", key)
    assert "another paper has that key" in cli.ok("refresh").err
    keys = [record["citation_key"] for record in records().values()]
    assert keys == ["same", "paper-p1", "paper-p2", "paper-p3"]


def test_a_saved_export_in_an_input_folder_is_never_an_input(cli, server):
    papers(2, "in/a.jsonl")
    cli.ok("run", "in", *server.flags)
    cli.ok("export", "in/refs.bib", "--save")
    Path("extracted/.written.json").unlink()
    cli.ok("refresh")
    assert list(records()) == ["p0", "p1"]


def test_a_torn_last_line_in_the_log_costs_that_line_only(cli, started):
    type_in("p0", "Method", "Before")
    cli.ok("refresh")
    with open("extracted/corrections.jsonl", "ab") as log:
        log.write(b'{"format": 3, "id": "to')
    cli.ok("refresh")
    type_in("p1", "Method", "After")
    cli.ok("refresh")
    BOOK.unlink()
    assert [row["Method"] for row in extractor.table()][:2] == ["Before", "After"]
