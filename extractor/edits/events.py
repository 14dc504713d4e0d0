"""The two kinds of event in the log: an edit to a cell, and an undo of earlier events."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from extractor.paper import Cell
from extractor.records.keys import CHOICES, COMMENT, PAPERS
from extractor.records.record import TableCell
from extractor.records.rows import Row, Values


class Place(NamedTuple):
    paper: str  # empty for what belongs to a whole column
    key: str
    table: str = PAPERS
    row: str = ""  # in a table with several rows to a paper

    def at(self, key: str) -> "Place":
        """Another cell of the same row."""
        return self._replace(key=key)

    @property
    def is_a_remark(self) -> bool:
        return self.key.startswith((COMMENT, CHOICES))


@dataclass(frozen=True)
class Anchor:
    """A row as the model gave it, by which it is found in later answers."""

    field: str
    values: Values
    before: str = ""  # the characters that precede it in the abstract
    is_added: bool = False  # by a person, so its values are blank
    has_twin: bool = False  # it was added beside an equal figure, so it is not that one
    cell: TableCell | None = None

    @classmethod
    def of(cls, row: Row, abstract: str) -> "Anchor":
        return cls(row.field, row.values, row.before(abstract), cell=row.cell)


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    by: str = ""
    at: str = ""
    save: int = 0  # counts the saves, merges and undos that brought events here
    source: str = ""
    copy: str = ""  # the same for all versions of one person's file

    def as_line(self) -> dict[str, Any]:
        """Without the keys that say nothing, so that a person can read the log."""
        defaults = {item.name: item.default for item in fields(self)}
        line = {key: value for key, value in vars(self).items() if value != defaults[key]}
        return line | ({"anchor": vars(line["anchor"])} if "anchor" in line else {})


@dataclass(frozen=True, kw_only=True)
class Undo(Event):
    undoes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Edit(Event):
    """It replaces just the edits that its author saw, so those made unawares are a conflict."""

    place: Place
    kind: Literal["typed", "confirmed", "reset"] = "typed"  # after a reset the model's value shows
    value: Any = None  # as it goes into the record
    over: tuple[str, ...] = ()  # for a removed row, also the edits that its author saw in it
    anchor: Anchor | None = None
    renames: dict[str, str] | None = None  # in a list of benchmarks: by the model's name, its own
    # These three are for people to read.
    header: str = ""
    cell: Cell = None  # as typed
    replaced: str = ""  # what the cell showed; it never leaves this log

    def agrees_with(self, other: "Edit") -> bool:
        return (self.kind == "reset", self.value) == (other.kind == "reset", other.value)


class Conflict(NamedTuple):
    place: Place  # where it shows
    kept: Edit
    other: Edit

    @property
    def id(self) -> str:
        return f"c{self.other.id}"


def ids_of(edits: Iterable[Edit]) -> tuple[str, ...]:
    """Theirs, and those of all that they replaced."""
    return tuple(sorted({name for edit in edits for name in (edit.id, *edit.over)}))


def shown_in(standing: list[Edit]) -> Edit | None:
    return standing[0] if standing and standing[0].kind != "reset" else None
