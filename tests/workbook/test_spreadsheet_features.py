"""What people build in a workbook stays, in a form that Excel accepts."""

import re
import sys
from pathlib import Path

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from tests.helpers import papers, write, write_rows
from tests.scripted import abstract
from tests.sheets import BOOK, Sheet, copy_of_the_workbook, corrections, editing, parts, save_parts

PAPERS_PART = "xl/worksheets/sheet1.xml"


def test_formulas_follow_when_a_paper_above_them_is_forgotten(cli, started):
    with editing() as sheet:
        mine = sheet.book.create_sheet("Mine")
        mine["A1"], mine["A2"] = "=Papers!A4", "=COUNTA(Papers!A2:A5)+B5"
        sheet["p2", "Looked up"] = "=Mine!B2&A4"
    cli.ok("forget", "p0")
    sheet = Sheet()
    assert [cell.value for cell in sheet.book["Mine"]["A"]] == [
        "=Papers!A3",
        "=COUNTA(Papers!A2:A4)+B5",
    ]
    assert sheet["p2", "Looked up"].value == "=Mine!B2&A3"


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights there")
def test_a_link_into_a_shared_folder_stays_a_link(cli, started):
    shared = BOOK.rename("shared.xlsx").resolve()
    BOOK.symlink_to(shared)
    cli.ok("run", papers(5))
    assert BOOK.is_symlink()
    assert Sheet(path=shared).find(ID="p4")


def test_a_formatted_cell_in_the_last_row_is_no_row(cli, started):
    with editing() as sheet:
        sheet.sheet["C1048576"].font = Font(bold=True)
    cli.ok("run", papers(5))
    assert Sheet().sheet["A6"].value == "Net4"


def test_format_as_table_grows_and_gets_no_second_filter(cli, started):
    with editing() as sheet:
        area, sheet.sheet.auto_filter.ref = sheet.sheet.auto_filter.ref, None
        sheet.sheet.add_table(Table(displayName="Mine", ref=area))
        sheet["p0", "Notes"] = "beside the table"
    cli.ok("run", papers(6))
    sheet = Sheet()
    table = sheet.sheet.tables["Mine"]
    assert table.ref == sheet.sheet.dimensions
    assert table.column_names == sheet.headers
    assert sheet.sheet.auto_filter.ref is None


def test_only_the_active_sheet_reopens_selected(cli, started):
    with editing() as sheet:
        sheet.book.active = sheet.book.create_sheet("Mine")
        sheet.book["Mine"].sheet_view.tabSelected = True
    cli.ok("run")
    book = Sheet().book
    assert [sheet.title for sheet in book if sheet.sheet_view.tabSelected] == ["Mine"]
    assert book.active.title == "Mine"


def test_no_run_of_rich_text_is_only_a_space(cli, started):
    bold = InlineFont(b=True)
    with editing() as sheet:
        sheet["p0", "Notes"] = CellRichText(TextBlock(bold, "very"), "~", TextBlock(bold, "good"))
    spaced = b'<t xml:space="preserve"> </t>'
    save_parts({name: part.replace(b"<t>~</t>", spaced) for name, part in parts().items()})
    cli.ok("run")
    assert corrections() == {("p0", "Notes"): "very good"}
    assert not re.search(rb"<t>\s+</t>", b"".join(parts().values()))


def test_a_drop_down_fed_from_another_sheet_stays(cli, started):
    with editing() as sheet:
        sheet.book.create_sheet("Lists")["A1"] = "yes"
    extension = (
        '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" '
        'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">'
        '<x14:dataValidations xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">'
        '<x14:dataValidation type="list" allowBlank="1"><x14:formula1><xm:f>Lists!$A$1:$A$2</xm:f>'
        "</x14:formula1><xm:sqref>C2:C5</xm:sqref></x14:dataValidation></x14:dataValidations>"
        "</ext></extLst></worksheet>"
    )
    content = parts()
    content[PAPERS_PART] = content[PAPERS_PART].replace(b"</worksheet>", extension.encode())
    save_parts(content)
    cli.ok("run")
    rules = Sheet().sheet.data_validations.dataValidation
    assert ("C2:C5", "Lists!$A$1:$A$2") in [(str(rule.sqref), rule.formula1) for rule in rules]


def linked_papers(count):
    rows = [{"id": f"p{n}", "abstract": abstract(n), "doi": f"10.1234/{n}"} for n in range(count)]
    return write_rows("linked.jsonl", rows)


def links(sheet):
    return [cell for row in sheet.sheet for cell in row if cell.hyperlink]


def test_links_move_with_their_column(cli, server):
    cli.ok("run", linked_papers(1), *server.flags)
    with editing() as sheet:
        sheet["p0", "Notes"] = "mine"
    cli.ok("run", "--schema", write("s.yaml", "fields:\n  task: phrase"))
    sheet = Sheet()
    assert links(sheet) == [sheet["p0", "Link"]]


def test_an_export_has_no_more_links_than_excel_allows(cli, server, monkeypatch):
    monkeypatch.setattr("extractor.tables.writers.xlsx.MOST_LINKS", 2)
    cli.ok("run", linked_papers(3), *server.flags)
    cli.ok("export", "out.xlsx")
    sheet = Sheet(path=Path("out.xlsx"))
    assert len(links(sheet)) == 2
    assert sheet["p2", "Link"].value == "https://doi.org/10.1234/2"


@pytest.mark.parametrize("is_merged", [False, True])
@pytest.mark.parametrize("title", ["Papers", "Results"])
def test_a_hidden_column_stays_out_of_the_report(cli, started, title, is_merged):
    def report():
        return Path("extracted/report.html").read_text(encoding="utf-8")

    path = copy_of_the_workbook("ann.xlsx") if is_merged else BOOK
    with editing(title, path) as sheet:
        sheet[2, "Private"], sheet[2, "Public"] = "weak paper", "read it"
        sheet.sheet.column_dimensions[sheet[2, "Private"].column_letter].hidden = True
    cli.ok(*(["merge", path] if is_merged else ["refresh"]))
    BOOK.unlink()
    cli.ok("run", papers(5))
    assert "read it" in report()
    assert "weak paper" not in report()
    assert "Private" not in report()

    with editing(title) as sheet:
        size = sheet.sheet.column_dimensions[sheet[2, "Private"].column_letter]
        assert size.hidden
        size.hidden = False
    cli.ok("refresh")
    assert "weak paper" in report()


def test_a_co_author_cannot_bring_a_hidden_column_to_light(cli, started):
    with editing() as sheet:
        sheet["p0", "Private"] = "weak paper"
        letter = sheet["p0", "Private"].column_letter
        sheet.sheet.column_dimensions[letter].hidden = True
    cli.ok("refresh")
    with editing(path=copy_of_the_workbook("bo.xlsx")) as sheet:
        sheet.sheet.column_dimensions[letter].hidden = False
        sheet["p1", "Task"] = "Bo's"
    cli.ok("merge", "bo.xlsx")
    assert "weak paper" not in Path("extracted/report.html").read_text(encoding="utf-8")
