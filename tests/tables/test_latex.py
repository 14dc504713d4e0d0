"""A table that goes into a paper, with its references."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import extractor
from tests.helpers import HOSTILE, papers, write, write_rows
from tests.scripted import abstract
from tests.sheets import editing

needs_latex = pytest.mark.skipif(not shutil.which("bibtex"), reason="needs pdflatex and BibTeX")


def text_of(name):
    return Path(name).read_text(encoding="utf-8", errors="replace")


def bib(key):
    return write("library.bib", f"@article{{{key}, title={{Rows}}, abstract={{{abstract(0)}}}}}")


@pytest.fixture
def survey(cli, server):
    authors = {"authors": ["Müller, Ann", "Bo Li"], "year": 2024, "venue": "Proc. of R&D"}
    rows = [
        {"id": f"p{n}", "title": "The Rows", "pages": n, "abstract": abstract(n)} | authors
        for n in (7, 14)
    ]
    rows.append({"id": "odd", "title": HOSTILE + "{", "abstract": abstract(1), "authors": HOSTILE})
    cli.ok("run", bib("roe:2020_a"), write_rows("more.jsonl", rows), *server.flags)
    with editing() as sheet:
        sheet["p7", "Method"] = "AVeryLongMethodNameThatFitsNoColumnAtAll/WWWWWWWWWWWWWWWWWWWWWW"
        sheet["p7", "Family"] = sheet["p14", "Family"] = "Search & learning"
        sheet["odd", "Family"] = HOSTILE[1:-2]  # a workbook holds no control characters


def compiled(options, *tables):
    """The log of a paper that loads just the packages which the tables ask for."""
    packages = "\n".join(
        text_of(name).partition("\n")[0].removeprefix("% Needs ") for name in tables
    )
    inputs = "".join(rf"\input{{{name}}}" for name in tables)
    ending = r"\clearpage\bibliographystyle{plain}\bibliography{refs}\end{document}"
    write(
        "paper.tex",
        rf"\documentclass[{options}]{{article}}{packages}\begin{{document}}x{inputs}{ending}",
    )
    latex = ["pdflatex", "-halt-on-error", "-draftmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        ran = subprocess.run(command, capture_output=True, check=False)
        assert ran.returncode == 0, ran.stdout[-1000:]
    return text_of("paper.log")


@needs_latex
@pytest.mark.parametrize("options", ["onecolumn", "twocolumn,12pt"])
def test_floats_compile_with_their_references_and_fit(cli, survey, options):
    shapes = {
        "matrix.tex": ["--table", "matrix", "--group-by", "Family", "--caption", HOSTILE[:30]],
        "narrow.tex": ["--table", "results", "--columns", "Year,Value"],
        "wide.tex": ["--columns", "*,Family,Authors,Venue,Year,Baselines"],
    }
    for name, flags in shapes.items():
        cli.ok("export", name, "--float", "--cite", *flags)
    cli.ok("export", "refs.bib")
    log = compiled(options, *shapes)
    assert "undefined" not in log
    assert not re.findall(r"Overfull.*", log.partition("(./paper.bbl")[0])
    assert text_of("paper.bbl").count(r"\bibitem") == 4
    assert r"\begin{table}" in text_of("narrow.tex")
    assert r"\begin{table*}" in text_of("wide.tex")


def test_the_matrix_as_it_is_published(cli, survey):
    flags = ["--table", "matrix", "--float", "--cite", "--caption", "50% & more", "--label", "t:a"]
    cli.ok("export", "m.tex", *flags)
    code = text_of("m.tex")
    assert r"\caption{50\% \& more}" in code
    assert r"\label{t:a}" in code
    assert r"\textbf{Bench0} (accuracy)" in code
    assert re.search(r"Net0 \\cite\{roe:2020_a\} +& up to 1.5\\% better +&", code)
    assert "edited" not in code
    assert r"\documentclass" not in code


def test_a_caption_with_a_command_is_latex(cli, started):
    cli.ok("export", "t.tex", "--caption", r"As in \ref{a}, 5% of $n$")
    assert r"\caption{As in \ref{a}, 5\% of $n$}" in text_of("t.tex")


def test_too_long_for_a_page_is_said(cli, server):
    cli.ok("run", papers(40), *server.flags)
    flags = ["t.tex", "--float", "--table", "results"]
    assert "too long for a page" in cli.ok("export", *flags).err
    assert "Warning" not in cli.ok("export", *flags, "--benchmark", "Bench0").err


def keys():
    return [row["Citation key"] for row in extractor.table()]


def test_keys_are_the_users_current_ones_or_made_and_never_change_hands(cli, survey):
    assert keys()[:3] == ["roe:2020_a", "muller2024rows", "muller2024rows-2"]
    bib("renamed")
    cli.ok("refresh")
    cli.ok("forget", "p7")
    assert keys()[:2] == ["renamed", "muller2024rows-2"]


def test_made_keys_alone_go_beside_the_users_file(cli, survey):
    assert "--made-keys" in cli.ok("export", "all.bib").err
    cli.ok("export", "made.bib", "--made-keys")
    assert [paper.id for paper in extractor.read("made.bib")] == keys()[1:]


@pytest.mark.parametrize("name", ["refs.bib", "refs.ris"])
def test_references_hold_the_details_of_the_papers_chosen(cli, survey, name):
    cli.ok("export", name, "--where", "ID=p14")
    [paper] = extractor.read(name)
    assert (paper.title, paper.authors) == ("The Rows", ["Müller, Ann", "Li, Bo"])
    assert (paper.year, paper.venue) == (2024, "Proc. of R&D")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("t.csv --float", "go with a .tex file"),
        ("t.tex --label a}b", "--label takes"),
        ("t.tex --cite --table benchmarks", "rows are papers"),
        ("- --format md --save", "needs a file"),
        ("t.tex --sort Nothing", "No column 'Nothing'"),
        ("t.tex --where Year", "COLUMN=VALUE"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, started, arguments, advice):
    ran = cli("export", *arguments.split())
    assert ran.code == 2
    assert advice in ran.err
    assert not list(Path().glob("*t.*"))
