"""settings.json: what a workspace remembers."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.tree import PAPER, Schema
from extractor.sources.common import Input
from extractor.tables.export import Export


@dataclass(frozen=True)
class Settings:
    """A schema or prompt is kept whole, in case its file goes."""

    model: str | None = None
    base_url: str | None = None
    mode: str | None = None
    schema_file: str | None = None
    schema: dict[str, Any] | None = None
    prompt_file: str | None = None
    prompt: str | None = None
    digest: str = ""  # of the job that these made, at the last run
    earlier_digests: list[str] = field(default_factory=list)  # of the jobs run here before
    home: str | None = None  # the folder that held the workspace then
    inputs: list[Input] = field(default_factory=list)
    forgotten_files: list[str] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)  # to be written after every run

    def loaded_schema(self) -> Schema:
        return schema_from_definition(self.schema) if self.schema else PAPER

    def with_paths(self, rename: Callable[[str], str]) -> "Settings":
        return replace(
            self,
            inputs=[replace(given, source=rename(given.source)) for given in self.inputs],
            forgotten_files=list(map(rename, self.forgotten_files)),
            exports=[replace(e, file=_in_moved_folder(e.file, rename)) for e in self.exports],
            schema_file=self.schema_file and rename(self.schema_file),
            prompt_file=self.prompt_file and rename(self.prompt_file),
        )


def _in_moved_folder(file: str, rename: Callable[[str], str]) -> str:
    """A copy of a project must not write into the original, even if it lacks the file itself."""
    return os.path.join(rename(os.path.dirname(file)), os.path.basename(file))


def after_a_move(old_home: str, new_home: str) -> Callable[[str], str]:
    """For a project that was moved or copied: a path's twin beside the new home, if it has one."""

    @cache
    def moved(path: str) -> str:
        if not os.path.isabs(path) or Path(path).drive != Path(old_home).drive:
            return path
        twin = os.path.normpath(Path(new_home, os.path.relpath(path, old_home)))
        return twin if os.path.exists(twin) else path

    return moved
