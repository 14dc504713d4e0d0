"""Following a project that was moved or copied, with its workspace and inputs together."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from extractor.workspace.folder import Settings, Workspace
from extractor.workspace.library import Library


def follow_move(workspace: Workspace, settings: Settings, library: Library) -> Settings:
    """Point remembered paths at the files that now lie in the same place beside the workspace."""
    old, new = settings.home, os.fspath(workspace.path.resolve().parent)
    if old in (None, new):
        return replace(settings, home=new)

    @cache
    def moved(source: str) -> str:
        if old and Path(source).is_relative_to(old):
            candidate = Path(new, Path(source).relative_to(old))
            if candidate.exists():
                return str(candidate)
        return source

    library.rename_sources(moved)
    return replace(
        settings,
        home=new,
        inputs=[replace(given, source=moved(given.source)) for given in settings.inputs],
        forgotten_files=list(map(moved, settings.forgotten_files)),
        schema_file=settings.schema_file and moved(settings.schema_file),
        prompt_file=settings.prompt_file and moved(settings.prompt_file),
    )
