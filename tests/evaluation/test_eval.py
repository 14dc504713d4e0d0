from pathlib import Path

import pytest

from extractor.evaluation.labels import Labels
from extractor.evaluation.scoring import Scores
from tests.helpers import write_rows
from tests.scripted import abstract


def labelled(n, **changes):
    gain = {
        "figure": f"{n + 1}.5%",
        "value": n + 1.5,
        "unit": "percent",
        "benchmarks": [f"Bench{n}"],
    }
    labels = {
        "task": [f"topic {n} parsing"],
        "kind": ["method"],
        "method": [f"Net{n}"],
        "benchmarks": [{"names": [f"Bench{n}"], "role": "used"}],
        "gains": [gain],
    }
    return {"id": f"e{n}", "abstract": abstract(n), "labels": labels | changes}


def test_eval_scores_lists_misses_and_caches(cli, server):
    write_rows("dev.jsonl", [labelled(0), labelled(1, method=[], gains=[])])
    ran = cli("eval", "dev.jsonl", "--misses", *server.flags)
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert {"method 0.500 0.500 0.500", "gains 0.500 1.000 0.667", "headline 0.792"} <= set(lines)
    assert "e1 method: found ['Net1'], expected ['(none)']" in lines
    assert "cost $0.0004" in cli("eval", "dev.jsonl", *server.flags).out
    assert (len(server.requests), Path("extracted/records.jsonl").exists()) == (2, False)


def test_bad_labels_are_named_before_any_request(cli, server):
    write_rows("dev.jsonl", [labelled(0), {"abstract": "x", "labels": {"task": ["t"]}}])
    ran = cli("eval", "dev.jsonl", *server.flags)
    assert (ran.code, server.requests, "line 2" in ran.err) == (2, [], True)


def test_accepted_wordings_count_and_no_answer_is_not_a_right_none():
    labels = {"task": ["question answering"], "kind": ["theory"], "method": ["LF", "Long Form"]}
    scores = Scores()
    scores.add(
        "a", Labels(**labels), {"task": "open question answering", "method_name": "Long-Form (L)"}
    )
    scores.add("b", Labels(**labels | {"method": []}), {})
    assert (scores.tallies["task"].right, scores.tallies["method"].right) == (1, 1)


@pytest.mark.parametrize(
    ("change", "is_right"),
    [
        ({}, True),
        ({"metric": None, "baseline": None}, True),
        ({"metric": "top-1 accuracy"}, True),
        ({"metric": "latency"}, False),
        ({"baseline": "NewNet"}, False),
        ({"direction": "worse"}, False),
        ({"benchmarks": []}, False),
        ({"unit": "points"}, False),
    ],
)
def test_a_result_row_is_right_only_if_nothing_in_it_misleads(change, is_right):
    labels = labelled(0)["labels"]
    [gain] = labels["gains"]
    gain |= {"metric": "accuracy", "baseline": "OldNet", "direction": "better"}
    scores = Scores()
    scores.add("a", Labels(**labels), {"reported_gains": [gain | change]})
    assert scores.tallies["result rows"].right == is_right
