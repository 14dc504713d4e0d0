"""Which cells code takes, with the shipped weights."""

import pytest

from extractor.grid import Grid, PaperTables, Usage
from extractor.own_results.decide import Decider
from extractor.own_results.linear import shipped_models
from extractor.own_results.paper_facts import PaperFacts
from extractor.records.table_results import result_in

ABSTRACT = "We propose TideLoom, a graph model. TideLoom outperforms earlier models."
USAGE = {"tideloom": Usage(times=30, proposed=2, ours=3, winning=3, concluding=1)}
COMPARES = "Comparison with state-of-the-art methods."


def results(text, caption=COMPARES, header_rows=1):
    cells = [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]
    edges = list(range(len(cells[0]) + 1))
    grid = Grid("2", 5, caption, cells, header_rows, column_edges=edges, section="Main results")
    tables = PaperTables([grid], USAGE)
    facts = PaperFacts("TideLoom: Graphs for Tides", ABSTRACT, tables, shipped_models())
    found = (result_in(tables, choice).values for choice in Decider(facts).choices())
    return [
        (each["figure"], *each["benchmarks"], each["metric"], each["setting"]) for each in found
    ]


def test_own_rows_and_scores_but_no_rival_cost_or_part_taken_out():
    table = """
        Method            | Params | FLOPs (G) | Size | Top-1 (%)
        OldNet [3]        | 25M    | 4.1       | 224  | 76.2
        SandNet [7]       | 29M    | 4.5       | 224  | 81.3
        TideLoom w/o maps | 22M    | 4.2       | 224  | 80.0
        TideLoom-T        | 22M    | 4.2       | 224  | 82.0
        TideLoom-B        | 88M    | 47.0      | 384  | 84.50
    """
    assert results(table, "Comparison with state-of-the-art models on ImageNet.") == [
        ("82.0", "ImageNet", "Top-1", "TideLoom-T, Size 224"),
        ("84.50", "ImageNet", "Top-1", "TideLoom-B, Size 384"),
    ]


def test_methods_as_columns():
    table = """
        Dataset | OldNet [3] | SandNet [7] | TideLoom (ours)
        GSM8K   | 41.0       | 44.2        | 47.9
        MMLU    | 60.1       | 61.0        | 63.3
    """
    assert [row[:2] for row in results(table)] == [("47.9", "GSM8K"), ("63.3", "MMLU")]


def test_a_spread_is_no_score_and_an_average_is_no_benchmarks_own():
    table = """
        Method      | GSM8K | GSM8K | MMLU | MMLU | Avg.
        Method      | mean  | std   | mean | std  | Avg.
        OldNet [3]  | 41.0  | 0.4   | 60.1 | 0.3  | 50.6
        SandNet [7] | 44.2  | 0.2   | 61.0 | 0.5  | 52.6
        TideLoom    | 47.9  | 0.3   | 63.3 | 0.1  | 55.6
    """
    found = [row[:2] for row in results(table, header_rows=2)]
    assert found == [("47.9", "GSM8K"), ("63.3", "MMLU"), ("55.6", "Average")]


def test_a_header_may_name_a_part_of_the_benchmark_or_a_base_model():
    table = """
        Method      | Llama-3-8B | Llama-3-8B
        Method      | 4K         | 64K
        OldNet [3]  | 81.0       | 60.1
        SandNet [7] | 84.2       | 61.0
        TideLoom    | 87.9       | 63.3
    """
    assert results(table, "Comparison of accuracy with other methods on RULER.", header_rows=2) == [
        ("87.9", "RULER (4K)", "accuracy", "Llama-3-8B"),
        ("63.3", "RULER (64K)", "accuracy", "Llama-3-8B"),
    ]


def test_what_a_model_was_trained_on_is_not_its_benchmark():
    table = """
        Method      | Pretrain | Top-1
        OldNet [3]  | ImageNet | 76.2
        SandNet [7] | ImageNet | 81.3
        TideLoom    | ImageNet | 82.0 ± 0.2 (+0.7)
    """
    found = results(table, "Comparison with previous work on CIFAR-100.")
    assert [row[:3] for row in found] == [("82.0", "CIFAR-100", "Top-1")]


def test_groups_of_rows_may_be_benchmarks_known_or_not():
    table = """
        Dataset  | Method     | 5-Shot Accuracy
        GSM8K    | OldNet [3] | 41.0
        GSM8K    | TideLoom   | 47.9
        LedgerQA | OldNet [3] | 60.1
        LedgerQA | TideLoom   | 63.3
    """
    assert [row[:2] for row in results(table)] == [("47.9", "GSM8K"), ("63.3", "LedgerQA")]


def test_a_benchmarks_abbreviation_is_no_metric():
    table = """
        Method      | PQ   | HS
        OldNet [3]  | 76.2 | 60.1
        SandNet [7] | 78.3 | 61.0
        TideLoom    | 79.0 | 63.3
    """
    found = results(table, "Comparison of accuracy on PIQA (PQ) and HellaSwag (HS).")
    assert [row[1:3] for row in found] == [("PIQA", "accuracy"), ("HellaSwag", "accuracy")]


def test_an_arrow_is_kept_for_a_metric_that_is_not_known():
    table = """
        Method     | GSM8K   | GSM8K | MMLU    | MMLU
        Method     | Drift ↓ | PPL ↓ | Drift ↓ | PPL ↓
        OldNet [3] | 6.25    | 7.12  | 7.45    | 8.16
        TideLoom   | 5.01    | 6.32  | 6.53    | 7.92
    """
    assert [row[2] for row in results(table, header_rows=2)] == ["Drift ↓", "PPL"] * 2


@pytest.mark.parametrize("caption", ["Ablation study on GSM8K.", "Effect of each component."])
def test_an_ablation_gives_nothing(caption):
    table = """
        Variant           | Accuracy
        TideLoom          | 47.9
        TideLoom w/o maps | 44.0
        TideLoom w/o tide | 45.1
    """
    assert results(table, caption) == []
