"""The Python interface. The command line is one user of it."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from extractor.errors import ExtractorError, StoppedError
from extractor.evaluation import run as evaluation
from extractor.evaluation.run import Evaluation
from extractor.options import DEFAULT_WORKSPACE, Listener, Options
from extractor.paper import Cell, Paper
from extractor.pipeline import edit, inspect
from extractor.pipeline import export as exporting
from extractor.pipeline import forget as forgetting
from extractor.pipeline import run as pipeline
from extractor.pipeline.inspect import Shown, Status
from extractor.pipeline.read import Source
from extractor.pipeline.run import Result
from extractor.records.record import Record
from extractor.sources.common import Notice, make_paper
from extractor.sources.inputs import parse_inputs, read_input
from extractor.tables.select import Filter, filtered
from extractor.tables.table import Table
from extractor.workspace.folder import Workspace
from extractor.workspace.view import View

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Abstracts = str | Path | Iterable[str | Path]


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
    with _stopping_as_ctrl_c_does():
        return _extract(abstracts, options or Options(), workspace, listener or Listener())


async def extract_async(
    abstracts: Abstracts, options: Options | None = None, *, workspace: PathLike | None = None
) -> list[Record]:
    """`extract` without blocking the event loop. Cancelling it stops the requests."""
    cancelled = threading.Event()

    class Stoppable(Listener):
        def should_stop(self) -> bool:
            return cancelled.is_set()

    def work() -> list[Record]:
        with suppress(StoppedError):
            return _extract(abstracts, options or Options(), workspace, Stoppable())
        return []

    task = asyncio.create_task(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        cancelled.set()
        await asyncio.wait([task])  # so that the workspace is free again


def run(
    inputs: Paths = (),
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor run`: `inputs` are files, folders and arXiv queries."""
    options = options or Options()
    sources: list[Source] = [*parse_inputs(_listed(inputs), options)]
    with _stopping_as_ctrl_c_does():
        return pipeline.run(Workspace(workspace), sources, options, listener or Listener())


def refresh(
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor refresh`."""
    with _stopping_as_ctrl_c_does():
        return pipeline.run(
            Workspace(workspace), None, options or Options(), listener or Listener()
        )


def read(
    inputs: Paths, options: Options | None = None, *, listener: Listener | None = None
) -> Iterator[Paper]:
    """`extractor read`: the papers as they are found, with no model and no workspace."""
    listener = listener or Listener()
    for given in parse_inputs(_listed(inputs), options or Options()):
        for item in read_input(given):
            if not isinstance(item, Notice):
                item.id = item.natural_id()
                yield item
            elif item.is_problem:
                listener.warn(item.message)
            else:
                listener.say(item.message)


def load_records(
    workspace: PathLike = DEFAULT_WORKSPACE, *, listener: Listener | None = None
) -> list[Record]:
    """Every paper in a workspace, with the edits in its workbook applied."""
    return _viewed(workspace, listener).tables.records


def table(
    name: str = "papers",
    only: Filter | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> list[dict[str, Cell]]:
    """papers, results, benchmarks or matrix, as rows that `pandas.DataFrame` accepts."""
    return filtered(_viewed(workspace, listener).tables, only or Filter()).get(name).dicts()


def export(
    file: PathLike,
    name: str = "papers",
    only: Filter | None = None,
    *,
    columns: str | None = None,
    format: str | None = None,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor export`."""
    view = _viewed(workspace, listener)
    chosen = filtered(view.tables, only or Filter()).get(name)
    exporting.export(view, chosen, os.fspath(file), format, columns, listener or Listener())


def status(workspace: PathLike = DEFAULT_WORKSPACE, *, listener: Listener | None = None) -> Status:
    """`extractor status`."""
    return inspect.status(_viewed(workspace, listener))


def show(
    paper: str, *, workspace: PathLike = DEFAULT_WORKSPACE, listener: Listener | None = None
) -> Shown:
    """`extractor show`: `paper` is its id, arXiv id or DOI."""
    return inspect.show(_viewed(workspace, listener), paper)


def preview(records: list[Record], *, workspace: PathLike = DEFAULT_WORKSPACE) -> Table:
    """A few columns of the records that a run returned, for a terminal."""
    return inspect.preview(records, Workspace(workspace))


def forget(
    names: Paths,
    *,
    undo: bool = False,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor forget`: `names` are paper ids, files, folders and queries."""
    forgetting.forget(Workspace(workspace), _listed(names), undo, listener or Listener())


def merge(
    files: Paths, *, workspace: PathLike = DEFAULT_WORKSPACE, listener: Listener | None = None
) -> None:
    """`extractor merge`: take in the edits in co-authors' copies of the workbook."""
    edit.merge(Workspace(workspace), list(map(Path, _listed(files))), listener or Listener())


def undo(
    paper: str | None = None,
    column: str | None = None,
    *,
    save: int | None = None,
    last: bool = False,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor undo`: a paper's edits, or all that one save or merge brought."""
    if [paper is not None, save is not None, last].count(True) != 1:
        raise ExtractorError("Name a paper, or give --save N or --last.")
    if paper is None:
        edit.undo_save(Workspace(workspace), save, listener or Listener())
    else:
        edit.undo_edits(Workspace(workspace), paper, column, listener or Listener())


def evaluate(
    labelled: PathLike,
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Evaluation:
    """`extractor eval`."""
    with _stopping_as_ctrl_c_does():
        return evaluation.evaluate(
            Path(labelled), Workspace(workspace), options or Options(), listener or Listener()
        )


def _extract(
    abstracts: Abstracts, options: Options, workspace: PathLike | None, listener: Listener
) -> list[Record]:
    if options.dry_run or (options.batch and not workspace):
        raise ExtractorError("dry_run goes with run(), and batch needs a workspace.")
    items = [abstracts] if isinstance(abstracts, str | os.PathLike) else list(abstracts)
    sources: list[Source] = []
    for number, item in enumerate(items, start=1):
        if isinstance(item, str):
            sources.append(_paper_from(item, f"abstract {number}"))
        else:
            sources += parse_inputs([os.fspath(item)], options)
    with Workspace.temporary() if workspace is None else nullcontext(Workspace(workspace)) as home:
        result = pipeline.run(home, sources, options, listener)
    by_id = {record["id"]: record for record in result.records}
    return [by_id[name] for name in result.changes.read if name in by_id]


def _paper_from(abstract: str, place: str) -> Paper:
    paper = make_paper(place, {"abstract": abstract, "title": "(empty)"})
    if isinstance(paper, Notice):
        raise ExtractorError(paper.message)
    if paper.abstract:
        paper.title = ""
    return paper


@contextmanager
def _stopping_as_ctrl_c_does() -> Iterator[None]:
    """What `Listener.should_stop` promises to callers. Inside, a stop is an ordinary exception."""
    try:
        yield
    except StoppedError:
        raise KeyboardInterrupt from None


def _viewed(workspace: PathLike, listener: Listener | None) -> View:
    return inspect.viewed(Workspace(workspace), listener or Listener())


def _listed(inputs: Paths) -> list[str]:
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return [os.fspath(path) for path in several]
