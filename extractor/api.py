"""The Python interface. The command line is one user of it."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.options import Listener, Options
from extractor.paper import Cell, Paper
from extractor.pipeline import run as pipeline
from extractor.pipeline.run import Result
from extractor.records.record import Record
from extractor.sources.common import Notice, make_paper
from extractor.sources.inputs import parse_inputs, read_input
from extractor.tables.select import Filter
from extractor.workspace.folder import Workspace
from extractor.workspace.view import View

PathLike = str | os.PathLike[str]
Abstracts = str | Path | Iterable[str | Path]
DEFAULT_WORKSPACE = "extracted"


def extract(
    abstracts: Abstracts,
    options: Options | None = None,
    *,
    workspace: PathLike | None = None,
    listener: Listener | None = None,
) -> list[Record]:
    """The records of these papers, in order. A `str` is an abstract; a `Path`, a file or folder.

    With a `workspace`, answers are cached there and its tables are updated. Without, nothing is.
    """
    options = options or Options()
    items = [abstracts] if isinstance(abstracts, str | os.PathLike) else list(abstracts)
    if options.dry_run or (options.batch and not workspace):
        raise ExtractorError("dry_run goes with run(), and batch needs a workspace.")
    sources: list[pipeline.Source] = []
    for number, item in enumerate(items, start=1):
        if isinstance(item, str):
            paper = make_paper(f"abstract {number}", {"abstract": item, "title": "(empty)"})
            if isinstance(paper, Notice):
                raise ExtractorError(paper.message)
            paper.title = "" if paper.abstract else paper.title
            sources.append(paper)
        else:
            sources += parse_inputs([item], options.column, None)
    listener = listener or Listener()
    if workspace is None:
        result = pipeline.run_in_memory(sources, options, listener)
    else:
        result = pipeline.run(Workspace(workspace), sources, options, listener)
    by_id = {record["id"]: record for record in result.records}
    return [by_id[name] for name in result.changes.read if name in by_id]


async def extract_async(
    abstracts: Abstracts, options: Options | None = None, *, workspace: PathLike | None = None
) -> list[Record]:
    """`extract` without blocking the event loop. Cancelling it stops the requests."""
    cancelled = threading.Event()

    class Stoppable(Listener):
        def should_stop(self) -> bool:
            return cancelled.is_set()

    def work() -> list[Record]:
        try:
            return extract(abstracts, options, workspace=workspace, listener=Stoppable())
        except KeyboardInterrupt:  # how a stopped run ends; it must not reach the caller's loop
            return []

    task = asyncio.create_task(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        cancelled.set()
        await asyncio.wait([task])  # so that the workspace is free again


def run(
    inputs: PathLike | Iterable[PathLike] = (),
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor run`: `inputs` are files, folders and arXiv queries."""
    options = options or Options()
    sources = parse_inputs(_listed(inputs), options.column, options.since)
    return pipeline.run(Workspace(workspace), list(sources), options, listener or Listener())


def refresh(
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor refresh`."""
    return pipeline.run(Workspace(workspace), None, options or Options(), listener or Listener())


def read(
    inputs: PathLike | Iterable[PathLike],
    options: Options | None = None,
    *,
    listener: Listener | None = None,
) -> Iterator[Paper]:
    """`extractor read`: the papers as they are found, with no model and no workspace."""
    options, listener = options or Options(), listener or Listener()
    for given in parse_inputs(_listed(inputs), options.column, options.since):
        for item in read_input(given):
            if isinstance(item, Notice):
                (listener.warn if item.is_problem else listener.say)(item.message)
            else:
                item.id = item.natural_id()
                yield item


def load_records(workspace: PathLike = DEFAULT_WORKSPACE) -> list[Record]:
    """Every paper in a workspace, with the edits in its workbook applied."""
    return View.of(Workspace(workspace)).tables.records


def table(
    name: str = "papers", only: Filter | None = None, *, workspace: PathLike = DEFAULT_WORKSPACE
) -> list[dict[str, Cell]]:
    """papers, results, benchmarks or matrix, as rows that `pandas.DataFrame` accepts."""
    return View.of(Workspace(workspace)).tables.filtered(only or Filter()).get(name).dicts()


def _listed(inputs: PathLike | Iterable[PathLike]) -> list[str | Path]:
    return [str(item) for item in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
