"""Papers' scores side by side."""

import csv
import shlex
from pathlib import Path

import pytest

import extractor
from extractor import Filter
from extractor.tables.aliases import Aliases
from extractor.tables.metrics import is_asked_for, metric_called
from tests.helpers import ROOT, write, write_rows
from tests.reviews import reviewing
from tests.scripted import abstract, answer_to, asked, completion, unsure
from tests.sheets import Sheet, editing

# Each is a figure, its metric, its benchmarks and its setting.
SCORES = {
    0: [
        ("83.0%", "Top-1 Acc.", ["ImageNet"], "Small"),
        ("85.25%", "Top-1 Acc.", ["ImageNet"], "Large"),
        ("97.5%", "top-5 accuracy", ["ImageNet"], "Large"),
        ("51.1", "box AP", ["COCO"], "Small"),
    ],
    1: [("84.1%", "top-1 accuracy", ["ImageNet-1K"], None), ("49.7", "APbox", ["COCO"], None)],
    2: [("21.5%", "top-1 error", ["ImageNet"], None), ("44.4", "mask AP", ["COCO"], None)],
    3: [("19.9%", "top-1 err.", ["ImageNet"], None)],
    4: [("0.86", "accuracy", ["ImageNet"], None)],
}


def text_of(number, scores):
    said = (
        f"{setting or 'It'} has {figure} {metric} on {' and '.join(benchmarks)}."
        for figure, metric, benchmarks, setting in scores
    )
    return " ".join([f"We propose Net{number} for topic {number} parsing.", *said])


def run_on(cli, server, scores, more=None, doubted=()):
    texts = {text_of(n, own) + (more or {}).get(n, ""): own for n, own in scores.items()}

    def answer(body):
        own = next(own for text, own in texts.items() if text in asked(body))
        names = ("figure", "metric", "benchmarks", "setting")
        rows = [dict(zip(names, score, strict=True)) for score in own]
        return unsure(answer_to(asked(body)) | {"reported_scores": rows}, *doubted)

    server.script = answer
    rows = [{"id": f"p{n}", "abstract": text} for n, text in zip(scores, texts, strict=True)]
    cli.ok("run", write_rows("papers.jsonl", rows), *server.flags)


@pytest.fixture
def ranked(cli, server):
    run_on(cli, server, SCORES, doubted=['"83.0%"', '"84.1%"', '"44.4"'])


def board(columns=None, **only):
    rows = extractor.table("leaderboard", Filter(**only), columns=columns)
    return [[cell for header, cell in row.items() if header not in _ABOUT] for row in rows]


_ABOUT = ("ID", "Source", "Doubts")


def test_each_paper_has_its_best_setting_in_the_order_of_the_first_column(ranked):
    [first, *_] = extractor.table("leaderboard", Filter(benchmark="ImageNet", metric="top-1"))
    assert list(first) == [
        *("Method", "Setting", "ImageNet top-1 accuracy", "ImageNet top-1 error"),
        *("ImageNet accuracy (0–1)", "Source", "ID", "Doubts"),
    ]
    assert board(benchmark="ImageNet", metric="top-1") == [
        ["Net0", "Large", 85.25, None, None],
        ["Net1", None, 84.1, None, None],
        ["Net3", None, None, 19.9, None],
        ["Net2", None, None, 21.5, None],
        ["Net4", None, None, None, 0.86],
    ]


def test_a_row_never_mixes_settings(ranked):
    columns = "Method,Setting,ImageNet top-1 accuracy,COCO box AP"
    assert board(columns) == [["Net0", "Large", 85.25, None], ["Net1", None, 84.1, 49.7]]
    assert board("Method,Setting,COCO box AP") == [["Net0", "Small", 51.1], ["Net1", None, 49.7]]
    assert board(columns, all_settings=True)[2] == ["Net0", "Small", 83.0, 51.1]
    assert board(benchmark="COCO") == [["Net0", "Small", 51.1], ["Net1", None, 49.7]]
    assert board(where="Setting~small") == [["Net0", "Small", 83.0, 51.1]]


def test_an_export_names_the_papers_that_it_leaves_out(cli, ranked):
    ran = cli.ok("export", "t.md", "--table", "leaderboard", "--benchmark", "COCO")
    assert "in other columns: Net2." in ran.err


def test_two_numbers_under_one_setting_are_two_rows(cli, server):
    scores = [("70.5", "F1", ["Tides"], None), ("60.5", "F1", ["Tides"], None)]
    run_on(cli, server, {0: [*scores, ("30.5", "F1", ["Waves"], None)]})
    assert [row[2:] for row in board(all_settings=True)] == [
        [70.5, None],
        [60.5, None],
        [None, 30.5],
    ]


def test_averages_bounds_and_gains_are_not_ranked(cli, server):
    text = (
        abstract(1)
        + " It has an average F1 of 70.5 across Tides and Waves, and over 80% F1 on Tides."
    )
    scores = [
        {"figure": "70.5", "metric": "F1", "benchmarks": ["Tides", "Waves"]},
        {"figure": "80%", "metric": "F1", "benchmarks": ["Tides"]},
    ]
    server.script = lambda body: completion(answer_to(text) | {"reported_scores": scores})
    cli.ok("run", write("a.txt", text), *server.flags)
    assert (len(extractor.table("results")), extractor.table("leaderboard")) == (3, [])


@pytest.mark.parametrize(
    ("spellings", "is_lower_better"),
    [
        (
            [
                "Top-1 Acc.",
                "top-1 accuracy (%)",
                "Top1",
                "Accuracy (Top-1)",
                "accuracy",
                "Val acc.",
            ],
            False,
        ),
        (["top-1 err.", "error rate", "Top-1 Error (%)"], True),
        (["APbox", "box AP", "AP^b", "bbox mAP"], False),
        (["AP50", "mAP@0.5", "AP@50"], False),
        (["PPL", "perplexity"], True),
        (["WER", "word error rate"], True),
        (["F1", "F-1 score"], False),
        (["WER", "wer"], True),
        (["real-time accuracy"], False),
        *(([name], True) for name in ("latency (ms)", "Chamfer distance", "gFID", "bits per byte")),
    ],
)
def test_spellings_of_one_metric(spellings, is_lower_better):
    metrics = [metric_called(spelling, Aliases()) for spelling in spellings]
    assert {metric[2:] for metric in metrics} == {(metrics[0].key, is_lower_better)}


def test_metrics_that_differ():
    names = "top-1|top-5|error|box AP|mask AP|AP|AP50|AP75|pass@1|pass@10|chrF|chrF++|精度|速度"
    names += "|mAP@5|mAP@0.5:0.95|mean accuracy|overall accuracy"
    assert len({metric_called(name, Aliases()).key for name in names.split("|")}) == 18


@pytest.mark.parametrize(
    ("wanted", "metric"), [("pass", "pass@1"), ("BLEU", "BLEU-4"), ("IoU", "mean IoU")]
)
def test_a_metric_is_found_by_a_word_of_it(wanted, metric):
    assert is_asked_for(metric_called(metric, Aliases()), wanted)


def test_an_alias_keeps_the_way_that_is_better_unless_it_has_an_arrow():
    aliases = Aliases("[metrics]\nCD = Chamfer\nSpread ↑ = edit distance")
    assert metric_called("Chamfer", aliases).is_lower_better
    assert not metric_called("edit distance", aliases).is_lower_better


@pytest.mark.parametrize(
    ("metrics", "figures"),
    [(["FID", "FID"], ["12.5", "0.9"]), (["Drift", "Drift ↓"], ["5.5", "3.5"])],
)
def test_the_lowest_comes_first_where_lower_is_better(cli, server, metrics, figures):
    run_on(cli, server, {n: [(figures[n], metrics[n], ["Tides"], None)] for n in range(2)})
    assert board() == [["Net1", None, float(figures[1])], ["Net0", None, float(figures[0])]]


def test_the_matrix_shows_the_best_of_negative_scores(cli, server):
    run_on(cli, server, {0: [(n, "return", ["Tides"], None) for n in ("-20.5", "-5.5")]})
    assert Sheet("Matrix")["p0", "Tides"].value.startswith("-5.5")


def test_your_own_figure_with_no_metric_pushes_no_paper_out(cli, server):
    run_on(cli, server, {0: [("70.5", "F1", ["Tides"], None)]})
    write("extracted/ours.csv", "Method,Benchmark,Value\nMine,Tides,1.5e-3")
    assert board() == [["Net0", None, 70.5, None], ["Mine", None, None, 0.0015]]


def test_an_alias_merges_metrics_and_can_say_which_way_is_better(cli, ranked):
    write("extracted/aliases.txt", "[metrics]\nMisses ↓ = *AP*")
    [best, *_] = extractor.table("leaderboard", Filter(benchmark="COCO", metric="Misses"))
    assert (best["Method"], best["COCO Misses"]) == ("Net2", 44.4)


def test_every_format_has_the_papers_own_digits(cli, ranked):
    flags = ["--table", "leaderboard", "--metric", "top-1 accuracy", "--all-settings"]
    for name in ("t.csv", "t.md", "t.xlsx", "t.tex"):
        cli.ok("export", name, *flags)
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        assert [row[2] for row in csv.reader(file)][1:4] == ["85.25", "84.1", "83.0"]
    assert "| Net0 | Small | 83.0 |" in Path("t.md").read_text(encoding="utf-8")
    cell = Sheet("Leaderboard", "t.xlsx").sheet["C4"]
    assert (cell.value, cell.number_format, cell.fill.fgColor.rgb) == (83, "0.0", "00FFF1C2")
    latex = Path("t.tex").read_text(encoding="utf-8")
    assert r"& 83.0\hphantom{0} &" in latex
    assert "under its own protocol" in latex


def test_an_export_says_how_to_review_just_its_doubts(cli, ranked):
    ran = cli.ok("export", "t.tex", "--table", "leaderboard", "--metric", "top-1 accuracy")
    count, _, command = ran.err.splitlines()[1].partition(" To check them: extractor ")
    assert count == "Cells still in doubt: 1."

    with reviewing(*shlex.split(command)[1:]) as review:
        assert '{"papers":[["p1",1]]}' in review.request("/").text
        assert review.change("p1")["open"] == ["reported_scores.0"]


def test_the_sheet_and_a_saved_export_follow_an_edit(cli, ranked):
    cli.ok("export", "t.md", "--table", "leaderboard", "--benchmark", "COCO", "--save")
    with editing("Results") as sheet:
        sheet[sheet.find(Value=49.7), "Value"] = 59.7
    cli.ok("refresh")
    assert "| Net1 |  | 59.7 |" in Path("t.md").read_text(encoding="utf-8").splitlines()[2]
    assert Sheet("Leaderboard")["p1", "COCO box AP"].value == 59.7


@pytest.mark.parametrize(
    ("comma", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")]
)
def test_your_own_method_is_a_row(cli, ranked, comma, encoding):
    text = "Method,Setting,Benchmark,Metric,Value\r\n"
    text += "Näss,Base,imagenet-1k,Top-1,84.50 ± 0.1\r\nNäss,,COCO,AP,\r\n"
    Path("extracted/ours.csv").write_bytes(text.replace(",", comma).encode(encoding))
    flags = ["--table", "leaderboard", "--metric", "top-1", "--cite"]
    lines = cli.ok("export", "-", "--format", "md", *flags).out.splitlines()
    assert lines[3].startswith("| Näss | Base | 84.50 |")
    assert "Wrote refs.bib; rows: 5." in cli.ok("export", "refs.bib", *flags).err
    assert len(board(where="Setting=Large")) == 1
    cli.ok("refresh")
    assert Sheet("Leaderboard").find(Method="Näss") == 3


def test_a_slip_in_your_own_figures_is_named(cli, ranked):
    write("extracted/ours.csv", "Method,Benchmark,Value\nMine,COCO,good")
    assert "ours.csv, line 2: type a number" in cli("export", "t.md", "--table", "leaderboard").err


def test_the_matrix_has_one_figure_in_a_cell(ranked):
    matrix = Sheet("Matrix")
    assert matrix["p0", "ImageNet"].value == "85.25% (Top-1 Acc.) [Large] (+2 more)"
    tinted = [name for name in ("p0", "p1") if matrix[name, "ImageNet"].fill.fill_type]
    assert tinted == ["p1"]
    assert "blank means not found" in matrix.headers[-1]


def test_a_hidden_setting_stays_out_of_the_reports_matrix_and_leaderboard(cli, ranked):
    with editing("Results") as sheet:
        cell = sheet[sheet.find(Value=49.7), "Setting"]
        cell.value = "unpublished run"
        sheet.sheet.column_dimensions[cell.column_letter].hidden = True
        papers = sheet.other("Papers")
        papers.sheet.column_dimensions[papers[2, "Reported scores"].column_letter].hidden = True
    cli.ok("refresh")
    assert "unpublished" not in Path("extracted/report.html").read_text(encoding="utf-8")


def test_results_on_a_benchmark_are_only_those(cli, ranked):
    assert {row["Benchmark"] for row in extractor.table("results", Filter(benchmark="COCO"))} == {
        "COCO"
    }
    flags = ["--table", "matrix", "--benchmark", "COCO"]
    assert "Shows 3 of 5 papers" in cli.ok("export", "-", "--format", "md", *flags).out


def test_new_is_what_the_latest_run_added(cli, server, ranked):
    assert len(extractor.table(only=Filter(new=True))) == 5
    run_on(cli, server, SCORES | {5: SCORES[3]})
    assert cli.ok("export", "-", "--format", "csv", "--new", "--columns", "ID").out.split() == [
        "ID",
        "p5",
    ]


def test_from_a_folder_of_pdfs(cli):
    cli("run", ROOT / "seeds" / "papers", "--limit", 0)
    [best, *others] = extractor.table("leaderboard", Filter(benchmark="LedgerQA"))
    assert len(others) == 3
    assert best["LedgerQA accuracy"] == max(row["LedgerQA accuracy"] for row in [best, *others])
    assert best["Source"].startswith("Table ")
