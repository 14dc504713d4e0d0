"""A damaged file is named before anything is paid for, and one that only saves work is ignored."""

from pathlib import Path

import pytest

import extractor
from tests.helpers import papers, read_rows, write, write_rows
from tests.sheets import BOOK, editing

MARKERS = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("settings.json", "settings.json"),
        ("batches.json", "batches.json"),
        ("library.jsonl", "library.jsonl, line 1,"),
        ("corrections.jsonl", "corrections.jsonl, line 1,"),
    ],
)
def test_a_damaged_file_is_named_and_nothing_is_sent(cli, server, started, name, place):
    write(f"extracted/{name}", MARKERS)
    papers(5)
    ran = cli("refresh")
    assert ran.code == 2
    assert f"{place} is damaged" in ran.err
    assert len(server.requests) == 4
    assert Path("extracted", name).read_text(encoding="utf-8") == MARKERS


def test_a_value_of_the_wrong_type_is_damage(cli, started):
    lines = read_rows("extracted/library.jsonl")
    lines[1]["seen"] = None
    write_rows("extracted/library.jsonl", lines)
    assert "library.jsonl, line 2, is damaged" in cli("status").err


@pytest.mark.parametrize("name", [".written.json", ".read.json"])
def test_a_file_that_only_saves_work_is_safe_to_lose(cli, server, started, name):
    with editing() as sheet:
        sheet["p0", "Method"] = "Typed"
    cli.ok("refresh")
    before, saves = extractor.table(), extractor.status().saves
    write(f"extracted/{name}", MARKERS)
    assert extractor.table() == before

    papers(5)
    cli.ok("refresh")
    assert extractor.table()[:4] == before
    assert extractor.status().saves == saves
    assert len(server.requests) == 5


def test_an_answer_with_an_unknown_key_is_not_paid_for_again(cli, server, started):
    lines = read_rows("extracted/cache.jsonl")
    write_rows("extracted/cache.jsonl", [line | {"novelty": 1} for line in lines])
    cli.ok("run")
    assert len(server.requests) == 4


def test_python_hears_of_a_workbook_that_cannot_be_read(started, caplog):
    write(BOOK, "nonsense")
    assert len(extractor.load_records()) == 4
    assert "were not read: it is damaged" in caplog.text
