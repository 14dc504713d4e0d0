"""What we did not make survives a refresh, or the workbook is left alone."""

import re
from pathlib import Path

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.worksheet.formula import ArrayFormula

from tests.helpers import ROOT, papers, records, write
from tests.sheets import (
    BOOK,
    Sheet,
    converted_by_libreoffice,
    copy_of_the_workbook,
    editing,
    needs_libreoffice,
    parts,
    replace_in_part,
    save_in_libreoffice,
    save_parts,
)

pytestmark = pytest.mark.usefixtures("started")

PICTURE = (ROOT / "docs" / "table.png").read_bytes()
DRAWING, DRAWING_LINKS = "xl/drawings/drawing1.xml", "xl/drawings/_rels/drawing1.xml.rels"
LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
ART = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
ANCHOR = (
    "<oneCellAnchor><from><col>1</col><colOff>0</colOff><row>3</row><rowOff>0</rowOff></from>"
    '<ext cx="900000" cy="900000"/>{}<clientData/></oneCellAnchor>'
)
SHAPE = '<spPr><a:prstGeom prst="rect"/></spPr>'
TEXT_BOX = (
    f'<sp {ART}><nvSpPr><cNvPr id="8" name="Box"/><cNvSpPr txBox="1"/></nvSpPr>{SHAPE}'
    "<txBody><a:bodyPr/><a:p><a:r><a:t>my text box</a:t></a:r></a:p></txBody></sp>"
)
FRAME = (
    f'<pic {ART}><nvPicPr><cNvPr id="9" name="Plot"/><cNvPicPr/></nvPicPr>'
    f'<blipFill><a:blip xmlns:r="{LINK}" r:embed="rId9"/></blipFill>{SHAPE}</pic>'
)


def draw_on(title):
    """A chart of the values in Results, a text box and a picture."""
    with editing() as sheet:
        chart = BarChart()
        chart.add_data(Reference(sheet.book["Results"], min_col=5, min_row=2, max_row=9))
        (sheet.book[title] if title in sheet.book else sheet.book.create_sheet(title)).add_chart(
            chart
        )
    replace_in_part(DRAWING, "</wsDr>", f"{ANCHOR.format(TEXT_BOX)}{ANCHOR.format(FRAME)}</wsDr>")
    link = f'<Relationship Id="rId9" Type="{LINK}/image" Target="../media/image1.png"/>'
    replace_in_part(DRAWING_LINKS, "</Relationships>", f"{link}</Relationships>")
    kind = '<Default Extension="png" ContentType="image/png"/>'
    replace_in_part("[Content_Types].xml", "</Types>", f"{kind}</Types>")
    save_parts(parts() | {"xl/media/image1.png": PICTURE})


@pytest.mark.parametrize("title", ["Mine", "Papers", "Matrix"])
def test_charts_pictures_and_text_boxes_come_through_to_the_byte(cli, title):
    draw_on(title)
    before = parts()
    for count in (5, 6):
        assert "Warning" not in cli.ok("run", papers(count)).err
    after = parts()
    for name in (DRAWING, "xl/charts/chart1.xml", "xl/media/image1.png"):
        assert after[name] == before[name]
        assert after["[Content_Types].xml"].count(name.encode()) == 1
    assert Sheet().find(ID="p5")


@needs_libreoffice
def test_libreoffice_finds_them_after_a_refresh(cli):
    draw_on("Mine")
    save_in_libreoffice()
    cli.ok("run", papers(5))
    seen = converted_by_libreoffice(BOOK, "fods").read_text(encoding="utf-8")
    assert "my text box" in seen
    assert "<chart:chart " in seen
    assert 'mime-type="image/png"' in seen


def test_a_chart_keeps_its_data_and_a_picture_its_row_when_a_paper_goes(cli):
    draw_on("Papers")
    cli.ok("forget", "p0")
    assert b"!$E$2:$E$7<" in parts()["xl/charts/chart1.xml"]
    assert parts()[DRAWING].count(b"<row>2</row>") == 2


def test_a_chart_on_a_sheet_of_its_own_stays(cli):
    with editing() as sheet:
        sheet.book.create_chartsheet("Plot").add_chart(BarChart())
    chart = parts()["xl/charts/chart1.xml"]
    cli.ok("run", papers(5))
    assert parts()["xl/charts/chart1.xml"] == chart
    assert Sheet().book.chartsheets[0].title == "Plot"


def test_a_picture_on_a_sheet_that_would_go_leaves_the_workbook_alone(cli):
    draw_on("Matrix")
    saved = BOOK.read_bytes()
    ran = cli("run", "--schema", write("s.yaml", "fields:\n  task: phrase"))
    assert ran.code == 1
    assert "on its Matrix sheet would be lost; move it" in ran.err
    assert BOOK.read_bytes() == saved


def test_what_cannot_be_kept_leaves_the_workbook_alone_and_the_rest_is_done(cli):
    with editing() as sheet:
        sheet["p0", "Method"] = "Mine"
    lines = '<extLst><ext uri="x" xmlns:x14="x"><x14:sparklineGroup type="line"/></ext></extLst>'
    replace_in_part("xl/worksheets/sheet1.xml", "</worksheet>", f"{lines}</worksheet>")
    saved = BOOK.read_bytes()
    ran = cli("run", papers(5))
    assert ran.code == 1
    assert "the sparklines on its Papers sheet would be lost; move" in ran.err
    assert BOOK.read_bytes() == saved
    assert records()["p0"]["fields"]["method_name"] == "Mine"


def add_a_pivot_table(title):
    with editing() as sheet:
        sheet.book.create_sheet("Mine")
    text = converted_by_libreoffice(BOOK, "fods").read_text(encoding="utf-8")
    pivot = (
        '<table:data-pilot-tables><table:data-pilot-table table:name="Pivot" '
        f'table:target-range-address="{title}.N10:{title}.O16">'
        '<table:source-cell-range table:cell-range-address="Results.A1:Results.E9"/>'
        '<table:data-pilot-field table:source-field-name="Type" table:orientation="row"/>'
        '<table:data-pilot-field table:source-field-name="Value" table:orientation="data" '
        'table:function="sum"/></table:data-pilot-table></table:data-pilot-tables>'
    )
    end = "</office:spreadsheet>"
    saved = converted_by_libreoffice(write("pivot.fods", text.replace(end, pivot + end)), "xlsx")
    BOOK.write_bytes(saved.read_bytes())


@needs_libreoffice
def test_a_pivot_table_stays(cli):
    add_a_pivot_table("Mine")
    cli.ok("run", papers(5))
    seen = converted_by_libreoffice(BOOK, "fods").read_text(encoding="utf-8")
    assert '<table:data-pilot-table table:name="Pivot"' in seen


@needs_libreoffice
def test_a_pivot_table_on_a_sheet_that_is_written_anew_leaves_the_workbook_alone(cli):
    add_a_pivot_table("Matrix")
    saved = BOOK.read_bytes()
    assert "the pivot table on its Matrix sheet" in cli("run", papers(5)).err
    assert BOOK.read_bytes() == saved


def test_a_formula_that_spills_still_does(cli):
    with editing() as sheet:
        sheet.book.create_sheet("Mine", 0)["A1"] = ArrayFormula(
            "A1:A4", "=_xlfn.UNIQUE(Papers!A:A)"
        )
    replace_in_part("xl/worksheets/sheet1.xml", '<c r="A1"', '<c r="A1" cm="1"')
    save_parts(parts() | {"xl/metadata.xml": b"<metadata/>"})
    cli.ok("run", papers(5))
    assert re.search(rb'<c r="A1" cm="1"[^>]*><f t="array"', parts()["xl/worksheets/sheet1.xml"])
    assert b"metadata.xml" in parts()["xl/_rels/workbook.xml.rels"]
    assert parts()["xl/metadata.xml"] == b"<metadata/>"


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_comment_thread_keeps_its_words_and_authors(cli, is_merged):
    path = copy_of_the_workbook("ann.xlsx") if is_merged else BOOK
    with editing(path=path) as sheet:
        sheet.sheet["C2"].comment = Comment("[Threaded comment] Your version of Excel", "tc={1}")
    kind = "http://schemas.microsoft.com/office/2017/10/relationships/threadedComment"
    link = f'<Relationship Id="t" Type="{kind}" Target="../threadedComments/t1.xml"/>'
    links = "xl/worksheets/_rels/sheet1.xml.rels"
    replace_in_part(links, "</Relationships>", f"{link}</Relationships>", path)
    post = '<threadedComment ref="C2" personId="{}"><text>{}</text></threadedComment>'
    threads = f'<all xmlns="x">{post.format(1, "Too broad?")}{post.format(2, "No.")}</all>'
    people = '<all><person id="1" displayName="Ann"/><person id="2" displayName="Bo"/></all>'
    added = {"xl/threadedComments/t1.xml": threads, "xl/persons/person.xml": people}
    save_parts(parts(path) | added, path)
    said = cli.ok(*(["merge", path] if is_merged else ["run"])).err
    assert "tc=" not in said
    assert Sheet().sheet["C2"].comment.text == "Too broad?\nBo: No."
    assert Sheet().sheet["C2"].comment.author == "Ann"


def swollen(path):
    return save_parts(parts(path) | {"xl/padding.bin": bytes(101_000_000)}, path)


def merged_whole_columns(path):
    merged = '</sheetData><mergeCells><mergeCell ref="X1:AB1048576"/></mergeCells>'
    replace_in_part("xl/worksheets/sheet1.xml", "</sheetData>", merged, path)
    return path


@pytest.mark.parametrize(
    ("spoil", "cause"), [(swollen, "unpacks to over"), (merged_whole_columns, "unmerge X1:AB")]
)
def test_every_workbook_passes_one_size_guard(cli, spoil, cause):
    copy = spoil(copy_of_the_workbook("ann.xlsx"))
    assert cause in cli("merge", copy).err
    assert cause in cli("read", copy).err
    BOOK.write_bytes(copy.read_bytes())
    assert cause in cli("refresh").err


def test_an_ods_file_with_a_cell_far_from_the_others_is_refused(cli):
    cell = "<t:table-cell><p>x</p></t:table-cell>"
    rows = (
        f'<t:table-row>{cell}</t:table-row><t:table-row t:number-rows-repeated="1048574"/>'
        f'<t:table-row><t:table-cell t:number-columns-repeated="29"/>{cell}</t:table-row>'
    )
    content = f'<t:table xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0">{rows}</t:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    ran = cli("read", save_parts({"mimetype": kind, "content.xml": content}, Path("a.ods")))
    assert ran.code == 2
    assert "reach to row 1,048,576 and column 30" in ran.err
