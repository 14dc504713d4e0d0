"""The Python interface. The command line is one user of it."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from extractor.errors import ExtractorError, StoppedError
from extractor.files.stored import load
from extractor.options import DEFAULT_WORKSPACE, Listener, Options
from extractor.paper import Cell, Paper
from extractor.pipeline import allow as allowing
from extractor.pipeline import columns as added_columns
from extractor.pipeline import duplicates as same_papers
from extractor.pipeline import edit, inspect
from extractor.pipeline import export as exporting
from extractor.pipeline import forget as forgetting
from extractor.pipeline import run as pipeline
from extractor.pipeline.changed_cells import ChangedCell, load_changes
from extractor.pipeline.inspect import Shown, Status
from extractor.pipeline.pdf_tables import with_its_pdfs_abstract
from extractor.pipeline.project import Project, viewing
from extractor.pipeline.read import Source
from extractor.pipeline.run import Result
from extractor.records.keys import DETAILS
from extractor.records.record import Record
from extractor.schema.added import Wording
from extractor.sources.common import Notice
from extractor.sources.inputs import parse_inputs, parts_of, with_pdfs_read_ahead
from extractor.sources.rows import as_paper, check_has_abstracts, rows_in
from extractor.tables.export import Export, why_empty
from extractor.tables.select import Filter, OneOrMore, filtered
from extractor.tables.shape import Shape, shaped
from extractor.tables.table import Table
from extractor.workspace.folder import Workspace
from extractor.workspace.settings import Settings

if TYPE_CHECKING:
    from extractor.evaluation.run import Evaluation

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
GivenPaper = Mapping[str, Any] | Paper
# Or a DataFrame, which has no type here, as we do not import pandas.
Abstracts = PathLike | GivenPaper | Iterable[PathLike | GivenPaper | None]


@contextmanager
def _stopping_as_ctrl_c_does() -> Iterator[None]:
    """What `Listener.should_stop` promises to callers. Inside, a stop is an ordinary exception."""
    try:
        yield
    except StoppedError:
        raise KeyboardInterrupt from None


@_stopping_as_ctrl_c_does()
def extract(
    abstracts: Abstracts,
    options: Options | None = None,
    *,
    workspace: PathLike | None = None,
    listener: Listener | None = None,
) -> list[Record]:
    """The records of these papers, in order. A `str` is an abstract; a `Path`, a file or folder.

    A dict, a `Paper` or a DataFrame's row keeps its id, details and other columns.
    With a `workspace`, answers are cached there and its tables are updated. Without, nothing is.
    """
    options = options or Options()
    if options.dry_run or (options.batch and not workspace):
        raise ExtractorError("dry_run works only with run(), and batch needs a workspace.")
    sources = _sources(abstracts, options, texts_are_paths=False)
    with Workspace.temporary() if workspace is None else nullcontext(Workspace(workspace)) as home:
        result = pipeline.run(home, sources, options, listener or Listener())
    by_id = {record["id"]: record for record in result.records}
    records = [by_id[name] for name in result.changes.read if name in by_id]
    rows = [source for source in sources if isinstance(source, Paper)]
    if workspace is None and len(rows) == len(sources):
        return [_as_given(record, row) for record, row in zip(records, rows, strict=True)]
    return records


async def extract_async(
    abstracts: Abstracts, options: Options | None = None, *, workspace: PathLike | None = None
) -> list[Record]:
    """`extract` without blocking the event loop. Cancelling it stops the requests."""
    cancelled = threading.Event()

    class Stoppable(Listener):
        def should_stop(self) -> bool:
            return cancelled.is_set()

    def work() -> list[Record]:
        with suppress(KeyboardInterrupt):  # on this thread, only `Stoppable` causes it
            return extract(abstracts, options, workspace=workspace, listener=Stoppable())
        return []

    task = asyncio.create_task(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        cancelled.set()
        await asyncio.wait([task])  # so that the workspace is free again


@_stopping_as_ctrl_c_does()
def run(
    inputs: Abstracts = (),
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor run`: `inputs` are files, folders, arXiv queries and rows."""
    options = options or Options()
    sources = _sources(inputs, options, texts_are_paths=True)
    return pipeline.run(Workspace(workspace), sources, options, listener or Listener())


@_stopping_as_ctrl_c_does()
def refresh(
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor refresh`."""
    return pipeline.run(Workspace(workspace), None, options or Options(), listener or Listener())


def allow(
    workspace: PathLike = DEFAULT_WORKSPACE, *, listener: Listener | None = None
) -> list[str]:
    """`extractor allow`. Returns, in words, what was not allowed before."""
    return allowing.allow(Workspace(workspace), listener or Listener())


@_stopping_as_ctrl_c_does()
def add_column(
    name: str,
    description: str | None = None,
    options: Options | None = None,
    *,
    type: str | None = None,
    choices: OneOrMore = None,
    many: bool | None = None,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> Result:
    """`extractor add-column`: `choices` is its `--options`. What is not given stays as it was."""
    wording = Wording(description, type, choices, many)
    return added_columns.add_column(
        Workspace(workspace), name, wording, options or Options(), listener or Listener()
    )


def remove_column(
    name: str, *, workspace: PathLike = DEFAULT_WORKSPACE, listener: Listener | None = None
) -> None:
    """`extractor remove-column`."""
    added_columns.remove_column(Workspace(workspace), name, listener or Listener())


def changes(workspace: PathLike = DEFAULT_WORKSPACE, *, all: bool = False) -> list[ChangedCell]:
    """`extractor changes`: the cells that new answers changed, in the latest run that did."""
    Workspace(workspace).require()
    log = load_changes(Workspace(workspace))
    return [change for change in log if all or change.run == log[-1].run]


def read(
    inputs: Paths, options: Options | None = None, *, listener: Listener | None = None
) -> Iterator[Paper]:
    """`extractor read`: the papers as they are found, with no model and no workspace."""
    listener = listener or Listener()
    named = parse_inputs(_listed(inputs), options or Options())
    parts = [part for given in named for part in parts_of(given, is_one_of_many=len(named) > 1)]
    for part in with_pdfs_read_ahead(parts, listener):
        for item in part.items:
            if not isinstance(item, Notice):
                item.id = item.natural_id()
                yield with_its_pdfs_abstract(item)
            elif item.is_problem:
                listener.warn(item.message)
            else:
                listener.say(item.message)


def load_records(
    workspace: PathLike = DEFAULT_WORKSPACE, *, listener: Listener | None = None
) -> list[Record]:
    """Every paper in a workspace, with the edits in its workbook applied."""
    return _viewed(workspace, listener).records()


def table(
    name: str = "papers",
    only: Filter | None = None,
    *,
    columns: OneOrMore = None,
    sort: OneOrMore = None,
    group_by: str | None = None,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> list[dict[str, Cell]]:
    """One of the tables of `extractor export`, as rows that `pandas.DataFrame` accepts."""
    tables = _viewed(workspace, listener).tables()
    chosen = filtered(tables, only or Filter())
    rows = shaped(chosen, name, Shape(columns=columns, sort=sort, group_by=group_by)).dicts()
    if not rows:
        (listener or Listener()).warn(why_empty(tables, chosen, name))
    return rows


def export(
    file: PathLike,
    name: str = "papers",
    only: Filter | None = None,
    *,
    columns: OneOrMore = None,
    sort: OneOrMore = None,
    group_by: str | None = None,
    format: str | None = None,
    float: bool = False,
    caption: str | None = None,
    label: str | None = None,
    cite: bool = False,
    made_keys: bool = False,
    save: bool = False,
    force: bool = False,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor export`."""
    wanted = Export(
        file=os.fspath(file),
        table=name,
        only=only or Filter(),
        shape=Shape(columns=columns, sort=sort, group_by=group_by, cite=cite, is_a_float=float),
        format=format,
        caption=caption,
        label=label,
        made_keys=made_keys,
    )
    exporting.export(Workspace(workspace), wanted, save, force, listener or Listener())


def review(
    only: Filter | None = None,
    *,
    browser: bool = True,
    port: int = 0,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor review`, until Finish or Ctrl-C. With no filter, of the doubtful values."""
    from extractor.reviewing import server

    server.review(Workspace(workspace), only, browser, port, listener or Listener())


def status(workspace: PathLike = DEFAULT_WORKSPACE, *, listener: Listener | None = None) -> Status:
    """`extractor status`."""
    return inspect.status(_viewed(workspace, listener))


def show(
    paper: str, *, workspace: PathLike = DEFAULT_WORKSPACE, listener: Listener | None = None
) -> Shown:
    """`extractor show`: `paper` is its id, arXiv id or DOI."""
    return inspect.show(_viewed(workspace, listener), paper)


def preview(
    records: list[Record], column: str | None = None, *, workspace: PathLike = DEFAULT_WORKSPACE
) -> Table:
    """A few columns of the records that a run returned, for a terminal."""
    schema = load(Workspace(workspace).settings, Settings).loaded_schema()
    return inspect.preview(records, schema, column)


def forget(
    names: Paths,
    *,
    undo: bool = False,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor forget`: `names` are paper ids, files, folders, queries and saved exports."""
    forgetting.forget(Workspace(workspace), _listed(names), undo, listener or Listener())


def duplicates(workspace: PathLike = DEFAULT_WORKSPACE) -> same_papers.Duplicates:
    """`extractor duplicates`: the records that were merged, and the pairs that nearly were."""
    return same_papers.duplicates(Workspace(workspace))


def join(
    paper: str,
    other: str,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor join`: the id of `paper` stays."""
    same_papers.join(Workspace(workspace), paper, other, listener or Listener())


def split(
    paper: str,
    records: Iterable[int] = (),
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> None:
    """`extractor split`: `records` count from 1; by default, all but the first."""
    same_papers.split(Workspace(workspace), paper, list(records), listener or Listener())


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


@_stopping_as_ctrl_c_does()
def evaluate(
    labelled: PathLike,
    options: Options | None = None,
    *,
    workspace: PathLike = DEFAULT_WORKSPACE,
    listener: Listener | None = None,
) -> "Evaluation":
    """`extractor eval`."""
    from extractor.evaluation import run as evaluation

    return evaluation.evaluate(
        Path(labelled), Workspace(workspace), options or Options(), listener or Listener()
    )


def _as_given(record: Record, row: Paper) -> Record:
    """Rows with one abstract share its answer, but outside a workspace each stays itself."""
    own = {name: getattr(row, name) for name in (*DETAILS, "arxiv", "extra")}
    del own["citation_key"]  # which has been made unique
    return cast(Record, record | own | {"id": row.id or record["id"]})


def _sources(given: Any, options: Options, texts_are_paths: bool) -> list[Source]:
    if (rows := rows_in(given)) is not None:
        given = rows
    is_one = isinstance(given, str | os.PathLike | Mapping | Paper | float | None)
    items: list[Any] = [given] if is_one else list(given)
    check_has_abstracts(items, options.column)

    def is_a_path(item: Any) -> bool:
        return isinstance(item, os.PathLike) or (texts_are_paths and isinstance(item, str))

    if all(map(is_a_path, items)) and texts_are_paths:  # together, so that arXiv ids share requests
        return [*parse_inputs(_listed(items), options)]
    sources: list[Source] = []
    for number, item in enumerate(items, start=1):
        if is_a_path(item):
            sources += parse_inputs([os.fspath(item)], options)
        else:
            sources.append(as_paper(item, f"row {number}", options.column))
    return sources


def _viewed(workspace: PathLike, listener: Listener | None) -> Project:
    Workspace(workspace).require()
    return viewing(Workspace(workspace), listener or Listener())


def _listed(inputs: Paths) -> list[str]:
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return [os.fspath(path) for path in several]
