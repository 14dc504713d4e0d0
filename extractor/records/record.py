"""A record: one paper, its status, and its grounded answer."""

from typing import Any, Literal

from typing_extensions import TypedDict  # which pydantic needs before Python 3.12

from extractor.paper import Cell

RECORD_FORMAT = 1  # keys are only ever added, so programs that read records need no new number
WAITING = "waiting for its batch"  # as `error`
NOT_ASKED = "not asked"  # in `missing`: the column is a trial, or its model cannot answer

Status = Literal["ok", "failed", "pending", "no_abstract"]
STATUSES: tuple[Status, ...] = ("ok", "failed", "pending", "no_abstract")


class TableCell(TypedDict):
    """A place in a paper's PDF. All count from 1."""

    page: int
    table: str  # its printed number
    grid: int  # its place in the record's `tables`
    row: int
    column: int


class FoundTable(TypedDict):
    """A table of the PDF's main text, or one of its parts."""

    id: str  # by its number and caption, so that it outlasts a better reader
    table: str
    page: int
    is_read: bool  # False if no figures were found in it


Evidence = list[int] | TableCell  # a span is its start and end in the abstract


class RowNote(TypedDict):
    """What is known of an object in a list, such as a figure, besides its fields."""

    id: str
    at: int | None  # where the model found it in the abstract
    edited: list[str]  # the fields that a person typed
    extra: dict[str, Cell]


class UsedBenchmark(TypedDict):
    name: str  # as the abstract, or a person, wrote it
    merged_name: str  # as the tables have it
    role: str


class Record(TypedDict):
    """One line of records.jsonl. docs/workspace.md describes the keys."""

    format: int
    id: str
    title: str
    abstract: str
    abstract_source: str  # empty if an input gave it as such
    status: Status
    error: str | None
    missing: dict[str, str]  # the added columns that have no answer, each with why
    out_of_date: bool
    model: str | None
    fields: dict[str, Any] | None
    pdf: str  # its file, if it has one
    tables: list[FoundTable]
    table_results: list[dict[str, Any]]  # its own results in them
    withdrawn: list[dict[str, Any]]  # those whose number a person changed or deleted
    evidence: dict[str, Evidence]
    dropped: list[dict[str, str]]
    doubts: dict[str, str]  # why a value should be checked, by a path as in `evidence`
    lacks_probabilities: bool  # its answer came without them, so fewer mistakes have a doubt
    corrected: list[str]
    checked: list[str]  # the paths of the values that a person corrected or confirmed
    rows: dict[str, RowNote]
    benchmarks: list[UsedBenchmark]  # one for each merged name
    authors: list[str]
    year: int | str | None  # text only where the user typed some
    venue: str
    doi: str
    arxiv: str
    url: str
    collection: str
    citation_key: str
    key_is_made: bool  # by us, as the user has none for this paper
    bibtex: dict[str, str]  # the fields of the user's entry as written, and its type under "@"
    source: str
    added: str
    new: bool
    extra: dict[str, Cell]


def spans_in(record: Record) -> dict[str, list[int]]:
    """The evidence that lies in the abstract."""
    return {path: place for path, place in record["evidence"].items() if isinstance(place, list)}
