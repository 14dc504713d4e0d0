"""One table to a file, now and perhaps after every run, without harming what is there."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.files.stored import file_digest, replacing
from extractor.options import Listener
from extractor.pipeline.project import Project, opened, viewing
from extractor.sources.inputs import shown
from extractor.tables.catalogue import Tables
from extractor.tables.export import STDOUT, Export, Exported, write_export
from extractor.workspace.folder import Workspace


def export(
    workspace: Workspace, wanted: Export, save: bool, force: bool, listener: Listener
) -> None:
    wanted.chosen_format()
    workspace.require()
    if wanted.file == STDOUT:
        if save:
            raise ExtractorError("--save needs a file name.")
        done = write_export(wanted, viewing(workspace, listener).tables(), None)
        _report(done, wanted, workspace, listener)
        return

    name, wanted = wanted.file, replace(wanted, file=str(Path(wanted.file).resolve()))
    with opened(workspace, listener, to_change=save) as project:
        contents = project.contents
        done = _write_to_its_file(project, project.tables(), wanted, force)
        listener.say(f"Wrote {name}; rows: {done.rows:,}.")
        _report(done, wanted, workspace, listener)
        saved = {export.file: export for export in contents.settings.exports}
        if save:
            exports = list((saved | {wanted.file: wanted}).values())
            contents.settings = replace(contents.settings, exports=exports)
            contents.consent.allow_paths(wanted.file)
            workspace.save(contents)
            listener.say(f"Every run and refresh writes it again, until `extractor forget {name}`.")
            return
        with suppress(OSError):  # a workspace that is only readable can still be exported
            workspace.save_exported(contents)
        if wanted.file in saved:
            listener.warn(f"The next run writes {name} as it was saved. Add --save to change that.")


def write_saved_exports(project: Project, tables: Tables) -> list[str]:
    """Returns the problems. One export that fails does not stop the others."""
    problems = []
    for export in project.contents.settings.exports:
        name = shown(export.file)
        if Path(export.file).parent.is_dir() and not project.contents.consent.may_use(export.file):
            continue
        try:
            done = _write_to_its_file(project, tables, export)
        except (ExtractorError, OSError) as error:
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            problems.append(
                f"{name} was not updated: {cause}. Save that export again, "
                f"or drop it with `extractor forget {name}`."
            )
            continue
        in_doubt = f"; cells in doubt: {done.cells_in_doubt:,}" if done.cells_in_doubt else ""
        project.listener.say(f"Updated {name}; rows: {done.rows:,}{in_doubt}.")
        for warning in done.warnings:
            project.listener.warn(f"{name}: {warning}")
    project.workspace.save_exported(project.contents)
    return problems


def _write_to_its_file(
    project: Project, tables: Tables, export: Export, force: bool = False
) -> Exported:
    target, name, contents = Path(export.file), shown(export.file), project.contents
    is_an_input = any(export.file in entry.seen for entry in contents.library.entries.values())
    if is_an_input or project.workspace.owns(target):
        raise ExtractorError(
            f"{name} is an input, or one of the workspace's own files. Use another name."
        )
    written = contents.exported.exports
    with replacing(target) as part:
        done = write_export(export, tables, part)
        ours = file_digest(part)
        if file_digest(target) not in (None, ours, written.get(export.file)):
            if not (force or export.file in written or export.file in contents.consent.exported):
                raise ExtractorError(
                    f"{name} exists, and extractor did not write it. Choose another name, or "
                    "replace it by adding --force to the export."
                )
            project.listener.say(
                f"What {name} held before is in {project.workspace.back_up(target)}."
            )
    written[export.file] = ours
    contents.consent.exported.add(export.file)
    return done


def _report(done: Exported, export: Export, workspace: Workspace, listener: Listener) -> None:
    if done.cells_in_doubt:
        command = workspace.command("review", *export.its_doubts().as_flags())
        listener.say(f"Cells still in doubt: {done.cells_in_doubt:,}. To check them: {command}")
    for notice in done.notices:
        listener.say(notice)
    for warning in done.warnings:
        listener.warn(warning)
