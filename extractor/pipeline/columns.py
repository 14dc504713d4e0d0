"""Adding, rewording and removing a column. No other field is asked for again."""

import re
from dataclasses import replace
from functools import partial

from extractor.errors import ExtractorError
from extractor.options import Listener, Options
from extractor.pipeline.configure import configure_column
from extractor.pipeline.due import due_work
from extractor.pipeline.model_choice import names_a_model
from extractor.pipeline.project import opened
from extractor.pipeline.publish import editing
from extractor.pipeline.run import Result, announce, carry_out
from extractor.schema.added import Wording, field_name
from extractor.tables.aliases import Aliases
from extractor.tables.papers import PaperColumns
from extractor.tables.table import column_named
from extractor.workspace.answers import ASKED_BY_RUN
from extractor.workspace.folder import Workspace
from extractor.workspace.settings import AddedColumn, Settings


def _column_called(header: str, settings: Settings) -> AddedColumn:
    """The one that was added under this name, even if it is removed now; else a blank one."""
    name, header = field_name(header), " ".join(header.split())
    others = replace(settings, columns=[c for c in settings.columns if c.is_from_the_file])
    columns = PaperColumns(others.loaded_schema(), Aliases()).built_in
    is_a_field = any(node.name == name for node in others.loaded_schema().record_fields)
    if is_a_field or column_named(header, columns):
        raise ExtractorError(
            f"'{header}' is built in, or comes from your schema file, so it cannot be added or "
            "removed here."
        )
    known = next((column for column in settings.columns if column.name == name), None)
    if known and known.header and _signs_in(known.header) != _signs_in(header):
        raise ExtractorError(
            f"'{header}' differs from the column '{known.header}' only in its symbols, so both "
            f"would be the field {name}. Choose a name with other words."
        )
    return known or AddedColumn(name=name, header=header, definition={})


def _signs_in(header: str) -> list[str]:
    """Those that make "C++" another name than "C#"."""
    return re.findall(r"[^\w\s?.:-]", header)


def add_column(
    workspace: Workspace, header: str, wording: Wording, options: Options, listener: Listener
) -> Result:
    workspace.require()
    with opened(workspace, listener, to_change=not options.dry_run) as project:
        contents = project.contents
        earlier = _column_called(header, contents.settings)
        column = replace(earlier, definition=wording.over(earlier.definition), is_removed=False)
        is_filled_in = column == earlier and not earlier.is_a_trial and not names_a_model(options)
        is_tried = options.limit is not None and not is_filled_in
        comes_back_as_a_trial = earlier.is_removed and earlier.is_a_trial
        column = replace(column, is_a_trial=is_tried or comes_back_as_a_trial)
        if not column.definition.get("description"):
            raise ExtractorError(
                f'Describe what the column holds: extractor add-column "{header}" "..."'
            )
        plan = configure_column(column, options, contents)
        announce(plan, listener)
        # The same papers each time, so that two wordings can be compared.
        entries = [entry for entry in contents.library.shown() if entry.paper.abstract]
        tried = entries[: options.limit or 0] if column.is_a_trial else entries[: options.limit]
        if not options.dry_run:
            workspace.save(contents)
        result = carry_out(
            project, plan, options, partial(due_work, contents, plan, tried, ASKED_BY_RUN)
        )
    return replace(result, untried=len(entries) - len(tried) if column.is_a_trial else 0)


def remove_column(workspace: Workspace, header: str, listener: Listener) -> None:
    """Its wording, answers and edits stay, so that coming back is free."""
    with editing(workspace, listener) as project:
        contents = project.contents
        column = _column_called(header, contents.settings)
        if not column.definition or column.is_removed:
            raise ExtractorError(f"No added column '{header}'. `extractor status` lists them.")
        contents.settings = contents.settings.with_column(replace(column, is_removed=True))
    listener.say(f'Removed. `extractor add-column "{column.header}"` brings it back.')
