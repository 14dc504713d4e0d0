"""A workspace as it stands, with the edits in its workbook. Making a view changes no file."""

import getpass
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.files.stored import file_digest
from extractor.paper import digest
from extractor.records.corrections import Corrections, Place
from extractor.records.joining import carry_over
from extractor.records.record import ABSTRACT
from extractor.tables.aliases import TEMPLATE, Aliases
from extractor.tables.catalogue import Extracted, Tables
from extractor.workspace.assemble import extracted_records
from extractor.workspace.folder import Contents, Workspace
from extractor.workspace.traits import are_unrelated

if TYPE_CHECKING:
    from extractor.tables.workbook.intake import Intake


def this_user() -> str:
    with suppress(OSError, KeyError, ImportError):  # an account need not have a name
        return getpass.getuser()
    return ""


def read_aliases(workspace: Workspace) -> Aliases:
    return Aliases(read_text(workspace.aliases) if workspace.aliases.exists() else TEMPLATE)


class View:
    def __init__(self, workspace: Workspace, contents: Contents, to_write: bool = False) -> None:
        self.workspace, self.contents = workspace, contents
        schema = contents.settings.loaded_schema()
        self.extracted = Extracted(extracted_records(contents), schema, read_aliases(workspace))
        self.corrections = Corrections(contents.corrections)
        self.written = workspace.written()
        self.workbook_digest: str | None = None
        self.own: Intake | None = None  # of the workspace's workbook, if a person has had it
        self.obstacle: str | None = None  # why that workbook must be left alone
        try:
            self.workbook_digest = file_digest(workspace.workbook)
            is_theirs = self.workbook_digest and self.written.is_theirs
            if self.is_touched or (to_write and is_theirs):
                self.own = self.take_in(workspace.workbook, this_user())
                self.workbook_digest = self.own.saved.digest
        except (ExtractorError, OSError) as error:
            self.obstacle = getattr(error, "strerror", None) or str(error)
        self._carry_over_joined()

    @classmethod
    def of(cls, workspace: Workspace) -> "View":
        workspace.require()
        return cls(workspace, workspace.load())

    @property
    def is_touched(self) -> bool:
        return self.workbook_digest not in (None, self.written.workbook)

    def take_in(self, workbook: Path, unnamed_author: str) -> "Intake":
        from extractor.tables.workbook.intake import Intake
        from extractor.tables.workbook.read import read_edits
        from extractor.tables.workbook.saved import SavedWorkbook
        from extractor.tables.workbook.versions import copy_id

        saved = SavedWorkbook(workbook.read_bytes(), self.extracted, self.corrections)
        author = saved.author or unnamed_author
        copy = copy_id(saved, workbook.resolve(), self.workspace.workbook.resolve())
        intake = Intake(saved, self.extracted, self.corrections, workbook.name, author, copy)
        read_edits(intake, self._may_be_our_paper)
        self.corrections = intake.merged
        self._carry_over_joined()  # a co-author's copy may still have both rows
        return intake

    def _carry_over_joined(self) -> None:
        library = self.contents.library
        for name, entry in library.entries.items():
            if entry.joined_to and (home := library.find(name)):
                carry_over(self.corrections, name, home.paper.id)

    def take_typed_abstracts(self) -> list[str]:
        """Into the library, in memory. Returns the ids of the papers whose abstract changed."""
        changed = []
        for name, entry in self.contents.library.entries.items():
            typed = self.corrections.at(Place(name, ABSTRACT))
            if entry.follow_typed(typed[0].value if typed else None):
                changed.append(name)
        if changed:
            schema, aliases = self.extracted.empty.schema, self.extracted.empty.aliases
            self.extracted = Extracted(extracted_records(self.contents), schema, aliases)
        return changed

    def _may_be_our_paper(self, name: str, abstract: str) -> bool:
        entry = self.contents.library.entries.get(name)
        if not entry or not abstract or abstract == entry.paper.abstract:
            return True
        is_an_earlier_version = digest(abstract) in entry.earlier
        return is_an_earlier_version or not are_unrelated(entry.paper.abstract, abstract)

    @cached_property
    def tables(self) -> Tables:
        """Ask for them only once all corrections are in."""
        return self.extracted.tables(self.corrections)
