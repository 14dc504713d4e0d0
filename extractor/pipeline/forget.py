"""Taking papers and sources out of the tables. Answers and edits stay, so coming back is free."""

from dataclasses import replace

from extractor.errors import ExtractorError
from extractor.library.library import is_within
from extractor.options import Listener
from extractor.pipeline.publish import editing
from extractor.sources.inputs import shown, source_name
from extractor.workspace.folder import Contents, Workspace


def forget(workspace: Workspace, names: list[str], undo: bool, listener: Listener) -> None:
    with editing(workspace, listener) as project:
        contents = project.contents
        done = [_forget_one(name, undo, contents) for name in names]
    listener.say("\n".join(done))


def _forget_one(name: str, undo: bool, contents: Contents) -> str:
    if contents.library.find(name):
        entry = contents.library.get(name)
        entry.forgotten = not undo
        return f"{'Brought back' if undo else 'Forgot'} {entry.paper.id}."
    if undo:
        raise ExtractorError(
            f"No paper '{name}'. To bring back an input, name it in `extractor run`."
        )
    exports = [export for export in contents.settings.exports if export.file != source_name(name)]
    if exports != contents.settings.exports:
        contents.settings = replace(contents.settings, exports=exports)
        return f"Forgot the saved export {name}. The file stays as it is."
    return _forget_source(name, contents)


def _forget_source(name: str, contents: Contents) -> str:
    source, settings, library = source_name(name), contents.settings, contents.library
    known = {given.source for given in settings.inputs}
    known |= {seen for entry in library.entries.values() for seen in entry.seen}
    if not any(is_within(other, source) for other in known):
        raise ExtractorError(f"No paper, input or saved export '{name}'. See `extractor status`.")
    inputs = [given for given in settings.inputs if not is_within(given.source, source)]
    forgotten = list(settings.forgotten_files)
    if any(is_within(source, given.source) for given in inputs):
        forgotten.append(source)  # or its folder would bring it back
    contents.settings = replace(settings, inputs=inputs, forgotten_files=forgotten)
    return f"Forgot {shown(source)}; papers removed: {library.forget_source(source):,}."
