"""The commands and their arguments. Heavy imports wait until they are needed."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import extractor
from extractor.cli import export_flags, flags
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


def _options(context: typer.Context) -> Options:
    names = {field.name for field in dataclasses.fields(Options)}
    return Options(**{name: value for name, value in context.params.items() if name in names})


def _filter(context: typer.Context) -> "extractor.Filter":
    names = {field.name for field in dataclasses.fields(extractor.Filter)}
    given = {name: value for name, value in context.params.items() if name in names and value}
    return extractor.Filter(**given, findings=not context.params.get("no_findings"))


def _terminal() -> "Terminal":
    from extractor.cli.terminal import Terminal

    return Terminal()


def _print_version(wanted: bool) -> None:
    if wanted:
        print(extractor.__version__)
        raise typer.Exit


@app.callback()
def _main_flags(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command()
def run(
    context: typer.Context,
    inputs: Annotated[list[str] | None, typer.Argument(help=INPUTS, show_default=False)] = None,
    workspace: flags.Workspace = DEFAULT,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    key_variable: flags.KeyVariable = None,
    schema: flags.Schema = None,
    prompt: flags.Prompt = None,
    mode: flags.Mode = None,
    price: flags.Price = None,
    params: flags.Params = None,
    column: flags.Column = None,
    encoding: flags.Encoding = None,
    since: flags.Since = None,
    lookup: flags.Lookup = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    patience: flags.Patience = 300,
    limit: flags.Limit = None,
    max_cost: flags.MaxCost = None,
    dry_run: flags.DryRun = False,
    batch: flags.Batch = False,
    wait: flags.Wait = True,
    engine: flags.Engine = "direct",
) -> None:
    """Add papers, extract those without an answer, write the tables."""
    from extractor.cli.printing import print_result

    with _terminal() as terminal:
        options = _options(context)
        result = extractor.run(inputs or [], options, workspace=workspace, listener=terminal)
    print_result(result, options, workspace)
    raise typer.Exit(0 if result.is_complete else 1)


@app.command()
def refresh(
    context: typer.Context,
    workspace: flags.Workspace = DEFAULT,
    lookup: flags.Lookup = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    key_variable: flags.KeyVariable = None,
    mode: flags.Mode = None,
    price: flags.Price = None,
    params: flags.Params = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    patience: flags.Patience = 300,
    limit: flags.Limit = None,
    max_cost: flags.MaxCost = None,
    dry_run: flags.DryRun = False,
    batch: flags.Batch = False,
    wait: flags.Wait = True,
    engine: flags.Engine = "direct",
) -> None:
    """Read the inputs again; extract new, revised and failed papers."""
    from extractor.cli.printing import print_result

    with _terminal() as terminal:
        options = _options(context)
        result = extractor.refresh(options, workspace=workspace, listener=terminal)
    print_result(result, options, workspace, is_refresh=True)
    raise typer.Exit(0 if result.is_complete else 1)


@app.command()
def allow(workspace: flags.Workspace = DEFAULT) -> None:
    """Let a copied or received workspace use its servers and outside files."""
    extractor.allow(workspace, listener=_terminal())


@app.command()
def add_column(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Its header. The same one again rewords it.")],
    description: Annotated[str | None, typer.Argument(help="What goes in it.")] = None,
    workspace: flags.Workspace = DEFAULT,
    kind: flags.Type = None,
    choices: flags.Choices = None,
    many: flags.Many = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    key_variable: flags.KeyVariable = None,
    mode: flags.Mode = None,
    price: flags.Price = None,
    params: flags.Params = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    patience: flags.Patience = 300,
    limit: flags.Limit = None,
    max_cost: flags.MaxCost = None,
    dry_run: flags.DryRun = False,
    batch: flags.Batch = False,
    wait: flags.Wait = True,
    engine: flags.Engine = "direct",
) -> None:
    """Extract one more field, and leave the others as they are."""
    from extractor.cli.printing import print_column

    with _terminal() as terminal:
        options = _options(context)
        result = extractor.add_column(
            name,
            description,
            options,
            type=kind,
            choices=choices,
            many=many,
            workspace=workspace,
            listener=terminal,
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
    of_all_runs: Annotated[bool, typer.Option("--all", help="Of earlier runs too.")] = False,
) -> None:
    """The cells that new answers changed, with old and new values."""
    from extractor.cli.printing import print_changes

    print_changes(extractor.changes(workspace, all=of_all_runs))


@app.command()
def read(
    context: typer.Context,
    inputs: Annotated[list[str], typer.Argument(help=INPUTS)],
    column: flags.Column = None,
    encoding: flags.Encoding = None,
    since: flags.Since = None,
) -> None:
    """Print the papers found as JSON Lines; no model, no workspace."""
    from extractor.cli.printing import print_json

    with _terminal() as terminal:
        for paper in extractor.read(inputs, _options(context), listener=terminal):
            print_json(dataclasses.asdict(paper))
    raise typer.Exit(1 if terminal.has_warned else 0)


@app.command()
def export(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(help="A .xlsx, .csv, .jsonl, .md, .tex, .bib or .ris, or -.")
    ],
    workspace: flags.Workspace = DEFAULT,
    table: export_flags.Table = "papers",
    form: export_flags.Format = None,
    columns: export_flags.Columns = None,
    sort: export_flags.Sort = None,
    group_by: export_flags.GroupBy = None,
    task: export_flags.Task = None,
    benchmark: export_flags.Benchmark = None,
    collection: export_flags.Collection = None,
    search: export_flags.Search = None,
    since: export_flags.Since = None,
    where: export_flags.Where = None,
    no_findings: export_flags.NoFindings = False,
    doubtful: export_flags.Doubtful = False,
    as_float: export_flags.Float = False,
    caption: export_flags.Caption = None,
    label: export_flags.Label = None,
    cite: export_flags.Cite = False,
    made_keys: export_flags.MadeKeys = False,
    save: export_flags.Save = False,
    force: export_flags.Force = False,
) -> None:
    """Write one table, or its references, to a file; no model."""
    extractor.export(
        file,
        table.lower(),
        _filter(context),
        columns=columns,
        sort=",".join(sort) if sort else None,
        group_by=group_by,
        format=form,
        float=as_float,
        caption=caption,
        label=label,
        cite=cite,
        made_keys=made_keys,
        save=save,
        force=force,
        workspace=workspace,
        listener=_terminal(),
    )


@app.command()
def review(
    context: typer.Context,
    workspace: flags.Workspace = DEFAULT,
    task: export_flags.Task = None,
    benchmark: export_flags.Benchmark = None,
    collection: export_flags.Collection = None,
    search: export_flags.Search = None,
    since: export_flags.Since = None,
    where: export_flags.Where = None,
    doubtful: export_flags.Doubtful = False,
    everything: Annotated[bool, typer.Option("--all", help="Every value, of every paper.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
    port: Annotated[int, flags.flag("Instead of any free one.", "N")] = 0,
) -> None:
    """Check the doubtful values, or a filter's papers, in a local page."""
    only = _filter(context)
    chosen = only if everything or only != extractor.Filter() else None
    extractor.review(chosen, browser=browser, port=port, workspace=workspace, listener=_terminal())


@app.command()
def status(workspace: flags.Workspace = DEFAULT) -> None:
    """Counts, spend, sources, edits, conflicts and failures."""
    from extractor.cli.printing import print_status

    print_status(extractor.status(workspace, listener=_terminal()))


@app.command()
def show(
    paper: Annotated[str, typer.Argument(metavar="ID", help="Its id, arXiv id or DOI.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """One paper, with its evidence."""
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
    """The records that were merged, and the papers that may be one."""
    from extractor.cli.printing import print_duplicates

    print_duplicates(extractor.duplicates(workspace))


@app.command()
def join(
    paper: Annotated[str, typer.Argument(metavar="ID", help="The paper whose id stays.")],
    other: Annotated[str, typer.Argument(help="Another row of the same paper.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Make one paper of two."""
    extractor.join(paper, other, workspace=workspace, listener=_terminal())


@app.command()
def split(
    paper: Annotated[str, typer.Argument(metavar="ID", help="The paper.")],
    records: Annotated[
        list[int] | None, typer.Argument(help="Their numbers in `show`; else all but the first.")
    ] = None,
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Make papers of their own of records that were merged."""
    extractor.split(paper, records or [], workspace=workspace, listener=_terminal())


@app.command()
def merge(
    files: Annotated[list[Path], typer.Argument(help="Copies of papers.xlsx.")],
    workspace: flags.Workspace = DEFAULT,
) -> None:
    """Take in the edits in co-authors' workbooks."""
    extractor.merge(files, workspace=workspace, listener=_terminal())


@app.command()
def undo(
    paper: Annotated[str | None, typer.Argument(metavar="[ID]", help="The paper.")] = None,
    column: Annotated[str | None, typer.Argument(help="A column, or Results; else all.")] = None,
    workspace: flags.Workspace = DEFAULT,
    save: Annotated[int | None, typer.Option(help="All that this save or merge brought.")] = None,
    last: Annotated[bool, typer.Option("--last", help="All that the latest one brought.")] = False,
) -> None:
    """Take back edits made in the workbook."""
    extractor.undo(paper, column, save=save, last=last, workspace=workspace, listener=_terminal())


@app.command("eval")
def evaluate(
    context: typer.Context,
    labelled: Annotated[Path, typer.Argument(help="Labelled abstracts, as JSON Lines.")],
    workspace: flags.Workspace = DEFAULT,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    key_variable: flags.KeyVariable = None,
    prompt: flags.Prompt = None,
    mode: flags.Mode = None,
    price: flags.Price = None,
    params: flags.Params = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    limit: flags.Limit = None,
    max_cost: flags.MaxCost = None,
    misses: Annotated[bool, typer.Option("--misses", help="List every disagreement.")] = False,
) -> None:
    """Score a model against labelled abstracts."""
    from extractor.cli.printing import print_evaluation

    with _terminal() as terminal:
        result = extractor.evaluate(
            labelled, _options(context), workspace=workspace, listener=terminal
        )
    print_evaluation(result, misses)
    raise typer.Exit(1 if result.unanswered else 0)
