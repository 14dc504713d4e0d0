"""One rule says which answer a paper has, whoever asks."""

import asyncio
import shutil
from pathlib import Path

import pytest
from pydantic import Field

import extractor
from extractor import Listener, Options, PaperFields, Phrase
from tests.helpers import papers, records, statuses, write, write_rows
from tests.scripted import MODEL, abstract, answer_to, asked, completion
from tests.sheets import editing


def answering(server, **fields):
    server.script = lambda body: completion(answer_to(asked(body)) | fields)


def test_a_refresh_finishes_what_a_limit_left_under_another_schema(cli, server, started):
    answering(server, system="OldNet")
    schema = write("s.yaml", "fields:\n  system: name")
    assert cli("run", "--schema", schema, "--limit", 1).code == 1
    cli.ok("refresh")
    assert statuses() == ["ok"] * 4


def test_an_answer_that_eval_got_from_another_model_stays_out_of_the_table(cli, server, started):
    labels = {"task": ["parsing"], "kind": ["method"]}
    write_rows("dev.jsonl", [{"abstract": abstract(4), "labels": labels}])
    cli.ok("eval", "dev.jsonl", "--model", "weak")
    papers(5)
    cli.ok("refresh")
    assert records()["p4"]["model"] == MODEL


def test_a_model_that_was_interrupted_before_its_first_answer_is_not_remembered(
    cli, server, started
):
    class Impatient(Listener):
        def should_stop(self):
            return len(server.requests) > 4

    server.script = lambda body: asyncio.sleep(600)
    with pytest.raises(KeyboardInterrupt):
        extractor.run(options=Options(model="dear"), listener=Impatient())
    assert "Papers to extract: 0" in cli.ok("run", "--dry-run").out


def test_notes_do_not_become_a_later_schemas_field(cli, server, started):
    with editing() as sheet:
        sheet["p0", "Hardware"] = "my note"
    cli.ok("run")
    answering(server, hardware="OldNet")
    cli.ok("run", "--schema", write("s.yaml", "extends: paper\nfields:\n  hardware: name"))
    row = extractor.table()[0]
    assert row["Hardware"] == "OldNet"
    assert row["Hardware (yours)"] == "my note"


def test_rewording_a_description_keeps_the_tables_and_the_edits(cli, started):
    class Reworded(PaperFields):
        task: Phrase | None = Field(description="The problem, in a few words")

    with editing() as sheet:
        sheet["p0", "Method"] = "Mine"
    assert extractor.run(options=Options(schema=Reworded)).is_complete
    assert extractor.table("matrix")[0]["Method"] == "Mine (edited)"


def test_own_fields_may_have_the_names_of_details(cli, server):
    answering(server, title="Field", year="Field")
    schema = write("s.yaml", "fields:\n  title: text\n  year: text")
    cli.ok("run", papers(1), "--schema", schema, *server.flags)
    with editing() as sheet:
        sheet["p0", "Title (extracted)"] = "typed field"
        sheet["p0", "Year"] = 2020
    cli.ok("run")
    record = records()["p0"]
    assert record["fields"] == {"title": "typed field", "year": "Field"}
    assert (record["title"], record["year"]) == ("", 2020)


def test_a_number_that_the_abstract_lacks_is_dropped(cli, server):
    answering(server, found=60, invented=61)
    schema = write("s.yaml", "fields:\n  found: number\n  invented: number")
    cli.ok("run", papers(1), "--schema", schema, *server.flags)
    assert records()["p0"]["fields"] == {"found": 60, "invented": None}


def test_a_moved_project_knows_its_inputs(cli, server, monkeypatch):
    write("old/in.csv", f'abstract\n"{abstract(1)}"')
    cli.ok("run", "old/in.csv", "-w", "old/extracted", *server.flags)
    monkeypatch.chdir(Path("old").rename("new"))
    assert "is an input" in cli("export", "in.csv").err
    assert "papers removed: 1" in cli.ok("forget", "in.csv").err


def test_a_copy_with_its_workspace_deep_inside_reads_its_own_files_once_allowed(cli, server):
    cli.ok("run", papers(1, "old/in.jsonl"), "-w", "old/out/extracted", *server.flags)
    shutil.copytree("old", "new")
    papers(2, "new/in.jsonl")
    assert "extractor allow -w new/out/extracted" in cli("refresh", "-w", "new/out/extracted").err
    cli.ok("allow", "-w", "new/out/extracted")
    assert "1 new" in cli.ok("refresh", "-w", "new/out/extracted").err
