"""A column is a job of its own: adding or rewording one leaves every other cell alone."""

import json
from pathlib import Path

import pytest
from pydantic import Field

import extractor
from tests.helpers import (
    asking_as_formats_1_and_2_did,
    papers,
    read_rows,
    records,
    write,
    write_rows,
)
from tests.scripted import Server, abstract, answer_to, asked, completion, error, fields_in
from tests.sheets import Sheet, editing

RIVAL = ["add-column", "Main rival", "The method that it beats", "--type", "name"]
RELEVANT = ["add-column", "LLM?", "Is it about language models?", "--options", "yes,no,unsure"]
EXTENDED = "extends: paper\nfields:\n  main_rival: {type: name, description: What it beats}\n"
ONE_MORE = "  llm: {type: choice, options: [yes, no], description: About LLMs}\n"


def fickle(body, **values):
    """Knows the added columns, and would now get the built-in ones wrong."""
    known = answer_to(asked(body)) | {"task": "changed", "main_rival": "OldNet", "llm": "no"}
    return completion({name: (known | values)[name] for name in fields_in(body)})


@pytest.fixture
def answered(started, server):
    server.script = fickle
    server.requests.clear()


def requested(server):
    """The fields of each request since the last call."""
    names = [fields_in(body) for body in server.requests]
    server.requests.clear()
    return names


def cells(column):
    return [row[column] for row in extractor.table()]


def test_a_new_column_is_asked_for_alone_and_no_other_cell_changes(cli, server, answered):
    before = extractor.table()
    assert "OldNet" in cli.ok(*RIVAL).out
    assert requested(server) == [["main_rival"]] * 4
    assert extractor.table() == [row | {"Main rival": "OldNet"} for row in before]
    start, end = records()["p1"]["evidence"]["main_rival"]
    assert abstract(1)[start:end] == "OldNet"
    assert extractor.changes() == []
    cli.ok("run")
    assert requested(server) == []


def test_it_is_grounded_and_validated(cli, server, answered):
    server.script = lambda body: fickle(body, main_rival="NewNet", llm="perhaps")
    cli.ok(*RIVAL)
    assert (cells("Main rival"), cells("Dropped")) == ([None] * 4, ["NewNet"] * 4)
    assert cli(*RELEVANT).code == 1
    assert cells("LLM?") == [None] * 4


def test_rewording_asks_for_that_column_only_and_going_back_for_nothing(cli, server, answered):
    cli.ok(*RIVAL)
    cli.ok(*RELEVANT)
    requested(server)
    server.script = lambda body: fickle(body, llm="yes")
    assert "changed cells: 4" in cli.ok("add-column", "llm?", "Does it use an LLM?").err
    assert (requested(server), cells("LLM?")) == ([["llm"]] * 4, ["yes"] * 4)
    cli.ok(*RELEVANT)
    assert (requested(server), cells("LLM?")) == ([], ["no"] * 4)


def test_a_trial_takes_the_same_papers_each_time(cli, server, answered):
    for description in ("One way", "Another", "One way"):
        ran = cli("add-column", "Main rival", description, "--limit", 2)
        assert (ran.code, ran.out.count("OldNet")) == (1, 2)
    assert sorted(map(asked, server.requests)) == [abstract(0)] * 2 + [abstract(1)] * 2
    assert cells("Status") == ["ok"] * 2 + ["ok; Main rival not asked"] * 2
    cli.ok("add-column", "Main rival")
    assert (len(server.requests), cells("Status")) == (6, ["ok"] * 4)


def test_it_is_corrected_filtered_refreshed_removed_and_brought_back(cli, server, answered):
    cli.ok(*RELEVANT)
    with editing() as sheet:
        sheet["p2", "LLM?"] = "yes"
    requested(server)
    papers(5)
    assert "Extracted 1;" in cli.ok("refresh").err
    assert [names[0] for names in requested(server)] == ["task", "llm"]
    only = extractor.Filter(where="LLM?=yes")
    assert extractor.table("matrix", only, columns="ID,LLM?") == [{"ID": "p2", "LLM?": "yes"}]
    assert "LLM?" in cli.ok("export", "-", "--format", "md").out

    with editing() as sheet:
        sheet["p3", "LLM?"] = "unsure"
    cli.ok("remove-column", "LLM?")
    assert "LLM?" not in Sheet().headers
    assert "LLM? (removed)" in cli.ok("status").out
    cli.ok("add-column", "LLM?")
    assert [row["LLM?"] for row in Sheet().dicts()] == ["no", "no", "yes", "unsure", "no"]
    assert requested(server) == []


def test_notes_under_the_same_header_stay_the_users(cli, answered):
    with editing() as sheet:
        sheet["p0", "Main rival"] = "ask Ann"
    cli.ok(*RIVAL)
    cli.ok("refresh")
    row = Sheet().dicts()[0]
    assert (row["Main rival"], row["Main rival (yours)"]) == ("OldNet", "ask Ann")


def test_a_failure_keeps_the_other_fields_and_is_tried_again(cli, server, answered):
    refusal = completion(None, refusal="no")
    server.script = lambda body: refusal if asked(body) == abstract(1) else fickle(body)
    ran = cli(*RIVAL)
    assert ran.code == 1
    assert "p1: main_rival failed: the model refused" in ran.err
    row = extractor.table()[1]
    assert (row["Method"], row["Status"]) == (
        "Net1",
        "ok; Main rival failed: the model refused: no",
    )
    server.script = fickle
    requested(server)
    cli.ok("refresh")
    assert requested(server) == [["main_rival"]]


def test_a_column_keeps_a_model_of_its_own(cli, server, answered):
    with Server() as other:
        other.script = fickle
        cli.ok(*RIVAL, "--model", "other", "--base-url", other.url)
        cli.ok("add-column", "Main rival", "Reworded")
        papers(5)
        cli.ok("run", "papers.jsonl", "--model", "newer")
        assert [body["model"] for body in other.requests] == ["other"] * 9
    assert {names[0] for names in requested(server)} == {"task"}
    cli.ok("add-column", "Main rival", "--model", "default")
    assert [body["model"] for body in server.requests] == ["newer"] * 5


def test_a_mistyped_model_leaves_the_column_as_it_was(cli, server, answered):
    cli.ok(*RIVAL)
    server.script = lambda body: error(404, "model not found")
    assert cli(*RIVAL, "--model", "typo").code == 2
    cli.ok("run")


def test_a_trial_stays_one_until_it_is_filled_in(cli, server, answered):
    cli(*RIVAL, "--limit", 2)
    requested(server)
    papers(5)
    for command in ("refresh", "run"):
        cli.ok(command)
    cli.ok("remove-column", "Main rival")
    cli("add-column", "Main rival")
    assert [names[0] for names in requested(server)] == ["task"]
    assert cells("Main rival") == ["OldNet"] * 2 + [None] * 3

    cli.ok("add-column", "Main rival")
    papers(6)
    cli.ok("refresh")
    assert cells("Main rival") == ["OldNet"] * 6


def test_one_cap_and_one_limit_hold_for_all_the_jobs_of_a_run(cli, server, answered):
    cli.ok(*RIVAL)
    cli.ok(*RELEVANT)
    papers(40)
    requested(server)
    assert cli("refresh", "--limit", 2).code == 1
    assert len(server.requests) == 6
    assert len(set(map(asked, server.requests))) == 2

    each = read_rows("extracted/cache.jsonl")[0]["cost"]
    result = extractor.refresh(extractor.Options(max_cost=60 * each))
    assert 40 * each < result.spend.cost <= 60 * each


def test_a_dry_run_counts_the_column_alone_and_keeps_nothing(cli, server, answered):
    assert "Papers to extract: 4" in cli.ok(*RIVAL, "--dry-run").out
    assert "Main rival" not in extractor.table()[0]
    assert server.requests == []


def test_python_adds_lists_and_figures(server, answered):
    values = {"rivals": ["OldNet", "Nobody"], "column_1st_gain": {"figure": "1.5%"}}
    server.script = lambda body: fickle(body, **values)
    extractor.add_column("Rivals", "What it beats", type="name", many=True)
    first, *_ = extractor.add_column("1st gain", "The first gain", type="figure").records
    assert first["fields"]["rivals"] == ["OldNet"]
    assert first["fields"]["column_1st_gain"]["value"] == 1.5
    assert cells("1st gain") == ["up to 1.5%", None, None, None]
    extractor.remove_column("Rivals")
    assert "rivals" not in records()["p0"]["fields"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["add-column", "Method", "x"], "built in"),
        (["add-column", "method name", "x"], "built in"),
        (["add-column", "Year", "x"], "built in"),
        (["add-column", "?", "x"], "needs a letter"),
        (["add-column", "New"], "Describe what the column holds"),
        (["add-column", "New", "x", "--type", "word"], "--type is one of"),
        (["add-column", "New", "x", "--options", "yes"], "A choice takes"),
        (["remove-column", "New"], "No added column"),
    ],
)
def test_mistakes_are_named_before_any_request(cli, server, answered, arguments, complaint):
    ran = cli(*arguments)
    assert (ran.code, server.requests) == (2, [])
    assert complaint in ran.err


def test_a_field_added_to_a_file_is_asked_for_alone(cli, server, answered):
    cli.ok("run", "--schema", write("fields.yaml", EXTENDED))
    assert requested(server) == [["main_rival"]] * 4
    write("fields.yaml", EXTENDED + ONE_MORE)
    cli.ok("refresh")
    assert requested(server) == [["llm"]] * 4
    Path("fields.yaml").unlink()
    cli.ok("run")
    assert (requested(server), cells("Llm")) == ([], ["no"] * 4)
    assert "changed" not in cells("Task")


def test_answers_to_a_whole_extended_schema_are_not_paid_for_again(cli, server, answered):
    """Format 1 asked for such a file in one job, as a pydantic model still is."""

    class Whole(extractor.PaperFields):
        main_rival: extractor.Name | None = Field(description="What it beats")

    with asking_as_formats_1_and_2_did():
        extractor.run(options=extractor.Options(schema=Whole))
    settings = json.loads(Path("extracted/settings.json").read_bytes())
    settings["schema_file"] = str(Path(write("fields.yaml", EXTENDED + ONE_MORE)).resolve())
    write("extracted/settings.json", json.dumps(settings))
    requested(server)
    spent = extractor.status().spend.input_tokens

    cli.ok("run")
    assert requested(server) == [["llm"]] * 4
    assert (cells("Task"), cells("Main rival")) == (["changed"] * 4, ["OldNet"] * 4)
    assert extractor.status().spend.input_tokens == spent + 4000


def test_changed_cells_are_counted_and_listed_but_not_the_users(cli, server, answered):
    with editing() as sheet:
        sheet["p0", "Task"] = "mine"
        sheet["p1", "Method"] = "Mine"
    assert "changed cells: 3." in cli.ok("run", "--model", "newer").err
    assert "p1, Task\n  was: topic 1 parsing\n  now: changed" in cli.ok("changes").out

    revised = abstract(3).replace("4.5%", "4.6%")
    write_rows("papers.jsonl", [{"id": "p3", "abstract": revised}])
    cli.ok("refresh")
    [change] = extractor.changes()
    assert (change.id, change.column, change.is_revised) == ("p3", "Reported gains", True)
    assert ("4.5%" in change.old, "4.6%" in change.new) == (True, True)

    assert "changed cells" not in cli.ok("undo", "p0").err
    assert len(extractor.changes(all=True)) == 4


def test_a_name_that_differs_only_in_its_signs_does_not_reword_a_column(cli, server, started):
    server.script = lambda body: completion({"c": True})
    cli.ok("add-column", "C++", "Does it use C++?", "--type", "flag")
    ran = cli("add-column", "C#", "Does it use C#?", "--type", "flag")
    assert (ran.code, "other words" in ran.err, len(server.requests)) == (2, True, 8)
