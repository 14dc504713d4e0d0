"""From a page to grids."""

import pytest

from extractor.grid import figure_in
from extractor.sources.pdf import document
from tests.helpers import ROOT
from tests.pdfs import RULE, Page, pdf

PROSE = "The sea has risen and fallen twice a day for as long as anyone has cared to look. " * 4
XS = [100, 230, 290, 350, 410]
HEADER = ["Method", "Tides", "Waves"]
BODY = [["OldNet [3]", "61.0", "70.2"], ["TideLoom", "*64.5*", "*71.9*"]]
PLAIN = [RULE, HEADER, RULE, *BODY, RULE]
READ = [HEADER, BODY[0], ["TideLoom", "64.5", "71.9"]]


def tables_in(*pages, **options):
    with open(pdf("a.pdf", *pages, **options), "rb") as file:
        return document.tables(file.read())


def captioned(rows, caption="Table 1: Results on two benchmarks."):
    return Page().put(PROSE).put(caption, x=130).table(rows, XS[: max(map(cells, rows))]).put(PROSE)


def cells(row):
    return 0 if row is RULE else len(row)


def grid_of(rows):
    [grid] = tables_in(captioned(rows)).grids
    return grid


@pytest.mark.parametrize(
    ("cell", "figure"),
    [
        ("64.5", "64.5"),
        ("1,204.50%", "1,204.50%"),
        ("0.8634 ± 0.0009", "0.8634"),
        ("24.8 (↑7.9)", "24.8"),
        ("45.02†", "45.02"),
        ("44.5^11.0", "44.5"),
        ("−0.3", "-0.3"),
        ("8.8e-4", "8.8e-4"),
        ("25M", ""),
        ("224×224", ""),
        ("88.8/94.6", ""),
        (">1000", ""),
        ("-", ""),
    ],
)
def test_a_figure_is_its_cells_own_digits(cell, figure):
    assert figure_in(cell) == figure


def test_a_grid_has_its_caption_header_bold_cells_and_places():
    grid = grid_of(PLAIN)
    assert grid.cells == READ
    assert (grid.number, grid.page, grid.caption) == ("1", 1, "Results on two benchmarks.")
    assert grid.header_rows == 1
    assert grid.bold == [(2, 1), (2, 2)]
    (left, right), (top, bottom) = grid.column_edges[1:3], grid.row_edges[2:4]
    assert left < XS[1] < right
    assert 0 < top - bottom < 15


def test_a_table_needs_no_rules():
    assert grid_of([HEADER, *BODY]).cells == READ


def test_captions_under_two_tables_each_take_the_one_above():
    other = [RULE, HEADER, RULE, ["SandNet", "1.5", "2.5"], RULE]
    page = Page().table(PLAIN, XS[:3]).put("Table 1: The first.", x=130, gap=4)
    page.table(other, XS[:3], gap=4).put("Table 2: The second.", x=130, gap=8).put(PROSE)
    first, second = tables_in(page).grids
    assert first.cells == READ
    assert second.cells[1] == ["SandNet", "1.5", "2.5"]


def test_a_label_over_several_columns_is_in_each():
    spanning = ["", ("Tides", 260), ("Waves", 380)]
    grid = grid_of([RULE, spanning, ["Method", "EM", "F1", "EM", "F1"], RULE, ["A", *["1.5"] * 4]])
    assert grid.cells[0] == ["", "Tides", "Tides", "Waves", "Waves"]


def test_a_label_beside_several_rows_is_in_each():
    group = [["", "A", "1.5"], ["Heron-7B", "B", "2.5"], ["", "C", "3.5"]]
    rows = [RULE, ["Model", "Method", "Tides"], RULE, *group, RULE, ["Gull", "A", "4.5"], RULE]
    assert [row[0] for row in grid_of(rows).cells[1:]] == [*["Heron-7B"] * 3, "Gull"]


def test_a_gap_among_results_stays_one():
    rows = [RULE, HEADER, RULE, BODY[0], ["SandNet", "", "3.5"], BODY[1], RULE]
    assert grid_of(rows).cells[2] == ["SandNet", "", "3.5"]


def test_a_row_that_only_heads_a_group():
    grid = grid_of([RULE, HEADER, RULE, ["With a map of the floor"], *BODY, RULE])
    assert grid.headings == [1]


def test_pairs_get_a_column_each():
    grid = grid_of([RULE, ["Method", "Tides EM/F1"], RULE, ["A", "1.5/2.5"], ["B", "3.5/-"], RULE])
    assert grid.cells[0] == ["Method", "Tides EM", "Tides F1"]
    assert grid.cells[2] == ["B", "3.5", "-"]


def test_a_new_header_starts_another_grid():
    again = [["Method", "Sands", "Rocks"], RULE, ["TideLoom", "1.5", "2.5"], RULE]
    _, second = tables_in(captioned([*PLAIN, *again])).grids
    assert (second.number, second.cells[0]) == ("1", again[0])


def test_a_table_that_is_a_picture_is_still_listed():
    [grid] = tables_in(Page().put(PROSE).put("Table 4: A picture.").put(PROSE, gap=90)).grids
    assert (grid.number, grid.cells) == ("4", [])


def test_a_sentence_that_ends_in_a_tables_number_is_no_caption():
    page = Page().put(f"{PROSE} All of this is as we show in").put("Table 2. And so on.", gap=0)
    assert tables_in(page).grids == []


@pytest.mark.parametrize("heading", ["References", "Appendix"])
def test_the_main_text_ends(heading):
    late = captioned(PLAIN, "Table 2: More.")
    pages = [captioned(PLAIN), Page().put(PROSE), Page().put(PROSE).put(heading), late]
    assert [grid.number for grid in tables_in(*pages).grids] == ["1"]


def test_a_page_that_is_turned():
    page = captioned(PLAIN)
    page.commands.insert(0, "0 1 -1 0 792 0 cm")
    [grid] = tables_in(page, of_each_page="/Rotate 90 /MediaBox [0 0 792 612]").grids
    assert grid.cells == READ


def test_a_typeset_paper():
    tables = document.tables((ROOT / "seeds" / "papers" / "pivotlm.pdf").read_bytes())
    [grid] = tables.grids
    assert grid.cells[0][2:] == ["LedgerQA", "LedgerQA", "TabProof", "TabProof"]
    assert grid.cells[4] == ["Heron-7B", "PivotLM (ours)", "67.1", "910", "83.0", "720"]
    assert "outperforms the baselines" in grid.citing
    assert tables.usage["flatprompt"].cited
    assert tables.usage["pivotlm"].proposed
