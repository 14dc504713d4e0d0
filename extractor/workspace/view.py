"""From a workspace's answers and edits to its records."""

import hashlib
from functools import cached_property
from typing import TYPE_CHECKING

from extractor.errors import ExtractorError
from extractor.files.decoding import read_small_text
from extractor.files.stored import file_digest, read_json
from extractor.pipeline.configure import remembered_schema
from extractor.records.record import build_records
from extractor.tables.aliases import TEMPLATE, Aliases
from extractor.tables.papers import PaperColumns
from extractor.tables.select import Tables
from extractor.tables.workbook.snapshot import comparable
from extractor.workspace.cache import Cache
from extractor.workspace.folder import Settings, Workspace
from extractor.workspace.library import Library

if TYPE_CHECKING:
    from extractor.tables.workbook.saved import SavedWorkbook


class View:
    """A workspace as it stands, with the edits in its workbook. Making one changes no file."""

    def __init__(
        self, workspace: Workspace, settings: Settings, library: Library, cache: Cache
    ) -> None:
        self.workspace, self.library, self.cache = workspace, library, cache
        self.schema = remembered_schema(settings)
        has_aliases = workspace.aliases.exists()
        self.aliases = Aliases(read_small_text(workspace.aliases) if has_aliases else TEMPLATE)
        self.columns = PaperColumns(self.schema, self.aliases)
        awaited = workspace.ledger().awaited()
        self.extracted = build_records(library, cache, settings.digest, self.schema, awaited)
        self.corrections = workspace.corrections()
        self.written = read_json(workspace.written)
        self.workbook_digest: str | None = None
        self.not_carried: list[str] = []
        self.obstacle: str | None = None  # why the workbook must be left alone
        self.saved: SavedWorkbook | None = None
        try:
            self.workbook_digest = file_digest(workspace.workbook)
            if self.is_touched:
                self._read_edits()
        except (ExtractorError, OSError) as error:
            self.obstacle = getattr(error, "strerror", None) or str(error)

    @classmethod
    def of(cls, workspace: Workspace) -> "View":
        workspace.require()
        return cls(workspace, workspace.settings(), workspace.library(), workspace.cache())

    @property
    def is_touched(self) -> bool:
        return self.workbook_digest not in (None, self.written.get("workbook"))

    def load_workbook(self) -> "SavedWorkbook":
        from extractor.tables.workbook.saved import SavedWorkbook

        if not self.saved:
            content = self.workspace.workbook.read_bytes()
            self.workbook_digest = hashlib.sha256(content).hexdigest()
            self.saved = SavedWorkbook(content)
        return self.saved

    def _read_edits(self) -> None:
        edits = self.load_workbook().edits(list(self.library.entries), self.columns.built_in)
        self.not_carried = edits.not_carried
        for cells in self.corrections.values():
            for column in edits.removed_columns:
                cells.pop(column, None)
        extracted = {record["id"]: record for record in self.extracted}
        for paper, cells in edits.cells.items():
            kept = self.corrections.setdefault(paper, {})
            for column, value in cells.items():
                kept[column] = value
                original = (
                    self.columns.reader(column)(extracted[paper]) if paper in extracted else ""
                )
                if comparable(value) == comparable(original):  # typed back
                    del kept[column]

    @cached_property
    def tables(self) -> Tables:
        records = [
            self.columns.correct(record, cells)
            if (cells := self.corrections.get(record["id"]))
            else record
            for record in self.extracted
        ]
        return Tables(records, self.schema, self.aliases)
