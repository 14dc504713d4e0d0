import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

import extractor
from extractor import Options
from tests.helpers import papers, read_rows
from tests.scripted import MODEL, abstract


@pytest.fixture
def options(server):
    return Options(model=MODEL, base_url=server.url)


def methods(records):
    return [record["fields"] and record["fields"]["method_name"] for record in records]


def test_the_public_names():
    names = (
        "ExtractorError Figure Filter Listener Name Options Paper PaperFields Phrase Record Result "
        "add_column allow changes duplicates evaluate export extract extract_async forget join "
        "load_records merge read refresh remove_column review run show split status table undo"
    )
    assert extractor.__all__ == names.split()
    assert all(getattr(extractor, name) for name in extractor.__all__)


def test_strings_and_files_with_no_workspace(options, server):
    given = [abstract(7), "", Path(papers(2)), abstract(7)]
    assert methods(extractor.extract(given, options)) == ["Net7", None, "Net0", "Net1", "Net7"]
    assert (len(server.requests), [p.name for p in Path().iterdir()]) == (3, ["papers.jsonl"])


def test_a_workspace_caches_strings(options, server):
    extractor.extract([abstract(1), abstract(2)], options, workspace="w")
    assert methods(extractor.extract(abstract(2), workspace="w")) == ["Net2"]
    assert len(server.requests) == 2
    assert extractor.load_records("w") == read_rows("w/records.jsonl")


def test_sync_and_async_inside_a_running_loop(options):
    async def notebook():
        return extractor.extract(abstract(1), options) + await extractor.extract_async(
            abstract(2), options
        )

    assert methods(asyncio.run(notebook())) == ["Net1", "Net2"]


def test_cancelling_stops_the_requests_and_frees_the_workspace(options, server):
    server.script = lambda body: asyncio.sleep(600)

    async def impatient():
        task = asyncio.create_task(extractor.extract_async(abstract(1), options, workspace="w"))
        while not server.requests:
            await asyncio.sleep(0.01)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(impatient())
    server.replies()
    assert extractor.run(workspace="w").is_complete


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "extractor", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"openai", "pydantic", "openpyxl", "numpy"} & set(imported)
    assert "typer" in imported


class Frame:
    """What we use of a pandas DataFrame."""

    def __init__(self, rows):
        self.rows, self.columns = rows, list(rows[0])

    def to_dict(self, orient):
        return {"records": self.rows}[orient]


ROWS = [
    {"id": 7, "Title": "First", "abstract": abstract(7), "year": 2024.0, "Stars": 0},
    {"id": 8, "Title": "Second", "abstract": float("nan"), "year": float("nan"), "Stars": None},
]


@pytest.mark.parametrize("given", [ROWS, Frame(ROWS)], ids=["dicts", "frame"])
def test_rows_keep_their_ids_details_and_columns(options, given):
    first, second = extractor.extract(given, options)
    assert (first["id"], first["title"], first["year"]) == ("7", "First", 2024)
    assert first["extra"] == {"Stars": 0}
    assert (second["id"], second["status"], second["year"]) == ("8", "no_abstract", None)
    assert extractor.run(given, options).records[0]["fields"]["method_name"] == "Net7"


def test_papers_and_missing_values_line_up_with_the_results(options):
    paper = extractor.Paper(id="mine", abstract=abstract(1), extra={"Shelf": "A3"})
    found = extractor.extract([None, paper, float("nan"), {"abstract": abstract(2)}], options)
    assert methods(found) == [None, "Net1", None, "Net2"]
    assert (found[1]["id"], found[1]["extra"]) == ("mine", {"Shelf": "A3"})


def test_a_row_with_a_known_id_revises_its_paper(options):
    extractor.run({"id": "a", "abstract": abstract(1)}, options)
    assert methods(extractor.run({"id": "a", "abstract": abstract(2)}).records) == ["Net2"]


@pytest.mark.parametrize(
    ("rows", "cause"), [([{"gist": "It works."}], r"found: gist.*column="), ([3], "row 1.*not int")]
)
def test_rows_that_hold_no_abstracts_are_refused(options, rows, cause):
    with pytest.raises(extractor.ExtractorError, match=cause):
        extractor.extract(rows, options)


def test_rows_that_share_an_abstract_keep_their_own_ids_and_columns(server):
    rows = [{"id": name, "title": name * 2, "abstract": abstract(1), "n": name} for name in "ab"]
    found = extractor.extract(rows, extractor.Options(model=MODEL, base_url=server.url))
    assert [(r["id"], r["title"], r["extra"]["n"]) for r in found] == [
        ("a", "aa", "a"),
        ("b", "bb", "b"),
    ]
    assert len(server.requests) == 1
