"""What users stored with a release opens whole, and nothing in it is paid for again.

The folders in workspaces/ were written by the release itself, and are never rewritten.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

import extractor
from extractor.files.stored import json_line, load_lines
from tests.helpers import ROOT, papers, read_rows, records, write, write_rows
from tests.scripted import abstract, fields_in
from tests.sheets import Sheet

STORED = ROOT / "tests" / "workspaces" / "format-1"


def restore(name, number=1):
    shutil.copytree(STORED.with_name(f"format-{number}") / name, ".", dirs_exist_ok=True)


def old_adapter():
    entry = zipfile.ZipInfo("x.npy")
    entry.create_system = 3  # as on Linux, so that the bytes are the same everywhere
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr(entry, "weights")


@pytest.mark.parametrize(
    ("flags", "key"),
    [
        ("--model gpt-6-luna", "db1c93c9703f203feb3a00d2"),
        ("--model m --base-url http://localhost:8000/v1", "96c71cbc839d422c5c10e1e9"),
        ("--model gpt-6-luna --prompt p.txt", "4c814572e3a6c9c4516278ac"),
        ("--model gpt-6-luna --schema fields.yaml", "ec6a7b1be1ece394c11d5cf8"),
        ("--model gpt-6-luna --schema models-and-compute", "c5f8a936a569e96017755932"),
        ("--model local", "cd6269fc9663498aaab5a472"),
        ("--model local:m.gguf", "1ad240ad5d0913908315f864"),
        ("--model local:a.npz", "a724508cd937f94f51d1e07c"),
    ],
)
def test_an_answer_under_the_releases_key_is_found(cli, flags, key):
    """If this fails, every user would pay again. Only a new adapter may change the `local` key."""
    shutil.copy(STORED / "own-schema" / "fields.yaml", ".")
    write("p.txt", "Be brief.")
    write("m.gguf", "weights")
    old_adapter()
    command = ["run", write_rows("in.jsonl", [{"abstract": abstract(1)}]), "--dry-run"]
    assert "Papers to extract: 1" in cli(*command, *flags.split()).out

    line = read_rows(STORED / "aliased" / "extracted" / "cache.jsonl")[0]
    write_rows("extracted/cache.jsonl", [line | {"key": key}])
    assert "Papers to extract: 0" in cli(*command, *flags.split()).out


@pytest.mark.parametrize("name", ["aliased", "edited", "own-schema", "embedded"])
def test_a_stored_workspace_asks_for_nothing(cli, name):
    restore(name)
    answers = read_rows("extracted/cache.jsonl")
    assert "Papers to extract: 0" in cli("refresh", "--dry-run").out
    if name != "embedded":  # whose answers a better adapter puts out of date
        assert "Papers to extract: 0" in cli("run", "--dry-run").out
    assert cli("refresh").code == 0
    assert read_rows("extracted/cache.jsonl") == answers
    assert {record["status"] for record in records().values()} == {"ok"}


def test_a_run_says_why_it_extracts_again_with_a_new_embedded_model(cli):
    restore("embedded")
    assert "new embedded model" not in cli("refresh", "--dry-run").err
    assert "new embedded model" in cli("run", "--dry-run").err


def test_an_alias_and_edits_come_through(cli):
    restore("aliased")
    assert cli("refresh").code == 0
    assert [(row["Method"], row["Benchmarks"], row["Notes"]) for row in extractor.table()] == [
        ("Corrected", "Alias", None),
        ("Net2", "Bench2", "unread edit"),
    ]


EDITS = {
    ("p0", "Year"): 2021,
    ("p0", "Notes"): "stored note",
    ("p1", "Reported gains"): "about a third",
    ("p1", "Method (input)"): "mine",
    ("p2", "Benchmarks"): "Renamed (introduced)",
    ("p2", "Task"): None,
    ("p3", "Kind"): "theory",
    ("p3", "Shelf"): "A3",
    ("p4", "Notes"): "note on a forgotten paper",
    # These were still only in the workbook.
    ("p0", "Method"): "Typed again",
    ("p1", "Baselines"): "A; B",
    ("p2", "Notes"): "waiting note",
    ("p3", "Stars"): 4.5,
}


def test_edits_of_every_kind_come_through(cli):
    restore("edited")
    ran = cli("refresh")
    assert ran.code == 0
    assert "Warning" not in ran.err
    assert cli("forget", "--undo", "p4").code == 0

    rows, sheet = {row["ID"]: row for row in extractor.table()}, Sheet()
    assert {(paper, column): rows[paper][column] for paper, column in EDITS} == EDITS
    assert {place: sheet[place].value for place in EDITS} == EDITS
    assert sheet["p3", "Task"].comment.text == "really?"
    assert sheet.book["Mine"]["A1"].value == "=Papers!E2"


def test_edits_under_an_own_schema_come_through(cli):
    restore("own-schema")
    assert cli("refresh").code == 0
    first, second = records().values()
    assert first["title"] == "Detail"
    assert first["fields"]["title"] == "Field"
    assert first["fields"]["system"] == "Stored"
    assert second["fields"]["open"] is True


def test_a_workspace_of_format_2_opens_whole(cli):
    restore("edited", 2)
    assert "Papers to extract: 0" in cli.ok("run", "--dry-run").out
    cli.ok("refresh")
    assert [(row["Method"], row["Main rival"], row["Notes"]) for row in extractor.table()] == [
        ("Ours", "OldNet", None),
        ("Net1", "OldNet", "stored note"),
        ("Net2", "Waiting", None),
    ]
    values = sorted(row["Value"] for row in extractor.table("results"))
    assert values == [0.8, 1.75, 3.5, 60.5, 61, 62]
    assert "other 'Theirs' (Ann" in cli.ok("status").out
    assert "Ours" in Path("survey.md").read_text(encoding="utf-8")


def test_a_ready_schema_that_has_grown_asks_only_for_what_is_new(cli):
    line = read_rows(STORED / "aliased" / "extracted" / "cache.jsonl")[0]
    write_rows("extracted/cache.jsonl", [line | {"key": "16b97221e8a4e71a4ced27ce"}])
    flags = ["--model", "gpt-6-luna", "--schema", "clinical-trial", "--dry-run"]
    ran = cli.ok("run", write_rows("in.jsonl", [{"abstract": abstract(1)}]), *flags)
    assert "and 200 out" in ran.out  # one answer, where a new user needs two


def test_the_general_models_column_stays_and_the_other_fields_are_refreshed(cli, server):
    restore("general-column", 2)
    ran = cli.ok("run", papers(4), *server.flags)
    assert "cannot answer for Rival" in ran.err
    assert {fields_in(body)[0] for body in server.requests} == {"task"}  # nor the trial, LLM
    assert [row["Rival"] for row in extractor.table()] == ["OldNet"] * 3 + [None]
    assert [row["LLM"] for row in extractor.table()] == ["no"] + [None] * 3
    assert extractor.table()[3]["Method"] == "Net3"


def test_the_general_models_answers_to_a_schema_stay(cli):
    restore("general-schema", 2)
    cli.ok("refresh")
    papers(3)
    assert cli("refresh").code == 1
    assert [row["Rival"] for row in extractor.table()] == ["OldNet", "OldNet", None]


def test_a_line_with_a_byte_order_mark_and_a_lone_surrogate_loads():
    path = Path("lines.jsonl")
    path.write_bytes(b"\xef\xbb\xbf" + json_line({"source": "caf\udce9.txt"}))
    assert [line["source"] for line in load_lines(path, dict)] == ["caf\udce9.txt"]
