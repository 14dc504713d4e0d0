"""A figure reads as its sentence puts it, and the sentence overrules a model where it is clear."""

import pytest

import extractor
from extractor.grounding import ground
from extractor.schema.tree import PAPER
from extractor.tables.wording import figure_in_full, figure_in_print
from tests.helpers import write_rows
from tests.scripted import abstract, answer_to, completion
from tests.sheets import editing


def answer_with(figure, metric, direction="better", tied=(), listed=()):
    gain = {"figure": figure, "metric": metric, "direction": direction, "benchmarks": list(tied)}
    benchmarks = [{"name": name, "role": "used"} for name in (*tied, *listed)]
    return {"benchmarks": benchmarks, "reported_gains": [gain | {"baseline": None}]}


def grounded(text, *claim, **more):
    fields = ground(answer_with(*claim, **more), text, PAPER).fields
    [figure] = fields["reported_gains"] + fields["reported_scores"]
    return figure


@pytest.mark.parametrize(
    ("text", "figure", "metric", "shown"),
    [
        ("It allows a 4× larger batch size.", "4×", "batch size", "4× larger batch size"),
        ("It has 52% fewer MACs.", "52%", "MACs", "52% fewer MACs"),
        ("It is 8% more accurate.", "8%", "accurate", "8% more accurate"),
        ("It is 8% more accurate.", "8%", "accuracy", "8% more accurate (accuracy)"),
        ("It is 2× and 3× smaller.", "2×", None, "2× smaller"),
        ("It is 3x faster at inference.", "3x", "inference", "3x faster (inference)"),
        ("It reduces the cost by up to 9%.", "9%", "cost", "up to 9% reduction in cost"),
        ("It gives a 9% cost reduction.", "9%", "cost reduction", "9% cost reduction"),
        ("It gives an acceleration of 3x.", "3x", "acceleration", "3x acceleration"),
        ("It cuts cost and improves F1 by 9%.", "9%", "F1", "9% better (F1)"),
        ("It gains 9% on lower layers.", "9%", None, "9% better"),
        ("It has a top-5 error of 2.251%.", "2.251%", "top-5 error", "2.251% (top-5 error)"),
        ("It fails in less than 20% of the cases.", "20%", None, "below 20%"),
        ("It has an accuracy gain of 2%.", "2%", "accuracy gain", "2% better (accuracy gain)"),
    ],
)
def test_the_papers_own_words(text, figure, metric, shown):
    assert figure_in_full(grounded(text, figure, metric)) == shown


@pytest.mark.parametrize(
    ("metric", "claimed", "direction"),
    [
        ("success rates", "better", "worse"),
        ("attack success rates", "better", "better"),
        ("latency", "worse", "better"),
        ("entropy", "worse", "worse"),
    ],
)
def test_lower_is_better_or_worse_by_the_metric(metric, claimed, direction):
    assert grounded(f"It has 60% lower {metric}.", "60%", metric, claimed)["direction"] == direction


@pytest.mark.parametrize(("metric", "direction"), [("FLOPs", "worse"), ("errors", "better")])
def test_more_of_a_cost_is_worse(metric, direction):
    assert grounded(f"It has 9% more {metric}.", "9%", metric)["direction"] == direction


@pytest.mark.parametrize(
    ("ending", "claimed", "ties"),
    [(", respectively", "AA", "AB"), (", respectively", "BA", "BA"), ("", "AA", "AA")],
)
def test_respectively_gives_each_figure_its_own_benchmark(ending, claimed, ties):
    answer = answer_with("", None, listed=["SetB", "SetA"])
    answer["reported_gains"] = [
        answer["reported_gains"][0] | {"figure": figure, "benchmarks": [f"Set{letter}"]}
        for figure, letter in zip(("3.5%", "5%"), claimed, strict=True)
    ]
    fields = ground(answer, f"It gains 3.5% and 5% on SetA and SetB{ending}.", PAPER).fields
    assert [gain["benchmarks"] for gain in fields["reported_gains"]] == [[f"Set{n}"] for n in ties]


def test_a_benchmark_inside_a_metric_is_tied_to_the_figure():
    text = "It raises the Harmbench attack success rate by 9%."
    figure = grounded(text, "9%", "Harmbench attack success rate", listed=["Harmbench"])
    assert figure["benchmarks"] == ["Harmbench"]
    assert figure["metric"] == "attack success rate"


def test_what_a_paper_does_without_is_no_benchmark():
    answer = answer_with("2%", None, tied=["COCO", "ImageNet-22k"])
    fields = ground(answer, "It gains 2% on COCO without ImageNet-22k.", PAPER).fields
    assert [entry["name"] for entry in fields["benchmarks"]] == ["COCO"]
    assert fields["reported_gains"][0]["benchmarks"] == ["COCO"]


def test_an_average_is_not_shown_as_each_benchmarks_own_figure():
    text = "It gains 2% on average over A1 and B1, and 5% on both C1 and D1."
    average = grounded(text, "2%", None, tied=["A1", "B1"])
    assert figure_in_full(average) == "2% better on average over A1, B1"
    assert figure_in_print(average, False) == "2% better, average of 2 benchmarks"
    assert not grounded(text, "5%", None, tied=["C1", "D1"])["average"]


def test_the_word_stays_through_an_edit_unless_it_may_no_longer_fit(cli, server):
    text = "We propose Net1. It has 52% fewer MACs on Bench1."
    answer = answer_with("52%", "MACs", tied=["Bench1"]) | {"reported_scores": []}
    server.replies(completion(answer_to(abstract(1)) | answer))
    cli.ok("run", write_rows("a.jsonl", [{"abstract": text}]), *server.flags)
    for header, typed, shown in [
        ("Value", 53, "53% fewer MACs"),
        ("Metric", "accuracy", "53% better (accuracy)"),
    ]:
        with editing("Results") as sheet:
            sheet[2, header] = typed
        cli.ok("refresh")
        assert extractor.table("matrix")[0]["Bench1"] == shown
