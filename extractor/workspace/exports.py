"""Writing an export to its file, without harming what is there."""

from pathlib import Path

from extractor.errors import ExtractorError
from extractor.files.stored import file_digest, replacing
from extractor.options import Listener
from extractor.sources.inputs import shown
from extractor.tables.export import Export, Exported, write_export
from extractor.workspace.view import View


def export_to_file(view: View, export: Export, listener: Listener, force: bool = False) -> Exported:
    """Notes the file in `view.contents.exported`, which the caller stores."""
    target, name = Path(export.file), shown(export.file)
    sources = {source for entry in view.contents.library.entries.values() for source in entry.seen}
    if export.file in sources or view.workspace.owns(target):
        raise ExtractorError(
            f"{name} is an input, or one of the workspace's own files. Use another name."
        )
    written = view.contents.exported.exports
    with replacing(target) as part:
        done = write_export(export, view.tables, part)
        ours = file_digest(part)
        if file_digest(target) not in (None, ours, written.get(export.file)):
            if export.file not in written and not force:
                raise ExtractorError(
                    f"{name} exists, and extractor did not write it. Choose another name, or "
                    "replace it by adding --force to the export."
                )
            backup = view.workspace.back_up(target)
            listener.say(f"What {name} held before is in {backup}.")
    written[export.file] = ours
    return done


def write_saved_exports(view: View, listener: Listener) -> list[str]:
    """Returns the problems. One export that fails does not stop the others."""
    problems = []
    for export in view.contents.settings.exports:
        name = shown(export.file)
        if Path(export.file).parent.is_dir() and not view.contents.consent.may_use(export.file):
            continue
        try:
            done = export_to_file(view, export, listener)
        except (ExtractorError, OSError) as error:
            cause = str(getattr(error, "strerror", None) or error).rstrip(".")
            problems.append(
                f"{name} was not updated: {cause}. Save that export again, "
                f"or drop it with `extractor forget {name}`."
            )
            continue
        listener.say(f"Updated {name}; rows: {done.rows:,}.")
        for warning in done.warnings:
            listener.warn(f"{name}: {warning}")
    view.workspace.save_exported(view.contents.exported)
    return problems
