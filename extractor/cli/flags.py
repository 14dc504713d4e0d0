"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def flag(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


Workspace = Annotated[
    Path, typer.Option("--workspace", "-w", help="Where answers and tables live.", metavar="FOLDER")
]
Model = Annotated[str | None, flag("A hosted model's name, or local for the embedded one.", "NAME")]
BaseUrl = Annotated[str | None, flag("An OpenAI-compatible server.", "URL")]
KeyVariable = Annotated[str | None, flag("The variable that holds this server's key.", "NAME")]
Schema = Annotated[str | None, flag("Your own fields: a YAML file or a ready schema.", "FILE")]
Prompt = Annotated[str | None, flag("A text file that replaces the instructions.", "FILE")]
Mode = Annotated[str | None, flag("Ask for JSON by: auto, schema, tools, json or text.", "HOW")]
Price = Annotated[str | None, flag("USD for a million tokens, in and out.", "IN,OUT")]
Params = Annotated[list[str] | None, flag("One more request parameter.", "NAME=VALUE", "--param")]
Column = Annotated[str | None, flag("The column or key that holds the abstracts.", "NAME")]
Encoding = Annotated[str | None, flag("The text files' encoding, if the guess is wrong.", "NAME")]
Since = Annotated[str | None, flag("For queries: the first day, as 2026-01-31.", "DATE")]
Lookup = Annotated[bool | None, flag("Fetch missing abstracts from arXiv and OpenAlex.")]
Concurrency = Annotated[int | None, flag("Requests in flight (16 for a server).", "N")]
Rpm = Annotated[float | None, flag("At most this many requests a minute.", "N")]
Patience = Annotated[float, flag("How long a server may stay down (300).", "SECONDS")]
Limit = Annotated[int | None, flag("Extract at most this many papers.", "N")]
MaxCost = Annotated[float | None, flag("Spend at most this much in this run.", "USD")]
DryRun = Annotated[bool, flag("Print papers, tokens and cost; send nothing.", None, "--dry-run")]
Batch = Annotated[bool, flag("Use OpenAI's Batch API, at half price.", None, "--batch")]
Wait = Annotated[bool, flag("With --batch: wait for the results, or exit.")]
Engine = Annotated[str, flag("direct, or ray to spread the work over a cluster.", "NAME")]

Type = Annotated[
    str | None, flag("phrase (the default), name, figure, number, text or flag.", "TYPE", "--type")
]
Choices = Annotated[str | None, flag("The answers to choose from.", "A,B", "--options")]
Many = Annotated[bool | None, flag("A list, or one value.", None, "--many/--single")]
