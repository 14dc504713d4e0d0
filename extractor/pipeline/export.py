"""The export command: one table to a file, now and perhaps after every run."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.options import Listener
from extractor.pipeline.inspect import viewed
from extractor.tables.export import STDOUT, Export, Exported, write_export
from extractor.workspace.exports import export_to_file
from extractor.workspace.folder import Workspace


def export(
    workspace: Workspace, wanted: Export, save: bool, force: bool, listener: Listener
) -> None:
    wanted.chosen_format()
    workspace.require()
    if wanted.file == STDOUT:
        if save:
            raise ExtractorError("--save needs a file to write again.")
        _report(write_export(wanted, viewed(workspace, listener).tables, None), listener)
        return

    name, wanted = wanted.file, replace(wanted, file=str(Path(wanted.file).resolve()))
    with workspace.locked_unless(not save):
        view = viewed(workspace, listener)
        done = export_to_file(view, wanted, listener, force)
        with suppress(OSError):  # a workspace that is only readable can still be exported
            workspace.save_exported(view.contents.exported)
        listener.say(f"Wrote {name}; rows: {done.rows:,}.")
        _report(done, listener)

        settings = view.contents.settings
        saved = {export.file: export for export in settings.exports}
        if save:
            exports = list((saved | {wanted.file: wanted}).values())
            view.contents.settings = replace(settings, exports=exports)
            view.contents.consent.allow_paths(wanted.file)
            workspace.save(view.contents)
            listener.say(f"Every run and refresh writes it again, until `extractor forget {name}`.")
        elif wanted.file in saved:
            listener.warn(f"The next run writes {name} as it was saved. Add --save to change that.")


def _report(done: Exported, listener: Listener) -> None:
    for notice in done.notices:
        listener.say(notice)
    for warning in done.warnings:
        listener.warn(warning)
