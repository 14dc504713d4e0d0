"""Looking at a workspace without changing it."""

from dataclasses import dataclass
from itertools import groupby

from extractor.errors import ExtractorError
from extractor.llm.money import Spend
from extractor.options import Listener
from extractor.paper import Cell
from extractor.records.corrections import FIELD, PAPERS, Correction
from extractor.records.record import Record
from extractor.schema.added import field_name
from extractor.sources.inputs import shown
from extractor.tables.aliases import Aliases
from extractor.tables.conflicts import described
from extractor.tables.papers import PaperColumns
from extractor.tables.table import Table, rows_for
from extractor.workspace.entry import Copy
from extractor.workspace.folder import Workspace
from extractor.workspace.settings import AddedColumn
from extractor.workspace.view import View


@dataclass(frozen=True)
class Save:
    """The corrections that one saved workbook, merged file or undo brought."""

    number: int
    source: str
    authors: list[str]
    at: str
    edits: int


@dataclass(frozen=True)
class Status:
    model: str | None
    base_url: str | None
    sources: list[str]
    exports: list[str]  # the files of those that are saved
    columns: list[AddedColumn]
    batches: list[str]
    forgotten: list[str]
    spend: Spend
    torn_lines: int  # in the cache
    edits: int
    saves: list[Save]
    conflicts: list[str]
    records: list[Record]


@dataclass(frozen=True)
class Shown:
    record: Record
    cells: dict[str, Cell]  # its row of the papers table
    corrections: list[Correction]
    sources: list[Copy]  # every record that is this paper


def viewed(workspace: Workspace, listener: Listener) -> View:
    view = View.of(workspace)
    if view.obstacle:
        listener.warn(f"The newest edits in {workspace.workbook} were not read: {view.obstacle}.")
    return view


def status(view: View) -> Status:
    contents = view.contents
    return Status(
        model=contents.settings.model,
        base_url=contents.settings.base_url,
        sources=[shown(given.source) for given in contents.settings.inputs],
        exports=[shown(export.file) for export in contents.settings.exports],
        columns=contents.settings.columns,
        batches=[entry.batch_id or entry.file_id for entry in contents.ledger.submissions],
        forgotten=[name for name, entry in contents.library.entries.items() if entry.forgotten],
        spend=contents.cache.spend,
        torn_lines=contents.cache.damaged_lines,
        edits=view.corrections.count(),
        saves=_saves(view.corrections.log),
        conflicts=list(map(described, view.corrections.conflicts())),
        records=view.tables.records,
    )


def _saves(log: list[Correction]) -> list[Save]:
    saves = []
    for number, group in groupby(log, key=lambda correction: correction.save):
        brought = list(group)
        authors = list(dict.fromkeys(correction.by for correction in brought if correction.by))
        latest = max(correction.at for correction in brought)
        if number:  # format 1 did not count them
            saves.append(Save(number, brought[0].source, authors, latest, len(brought)))
    return saves


def show(view: View, name: str) -> Shown:
    entry = view.contents.library.get(name)
    paper = entry.paper.id
    if paper not in view.extracted.records:
        raise ExtractorError(
            f"{paper} is forgotten. Bring it back: extractor forget --undo {paper}"
        )
    [record] = [record for record in view.tables.records if record["id"] == paper]
    [cells] = view.extracted.empty.of([record]).get(PAPERS).dicts()
    edits = [correction for correction in view.corrections.in_force(paper) if correction.is_a_value]
    return Shown(record, cells, edits, entry.all_copies())


def preview(records: list[Record], workspace: Workspace, column: str | None) -> Table:
    """Of records that a run returned: the title, and an added column or else three fields."""
    schema = workspace.settings().loaded_schema()
    columns = PaperColumns(schema, Aliases())
    keys = [each.key for each in columns.fields[:3]]
    if schema.has_paper_fields:
        keys = ["fields.task", "fields.benchmarks", "fields.reported_gains"]
    if column:
        keys = [FIELD + field_name(column)]
    chosen = [each for each in columns.built_in if each.key in ("title", *keys)]
    return Table(PAPERS, chosen, rows_for(records, chosen))
