"""Filters, columns, order and groups, and exports that are saved."""

import shutil
from pathlib import Path

import pytest

import extractor
from extractor import Filter
from tests.helpers import papers, write, write_rows
from tests.scripted import abstract, answer_to, asked, completion
from tests.sheets import editing

ROWS = [
    # id, which abstract, year, family, size
    ("a", 0, 2021, "RL", 100),
    ("b", 7, 2024, "Prompting", 9),
    ("c", 1, 2023, "rl", 13.5),
    ("d", 14, None, "RL, Search", None),
    ("e", 9, 2025, None, 70),
]


@pytest.fixture
def survey(cli, server):
    """Net0, Net7 and Net14 are on Bench0. Net7's paper is an analysis, also on Extra."""

    def script(body):
        answer = answer_to(asked(body))
        if answer["method_name"] == "Net7":
            answer["benchmarks"].append({"name": "Extra", "role": "introduced"})
            return completion(answer | {"kind": "analysis"})
        return None

    server.script = script
    lines = [
        f'{name},"{abstract(n)} See Extra.",{year or ""},"{family or ""}",{size or ""},Title {name}'
        for name, n, year, family, size in ROWS
    ]
    write("in.csv", "\n".join(["id,abstract,year,Family,Size,title", *lines]))
    cli.ok("run", "in.csv", *server.flags)


def ids(name="papers", only=None, **shape):
    return "".join(row["ID"] for row in extractor.table(name, only, **shape))


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"where": "Kind=analysis"}, "b"),
        ({"where": ["Year=2021", "year = 2025"]}, "ae"),
        ({"where": ["Family=rl", "Year>=2022"]}, "c"),
        ({"where": ["Year>=2022", "Year<=2024"]}, "bc"),
        ({"where": ["Year<=2021", "Year>=2025"]}, "ae"),
        ({"where": ["Family!=RL", "Family!=Prompting"]}, "e"),
        ({"where": "Family="}, "e"),
        ({"where": "Family~prompt"}, "b"),
        ({"where": "Family=search"}, "d"),
        ({"where": "Size>=13.5"}, "ace"),
        ({"where": "Benchmarks=bench-0"}, "abd"),
        ({"where": "Benchmarks=Extra"}, "b"),
        ({"benchmark": ["bench 1", "Bench2"]}, "ce"),
        ({"task": ["topic 0", "topic 1"]}, "ac"),
        ({"search": "NET14 oldnet"}, "d"),
        ({"search": ["Net9", "Net1 title"]}, "cde"),
    ],
)
def test_filters(survey, wanted, expected):
    assert ids(only=Filter(**wanted)) == expected


def test_a_repeated_flag_means_or(cli, survey):
    flags = ["--format", "csv", "--columns", "ID", "--benchmark", "Bench1", "--benchmark", "Bench2"]
    assert cli.ok("export", "-", *flags).out.split() == ["ID", "c", "e"]


def test_a_column_of_results_filters_the_figures(survey):
    rows = extractor.table("results", Filter(where=["Type=gain", "Value>=8"]))
    assert [row["Value"] for row in rows] == [15.5, 10.5]
    assert {row["Bench0"] for row in extractor.table("matrix", Filter(where="Type=score"))} == {
        "✓",
        None,
    }


def test_findings_can_be_left_out(survey):
    only = Filter(findings=False)
    assert "b" not in ids("results", only)
    assert [row["Bench0"] for row in extractor.table("matrix", only) if row["ID"] == "b"] == ["✓"]


def test_a_filter_that_matches_nothing_says_so(cli, survey, caplog):
    assert "matches none of the 5 papers" in cli.ok("export", "t.csv", "--search", "xyz").err
    assert extractor.table(only=Filter(task="xyz")) == []
    assert "matches none" in caplog.text


@pytest.mark.parametrize(
    ("name", "sort", "expected"),
    [
        ("papers", "Size", "bcead"),
        ("papers", "size:desc", "aecbd"),
        ("papers", "-Year", "ebcad"),
        ("papers", "Method", "acbed"),
        ("papers", "Family, Year:desc", "bcade"),
        ("matrix", "bench 0:desc", "dbace"),
    ],
)
def test_sorting(survey, name, sort, expected):
    assert ids(name, sort=sort) == expected


def test_results_take_columns_of_papers(survey):
    rows = extractor.table("results", columns=["Method", "Year", "family", "Value"], sort="Value")
    assert rows[0] == {"Method": "Net0", "Year": 2021, "Family": "RL", "Value": 1.5}


def test_columns_pick_the_matrixs_benchmarks_and_so_its_rows(cli, survey):
    assert extractor.table("matrix", columns="Method, Year, bench-2") == [
        {"Method": "Net9", "Year": 2025, "Bench2": "up to 10.5% better (accuracy)"}
    ]
    assert list(extractor.table("matrix", columns="Family,*")[0])[:3] == [
        "Family",
        "Method",
        "Bench0",
    ]
    assert (
        "No column 'Bench9'"
        in cli("export", "m.csv", "--table", "matrix", "--columns", "Bench9").err
    )


@pytest.mark.parametrize("columns", ["Method,Bench2", "Method,Year,Bench2"])
def test_the_matrix_has_the_papers_on_the_benchmarks_that_are_named(survey, columns):
    assert [row["Method"] for row in extractor.table("matrix", columns=columns)] == ["Net9"]


def test_groups_are_headings_in_markdown_and_a_column_elsewhere(cli, survey):
    with editing() as sheet:
        sheet["c", "Method"] = "Mine"
    flags = ["--table", "matrix", "--columns", "Method", "--group-by", "Family", "--cite"]
    assert cli.ok("export", "-", "--format", "md", *flags).out.splitlines()[2:8] == [
        "| **Prompting** |",
        "| Net7 [@paper-b] |",
        "| **RL** |",
        "| Net0 [@paper-a] |",
        "| Mine [@paper-c] |",
        "| **RL, Search** |",
    ]
    as_csv = cli.ok("export", "-", "--format", "csv", *flags).out.splitlines()
    assert as_csv[0] == "Method,Family,Citation key"
    assert as_csv[3] == "Mine (edited),rl,paper-c"


def text_of(name):
    return Path(name).read_text(encoding="utf-8")


def test_a_saved_export_follows_the_workbook_until_it_is_forgotten(cli, started):
    cli.ok("export", "t.tex", "--float", "--where", "Kind=method", "--sort", "-Method", "--save")
    assert "Saved export: t.tex" in cli.ok("status").out
    with editing() as sheet:
        sheet["p0", "Method"] = "Mine"
    papers(5)
    cli.ok("refresh")
    assert text_of("t.tex").index("Net4") < text_of("t.tex").index("Mine")

    Path("t.tex").unlink()
    cli.ok("run")
    cli.ok("forget", "t.tex")
    cli.ok("run", papers(6))
    assert "Net4" in text_of("t.tex")
    assert "Net5" not in text_of("t.tex")


def test_a_saved_export_that_was_changed_by_hand_is_backed_up(cli, started):
    cli.ok("export", "t.md", "--save")
    write("t.md", "my changes")
    assert "held before is in" in cli.ok("refresh").err
    assert [path.read_bytes() for path in Path("extracted/backups").iterdir()] == [b"my changes"]


def test_a_saved_export_that_fails_is_named_and_stops_nothing(cli, started):
    cli.ok("export", "first.md", "--columns", "Method", "--save")
    cli.ok("export", "second.md", "--save")
    ran = cli("run", papers(5), "--schema", write("s.yaml", "fields:\n  task: phrase"))
    assert ran.code == 1
    assert "first.md was not updated: No column 'Method'" in ran.err
    assert "Net4" in text_of("second.md")


def test_a_copied_project_writes_its_own_saved_exports(cli, server):
    cli.ok("run", papers(1, "old/in.jsonl"), "-w", "old/w", *server.flags)
    cli.ok("export", "old/t.md", "-w", "old/w", "--save")
    shutil.copytree("old", "new", ignore=shutil.ignore_patterns("*.md"))
    papers(2, "new/in.jsonl")
    cli.ok("refresh", "-w", "new/w")
    assert "Net1" in text_of("new/t.md")
    assert "Net1" not in text_of("old/t.md")


def test_references_in_an_input_folder_are_not_read_back(cli, server):
    write_rows("in/a.jsonl", [{"title": "A title", "abstract": abstract(1)}])
    cli.ok("run", "in", *server.flags)
    cli.ok("export", "in/refs.bib", "--save")
    assert "1 paper: 1 ok" in cli.ok("refresh").err
