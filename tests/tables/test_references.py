"""Authors' names, and entries that go out right."""

import shutil
import subprocess
from pathlib import Path

import pytest

import extractor
from extractor.authors import name_of
from tests.helpers import write, write_rows
from tests.scripted import abstract
from tests.sheets import editing


def exported(cli, name="refs.bib", *flags):
    cli.ok("export", name, *flags)
    return Path(name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Wilson L.N.; van Dyk A.-B.", "Wilson, L.N.|van Dyk, A.-B."),
        ("Wilson L.N., Roe A., Öz Ü.", "Wilson, L.N.|Roe, A.|Öz, Ü."),
        ("Wilson LN, Roe A", "Wilson, LN|Roe, A"),
        ("Wilson, L. N., Roe, A., & Li, B.", "Wilson, L. N.|Roe, A.|Li, B."),
        ("Ann Roe, Jan van der Berg and Bo Li Jr.", "Roe, Ann|van der Berg, Jan|Li Jr., Bo"),
        ("Roe, Ann and Li, Bo", "Roe, Ann|Li, Bo"),
        ("van der Berg, Jan Willem", "van der Berg, Jan Willem"),
        ("García Márquez, Gabriel J.", "García Márquez, Gabriel J."),
        ("Roe, Ann; et al.", "Roe, Ann"),
        ("OpenAI, A. Roe, B. Li et al.", "OpenAI|Roe, A.|Li, B."),
        ("King, Martin Luther, Jr.; Li, Bo", "King Jr., Martin Luther|Li, Bo"),
        ("Centers for Tides and Waves", "Centers for Tides and Waves"),
        ("Mistral AI; 王小明; Xin WANG", "Mistral AI|王小明|WANG, Xin"),
    ],
)
def test_authors_however_they_are_written(written, names):
    [paper] = extractor.read(write_rows("a.jsonl", [{"abstract": abstract(0), "authors": written}]))
    assert "|".join(str(name_of(author)) for author in paper.authors) == names


def test_your_own_entry_goes_out_as_it_came_in(cli, server):
    fields = [
        "author = {Roe, Ann and {Tide Research Team} and others}",
        r'title = "Tides in $O(n^2)$ with {GPUs}"',
        "pages = {11--22}",
        "month = jun",
    ]
    private = f"abstract = {{{abstract(0)}}}, file = {{/home/ann/a.pdf}}, annote = {{weak}}"
    entry = f"@incollection{{roe, {', '.join(fields)}, booktitle = tides, {private}, year = 2020}}"
    cli.ok("run", write("a.bib", f"@string{{tides = {{On Tides}}}}\n{entry}"), *server.flags)
    lines = [*fields, "booktitle = {On Tides}", "year = 2020"]
    assert exported(cli) == "@incollection{roe,\n" + "".join(f"  {x},\n" for x in lines) + "}\n\n"

    with editing() as sheet:
        sheet["roe", "Year"] = 2021
    assert "month = jun,\n  booktitle = {On Tides},\n  year = {2021},\n}" in exported(cli)


def test_a_matrix_and_its_references_have_the_same_papers(cli, server):
    rows = [{"id": f"p{n}", "abstract": abstract(n)} for n in range(7)]
    cli.ok("run", write_rows("a.jsonl", rows), *server.flags)
    table = exported(cli, "t.tex", "--table", "matrix", "--float", "--cite")
    assert table.count(r"\cite") == exported(cli, "refs.bib", "--table", "matrix").count("@") == 6


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs pdflatex and BibTeX")
def test_names_links_and_captions_compile_with_no_package_for_them(cli, server):
    authors = ["Łukasz Jastrzębski", "Nguyễn Thị Hà", "Иван Петров", "Wilson L.N."]
    row = {"title": "Tides in $O(n^2)$ or m^3", "authors": authors, "doi": "10.5555/a_b"}
    cli.ok("run", write_rows("a.jsonl", [row | {"abstract": abstract(0)}]), *server.flags)
    assert "Tides in $O(n^2)$ or m$^3$" in exported(cli)
    assert "AU  - Петров, Иван" in exported(cli, "refs.ris")
    caption = r"F_1 & $x_i$, as in Table~\ref{tab:a_b}"
    table = exported(cli, "t.tex", "--float", "--cite", "--columns", "Method", "--caption", caption)
    assert r"F\_1 \& $x_i$, as in Table~\ref{tab:a_b}" in table

    start = r"\documentclass{article}\usepackage{booktabs,natbib,tabularx}\begin{document}"
    write(
        "p.tex", start + r"\input{t}\bibliographystyle{abbrvnat}\bibliography{refs}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-draftmode", "p"]
    for command in (latex, ["bibtex", "p"], latex):
        ran = subprocess.run(command, capture_output=True, check=False)
        assert ran.returncode == 0, ran.stdout[-1000:]
    printed = " ".join(Path("p.bbl").read_text(encoding="utf-8").split())
    assert r"{\L}.~Jastrz" in printed
    assert r"N.~T. H{\`a}, I.~Petrov, and L.~Wilson" in printed


def test_a_name_after_an_at_sign_is_no_citation(cli, server):
    row = {"title": "Ask @roe", "abstract": abstract(0)}
    cli.ok("run", write_rows("a.jsonl", [row]), *server.flags)
    assert r"Ask \@roe" in exported(cli, "t.md")
