"""Listing merged records and near misses, and overruling the rules in either direction."""

from dataclasses import dataclass

from extractor.errors import ExtractorError
from extractor.options import Listener
from extractor.pipeline.edit import store
from extractor.records.joining import carried_saves
from extractor.records.undoing import reversal
from extractor.workspace.entry import Copy
from extractor.workspace.folder import Workspace
from extractor.workspace.near_misses import NearMiss, near_misses
from extractor.workspace.publish import publish, view_to_write, write_files


@dataclass(frozen=True)
class Duplicates:
    merged: dict[str, list[Copy]]  # by the paper's id
    near_misses: list[NearMiss]


def duplicates(workspace: Workspace) -> Duplicates:
    workspace.require()
    entries = workspace.load().library.shown()
    merged = {e.paper.id: copies for e in entries if len(copies := e.all_copies()) > 1}
    return Duplicates(merged, near_misses(entries))


def join(workspace: Workspace, name: str, other_name: str, listener: Listener) -> None:
    workspace.require()
    with workspace.locked():
        contents = workspace.load()
        entry, other = contents.library.get(name), contents.library.get(other_name)
        if entry is other:
            raise ExtractorError(f"{name} and {other_name} are one paper already.")
        if entry.forgotten:
            raise ExtractorError(f"{name} is forgotten: name the paper that should stay first.")
        contents.library.join(entry, other)
        workspace.save(contents)
        publish(workspace, contents, listener)
    kept = entry.paper.id
    listener.say(f"Joined {other.paper.id} to {kept}. `extractor split {kept}` parts them again.")


def split(workspace: Workspace, name: str, numbers: list[int], listener: Listener) -> None:
    """`numbers` count a paper's records from 1, as `show` does. With none, all but the first."""
    workspace.require()
    with workspace.locked():
        contents = workspace.load()
        entry = contents.library.get(name)
        count = len(entry.all_copies())
        if count == 1:
            raise ExtractorError(f"{name} is a single record: there is nothing to split.")
        places = {number - 1 for number in numbers} or set(range(1, count))
        if not places <= set(range(1, count)):
            raise ExtractorError(f"{name} has {count} records, and the first stays with its id.")
        parted = [new.paper.id for new in contents.library.split(entry, places)]
        workspace.save(contents)
        view = view_to_write(workspace, contents)
        for save in carried_saves(view.corrections, parted):
            store(view, reversal(view.corrections, save), "split")
        write_files(view, listener, keep_corrections=not view.obstacle)
    listener.say(f"Split {', '.join(parted)} from {entry.paper.id}.")
    if any(record["status"] == "pending" for record in view.tables.records):
        listener.say("`extractor refresh` extracts the papers that are pending.")
