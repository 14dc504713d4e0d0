import csv
import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

import extractor
from extractor import Filter
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames, look_alikes
from extractor.tables.table import Column, Table
from extractor.tables.wording import bounded_figure
from extractor.tables.writers.formats import write_table
from tests.helpers import HOSTILE, papers, records, write, write_rows
from tests.scripted import abstract, answer_to, asked, completion
from tests.sheets import Sheet


def same(a, b, aliases=""):
    names = BenchmarkNames([], Aliases(aliases))
    return names.of(a) == names.of(b)


@pytest.mark.parametrize(
    "pair",
    [
        ("GSM-symbolic", "GSM-Symbolic"),
        ("GSM-Symbolic", "GSM Symbolic benchmark"),
        ("AlpacaEval 2", "AlpacaEval 2.0"),
        ("Pile", "The Pile"),
        ("COCO", "MS-COCO"),
        ("τ-bench", r"$\tau$-bench"),
        ("LF", "Long Form (LF)"),
    ],
)
def test_one_benchmark(pair):
    assert same(*pair)


@pytest.mark.parametrize(
    "pair",
    [
        ("MATH", "MATH-500"),
        ("HumanEval", "HumanEval+"),
        ("V* Bench", "VBench"),
        ("τ-bench", "∞-bench"),
        ("Set 1.5", "Set 15"),
    ],
)
def test_two_benchmarks(pair):
    assert not same(*pair)


def test_a_long_form_holds_within_its_own_abstract():
    names = BenchmarkNames([], Aliases())
    assert names.of("Tide Set", "We use the Tide Set (TS).") == ["TS"]
    assert names.of("Tide Set", "We use the Tide Set (Roe, 2020).") == ["Tide Set"]


def test_look_alikes_are_only_suggested():
    similar = look_alikes(["MATH", "MATH-500", "Cityscapes", "Cityscape", "DROP"])
    assert similar["MATH"] == ["MATH-500"]
    assert (similar["Cityscapes"], similar["DROP"]) == (["Cityscape"], [])


def test_the_alias_file_has_the_last_word():
    assert same("MATH", "MATH-500", "MATH = MATH-*")
    assert not same("COCO", "MS COCO", "MS COCO = MS COCO")
    assert not same("V* Bench", "VideoBench", r"Star = V\* Bench")
    with pytest.raises(extractor.ExtractorError, match="line 2"):
        Aliases("[tasks]\nno sign here")


def test_aliases_change_tables_and_not_records(cli, server):
    cli.ok("run", papers(3), *server.flags)
    write("extracted/aliases.txt", "All = Bench*\n[tasks]\nparsing = *PARS*\n".encode("utf-16"))
    cli.ok("run")
    assert [(r["Benchmark"], r["Papers"]) for r in extractor.table("benchmarks")] == [("All", 3)]
    assert {row["Task"] for row in extractor.table()} == {"parsing"}
    assert records()["p1"]["fields"]["task"] == "topic 1 parsing"
    assert openpyxl.load_workbook("extracted/papers.xlsx")["Benchmarks"]["A2"].value == "All"


def test_results_and_matrix(cli, server):
    texts = [abstract(0), abstract(7).replace("Net7", "Net0"), "On Bench0 it works.", "It is new."]
    study = answer_to(texts[1]) | {"kind": "analysis"}
    server.script = lambda body: completion(study) if asked(body) == texts[1] else None
    cli.ok("run", write("a.txt", "\n\n".join(texts)), *server.flags)
    first = extractor.table("results")[0]
    assert list(first.values())[:8] == [
        *("Bench0", "Net0", "gain", "up to 1.5%", "better", "accuracy", None, "OldNet")
    ]
    assert (first["Value"], first["Unit"], first["Sentence"][:9]) == (1.5, "percent", "On Bench0")
    assert [row["Bench0"] for row in extractor.table("matrix")] == [
        "up to 1.5% better (accuracy)",
        "finding: up to 8.5% better (accuracy)",
        "✓",
    ]
    assert "Shows 3 of 4 papers" in cli("export", "-", "--table", "matrix", "--format", "md").out


def test_a_row_with_no_title_falls_back(cli, server):
    texts = [abstract(0), "It is hard. On Bench1 all fail.", "It is hard. We propose a *fix*."]
    new = answer_to(texts[1]) | {"benchmarks": [{"name": "Bench1", "role": "introduced"}]}
    server.script = lambda body: completion(new) if asked(body) == texts[1] else None
    cli.ok("run", write("a.txt", "\n\n".join(texts)), *server.flags)
    assert [(row["Title"], row["Method"]) for row in extractor.table()] == [
        ("Net0", "Net0"),
        ("Bench1", None),
        ("We propose a fix.", None),
    ]


def test_filters(cli, server):
    rows = "".join(f'p{n},"{abstract(n)}",Set {n % 2},{"yes" * (n < 2)},own\n' for n in range(8))
    cli.ok("run", write("a.csv", f"id,abstract,collection,Keep,Method\n{rows}"), *server.flags)

    def ids(**conditions):
        return [row["ID"] for row in extractor.table("papers", Filter(**conditions))]

    assert ids(task="PARSING 2") == ["p2", "p7"]
    assert ids(benchmark="bench 0") == ["p0", "p7"]
    assert ids(collection="set 1", where=["keep=YES"]) == ["p1"]
    assert (len(ids(since="2020-01-01")), ids(since="2999-01-01")) == (8, [])
    assert extractor.table()[0]["Method (input)"] == "own"
    assert "There are: ID" in cli("export", "a.md", "--where", "nope=1").err
    assert "own files" in cli("export", "extracted/papers.xlsx").err
    ran = cli("export", "-", "--format", "jsonl", "--columns", "id,keep", "--task", "topic 3")
    assert json.loads(ran.out) == {"ID": "p3", "Keep": None}


def test_text_stays_text(cli, server):
    row = {"id": "2401.10000", "title": "=1+1", "abstract": "@" + HOSTILE + " 😀 more." * 9000}
    cli.ok("run", write_rows("a.jsonl", [row]), *server.flags)
    sheet = openpyxl.load_workbook("extracted/papers.xlsx")["Papers"]
    cells = [Sheet()[2, header] for header in ("ID", "Title")]
    assert [(c.value, c.data_type) for c in cells] == [("2401.10000", "s"), ("=1+1", "s")]
    assert (sheet.freeze_panes, sheet.auto_filter.ref[:3]) == ("C2", "A1:")
    assert [c.hyperlink.target for c in sheet[2] if c.hyperlink] == [
        "https://arxiv.org/abs/2401.10000"
    ]
    content = Path("extracted/papers.csv").read_bytes()
    [written] = csv.DictReader(content.decode("utf-8-sig").splitlines())
    assert content.startswith(b"\xef\xbb\xbf")
    assert (written["Title"], written["Abstract"][:2]) == ("'=1+1", "'@")
    assert len(written["Abstract"].encode("utf-16-le")) // 2 < 32_767


def test_markdown_shows_what_was_written():
    from markdown_it import MarkdownIt

    write_table(Table("t", [Column("a", "A")], [[HOSTILE]], brief=("a",)), Path("t.md"), "md")
    tokens = MarkdownIt().enable("table").parse(Path("t.md").read_text(encoding="utf-8"))
    [cell] = [token for token in tokens if token.type == "inline"][-1].children
    assert (cell.type, cell.content) == ("text", HOSTILE.replace("\x08", " "))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_whatever_the_text():
    everything = [chr(n) for n in (*range(0x500), *range(0x1E00, 0x2300))]
    rows = [[HOSTILE, " ".join(everything[n : n + 40])] for n in range(0, len(everything), 40)]
    rows += [["[x]", "*"], ["\nline\n\nline", None]]
    columns = [Column("a", "A_1"), Column("b", "B")]
    write_table(Table("t", columns, rows, brief=("a", "b")), Path("t.tex"), "tex")
    ran = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], capture_output=True, check=False)
    assert ran.returncode == 0, ran.stdout[-800:]


def test_a_large_workspace_gets_only_the_csv(cli, server, monkeypatch):
    monkeypatch.setattr("extractor.pipeline.publish.MOST_PAPERS_IN_A_WORKBOOK", 2)
    cli.ok("run", papers(2), *server.flags)
    assert "only papers.csv" in cli("run", papers(3)).err
    assert [path.name for path in Path("extracted").glob("papers.*")] == ["papers.csv"]
    assert len(list(Path("extracted/backups").iterdir())) == 1
    assert cli("export", "some.xlsx", "--table", "results", "--benchmark", "Bench1").code == 0
    assert openpyxl.load_workbook("some.xlsx")["Results"]["B2"].value == "Net1"


@pytest.mark.parametrize("name", ["out.xlsx", "out.tex"])
def test_an_export_that_was_changed_is_backed_up_before_the_next(cli, server, name):
    cli.ok("run", papers(2), *server.flags)
    assert [cli("export", name).code for _ in range(2)] == [0, 0]
    assert not Path("extracted/backups").exists()

    write(name, "my changes")
    ran = cli("export", name)
    [backup] = Path("extracted/backups").iterdir()
    assert (backup.read_bytes(), backup.name in ran.err) == (b"my changes", True)
    assert Path(name).read_bytes() != b"my changes"


def test_an_alias_of_two_names_counts_as_both_and_is_named(cli, started):
    write("extracted/aliases.txt", "A = Bench0\nB = Bench0; Bench1")
    assert "Bench0 counts as A and B" in cli.ok("run").err
    counts = {row["Benchmark"]: row["Papers"] for row in extractor.table("benchmarks")}
    assert (counts["A"], counts["B"]) == (1, 2)
    assert extractor.table()[0]["Benchmarks"] == "A; B"


def test_a_count_over_the_records_equals_the_tables(cli, server):
    texts = ["On MS-COCO and COCO it works.", "On coco it gains 5%.", "On MS COCO it fails."]
    tied = [{"figure": "5%", "metric": None, "benchmarks": ["coco"]}]
    listed = [["MS-COCO", "COCO"], [], ["MS COCO"]]

    def script(body):
        names = listed[texts.index(asked(body))]
        benchmarks = [{"name": name, "role": "used"} for name in names]
        return completion(answer_to("") | {"benchmarks": benchmarks, "reported_scores": tied})

    server.script = script
    cli.ok("run", write("a.txt", "\n\n".join(texts)), *server.flags)
    entries = [entry for record in records().values() for entry in record["benchmarks"]]
    assert [entry["name"] for entry in entries] == ["MS-COCO", "coco", "MS COCO"]
    assert [entry["merged_name"] for entry in entries] == ["COCO"] * 3
    assert extractor.table("benchmarks")[0]["Papers"] == 3


@pytest.mark.parametrize(
    ("figure", "unit", "shown"),
    [
        ("3.1-point", "points", "3.1 points"),
        ("7.1% points", "points", "7.1 points"),
        ("2 percentage point", "points", "2 points"),
        ("2 BLEU points", "points", "2 BLEU points"),
        ("3-fold", "times", "3-fold"),
    ],
)
def test_a_figure_reads_as_a_person_would_write_it(figure, unit, shown):
    assert bounded_figure({"figure": figure, "value": 1, "unit": unit, "bound": "exact"}) == shown


def test_no_paper_sends_commands_to_the_terminal(cli, server):
    write_rows("a.jsonl", [{"title": "\x9b2J\x1b[2J", "abstract": "It \x9b2J works."}])
    printed = cli.ok("read", "a.jsonl").out
    assert json.loads(printed)["abstract"] == "It \x9b2J works."
    printed += cli.ok("run", "a.jsonl", *server.flags).out
    for form in ("csv", "jsonl", "md", "tex", "bib", "ris"):
        printed += cli.ok("export", "-", "--format", form).out
    assert not {"\x9b", "\x1b"} & set(printed)
