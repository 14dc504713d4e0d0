"""settings.json: what a workspace remembers."""

import os
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from extractor.llm.ledger import Ledger
from extractor.local.models import is_tuned
from extractor.schema.added import Definition, with_added
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.tree import PAPER, Schema
from extractor.sources.common import Input
from extractor.tables.export import Export


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    model: str | None = None
    base_url: str | None = None  # None for an embedded model
    mode: str | None = None
    price: tuple[float, float] | None = None  # USD for a million tokens in, and out
    params: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class AddedColumn(ModelChoice):
    """A field that is a job of its own. With no model, it uses the workspace's."""

    name: str
    definition: Definition
    header: str | None = None
    digest: str = ""
    is_from_the_file: bool = False  # the schema's, as against `add-column`
    is_removed: bool = False
    is_a_trial: bool = False  # tried with --limit, so that no run asks for it


@dataclass(frozen=True, kw_only=True)
class Settings(ModelChoice):
    """A schema or prompt is kept whole, in case its file goes."""

    id: str = field(default_factory=lambda: secrets.token_hex(12))
    schema_file: str | None = None
    schema: dict[str, Any] | None = None
    prompt_file: str | None = None
    prompt: str | None = None
    digest: str = ""  # of the job that these made, at the last run
    tables_digest: str = ""  # of the job on PDFs' tables; empty until a run has started it
    earlier_digests: list[str] = field(default_factory=list)  # of earlier jobs, the last used last
    # The jobs that differ only in our own wording, by `Job.choice`. Their answers all stand.
    same_jobs: dict[str, list[str]] = field(default_factory=dict)
    home: str | None = None  # the folder that held the workspace then
    inputs: list[Input] = field(default_factory=list)
    lookup: bool | None = None  # None until the user has said
    forgotten_files: list[str] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)  # to be written after every run
    columns: list[AddedColumn] = field(default_factory=list)
    hidden: dict[str, list[str]] = field(default_factory=dict)  # column keys, by table

    def main_schema(self) -> Schema:
        return schema_from_definition(self.schema) if self.schema else PAPER

    def columns_in_use(self) -> list[AddedColumn]:
        """One whose name a later schema has taken waits until that is free again."""
        taken = {node.name for node in self.main_schema().record_fields}
        in_use = []
        for column in self.columns:
            if not column.is_removed and column.name not in taken:
                in_use.append(column)
                taken.add(column.name)
        return in_use

    def loaded_schema(self) -> Schema:
        """That of the records and tables: the main fields, then the added ones."""
        columns = self.columns_in_use()
        schema = with_added(self.main_schema(), {c.name: c.definition for c in columns})
        headers = {column.name: column.header for column in columns if column.header}
        return replace(schema, headers=headers) if headers else schema

    def current_digests(self) -> set[str]:
        jobs = [self.digest, self.tables_digest, *(column.digest for column in self.columns)]
        return set(filter(None, jobs))

    def digests(self) -> list[str]:
        """Of all the jobs that were ever run here, the last used last."""
        return [*self.earlier_digests, *sorted(self.current_digests())]

    def with_same_jobs(self, choice: str, digests: Iterable[str]) -> "Settings":
        jobs = sorted({*self.same_jobs.get(choice, []), *digests})
        return replace(self, same_jobs=self.same_jobs | {choice: jobs})

    def former_jobs(self) -> dict[str, list[str]]:
        """By a job's digest, the others whose answers count as its own."""
        groups = self.same_jobs.values()
        return {job: [other for other in jobs if other != job] for jobs in groups for job in jobs}

    def can_ask(self, column: AddedColumn | None = None) -> bool:
        """Whether the model knows the main fields, or that column."""
        is_built_in = not (column or self.schema or self.prompt)
        return is_built_in or not is_tuned((column and column.model) or self.model or "local")

    def could_ask_about_tables(self) -> bool:
        return bool(self.base_url) and self.main_schema().has_paper_fields

    def servers(self, ledger: Ledger) -> list[str]:
        """The main one first."""
        urls = [self.base_url, *(column.base_url for column in self.columns)]
        urls += [batch.base_url for batch in ledger.submissions]
        return list(dict.fromkeys(filter(None, urls)))

    def files_read(self) -> list[str]:
        names = [*(given.source for given in self.inputs), self.schema_file, self.prompt_file]
        return [name for name in names if name and os.path.isabs(name)]

    def with_column(self, column: AddedColumn) -> "Settings":
        """In the place of the one that it rewords, else at the end."""
        columns = {(c.name, c.is_from_the_file): c for c in [*self.columns, column]}
        return replace(self, columns=list(columns.values()))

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
    """For a project that was moved or copied: a path's twin beside the new home.

    A path outside the project that has no twin stays as it is.
    """

    @cache
    def moved(path: str) -> str:
        if not os.path.isabs(path) or Path(path).drive != Path(old_home).drive:
            return path
        twin = os.path.normpath(Path(new_home, os.path.relpath(path, old_home)))
        return twin if os.path.exists(twin) or Path(path).is_relative_to(old_home) else path

    return moved
