"""One table of a workspace to a file, without harming what is there."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.files.stored import file_digest
from extractor.options import Listener
from extractor.tables.table import Table
from extractor.tables.writers.formats import write_table
from extractor.workspace.view import View


def export(
    view: View, table: Table, file: str, form: str | None, columns: str | None, listener: Listener
) -> None:
    if file == "-":
        write_table(table, file, form, columns)
        return
    workspace, target = view.workspace, Path(file).resolve()
    sources = {source for entry in view.contents.library.entries.values() for source in entry.seen}
    if str(target) in sources or workspace.owns(target):
        raise ExtractorError(
            f"{file} is an input, or one of the workspace's own files. Use another name."
        )
    written = workspace.written()
    if file_digest(target) not in (None, written.exports.get(str(target))):
        listener.say(f"{file} is not as export left it; a copy is in {workspace.back_up(target)}.")
    write_table(table, file, form, columns)
    with suppress(OSError):  # a workspace that is only readable can still be exported
        exports = written.exports | {str(target): file_digest(target)}
        workspace.save_written(replace(written, exports=exports))
    listener.say(f"Wrote {file}; rows: {len(table.rows):,}.")
