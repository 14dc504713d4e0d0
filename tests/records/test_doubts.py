import json
import math
import re
from pathlib import Path

import pytest

import extractor
from extractor.llm.confidence import log_probabilities
from tests.helpers import papers, read_rows, records, write_rows
from tests.scripted import abstract, answer_to, completion, error, unsure
from tests.sheets import Sheet, editing

TINT = "00FFF1C2"


def doubts_for(cli, server, text, **changes):
    server.replies(completion(answer_to(text) | changes))
    cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": text}]), *server.flags)
    return records()["a"]["doubts"]


def gain(**changes):
    return [answer_to(abstract(0))["reported_gains"][0] | changes]


@pytest.mark.parametrize(
    ("text", "changes", "path", "reason"),
    [
        (abstract(0), {"method_name": "Made-Up"}, "method_name", "'Made-Up' was dropped"),
        (abstract(0) + " It is 3x faster.", {}, "reported_gains", "no row has 3x"),
        (abstract(0).replace("improves", "degrades"), {}, "reported_gains.0", "beside 'degr"),
        (abstract(0), {"reported_gains": gain(metric="parsing")}, "reported_gains.0", "another"),
        (abstract(0), {"reported_gains": gain(benchmarks=[])}, "reported_gains.0", "names Bench0"),
    ],
)
def test_checks_in_code(cli, server, text, changes, path, reason):
    assert reason in doubts_for(cli, server, text, **changes)[path]


def test_a_plain_right_answer_is_in_no_doubt(cli, server):
    scores = [{"figure": "60%", "metric": "F1", "benchmarks": ["Bench0"]}]
    assert doubts_for(cli, server, abstract(0), reported_scores=scores) == {}


def test_token_probabilities_follow_their_row_past_one_that_is_dropped(cli, server):
    answer = answer_to(abstract(0))
    answer["reported_gains"][:0] = gain(figure="99%", direction="worse")
    server.replies(unsure(answer, '"Net0"', '"better"'))
    cli.ok("run", papers(1), *server.flags)
    [line] = read_rows("extracted/cache.jsonl")
    assert line["confidence"] == {"method_name": 0.3, "reported_gains.1.direction": 0.3}
    doubts = records()["p0"]["doubts"]
    assert "low confidence" in doubts["method_name"]
    assert "better or worse" in doubts["reported_gains.0"]


def test_a_token_that_closes_a_key_counts_for_its_value():
    tokens = [{"token": text, "logprob": -1.0} for text in ('{"', "task", '":"')]
    choice = {"logprobs": {"content": [*tokens, {"token": 'QA"}', "logprob": 0}]}}
    assert log_probabilities(choice) == {("task",): pytest.approx(-1)}


@pytest.mark.parametrize(
    "tokens",
    [
        None,
        "?",
        [{}],
        [{"token": '{"a":]]]', "logprob": -1}],
        [{"token": "{", "logprob": math.nan}],
    ],
)
def test_odd_token_probabilities_cost_nothing(cli, server, tokens):
    reply = completion(answer_to(abstract(0)))
    reply["choices"][0]["logprobs"] = {"content": tokens}
    server.replies(reply)
    cli.ok("run", papers(1), *server.flags)
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [400, 403])
def test_a_server_that_refuses_them_is_asked_once(cli, server, status):
    message = "You are not allowed to request logprobs from this model"
    server.script = lambda body: error(status, message) if "logprobs" in body else None
    cli.ok("run", papers(3), *server.flags)
    assert ["temperature" in body for body in server.requests] == [True] * 4


def test_doubts_show_everywhere_until_a_person_corrects_the_value(cli, server):
    sure = answer_to(abstract(1)) | {"reported_scores": []}
    texts = [abstract(n).replace(f", and reaches {n + 60}% F1", "") for n in range(2)]
    server.replies(unsure(answer_to(texts[0]), '"Net0"', '"better"'), completion(sure))
    rows = [{"id": f"p{n}", "abstract": text} for n, text in enumerate(texts)]
    assert "in doubt: 2" in cli.ok("run", write_rows("in.jsonl", rows), *server.flags).err

    table, results = Sheet(), Sheet("Results")
    assert table["p0", "Doubts"].value.count(": low confidence") == 2
    cells = [table["p0", "Method"], results["p0", "Value"], table["p1", "Method"]]
    assert [cell.fill.fgColor.rgb == TINT for cell in cells] == [True, True, False]
    for name in ("papers", "results"):
        assert [r["ID"] for r in extractor.table(name, extractor.Filter(doubtful=True))] == ["p0"]
    page = Path("extracted/report.html").read_text(encoding="utf-8")
    shown = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["papers"]
    assert [list(paper["doubts"]) for paper in shown] == [
        ["fields.method_name", "fields.reported_gains"],
        [],
    ]
    assert "Cells still in doubt: 2." in cli.ok("export", "t.tex").err

    with editing() as table:
        table["p0", "Method"] = "Net"
        table.other("Results")["p0", "Direction"] = "worse"
    assert "confirmed: 2" in cli.ok("refresh").err
    assert (records()["p0"]["doubts"], Sheet()["p0", "Method"].fill.fill_type) == ({}, None)


def test_a_server_that_fails_on_probabilities_is_used_without_and_that_is_said(
    cli, server, no_backoff
):
    server.script = lambda body: error(500, "Internal error") if "logprobs" in body else None
    ran = cli.ok("run", papers(3), *server.flags)
    assert ran.err.count("no token probabilities") == 1
    assert "no token probabilities" in Sheet("Matrix").headers[-1]
    assert "no token probabilities" in Path("extracted/report.html").read_text(encoding="utf-8")


def test_json_in_the_thinking_does_not_hide_the_answers_probabilities(cli, server):
    reply = unsure(answer_to(abstract(0)), '"Net0"', p=0.1)
    reply["choices"][0]["logprobs"]["content"].insert(
        0, {"token": 'Say {"task": "x"}. ', "logprob": 0}
    )
    server.replies(reply)
    assert "no token probabilities" not in cli.ok("run", papers(1), *server.flags).err
    assert "method_name" in records()["p0"]["doubts"]
