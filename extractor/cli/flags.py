"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _flag(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Workspace = Annotated[
    Path, typer.Option("--workspace", "-w", help="Where answers and tables live.", metavar="FOLDER")
]
Model = Annotated[
    str | None, _flag("A hosted model's name, or local for the embedded one.", "NAME")
]
BaseUrl = Annotated[str | None, _flag("An OpenAI-compatible server.", "URL")]
Schema = Annotated[str | None, _flag("Your own fields: a YAML file or a ready schema.", "FILE")]
Prompt = Annotated[str | None, _flag("A text file that replaces the instructions.", "FILE")]
Mode = Annotated[str | None, _flag("Ask for JSON by: auto, schema, tools, json or text.", "HOW")]
Column = Annotated[str | None, _flag("The column or key that holds the abstracts.", "NAME")]
Encoding = Annotated[str | None, _flag("The text files' encoding, if the guess is wrong.", "NAME")]
Since = Annotated[str | None, _flag("For arXiv queries: the first day, as 2026-01-31.", "DATE")]
Concurrency = Annotated[int | None, _flag("Requests in flight (16 for a server).", "N")]
Rpm = Annotated[float | None, _flag("At most this many requests a minute.", "N")]
Patience = Annotated[float, _flag("How long a server may stay down (300).", "SECONDS")]
Limit = Annotated[int | None, _flag("Extract at most this many papers.", "N")]
MaxCost = Annotated[float | None, _flag("Spend at most this much in this run.", "USD")]
DryRun = Annotated[bool, _flag("Print papers, tokens and cost; send nothing.", None, "--dry-run")]
Batch = Annotated[bool, _flag("Use OpenAI's Batch API, at half price.", None, "--batch")]
Wait = Annotated[bool, _flag("With --batch: wait for the results, or exit.")]
Engine = Annotated[str, _flag("direct, or ray to spread the work over a cluster.", "NAME")]
