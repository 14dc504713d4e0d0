"""What a new workbook shows, and what it puts out of sight."""

from pathlib import Path

from tests.helpers import papers, write_rows
from tests.scripted import abstract
from tests.sheets import Sheet, editing


def size_of(sheet, header):
    return sheet.sheet.column_dimensions[sheet[1, header].column_letter]


def in_sight(title="Papers"):
    sheet = Sheet(title)
    return [header for header in sheet.headers if not size_of(sheet, header).hidden]


def test_what_was_asked_for_comes_first_and_fits_a_screen(started):
    assert in_sight()[:4] == ["Method", "Task", "Benchmarks", "Reported gains"]
    assert sum(size_of(Sheet(), header).width for header in in_sight()[:4]) < 150
    assert not {"Status", "Edited", "Venue", "DOI", "Dropped"}.intersection(in_sight())
    assert not {"High", "Source"}.intersection(in_sight("Results"))


def test_a_column_shows_once_it_holds_something_and_your_choices_stay(cli, started):
    with editing() as sheet:
        size_of(sheet, "DOI").hidden, size_of(sheet, "Kind").hidden = False, True
        sheet["p0", "Notes"] = "mine"
    cli.ok("run", papers(5))
    cli.ok("run", write_rows("more.jsonl", [{"abstract": abstract(9), "venue": "Tides Monthly"}]))
    assert {"Venue", "DOI", "Notes"} <= set(in_sight())
    assert not {"Kind", "Status"}.intersection(in_sight())
    assert "Tides Monthly" in Path("extracted/report.html").read_text(encoding="utf-8")


def test_a_detail_that_you_hid_is_nowhere_in_the_report(cli, server):
    row = {
        "abstract": abstract(9),
        "title": "Secret 1",
        "authors": "Secret, Two",
        "venue": "Secret 3",
    }
    cli.ok("run", write_rows("a.jsonl", [row]), *server.flags)
    with editing() as sheet:
        for header in ("Title", "Authors", "Venue"):
            size_of(sheet, header).hidden = True
    cli.ok("refresh")
    assert "Secret" not in Path("extracted/report.html").read_text(encoding="utf-8")


def test_the_preview_has_one_line_for_a_paper(cli, server):
    lines = cli.ok("run", papers(3), *server.flags).out.splitlines()
    assert [line.split()[0] for line in lines[2:]] == ["Net0", "Net1", "Net2"]
