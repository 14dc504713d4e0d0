"""Looking at a workspace without changing it."""

from dataclasses import dataclass, replace
from itertools import groupby

from extractor.edits.events import Edit, Event
from extractor.errors import ExtractorError
from extractor.library.entry import Copy
from extractor.llm.money import Spend
from extractor.paper import Cell
from extractor.pipeline.project import Project
from extractor.records.keys import FIELD, PAPERS
from extractor.records.record import Record
from extractor.schema.added import field_name
from extractor.schema.tree import Schema
from extractor.sources.inputs import shown
from extractor.tables.aliases import Aliases
from extractor.tables.conflicts import described, why_it_waits
from extractor.tables.papers import TITLE, PaperColumns
from extractor.tables.table import Table, rows_for
from extractor.workspace.settings import AddedColumn


@dataclass(frozen=True)
class Save:
    """The events that one saved workbook, merged file or undo brought."""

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
    waiting: list[str]  # the edits that cannot be shown, each with why
    records: list[Record]


@dataclass(frozen=True)
class Shown:
    record: Record
    cells: dict[str, Cell]  # its row of the papers table
    edits: list[Edit]
    sources: list[Copy]  # every record that is this paper


def status(project: Project) -> Status:
    contents, folded = project.contents, project.fold(project.edited_papers())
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
        edits=len(folded.shown()),
        saves=_saves(project.log.events),
        conflicts=list(map(described, folded.conflicts)),
        waiting=list(map(why_it_waits, folded.waiting)),
        records=project.records(),
    )


def _saves(events: list[Event]) -> list[Save]:
    saves = []
    for number, group in groupby(events, key=lambda event: event.save):
        brought = list(group)
        authors = list(dict.fromkeys(event.by for event in brought if event.by))
        latest = max(event.at for event in brought)
        saves.append(Save(number, brought[0].source, authors, latest, len(brought)))
    return saves


def show(project: Project, name: str) -> Shown:
    entry = project.contents.library.get(name)
    paper = entry.paper.id
    if entry.forgotten:
        raise ExtractorError(
            f"{paper} is forgotten. Bring it back: extractor forget --undo {paper}"
        )
    folded = project.fold([paper])
    [cells] = project.tables_of(folded.records).get(PAPERS).dicts()
    [record] = [record for record in project.records() if record["id"] == paper]
    return Shown(record, cells, list(folded.shown().values()), entry.all_copies())


def preview(records: list[Record], schema: Schema, column: str | None) -> Table:
    """Of records that a run returned: what each paper is, and an added column or three fields."""
    columns = PaperColumns(schema, Aliases())
    by_key = {each.key: each for each in columns.built_in}
    name, shown = TITLE, columns.fields[:3]
    if schema.has_paper_fields:
        method = by_key["fields.method_name"]
        name = replace(method, show=lambda record: method.show(record) or TITLE.show(record))
        shown = [by_key[FIELD + key] for key in ("task", "benchmarks", "reported_gains")]
    if column:
        shown = [each for each in columns.fields if each.key == FIELD + field_name(column)]
    chosen = [name, *shown]
    return Table(PAPERS, chosen, rows_for(records, chosen))
