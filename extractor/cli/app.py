"""The commands and their arguments. Heavy imports wait until they are needed."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import extractor
from extractor.cli import flags
from extractor.cli.flags import Given, taking
from extractor.options import DEFAULT_WORKSPACE, Options

if TYPE_CHECKING:
    from extractor.cli.terminal import Terminal

DEFAULT = Path(DEFAULT_WORKSPACE)
INPUTS = "Files, folders, - for standard input, arxiv:QUERY, openalex:QUERY, arXiv ids or DOIs."

app = typer.Typer(
    help="Turn research abstracts into a table you can trust.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _terminal() -> "Terminal":
    from extractor.cli.terminal import Terminal

    return Terminal()


def _filter(given: Given) -> "extractor.Filter":
    findings = not given.pop("no_findings", False)
    return extractor.Filter(**given, findings=findings)


@app.callback(invoke_without_command=True)
def _main_flags(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(extractor.__version__)
        raise typer.Exit


@app.command()
@taking(
    given=[
        *flags.READING,
        flags.LOOKUP,
        flags.SCHEMA,
        flags.PROMPT,
        flags.ASK_AGAIN,
        *flags.MODEL,
        *flags.RUNNING,
    ]
)
def run(
    given: Given,
    inputs: Annotated[list[str] | None, typer.Argument(help=INPUTS, show_default=False)] = None,
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Add papers, extract those without an answer, write the tables."""
    from extractor.cli.printing import print_result

    options = Options(**given)
    with _terminal() as terminal:
        result = extractor.run(inputs or [], options, workspace=workspace, listener=terminal)
    print_result(result, options, workspace)
    raise typer.Exit(0 if result.is_complete else 1)


@app.command()
@taking(given=[flags.LOOKUP, *flags.MODEL, *flags.RUNNING])
def refresh(given: Given, workspace: flags.Workspace = DEFAULT) -> None:
    """Read the inputs again; extract new, revised and failed papers."""
    from extractor.cli.printing import print_result

    options = Options(**given)
    with _terminal() as terminal:
        result = extractor.refresh(options, workspace=workspace, listener=terminal)
    print_result(result, options, workspace, is_refresh=True)
    raise typer.Exit(0 if result.is_complete else 1)


@app.command()
def allow(workspace: flags.Workspace = DEFAULT) -> None:
    """Let a copied or received workspace use its servers and outside files."""
    extractor.allow(workspace, listener=_terminal())


@app.command()
@taking(column=flags.COLUMN, given=[*flags.MODEL, *flags.RUNNING])
def add_column(
    column: Given,
    given: Given,
    name: Annotated[str, typer.Argument(help="Its header. Repeat it to reword the column.")],
    description: Annotated[str | None, typer.Argument(help="What goes in it.")] = None,
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Extract one more field, and leave the others as they are."""
    from extractor.cli.printing import print_column

    options = Options(**given)
    with _terminal() as terminal:
        result = extractor.add_column(
            name, description, options, **column, workspace=workspace, listener=terminal
        )
    print_column(result, name, options, workspace)
    raise typer.Exit(0 if result.is_complete else 1)


@app.command()
def remove_column(
    name: Annotated[str, typer.Argument(help="Its header.")], workspace: flags.Workspace = DEFAULT
) -> None:
    """Take an added column out of the tables; its answers are kept."""
    extractor.remove_column(name, workspace=workspace, listener=_terminal())


@app.command()
def changes(
    workspace: flags.Workspace = DEFAULT,
    of_all_runs: Annotated[bool, typer.Option("--all", help="Include earlier runs.")] = False,
) -> None:
    """List the cells that new answers changed, with old and new values."""
    from extractor.cli.printing import print_changes

    print_changes(extractor.changes(workspace, all=of_all_runs))


@app.command()
@taking(given=flags.READING)
def read(given: Given, inputs: Annotated[list[str], typer.Argument(help=INPUTS)]) -> None:
    """Print the papers found as JSON Lines; no model, no workspace."""
    from extractor.cli.printing import print_json

    with _terminal() as terminal:
        for paper in extractor.read(inputs, Options(**given), listener=terminal):
            print_json(dataclasses.asdict(paper))
    raise typer.Exit(1 if terminal.has_warned else 0)


@app.command()
@taking(given=flags.EXPORT, filters=flags.FILTER)
def export(
    given: Given,
    filters: Given,
    file: Annotated[
        str, typer.Argument(help="A .xlsx, .csv, .jsonl, .md, .tex, .bib or .ris, or -.")
    ],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Write one table, or its references, to a file; no model."""
    table = given.pop("table", "papers").lower()
    if "sort" in given:
        given["sort"] = ",".join(given["sort"])
    only = _filter(filters)
    extractor.export(file, table, only, **given, workspace=workspace, listener=_terminal())


@app.command()
@taking(filters=flags.FILTER)
def review(
    filters: Given,
    workspace: flags.Workspace = DEFAULT,
    everything: Annotated[bool, typer.Option("--all", help="Every value, of every paper.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
    port: Annotated[int, typer.Option(help="The port; 0 takes any free one.", metavar="N")] = 0,
) -> None:
    """Check the doubtful values, or a filter's papers, in a local page."""
    only = _filter(filters) if everything or filters else None
    extractor.review(only, browser=browser, port=port, workspace=workspace, listener=_terminal())


@app.command()
def status(workspace: flags.Workspace = DEFAULT) -> None:
    """Show counts, spending, sources, edits, conflicts and failures."""
    from extractor.cli.printing import print_status

    print_status(extractor.status(workspace, listener=_terminal()))


@app.command()
def show(
    paper: Annotated[str, typer.Argument(metavar="ID", help="Its id, arXiv id or DOI.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Show one paper, with its evidence."""
    from extractor.cli.printing import print_paper

    print_paper(extractor.show(paper, workspace=workspace, listener=_terminal()))


@app.command()
def forget(
    names: Annotated[list[str], typer.Argument(help="Paper ids, inputs or saved exports.")],
    workspace: flags.Workspace = DEFAULT,
    undo: Annotated[bool, typer.Option("--undo", help="Bring forgotten papers back.")] = False,
) -> None:
    """Take papers or sources out of the tables, or drop a saved export."""
    extractor.forget(names, undo=undo, workspace=workspace, listener=_terminal())


@app.command()
def duplicates(workspace: flags.Workspace = DEFAULT) -> None:
    """List the entries that were joined, and the papers that may be one."""
    from extractor.cli.printing import print_duplicates

    print_duplicates(extractor.duplicates(workspace))


@app.command()
def join(
    paper: Annotated[str, typer.Argument(metavar="ID", help="The paper whose id stays.")],
    other: Annotated[str, typer.Argument(help="Another row of the same paper.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Merge two papers into one."""
    extractor.join(paper, other, workspace=workspace, listener=_terminal())


@app.command()
def split(
    paper: Annotated[str, typer.Argument(metavar="ID", help="The paper.")],
    records: Annotated[
        list[int] | None, typer.Argument(help="Numbers in `show` (default: all but 1).")
    ] = None,
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Turn joined entries back into separate papers."""
    extractor.split(paper, records or [], workspace=workspace, listener=_terminal())


@app.command()
def merge(
    files: Annotated[list[Path], typer.Argument(help="Copies of papers.xlsx.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Import the edits from co-authors' workbooks."""
    extractor.merge(files, workspace=workspace, listener=_terminal())


@app.command()
def undo(
    paper: Annotated[str | None, typer.Argument(metavar="[ID]", help="The paper.")] = None,
    column: Annotated[
        str | None, typer.Argument(help="A column, or Results (default: all).")
    ] = None,
    workspace: flags.Workspace = DEFAULT,
    save: Annotated[int | None, typer.Option(help="Undo this whole save or merge.")] = None,
    last: Annotated[bool, typer.Option("--last", help="Undo the latest save or merge.")] = False,
) -> None:
    """Undo edits made in the workbook."""
    extractor.undo(paper, column, save=save, last=last, workspace=workspace, listener=_terminal())


@app.command("eval")
@taking(given=[flags.PROMPT, *flags.MODEL])
def evaluate(
    given: Given,
    labelled: Annotated[Path, typer.Argument(help="Labelled abstracts or tables, as JSON Lines.")],
    workspace: flags.Workspace = DEFAULT,
    misses: Annotated[bool, typer.Option("--misses", help="List every disagreement.")] = False,
) -> None:
    """Score a model against labelled abstracts or tables."""
    from extractor.cli.printing import print_evaluation

    options = Options(**given)
    with _terminal() as terminal:
        result = extractor.evaluate(labelled, options, workspace=workspace, listener=terminal)
    print_evaluation(result, misses)
    raise typer.Exit(1 if result.unanswered else 0)
