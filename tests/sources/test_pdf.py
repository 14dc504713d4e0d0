import shutil
import subprocess
import textwrap

import pytest

import extractor
from extractor.sources.pdf.glyphs import with_plain_letters
from extractor.sources.pdf.ligatures import ligatures_in
from tests.helpers import records, write
from tests.pdfs import Page, pdf
from tests.scripted import abstract

TITLE = "Reading Tide Tables with Few Gauges and Fewer Assumptions"
TEXT = (
    "Sparse gauges make the tides of a coast hard to foresee, and the models that we have need "
    f"more of them than most harbours can afford to keep in working order. {abstract(1)}"
)
BODY = "The sea has risen and fallen twice a day for as long as anyone has cared to look. " * 14
LICENCE = (
    "This is an open access article, and anyone may copy it and pass it on in any medium for any "
    "purpose that they can think of, provided that the authors and the journal in which it first "
    "appeared are named in the usual way."
)
PARTS = [f"Background: {TEXT}", "Methods: We stood on the pier.", "Conclusions: It was wet."]


def front(authors="Ada Lind and Ben Okafor"):
    return Page().put(TITLE, 17, "bold", width=40).put(authors, 11)


def body(page, heading="1 Introduction"):
    return page.put(heading, 12, "bold").put(BODY, 11, gap=6)


def beside_a_sidebar():
    page = front().put("Abstract", 12, "bold", x=200, y=600).put(TEXT, x=200, width=70, gap=4)
    return page.put(LICENCE, 8, x=30, width=35, y=600).put("Introduction", 12, "bold", x=200)


def over_two_columns():
    first, _, rest = TEXT.partition(" working ")
    page = front().put("Abstract", 12, "bold", y=600).put(f"{first} working", width=53, gap=4)
    return page.put(rest, x=320, width=53, y=600).put("1 Introduction", 12, "bold", x=320)


def structured():
    page = front().put("Summary", 12, "bold")
    for part in PARTS:
        page.put(part, gap=8)
    return body(page, "Background")


LAYOUTS = {
    "headed": lambda: [body(front().put("Abstract", 12, "bold").put(TEXT, gap=4))],
    "spaced capitals": lambda: [body(front().put("A B S T R A C T").put(f"{TEXT} © 2020 Pier"))],
    "run in": lambda: [body(front().put(f"Abstract—{TEXT}").put("Index Terms—tides", gap=0))],
    "after a licence": lambda: [body(front().put(LICENCE).put(TEXT, gap=8))],
    "before a body with no heading": lambda: [front().put(TEXT, 9, "bold").put(BODY, width=50)],
    "after a cover": lambda: [
        Page().put("The Harbour University Library", 24).put(LICENCE),
        body(front().put(TEXT)),
    ],
    "under a figure": lambda: [body(front().put(f"Figure 1: {BODY[:240]}").put(TEXT))],
    "over two pages": lambda: [
        front().put("Abstract", 12, "bold").put(TEXT.partition(" We ")[0], gap=4).put("1"),
        body(Page().put("We " + TEXT.partition(" We ")[2])),
    ],
    "beside a sidebar": lambda: [beside_a_sidebar()],
    "over two columns": lambda: [over_two_columns()],
}
WITH_NO_ABSTRACT = {
    "an introduction": lambda: [body(front())],
    "a licence": lambda: [body(front().put(LICENCE))],
    "an essay": lambda: [front().put(TEXT).put(BODY)],
    "a first section": lambda: [body(front().put(TEXT, 11), "2 Methods")],
    "an empty heading": lambda: [body(front().put("Abstract", 12, "bold"))],
    "a closing summary": lambda: [body(front()).put("Summary", 12, "bold").put(TEXT)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_title_and_the_whole_abstract(layout):
    [paper] = extractor.read(pdf("a.pdf", *LAYOUTS[layout]()))
    assert (paper.title, paper.abstract) == (TITLE, TEXT)


def test_a_list_belongs_to_the_abstract():
    items = ["(a) It is quick.", "(b) It is small.", "(c) It floats."]
    page = front().put("Abstract", 12, "bold").put(f"{TEXT} We show:", gap=4)
    for item in items:
        page.put(item, x=90, gap=10)
    [paper] = extractor.read(pdf("a.pdf", body(page)))
    assert paper.abstract == " ".join([TEXT, "We show:", *items])


def test_a_structured_abstract():
    [paper] = extractor.read(pdf("a.pdf", structured()))
    assert paper.abstract == " ".join(PARTS)


@pytest.mark.parametrize("layout", WITH_NO_ABSTRACT)
def test_other_text_never_passes_for_the_abstract(cli, server, layout):
    ran = cli.ok("run", pdf("a.pdf", *WITH_NO_ABSTRACT[layout]()), *server.flags)
    [record] = records().values()
    assert (record["status"], record["title"], server.requests) == ("no_abstract", TITLE, [])
    assert "was found in its PDF" in record["error"]
    assert "--lookup" in ran.err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_columns_ligatures_hyphens_and_footnotes_do_not_reach_the_text():
    text = (
        "Efficient classification of fluctuating hydrographical configurations is difficult. " * 5
    )
    write(
        "a.tex",
        rf"\documentclass[twocolumn]{{article}}\title{{{TITLE}\thanks{{x}}}}\author{{A. Lind}}"
        rf"\begin{{document}}\maketitle\begin{{abstract}}{text}Poincar\'e saw $10^3$ waves."
        rf"\footnote{{Or more.}}\end{{abstract}}\section{{Introduction}}{BODY * 5}\end{{document}}",
    )
    subprocess.run(["pdflatex", "-halt-on-error", "a"], check=True, capture_output=True)
    [paper] = extractor.read("a.pdf")
    assert (paper.title, paper.abstract) == (TITLE, f"{text}Poincaré saw 10^3 waves.")


def test_the_ids_are_the_papers_own():
    page = LAYOUTS["headed"]()[0].stamp("arXiv:2401.01234v2 [cs.CL] 3 Feb 2024")
    page.put("See arXiv:2001.00001v1 [cs.CL] and doi:10.5555/cited.1").put(BODY)
    [paper] = extractor.read(pdf("a.pdf", page.put("https://doi.org/10.5555/own.2", y=30)))
    assert (paper.arxiv, paper.doi, paper.abstract) == ("2401.01234", "10.5555/own.2", TEXT)


def test_a_file_that_cannot_be_read_is_named_and_the_others_go_on(cli, server):
    pdf("in/good.pdf", *LAYOUTS["headed"]())
    pdf("in/scan.pdf", Page())
    secret = f"<{'ab' * 32}>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {secret} /U {secret} >>"
    pdf("in/locked.pdf", *LAYOUTS["headed"](), trailer=lock)
    write("in/torn.pdf", "%PDF-1.4\n1 0 obj")
    write("in/login.pdf", "<html>Please sign in to read this article.</html>")
    ran = cli("run", "in", *server.flags)
    assert (ran.code, list(records())) == (1, ["good"])
    causes = {"scan": "a PDF with no", "locked": "protected", "torn": "a dam", "login": "a dam"}
    assert all(f"{name}.pdf: it is {cause}" in ran.err for name, cause in causes.items()), ran.err


@pytest.mark.parametrize("order", [("a.pdf", "a.bib"), ("a.bib", "a.pdf")])
def test_a_pdf_and_its_entry_are_one_paper_and_a_refresh_opens_neither(
    cli, server, monkeypatch, order
):
    pdf("a.pdf", *LAYOUTS["headed"]())
    write("a.bib", f"@article{{lind, title={{{TITLE.lower()}}}, author={{Lind, A.}}, year=2024}}")
    for name in order:
        cli.ok("run", name, *server.flags)
    monkeypatch.setattr("extractor.sources.inputs.read_file", None)
    cli.ok("refresh")
    [record] = records().values()
    assert (record["title"], record["citation_key"]) == (TITLE.lower(), "lind")
    assert (record["abstract"], record["abstract_source"], len(server.requests)) == (TEXT, "PDF", 1)


def test_a_pdf_does_not_replace_the_abstract_of_its_entry(cli, server):
    write("a.bib", f"@article{{lind, title={{{TITLE}}}, abstract={{{TEXT} More.}}}}")
    cli.ok("run", "a.bib", *server.flags)
    cli.ok("run", pdf("a.pdf", *LAYOUTS["headed"]()))
    cli.ok("run", pdf("a.pdf", structured()))
    assert (list(records()), len(server.requests)) == (["lind"], 1)


@pytest.mark.parametrize(("order", "rows"), [(("a.bib", "a.pdf"), 3), (("a.pdf", "a.bib"), 2)])
def test_a_pdf_never_joins_two_papers_of_one_title(cli, server, order, rows):
    pdf("a.pdf", body(front(authors="").put("Abstract", 12, "bold").put(TEXT, gap=4)))
    entries = (
        f"@article{{{name}, title={{{TITLE}}}, author={{{name}}}}}\n" for name in ("Li", "Wu")
    )
    write("a.bib", "".join(entries))
    cli.ok("run", *order, *server.flags)
    assert len(records()) == rows


def headed(text=TEXT, **options):
    return front(**options).put("Abstract", 12, "bold").put(text, gap=4)


def read_one(*pages, **options):
    [paper] = extractor.read(pdf("a.pdf", *pages, **options))
    return paper


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("Ada Lind, Ben van Okafor and C. D. Roe", ["Ada Lind", "Ben van Okafor", "C. D. Roe"]),
        ("ADA LIND, Member, IEEE, AND BEN OKAFOR", ["Ada Lind", "Ben Okafor"]),
        ("Anonymous Authors", []),
        ("Ada Lind, Harbour University", []),
        ("Learning the Tides with Graphs", []),
    ],
)
def test_the_authors_or_none(byline, authors):
    assert read_one(body(headed(authors=byline))).authors == authors


def test_the_year_is_the_notices_or_else_that_of_the_first_version():
    def stamped():
        return body(headed()).stamp("arXiv:1901.01234v5 [cs.CL] 3 Feb 2024")

    assert read_one(stamped()).year == 2019
    assert read_one(stamped().put("Proceedings of TIDES 2020, pages 1-9", y=30)).year == 2020
    assert read_one(body(headed())).year is None


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("See https://github.", "com/a/b.", "See https://github.com/a/b."),
        ("See https:", "//a.org/b.", "See https://a.org/b."),
        ("See https://a.org/", "TideLoom.", "See https://a.org/TideLoom."),
        ("See https://a.org/", "and say so.", "See https://a.org/ and say so."),
        ("See https://a.org.", "We like it.", "See https://a.org. We like it."),
        ("On Im-", "ageNet-1K.", "On ImageNet-1K."),
        ("It is Tide-", "GPT.", "It is Tide-GPT."),
    ],
)
def test_what_a_lines_end_splits(end, start, whole):
    assert read_one(body(headed(f"{TEXT} {end}").put(start, gap=0))).abstract == f"{TEXT} {whole}"


def test_a_title_in_capitals_or_partly_in_italics_and_beside_a_logo():
    def title_of(page):
        return read_one(body(page.put("Abstract", 12, "bold").put(TEXT, gap=4))).title

    capitals = Page().put("COASTAL FORE-", 17).put("CASTS FOR ALL", 17, gap=0)
    assert title_of(capitals) == "COASTAL FORECASTS FOR ALL"
    italics = Page().put("The Spawning of", 17).put("Limulus tidalis", 17, "italic", gap=0)
    assert title_of(italics) == "The Spawning of Limulus tidalis"
    assert title_of(Page().put(TITLE, 12, "bold").put("Harbour Lab", 24, gap=30)) == TITLE


def test_line_numbers_are_no_text():
    page = front().put("Abstract", 12, "bold").put("", gap=0)
    for number, line in enumerate(textwrap.wrap(TEXT, 50), start=11):
        page.put(f"{number}  {line}", gap=0)
    assert read_one(body(page)).abstract == TEXT


def test_a_caption_in_the_next_column_is_no_part_of_the_abstract():
    first, _, rest = TEXT.partition(" working ")
    page = front().put("Abstract", 12, "bold", y=600).put(f"{first} working", width=53, gap=4)
    page.put("Figure 1: The error of each model at the twelve harbours.", x=320, width=53, y=600)
    assert read_one(page.put(rest, x=320, width=53, gap=30)).abstract == TEXT


def test_a_doi_in_a_sentence_is_another_papers():
    page = body(headed()).put(
        "We build on the survey of Tern (https://doi.org/10.5555/tern.4) here."
    )
    assert read_one(page).doi == ""


def test_an_abstract_with_no_heading_says_so_and_a_supplement_has_none():
    assert read_one(body(front().put(TEXT))).abstract_source == "PDF, with no heading"
    supplement = Page().put(f"Supplementary Material for {TITLE}", 17, "bold", width=40)
    assert read_one(body(supplement.put(TEXT))).abstract == ""


def test_a_thesis_has_its_abstract_late():
    pages = [Page().put(TITLE, 20, "bold", width=40), Page(), Page().put("For my parents"), Page()]
    assert read_one(*pages, Page().put("Abstract", 14, "bold").put(TEXT)).abstract == TEXT


def test_letters_that_a_font_does_not_name():
    assert ligatures_in("an e\x81cient and di\x82erent \x83") == {0x81: "ffi", 0x82: "ff"}
    assert with_plain_letters("Top-\U0001d458") == "Top-k"


def test_one_scan_among_named_pdfs_does_not_stop_the_run(cli, server):
    ran = cli("run", pdf("scan.pdf", Page()), pdf("good.pdf", body(headed())), *server.flags)
    assert (ran.code, list(records())) == (1, ["good"])
