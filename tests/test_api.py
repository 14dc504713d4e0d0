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
        "evaluate export extract extract_async forget load_records merge read refresh run show "
        "status table undo"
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
