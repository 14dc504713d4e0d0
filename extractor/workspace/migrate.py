"""What earlier releases stored, as this one stores it. No other file knows an old format.

Each step takes a format to the next. A folder is migrated in memory, and `save` stores it with
settings.json last. Every step passes over the lines that are done, so a kill in between is safe.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from extractor.edits.amounts import amount_in, changed
from extractor.edits.editor import renames_between
from extractor.edits.events import Anchor, Conflict, Edit, Place, ids_of
from extractor.edits.log import Log
from extractor.edits.seen import Seen, SeenCell, SeenRow, fingerprint
from extractor.files.shipped import shipped_prompt
from extractor.files.stored import FORMAT, DamagedError, load, load_lines, parse, typed, write_lines
from extractor.library.library import Library, entry_from
from extractor.llm.job import Job, cache_key
from extractor.local.models import is_tuned
from extractor.paper import Paper, digest
from extractor.records import keys
from extractor.records.keys import AMOUNT, EXTRA, FIELD, PAPERS, REMOVED, VALUE
from extractor.records.rows import RowList, row_lists
from extractor.schema.added import with_added
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER, READ_BY_CODE, Schema
from extractor.sources.common import clean
from extractor.tables.aliases import Aliases
from extractor.tables.amounts import parse_value
from extractor.tables.catalogue import Tables
from extractor.tables.papers import PaperColumns
from extractor.tables.table import Column
from extractor.workbook.cells import as_typed, comparable, grid_of, mark
from extractor.workbook.snapshot import Snapshot, WrittenSheet, unpacked
from extractor.workspace.folder import Contents, Exported, Workspace, event_from
from extractor.workspace.settings import Settings
from extractor.workspace.wishes import allow_all

Line = dict[str, Any]


@dataclass
class _Folder:
    settings: Line
    library: list[Line]
    log: list[Line]


def is_old(workspace: Workspace) -> bool:
    if not workspace.settings.exists():
        return workspace.exists()  # nothing says what its other files are
    with suppress(ValueError):
        return _format_of(parse(workspace.settings.read_bytes(), workspace.settings)) < FORMAT
    return False


def folder(workspace: Workspace) -> Contents:
    """The one entry point for folders."""
    if not is_old(workspace):
        contents = workspace.load()
        contents.follow_a_move(workspace.home)
        return contents
    stored = _Folder(
        load(workspace.settings, dict[str, Any]),
        list(load_lines(workspace.library, dict)),
        list(load_lines(workspace.log, dict, may_be_torn=True)),
    )
    try:
        for step in (_folder_to_2, _folder_to_3):
            step(stored)
        settings, library = (
            typed(stored.settings, Settings),
            Library(map(entry_from, stored.library)),
        )
        contents = workspace.contents_with(settings, library, Log())
        old = [line for line in stored.log if _format_of(line) < 3]
        contents.log.add(_Edits(old, contents).converted())
        contents.log.add(event_from(line) for line in stored.log if _format_of(line) == 3)
    except (LookupError, ValueError, TypeError):
        raise DamagedError(f"A file in {workspace.path}") from None
    _adopt(workspace, contents)
    return contents


def save(workspace: Workspace, contents: Contents) -> None:
    if workspace.log.exists():
        workspace.back_up(workspace.log)
    write_lines(workspace.log, (event.as_line() for event in contents.log.events))
    workspace.save(contents)


def workbook(
    lines: list[Any], book: Any, contents: Contents, present: Callable[[], tuple[Tables, Seen]]
) -> Snapshot:
    """The one entry point for workbooks. `lines` are those of the hidden sheet."""
    if lines[0]["format"] == 1:
        return _snapshot_from_1(lines, book, *present())
    if lines[0]["format"] == 2:
        return _snapshot_from_2(unpacked(lines), contents)
    return typed(unpacked(lines), Snapshot)


def _format_of(line: Line) -> int:
    return int(line.get("format", 1))


# Format 1 knew a column only by its header, and kept no citation keys.


def _folder_to_2(stored: _Folder) -> None:
    for line in stored.library:
        if "citation_key" not in line:
            in_bibtex = (
                seen[0] for name, seen in line["seen"].items() if name.lower().endswith(".bib")
            )
            line["citation_key"] = next(in_bibtex, "")
    definition = stored.settings.get("schema")
    current = _columns_by_header(schema_from_definition(definition) if definition else PAPER)
    built_in, log = _columns_by_header(PAPER), []
    for line in stored.log:
        if _format_of(line) > 1:
            log.append(line)
            continue
        column = _column_headed(line["column"], current)
        # The header also means the built-in column, should the user go back to those.
        dormant = built_in.get(line["column"]) if column.key.startswith(EXTRA) else None
        for each in (column, dormant):
            if each and each.parse:
                name = digest(repr((line["id"], each.key, line["value"])))[:12]
                cell = {
                    "header": each.header,
                    "cell": line["value"],
                    "value": each.parse(line["value"]),
                }
                log.append({"format": 2, "id": name, "paper": line["id"], "key": each.key} | cell)
    stored.log = log


def _columns_by_header(schema: Schema) -> dict[str, Column]:
    columns = PaperColumns(schema, Aliases()).built_in
    return {
        c.header: c for c in columns if c.key not in ("citation_key", "abstract_source", "doubts")
    }


def _column_headed(header: str, built_in: dict[str, Column]) -> Column:
    name = header.removesuffix(" (input)")
    own = Column(EXTRA + (name if name in built_in else header), header, parse=lambda cell: cell)
    return built_in.get(header, own)


def _snapshot_from_1(lines: list[Any], book: Any, tables: Tables, seen: Seen) -> Snapshot:
    """It has only a mark for each cell, and no edits. Both are told from what the cells show."""
    head, *rows = lines
    # The schema may have been changed since, by the very run that reads the workbook.
    schema = PAPER if set(head["built_in"]) == _columns_by_header(PAPER).keys() else tables.schema
    known = {h: c for h, c in _columns_by_header(schema).items() if h in head["built_in"]}
    for header in set(head["built_in"]) - known.keys():
        known[header] = Column(FIELD + header.lower().replace(" ", "_"), header, parse=str)
    columns = [_column_headed(header, known) for header in head["columns"]]

    table = tables.get(PAPERS)
    texts = {mark(cell): comparable(cell) for row in table.rows for cell in row}
    in_the_sheet = (cell for row in grid_of(book["Papers"]).values() for cell in row.values())
    texts |= {mark(cell.value): comparable(as_typed(cell)) for cell in in_the_sheet}
    ours = {
        Place(name.paper, column.key): mark(cell)
        for name, row in zip(table.ids, table.rows, strict=True)
        for column, cell in zip(table.columns, row, strict=True)
    }
    edited_here = {cell.place: cell for cell in seen.cells}

    snapshot = Snapshot(schema.definition(), rebuilt=dict(head["sheets"]))
    written = snapshot.editable[PAPERS] = WrittenSheet(
        "Papers", {c.key: c.header for c in columns}, {}
    )
    for paper, joined in rows:
        marks = dict(zip(written.headers, joined.split(","), strict=True))
        edited = texts.get(marks.get("edited", ""), "").split(", ")
        written.rows[paper] = []
        for column in columns:
            place, its_mark = Place(paper, column.key), marks[column.key]
            text, cell = texts.get(its_mark, "?"), edited_here.get(place)
            if cell and its_mark in (ours.get(place), mark(cell.standing[0].cell)):
                snapshot.seen.cells.append(cell)
            elif its_mark != ours.get(place, "") and column.key.startswith(EXTRA):
                text = "?" if its_mark else ""  # another copy's edit, which so counts as typed now
            elif column.header in edited:
                text = "?"
            written.rows[paper].append(text if column.parse or column.key == "id" else its_mark)
    return snapshot


# Format 2 had an edit for each number of a figure, copied edits in a join, and recorded no consent.


def _folder_to_3(stored: _Folder) -> None:
    settings = stored.settings
    settings.setdefault("id", digest(str(settings.get("home"))))
    # Format 1 did not say which job an answer belongs to.
    settings["earlier_digests"] = [*settings.get("earlier_digests", []), ""]
    for holder in (settings, *settings.get("columns", [])):
        if holder.get("model") in ("local:general", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"):
            holder["model"] = "local"
    # Its readers left words split at a line's end. Read whole now, they are no revision to pay for.
    for line in stored.library:
        abstract = line["abstract"]
        if _format_of(line) < 3 and re.search(r"\w- \w|_x000D_", abstract):
            whole = clean(re.sub(r"(?<=\w)- (?=\w)", "-\n", abstract))
            line["fingerprint"] = Paper(title=line["title"], abstract=whole).fingerprint()


def _adopt(workspace: Workspace, contents: Contents) -> None:
    """A user's own workspace, where it was made, is taken to have their consent."""
    with suppress(DamagedError):
        written = load(workspace.path / ".written.json", Exported).exports
        saved = dict.fromkeys(export.file for export in contents.settings.exports)
        contents.exported.exports = saved | written | contents.exported.exports
    is_the_users = workspace.path.stat().st_uid == Path.home().stat().st_uid
    is_in_its_place = contents.settings.home == workspace.home
    if is_the_users and is_in_its_place and not contents.consent.knows_the_place:
        allow_all(workspace, contents)
    contents.follow_a_move(workspace.home)

    awaited = contents.ledger.awaited()

    def papers_asked(job: str) -> int:
        cached = [
            cache_key(job, digest(entry.paper.abstract)) for entry in contents.library.shown()
        ]
        return sum(bool(contents.cache.latest(key)) or key in awaited for key in cached)

    for column in contents.settings.columns:  # one that was only tried looks like any other
        is_unfinished = papers_asked(column.digest) < 0.8 * papers_asked(contents.settings.digest)
        if is_unfinished and not column.is_from_the_file:
            contents.settings = contents.settings.with_column(replace(column, is_a_trial=True))


class _Edits:
    """From format 2's corrections to edits, which keep their ids."""

    NUMBERS = tuple(FIELD + name for name in (*READ_BY_CODE, "_measure", "_sign"))

    def __init__(self, lines: list[Line], contents: Contents) -> None:
        self.lines, self.contents = lines, contents
        self.originals: dict[str, str] = {}  # by the id of the copy that a join made
        lists = (line for line in lines if line["key"] == keys.BENCHMARKS and not line.get("row"))
        self.renamed = {c["paper"]: not c.get("is_withdrawn") and c.get("renamed") for c in lists}
        self.numbers: dict[Place, Log] = {}  # each row's corrections to its numbers

    def converted(self) -> Iterator[Edit]:
        for line in self.lines:
            source = line.get("source", "")
            # A join copied edits, and a split took the copies back. Now the link does both,
            # except for these two, which stay with their own paper.
            is_linked = line["key"] not in (keys.ABSTRACT, keys.CITATION_KEY)
            is_a_copy = source.startswith("join of ") and is_linked and self._is_a_copy(line)
            if not (is_a_copy or (source == "split" and is_linked)):
                edit = self._edit(line)
                yield self._as_an_amount(edit) if edit.place.key in self.NUMBERS else edit

    def _is_a_copy(self, copy: Line) -> bool:
        paper = copy["source"].removeprefix("join of ")
        content = ("key", "table", "row", "value")
        for line in self.lines:
            if line["paper"] == paper and all(line.get(name) == copy.get(name) for name in content):
                original: str = line["id"]
                self.originals[copy["id"]] = self.originals.get(original, original)
        return copy["id"] in self.originals

    def _edit(self, line: Line) -> Edit:
        place = Place(line["paper"], line["key"], line.get("table", PAPERS), line.get("row", ""))
        seen = [*line.get("supersedes", ()), *line.get("saw", ())]
        over = {*seen, *(self.originals[name] for name in seen if name in self.originals)}
        kept: Line = {"source": "papers.xlsx"}
        kept |= {
            name: line[name]
            for name in ("id", "by", "at", "save", "source", "cell")
            if name in line
        }
        edit = Edit(
            **kept,
            place=place,
            kind="confirmed" if line.get("is_confirmation") else "typed",
            value=line.get("value"),
            over=tuple(sorted(over)),
            anchor=_anchor_from(line["anchor"]) if line.get("anchor") else None,
            header=line["header"],
            copy=f"{line['copy']} first " if line.get("copy") else "",
            replaced=line.get("replaced") or "",
        )
        if line.get("is_withdrawn"):
            return replace(edit, kind="reset", cell=None)
        if place.is_a_remark:
            return replace(edit, cell=None)
        return self._with_its_new_value(edit, line)

    def _with_its_new_value(self, edit: Edit, line: Line) -> Edit:
        place, anchor = edit.place, edit.anchor
        entry = self.contents.library.find(place.paper)
        if place.key == keys.CONFIRMED:  # it named the figure, and not the abstract
            abstract = entry.paper.abstract if entry else ""
            return replace(edit, value=digest(abstract) if edit.value in abstract else "")
        if (place.table, place.key) == (PAPERS, keys.BENCHMARKS):
            renamed = line.get("renamed")
            if renamed is None and entry:
                renamed = renames_between(self._benchmarks_in(entry.paper), _names(edit.value))
            return replace(edit, renames=renamed)
        if (place.table, place.key) == (keys.RESULTS, keys.BENCHMARKS):  # these were renamed too
            renamed = self.renamed.get(place.paper) or {}
            return replace(edit, value=[renamed.get(name, name) for name in edit.value])
        if anchor and "bound" in anchor.values and place.key == FIELD + self._lead_of(edit):
            amount = amount_in(anchor.values, self._lead_of(edit)) | {"figure": edit.value}
            return replace(edit, place=place.at(AMOUNT), value=amount)  # a line of free text
        return edit

    def _benchmarks_in(self, paper: Paper) -> list[str]:
        outcomes = reversed(self.contents.cache.answers_about(digest(paper.abstract)))
        lists = ((outcome.answer or {}).get("benchmarks") for outcome in outcomes)
        return _names(next(filter(None, lists), []))

    def _as_an_amount(self, edit: Edit) -> Edit:
        """With all the row's numbers as they stood after it, so it replaces their earlier edits."""
        assert edit.anchor
        log = self.numbers.setdefault(edit.place.at(""), Log())
        log.add([edit])
        cells = {key: log.standing_at(edit.place.at(key)) for key in self.NUMBERS}
        rivals = [other for standing in cells.values() for other in standing[1:]]
        typed = {key: cell[0] for key, cell in cells.items() if cell}
        over = {*edit.over, *(e.id for e in log.events if e not in [edit, *rivals])}
        if edit in rivals:
            typed, over = typed | {edit.place.key: edit}, set(edit.over)
        parts = {
            k.removeprefix(FIELD).lstrip("_"): e.value
            for k, e in typed.items()
            if e.kind != "reset"
        }
        if edit in rivals and edit.place.key == VALUE:  # its unit was not stored beside it
            with suppress(ValueError):
                parts |= parse_value(edit.cell)
        edit = replace(edit, place=edit.place.at(AMOUNT), over=tuple(sorted(over)))
        if not parts:
            return edit
        shown = amount_in(edit.anchor.values, self._lead_of(edit)) if edit.anchor else {}
        if "value" in parts:
            parts = {"high": shown["high"]} | parts | {"value": abs(parts["value"])}
        amount = changed(shown, parts)
        cell = edit.cell if typed.keys() == {VALUE} or edit.header == "Value" else amount["figure"]
        return replace(edit, kind="typed", value=amount, cell=cell, header="Value")

    @cached_property
    def _row_lists(self) -> dict[str, RowList]:
        return row_lists(self.contents.settings.loaded_schema())

    def _lead_of(self, edit: Edit) -> str:
        """The field that holds the row's figure. The schema may have been changed since."""
        names = list(edit.anchor.values) if edit.anchor else []
        row_list = self._row_lists.get(edit.place.table)
        if row_list and row_list.lead in names:
            return row_list.lead
        return "figure" if "figure" in names else names[names.index("value") - 1]


def _anchor_from(line: Line) -> Anchor:
    return typed(line | {"values": line["item"]}, Anchor)


def _names(entries: Any) -> list[str]:
    return [entry["name"] for entry in entries or [] if isinstance(entry, dict)]


def _snapshot_from_2(stored: Line, contents: Contents) -> Snapshot:
    snapshot = typed(stored, Snapshot)
    converter = _Edits(stored["corrections"], contents)
    edits = [replace(edit, replaced="") for edit in converter.converted()]
    # Where a join copied an edit, the original showed.
    homes = {c["id"]: c["paper"] for c in stored["corrections"] if c["id"] in converter.originals}
    joined = {converter.originals[copy]: paper for copy, paper in homes.items()}
    log, cells = Log(edits), dict[Place, list[Edit]]()
    for edit in edits:
        cells.setdefault(
            edit.place._replace(paper=joined.get(edit.id, edit.place.paper)), []
        ).append(edit)
    seen = snapshot.seen
    replaced = {c["id"]: c.get("replaced") for c in stored["corrections"]}
    for place, cell in cells.items():
        kept, *others = standing = log.standing(cell, place.paper)
        started = replaced.get(kept.id)
        is_first = started is not None and not kept.over and place.table == PAPERS
        seen.cells.append(SeenCell(place, standing, fingerprint(started) if is_first else ""))
        seen.conflicts += [
            Conflict(place, kept, other) for other in others if not other.agrees_with(kept)
        ]
    for removal in (edit for edit in edits if edit.place.key == REMOVED and edit.kind != "reset"):
        in_its_row = (
            edit for edit in edits if edit.place.row == removal.place.row and edit is not removal
        )
        for edit in (e for e in in_its_row if e.id not in ids_of([removal]) and e.kind != "reset"):
            sides = (edit, removal) if removal.place.row in stored["anchors"] else (removal, edit)
            seen.conflicts.append(Conflict(sides[0].place, *sides))

    # The Conflicts sheet knows a joined paper's edit by the id of its copy.
    copies = {original: copy for copy, original in converter.originals.items()}
    seen.conflicts = [
        Conflict(place, kept, replace(e, id=copies.get(e.id, e.id), over=ids_of([e])))
        for place, kept, e in seen.conflicts
    ]

    first_anchors = {
        edit.place.row: edit.anchor for edit in reversed(edits) if edit.kind != "reset"
    }
    for table, written in snapshot.editable.items():
        column = list(written.headers).index("id")
        for name, texts in written.rows.items() if table != PAPERS else ():
            shown = _anchor_from(stored["anchors"][name])
            anchor = first_anchors.get(name) or shown
            seen.rows[name] = SeenRow(texts[column], anchor, shown.values, shown.field)
    return snapshot


# Answers are never rewritten. Instead a job is told which earlier ones asked the same.


def with_former_jobs(settings: Settings, jobs: list[Job], contents: Contents) -> Settings:
    """Formats 1 and 2 did not record what the user chose, so their jobs are made again."""
    if not settings.can_ask():
        return settings
    settings = settings.with_same_jobs(jobs[0].choice, [_as_asked_in_2(jobs[0]).digest])

    # Format 1 asked for a schema file's added fields in one job with the main ones.
    added = {c.name: c.definition for c in settings.columns if c.is_from_the_file}
    wholes = [with_added(settings.main_schema(), added), contents.settings.main_schema()]
    wholes += [schema_from_definition(batch.schema) for batch in contents.ledger.submissions]
    for whole in wholes if added and settings.base_url else ():
        in_one = _as_asked_in_2(replace(jobs[0], schema=whole))
        for job in jobs:
            is_same_model = job.endpoint.identity() == in_one.endpoint.identity()
            if is_same_model and set(_as_asked_in_2(job).schema.fields) < set(in_one.schema.fields):
                settings = settings.with_same_jobs(job.choice, [in_one.digest])
    return settings


def _as_asked_in_2(job: Job) -> Job:
    """Figures had no setting."""
    definition = job.schema.definition()
    for node in job.schema.fields:
        if node in PAPER.fields and node.figure:
            del definition["fields"][node.name]["fields"]["setting"]
    schema = schema_from_definition(definition)
    if is_tuned(job.endpoint.model):
        return replace(job, schema=schema)
    prompt = system_prompt(schema, job.own_prompt)
    prompt = prompt.replace(shipped_prompt("paper"), shipped_prompt("paper-format-2"))
    return replace(job, schema=schema, prompt=prompt)
