"""The flags that commands pass on to the API, in the groups in which they take them."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]
Given = dict[str, Any]  # the flags that were typed, by their names in the API


def flag(usage: str, kind: Any, text: str, name: str = "") -> Parameter:
    """`name` is its keyword in the API, where that is another word."""
    spelling, _, metavar = usage.partition(" ")
    name = name or spelling.partition("/")[0].removeprefix("--").replace("-", "_")
    option = typer.Option(spelling, help=text, metavar=metavar or None)
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def taking(**groups: list[Parameter]) -> Callable[[Command], Command]:
    """Adds flags to a command, which gets each group as one `Given` argument.

    Flags that were not typed are left out of it, so the defaults are the API's own.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def grouped(**values: Any) -> None:
            for group, flags in groups.items():
                typed = {flag.name: values.pop(flag.name) for flag in flags}
                values[group] = {name: value for name, value in typed.items() if value is not None}
            command(**values)

        own = [each for each in signature(command).parameters.values() if each.name not in groups]
        added = [flag for flags in groups.values() for flag in flags]
        grouped.__signature__ = Signature(own + added)  # type: ignore[attr-defined]
        return grouped

    return decorate


Workspace = Annotated[
    Path, typer.Option("--workspace", "-w", help="Where answers and tables live.", metavar="FOLDER")
]
MODEL = [
    flag("--model NAME", str, "A hosted model's name, or local for the embedded one."),
    flag("--base-url URL", str, "An OpenAI-compatible server."),
    flag("--key-variable NAME", str, "The variable that holds this server's key."),
    flag("--mode HOW", str, "How to ask for JSON: auto, schema, tools, json or text."),
    flag("--price IN,OUT", str, "USD for a million input and output tokens."),
    flag("--param NAME=VALUE", list[str], "One more request parameter.", "params"),
    flag("--concurrency N", int, "How many requests to send at once (16 for a server)."),
    flag("--rpm N", float, "Send at most this many requests a minute."),
    flag("--limit N", int, "Extract at most this many papers."),
    flag("--max-cost USD", float, "Spend at most this much in this run."),
]
RUNNING = [
    flag("--patience SECONDS", float, "How long a server may stay down (300)."),
    flag("--dry-run", bool, "Print papers, tokens and cost; send nothing."),
    flag("--batch", bool, "Use OpenAI's Batch API, at half price."),
    flag("--wait/--no-wait", bool, "With --batch: wait for the results, or exit."),
    flag("--engine NAME", str, "direct, or ray to spread the work over a cluster."),
]
READING = [
    flag("--column NAME", str, "The column or key that holds the abstracts."),
    flag("--encoding NAME", str, "The text files' encoding, if the guess is wrong."),
    flag("--since DATE", str, "For queries: the first day, such as 2026-01-31."),
]
LOOKUP = flag("--lookup/--no-lookup", bool, "Fetch missing abstracts from arXiv and OpenAlex.")
ASK_AGAIN = flag("--ask-again", bool, "Pay to replace answers to an earlier release's prompt.")
SCHEMA = flag("--schema FILE", str, "Your own fields: a YAML file or a built-in schema.")
PROMPT = flag("--prompt FILE", str, "A text file that replaces the instructions.")
COLUMN = [
    flag("--type TYPE", str, "phrase (the default), name, figure, number, text or flag."),
    flag("--options A,B", str, "The answers to choose from.", "choices"),
    flag("--many/--single", bool, "A list, or one value."),
]
FILTER = [
    flag("--task WORDS", list[str], "Papers with these words in the task."),
    flag("--benchmark NAME", list[str], "Papers on this benchmark."),
    flag("--metric WORDS", list[str], "Figures with these words in the metric."),
    flag("--collection TEXT", list[str], "Papers in this collection."),
    flag("--search WORDS", list[str], "Papers with these words in the title or abstract."),
    flag("--since DATE", str, "Papers added on or after this day."),
    flag("--where COLUMN=VALUE", list[str], "Also with !=, >=, <=, or ~ for contains."),
    flag("--doubtful", bool, "Papers and figures that are in doubt."),
    flag("--new", bool, "Papers of the latest run that added any."),
    flag("--no-findings", bool, "Leave out figures about other models."),
    flag("--leaderboard", bool, "Figures that the leaderboard shows."),
    flag("--all-settings", bool, "Leaderboard: not only each paper's best."),
]
EXPORT = [
    flag("--table NAME", str, "papers, results, leaderboard, benchmarks or matrix."),
    flag("--format NAME", str, "csv, jsonl, md, tex, bib or ris."),
    flag("--columns A,B", str, "Separated by commas; * stands for the usual ones."),
    flag("--sort COLUMN", list[str], "Ascending, or descending with COLUMN:desc."),
    flag("--group-by COLUMN", str, "Put rows with the same value together."),
    flag("--float", bool, "LaTeX: only a table, for \\input."),
    flag("--caption TEXT", str, "LaTeX: its caption."),
    flag("--label NAME", str, "LaTeX: its label."),
    flag("--cite", bool, "Cite the paper after each method."),
    flag("--made-keys", bool, "References: only those that your .bib lacks."),
    flag("--save", bool, "Write it again after every run and refresh."),
    flag("--force", bool, "Replace a file that extractor did not write."),
]
