"""`extractor export`: one table of a workspace to a file, without harming what is there."""

from contextlib import suppress
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.files.stored import file_digest, read_json, write_json
from extractor.options import Listener
from extractor.tables.select import Filter
from extractor.tables.writers.formats import write_table
from extractor.workspace.folder import Workspace
from extractor.workspace.view import View


def export(
    workspace: Workspace,
    name: str,
    only: Filter,
    file: str,
    form: str | None,
    columns: str | None,
    listener: Listener,
) -> None:
    view = View.of(workspace)
    table = view.tables.filtered(only).get(name)
    if view.obstacle:
        listener.warn(f"The newest edits in {workspace.workbook} were not read: {view.obstacle}.")
    if file == "-":
        write_table(table, file, form, columns)
        return

    target = Path(file).resolve()
    sources = {Path(source) for entry in view.library.entries.values() for source in entry.seen}
    if target in sources | {(workspace.path / own).resolve() for own in workspace.OWN_FILES}:
        raise ExtractorError(
            f"{file} is an input, or one of the workspace's own files. Use another name."
        )
    exported = read_json(workspace.exported)
    if file_digest(target) not in (None, exported.get(str(target))):
        listener.say(f"{file} is not as export left it; a copy is in {workspace.back_up(target)}.")
    write_table(table, file, form, columns)
    with suppress(OSError):  # a workspace that is only readable can still be exported
        write_json(workspace.exported, exported | {str(target): file_digest(target)})
    listener.say(f"Wrote {file}; rows: {len(table.rows):,}.")
