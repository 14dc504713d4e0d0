"""Changing a workspace with no model: forgetting papers and sources, and undoing edits."""

from extractor.errors import ExtractorError
from extractor.options import Listener
from extractor.sources.inputs import shown, source_name
from extractor.tables.select import find_column
from extractor.workspace.folder import Corrections, Settings, Workspace
from extractor.workspace.library import Entry, Library, is_within
from extractor.workspace.publish import publish


def find_paper(library: Library, name: str) -> Entry:
    entry = library.find(name)
    if not entry or not entry.seen:
        raise ExtractorError(f"No paper '{name}'. The ids are in the first column of papers.csv.")
    return entry


def forget(workspace: Workspace, names: list[str], undo: bool, listener: Listener) -> None:
    """Answers and edits stay, so that bringing a paper back costs nothing."""
    workspace.require()
    with workspace.locked():
        settings, library = workspace.settings(), workspace.library()
        done = []
        for name in names:
            if undo and not library.find(name):
                raise ExtractorError(
                    f"No paper '{name}'. A source comes back with `extractor run`."
                )
            if library.find(name):
                entry = find_paper(library, name)
                entry.forgotten = not undo
                done.append(f"{'Brought back' if undo else 'Forgot'} {entry.paper.id}.")
            else:
                done.append(_forget_source(name, settings, library))
        workspace.save_settings(settings)
        library.save()
        publish(workspace, settings, library, workspace.cache(), listener)
    listener.say("\n".join(done))


def _forget_source(name: str, settings: Settings, library: Library) -> str:
    source = source_name(name)
    known = {given.source for given in settings.inputs}
    known |= {seen for entry in library.entries.values() for seen in entry.seen}
    if not any(is_within(other, source) for other in known):
        raise ExtractorError(f"No paper or source '{name}'. `extractor status` lists the sources.")
    settings.inputs = [given for given in settings.inputs if not is_within(given.source, source)]
    if any(is_within(source, given.source) for given in settings.inputs):
        settings.forgotten_files.append(source)  # or its folder would bring it back
    return f"Forgot {shown(source)}; papers removed: {library.forget_source(source):,}."


def undo(workspace: Workspace, name: str, column: str | None, listener: Listener) -> None:
    workspace.require()
    with workspace.locked():
        library = workspace.library()
        paper = find_paper(library, name).paper.id
        undone = []

        def amend(corrections: Corrections) -> None:
            cells = corrections.get(paper)
            if not cells:
                raise ExtractorError(f"{paper} has no edits.")
            for header in [find_column(column, list(cells))] if column else list(cells):
                undone.append(f"Undid {header} of {paper}, which was: {cells.pop(header)}")

        publish(workspace, workspace.settings(), library, workspace.cache(), listener, amend)
    listener.say("\n".join(undone))
