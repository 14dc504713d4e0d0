"""A figure's setting, from the answer to the paper; and upgrades that change our prompt."""

import shutil
from pathlib import Path

import pytest

import extractor
from extractor.schema import prompt
from tests.helpers import ROOT, papers, records, write_rows
from tests.scripted import abstract, answer_to, completion
from tests.sheets import editing

TEXT = abstract(0).replace("On Bench0", "On Bench0 with ResNet-50")


def run_with(cli, server, setting, text=TEXT):
    answer = answer_to(abstract(0))
    answer["reported_gains"][0]["setting"] = setting
    server.replies(completion(answer))
    cli.ok("run", write_rows("a.jsonl", [{"id": "a", "abstract": text}]), *server.flags)


def test_a_setting_is_asked_for_in_the_same_request_and_shown_with_its_figure(cli, server):
    run_with(cli, server, "ResNet-50")
    [request] = server.requests
    assert (
        "setting"
        in request["response_format"]["json_schema"]["schema"]["$defs"]["Gain"]["required"]
    )
    assert TEXT[slice(*records()["a"]["evidence"]["reported_gains.0.setting"])] == "ResNet-50"
    assert extractor.table()[0]["Reported gains"].endswith("[ResNet-50]")
    assert extractor.table("matrix")[0]["Bench0"].endswith("[ResNet-50]")
    assert "ResNet-50" in cli.ok("export", "-", "--format", "tex", "--table", "matrix").out
    [row] = extractor.table("results", extractor.Filter(where="Setting=ResNet-50"))
    assert row["Value"] == 1.5


def test_an_invented_setting_is_dropped_and_one_can_be_typed(cli, server):
    run_with(cli, server, "ViT-L")
    assert extractor.table("results")[0]["Setting"] is None
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Setting"] = "5-shot"
    assert extractor.table("matrix")[0]["Bench0"].endswith("[5-shot]")


def test_a_setting_from_another_sentence_is_dropped(cli, server):
    run_with(cli, server, "ViT-L", f"Others use ViT-L. {TEXT}")
    assert extractor.table("results")[0]["Setting"] is None
    assert records()["a"]["dropped"][0]["reason"] == "not in its figure's sentence"


@pytest.mark.parametrize("command", ["run", "refresh"])
def test_answers_from_before_settings_stand_and_the_run_says_how_to_ask_again(cli, command):
    shutil.copytree(ROOT / "tests/workspaces/format-2/every-edit", ".", dirs_exist_ok=True)
    cache = Path("extracted/cache.jsonl").read_bytes()
    assert "extractor run --ask-again" in cli.ok(command).err
    assert "only in the workbook" not in cli.ok("changes").out  # an edit is no new answer
    assert Path("extracted/cache.jsonl").read_bytes() == cache
    assert not any(record["out_of_date"] for record in records().values())


def test_no_later_change_of_our_prompt_makes_an_answer_due(cli, server, started, monkeypatch):
    shipped = prompt.shipped_prompt
    monkeypatch.setattr(prompt, "shipped_prompt", lambda name: f"{shipped(name)} Be brief.")
    assert "earlier release's prompt: 4" in cli.ok("run", papers(5)).err
    cli.ok("refresh")
    assert len(server.requests) == 5

    assert "earlier release's prompt: 1" in cli.ok("run", "--ask-again", "--limit", 3).err
    assert "earlier release" not in cli.ok("run", "--ask-again").err
    assert len(server.requests) == 9
