"""Listing merged records and near misses, and overruling the rules in either direction."""

from dataclasses import dataclass

from extractor.errors import ExtractorError
from extractor.library.entry import Copy
from extractor.library.near_misses import NearMiss, near_misses
from extractor.options import Listener
from extractor.pipeline.publish import editing
from extractor.workspace import migrate
from extractor.workspace.folder import Workspace


@dataclass(frozen=True)
class Duplicates:
    merged: dict[str, list[Copy]]  # by the paper's id
    near_misses: list[NearMiss]


def duplicates(workspace: Workspace) -> Duplicates:
    workspace.require()
    entries = migrate.folder(workspace).library.shown()
    merged = {e.paper.id: copies for e in entries if len(copies := e.all_copies()) > 1}
    return Duplicates(merged, near_misses(entries))


def join(workspace: Workspace, name: str, other_name: str, listener: Listener) -> None:
    with editing(workspace, listener) as project:
        library = project.contents.library
        entry, other = library.get(name), library.get(other_name)
        if entry is other:
            raise ExtractorError(f"{name} and {other_name} are one paper already.")
        if entry.forgotten:
            raise ExtractorError(f"{name} is forgotten: name the paper that should stay first.")
        library.join(entry, other)  # a link in the library alone, so it takes one write
    kept = entry.paper.id
    listener.say(
        f"Joined {other.paper.id} to {kept}. `extractor split {kept}` separates them again."
    )


def split(workspace: Workspace, name: str, numbers: list[int], listener: Listener) -> None:
    """`numbers` count a paper's records from 1, as `show` does. With none, all but the first."""
    with editing(workspace, listener) as project:
        library = project.contents.library
        entry = library.get(name)
        count = len(entry.all_copies())
        if count == 1:
            raise ExtractorError(f"{name} comes from a single entry, so there is nothing to split.")
        places = {number - 1 for number in numbers} or set(range(1, count))
        if not places <= set(range(1, count)):
            raise ExtractorError(f"{name} has {count} entries. Give numbers from 2 to {count}.")
        parted = [new.paper.id for new in library.split(entry, places)]
    listener.say(f"Split {', '.join(parted)} from {entry.paper.id}.")
    if any(record["status"] == "pending" for record in project.records()):
        listener.say("`extractor refresh` extracts the papers that are pending.")
