"""The one pure function from the model's records and the log to what the tables show.

1. Undone events are dropped, and a joined paper's edits go to the paper that stays.
2. Edits to rows are matched with the answer's rows.
3. In each cell, an edit replaces those that its author saw. Different values left are a conflict.
4. A cell shows the model's value, then any renaming, then what was typed.
5. An edit that cannot be shown is reported as waiting.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, cast

from extractor.edits.events import Anchor, Conflict, Edit, Place, shown_in
from extractor.edits.log import Log
from extractor.edits.matching import RowEdits, by_row, matched
from extractor.edits.values import Renaming, as_typed, edited_row, fitted
from extractor.records import keys
from extractor.records.doubts import Gap
from extractor.records.keys import EXTRA, FIELD, PAPERS, REMOVED, corrected_name
from extractor.records.record import Record
from extractor.records.rows import Row, RowList, Values, identified_rows, row_lists, with_rows
from extractor.records.table_results import NOTHING_FOUND, read_tables, table_path
from extractor.schema.tree import READ_BY_CODE, Schema


class Draft(NamedTuple):
    """What the model said of a paper, before any edit."""

    record: Record
    gap: Gap = Gap()


class Context(NamedTuple):
    schema: Schema
    homes: Mapping[str, str]  # for each id of a paper in the tables, that of its row
    citation_keys: Mapping[str, str]  # of all papers, before any edit
    spellings: Callable[[str, str], set[str]]  # all that a benchmark goes by, given the abstract
    is_in_its_table: Callable[[str, Values], bool]  # a result's figure, given its paper


class Waiting(NamedTuple):
    edit: Edit
    why: str


@dataclass
class Folded:
    records: list[Record] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    waiting: list[Waiting] = field(default_factory=list)
    # By the place where they show. The last two serve the edits that are made next.
    standing: dict[Place, list[Edit]] = field(default_factory=dict)
    untyped: dict[Place, Any] = field(default_factory=dict)  # what a reset would bring back
    anchors: dict[str, Anchor] = field(default_factory=dict)  # of edited rows, by id

    def shown(self) -> dict[Place, Edit]:
        """The values that people typed or confirmed."""
        cells = ((place, shown_in(cell)) for place, cell in self.standing.items())
        waiting = {edit.id for edit, _ in self.waiting}
        return {p: e for p, e in cells if e and not p.is_a_remark and e.id not in waiting}


def fold(drafts: Iterable[Draft], log: Log, context: Context) -> Folded:
    return _Fold(log, context).of(drafts)


class _Fold:
    def __init__(self, log: Log, context: Context) -> None:
        self.log, self.context, self.result = log, context, Folded()
        self.nodes = {FIELD + node.name: node for node in context.schema.record_fields}
        self.row_lists = row_lists(context.schema)
        self.refused_keys = _repeated_citation_keys(log, context)

    def of(self, drafts: Iterable[Draft]) -> Folded:
        by_home: dict[str, list[Edit]] = {}
        for paper in filter(None, self.log.papers):
            if home := self.context.homes.get(paper):
                by_home.setdefault(home, []).extend(self.log.edits_to(paper))
            else:
                self._wait(self.log.edits_to(paper), "that paper is not in the tables")
        self.result.standing |= self._cells(self.log.edits_to(""), "")
        for draft in drafts:
            edits = sorted(by_home.get(draft.record["id"], []), key=self._position)
            self.result.records.append(self._record(draft, edits))
        return self.result

    def _position(self, edit: Edit) -> int:
        return self.log.position[edit.id]

    def _cells(self, edits: list[Edit], paper: str | None = None) -> dict[Place, list[Edit]]:
        """The standing edits, by their own place or by that in the row of `paper`."""
        cells: dict[Place, list[Edit]] = {}
        for edit in edits:
            place = edit.place if paper is None else edit.place._replace(paper=paper)
            cells.setdefault(place, []).append(edit)
        return {place: self.log.standing(cell, place.paper) for place, cell in cells.items()}

    def _wait(self, edits: list[Edit], why: str) -> None:
        for place, standing in self._cells(edits).items():
            values = [e for e in standing if e.kind != "reset" and not place.is_a_remark]
            self.result.waiting += [Waiting(edit, why) for edit in values]

    def _note(self, place: Place, standing: list[Edit]) -> None:
        self.result.standing[place] = standing
        if place.is_a_remark or place.key.startswith((keys.CONFIRMED, keys.COMPLETE)):
            return
        for number, edit in enumerate(standing):
            if number and not any(map(edit.agrees_with, standing[:number])):
                self.result.conflicts.append(Conflict(place, standing[0], edit))

    def _record(self, draft: Draft, edits: list[Edit]) -> Record:
        record, paper = draft.record.copy(), draft.record["id"]
        record["fields"] = record["fields"] and dict(record["fields"])
        record["extra"], record["doubts"] = dict(record["extra"]), dict(record["doubts"])
        record["corrected"], record["checked"] = [], []
        in_papers = self._showable([e for e in edits if e.place.table == PAPERS], record)
        cells = self._cells(in_papers, paper)
        for place, standing in cells.items():
            self._note(place, standing)
            if not (edit := shown_in(standing)):
                continue
            if place.key == keys.CITATION_KEY and paper in self.refused_keys:
                self.result.waiting.append(Waiting(edit, "another paper has that key"))
            else:
                self._correct_cell(record, place, edit)
        if Gap.PATH not in record["checked"]:
            record["doubts"] |= draft.gap.as_doubts()

        for number, in_the_pdf in enumerate(record["tables"], start=1):
            if shown_in(cells.get(Place(paper, keys.CHECKED_TABLE + in_the_pdf["id"]), [])):
                record["checked"].append(table_path(number))

        listed = shown_in(cells.get(Place(paper, keys.BENCHMARKS), []))
        renaming = Renaming(listed, record, self.context.spellings)
        in_rows = [edit for edit in edits if edit.place.table != PAPERS]
        self._wait(
            [e for e in in_rows if not self._has_its_list(e)], "this workspace has no such sheet"
        )
        for table, row_list in self.row_lists.items():
            own = [e for e in in_rows if e.place.table == table and self._has_its_list(e)]
            record = self._with_rows(record, row_list, own, renaming, draft.gap)
        if in_rows:
            kept = list(_in_their_cells(record))
            found = zip(
                draft.record[keys.TABLE_RESULTS], _in_their_cells(draft.record), strict=True
            )
            record["withdrawn"] = [result for result, placed in found if placed not in kept]

        for name, doubt in list(record["doubts"].items()) if cells else ():
            if any(e.value == doubt for e in cells.get(Place(paper, keys.COMPLETE + name), [])):
                del record["doubts"][name]
        if record["doubts"].get(keys.TABLE_RESULTS) == NOTHING_FOUND and _are_tables_seen(record):
            del record["doubts"][keys.TABLE_RESULTS]
        return record

    def _showable(self, edits: list[Edit], record: Record) -> list[Edit]:
        by_cause: dict[str, list[Edit]] = {}
        for edit in edits:
            by_cause.setdefault(self._why_it_waits(edit.place, record), []).append(edit)
        showable = by_cause.pop("", [])
        for why, waiting in by_cause.items():
            self._wait(waiting, why)
        return showable

    def _why_it_waits(self, place: Place, record: Record) -> str:
        if place.key.startswith(FIELD) and place.key not in self.nodes:
            return "this workspace has no such column"
        if place.key in (keys.ABSTRACT, keys.CITATION_KEY) and place.paper != record["id"]:
            shown = shown_in(self.log.standing_at(place))
            is_in_use = shown and shown.value == record["abstract"]
            return "" if is_in_use else f"that paper is joined to {record['id']}"
        return ""

    def _has_its_list(self, edit: Edit) -> bool:
        row_list, anchor = self.row_lists.get(edit.place.table), edit.anchor
        return bool(
            row_list
            and anchor
            and anchor.field in row_list.names
            and row_list.lead in anchor.values
        )

    def _fields(self, record: Record) -> dict[str, Any]:
        """A paper with no answer can be filled in all the same."""
        if record["fields"] is None:
            record["fields"] = {n.name: [] if n.many else None for n in self.nodes.values()}
        return record["fields"] or {}

    def _correct_cell(self, record: Record, place: Place, edit: Edit) -> None:
        key, untyped = place.key, self.result.untyped
        if key.startswith(EXTRA):
            name = key.removeprefix(EXTRA)
            untyped[place] = record["extra"].get(name)
            if edit.value is not None or name in record["extra"]:
                record["extra"][name] = edit.value
            return
        if key in keys.DETAILS:
            details = cast(dict[str, Any], record)
            untyped[place], details[key] = details[key], as_typed(edit.value)
            record["key_is_made"] &= key != keys.CITATION_KEY
        elif node := self.nodes.get(key):
            fields, value = self._fields(record), fitted(edit, node, self.context.schema)
            untyped[place] = fields.get(node.name)
            record["doubts"].pop(node.name, None)
            record["checked"].append(node.name)
            if edit.kind == "confirmed" and value == fields.get(node.name):
                return  # so it is still the model's, with its evidence
            fields[node.name] = value if edit.kind == "confirmed" else as_typed(value)
            if node.type == "figure":
                fields |= dict.fromkeys(READ_BY_CODE)
            evidence = record["evidence"].items()
            record["evidence"] = {p: e for p, e in evidence if p.partition(".")[0] != node.name}
        elif key != keys.ABSTRACT:  # which the library has taken in, as it is extracted
            return
        record["corrected"].append(corrected_name(key))

    def _with_rows(
        self, record: Record, row_list: RowList, edits: list[Edit], renaming: Renaming, gap: Gap
    ) -> Record:
        found = identified_rows(record, row_list)
        for row in found:
            if corrected_name(FIELD + row.field) in record["corrected"]:  # it was typed over
                row.edited, row.doubt, row.is_checked = [row_list.lead], "", True
        edited = by_row(edits, row_list, record["id"], self.log)
        rows = []
        for its_row, its_edits in matched(found, edited, record["abstract"]):
            if not its_edits and _is_in_a_checked_table(its_row, record):
                continue
            if shown := self._row(its_row, its_edits, row_list, record, renaming):
                rows.append(shown)
        if any(row.field != keys.TABLE_RESULTS for row in rows):
            self._fields(record)
        for name in row_list.names if edits else ():
            before, after = ([row for row in each if row.field == name] for each in (found, rows))
            is_corrected = len(before) != len(after) or any(row.edited for row in after)
            if is_corrected and corrected_name(FIELD + name) not in record["corrected"]:
                record["corrected"].append(corrected_name(FIELD + name))
        if row_list.is_results and gap.figures and Gap.PATH in record["doubts"]:
            del record["doubts"][Gap.PATH]
            added = [row.values["value"] for row in rows if row.edited and not row.cell]
            record["doubts"] |= gap.without(added).as_doubts()
        return with_rows(record, row_list, rows)

    def _row(
        self,
        found: Row | None,
        edits: RowEdits | None,
        row_list: RowList,
        record: Record,
        renaming: Renaming,
    ) -> Row | None:
        if not edits:
            assert found
            renamed = renaming.of_a_row(found) if row_list.is_results else found
            if renamed is not found:
                self.result.anchors[found.id] = Anchor.of(found, record["abstract"])
            return renamed

        own_ids = [edit.place.row for edit in edits.edits if edit.place.paper == record["id"]]
        row_id = own_ids[0] if own_ids else found.id if found else edits.row_ids[0]
        place = Place(record["id"], "", row_list.table, row_id)
        is_as_found = found and not edits.checks and not edits.anchor.is_added
        anchor = Anchor.of(found, record["abstract"]) if found and is_as_found else edits.anchor
        self.result.anchors[row_id] = anchor
        if self._is_removed(place, edits):
            return None
        is_there = partial(self.context.is_in_its_table, record["id"])
        row, untyped = edited_row(row_id, found, edits, record["abstract"], renaming, is_there)
        if not row:
            self._wait(edits.edits, "its figure is no longer there")
            return None
        for key, standing in edits.standing.items():
            if key != REMOVED:
                self._note(place.at(key), standing)
        self.result.untyped |= {place.at(key): value for key, value in untyped.items()}
        return row

    def _is_removed(self, place: Place, edits: RowEdits) -> bool:
        """A removal conflicts with each edit to its row that its author did not know of."""
        removals = edits.standing.get(REMOVED, [])
        if removals:
            self._note(place.at(REMOVED), removals)
        if not (removal := shown_in(removals)):
            return False
        seen = {name for same in removals for name in same.over}
        cells = [cell for key, cell in edits.standing.items() if key != REMOVED]
        unseen = [e for cell in cells for e in cell if e.id not in seen and e.kind != "reset"]
        earliest = min(unseen, key=self._position, default=None)
        # Settling a conflict repeats the removal, which is then as old as the first of those.
        line = [edit for edit in edits.edits if edit.place.key == REMOVED]
        *_, first = removal, *takewhile(lambda edit: edit.kind != "reset", reversed(line))
        if earliest and self._position(earliest) < self._position(first):  # so it is ours
            conflict = Conflict(place.at(earliest.place.key), earliest, removal)
            self.result.conflicts.append(conflict)
            return False
        self.result.conflicts += [Conflict(place.at(REMOVED), removal, edit) for edit in unseen]
        return True


def _repeated_citation_keys(log: Log, context: Context) -> set[str]:
    """The papers whose typed key another paper has. Of two that typed one, the first keeps it."""
    cells = (log.standing_at(Place(paper, keys.CITATION_KEY)) for paper in log.papers)
    edits = sorted(filter(None, map(shown_in, cells)), key=lambda edit: log.position[edit.id])
    typed = {e.place.paper: str(e.value).lower() for e in edits}
    typed = {paper: key for paper, key in typed.items() if context.homes.get(paper) == paper}
    refused: set[str] = set()
    while typed:  # one that is refused falls back on its own key, which another may have typed
        own = context.citation_keys.items()
        taken = {key.lower() for p, key in own if p not in typed and context.homes.get(p, p) == p}
        for paper, key in typed.items():
            if key in taken:
                refused.add(paper)
            taken.add(key)
        if refused.isdisjoint(typed):
            break
        typed = {paper: key for paper, key in typed.items() if paper not in refused}
    return refused


def _in_their_cells(record: Record) -> Iterator[tuple[object, float]]:
    for number, result in enumerate(record[keys.TABLE_RESULTS]):
        yield record["evidence"].get(f"{keys.TABLE_RESULTS}.{number}.figure"), result["value"]


def _is_in_a_checked_table(row: Row | None, record: Record) -> bool:
    return bool(row and row.cell and table_path(row.cell["grid"]) in record["checked"])


def _are_tables_seen(record: Record) -> bool:
    """A person has found the paper's results in them, or has said that there are none."""
    read = read_tables(record)
    are_all_checked = all(table_path(number) in record["checked"] for number in read)
    return bool(record[keys.TABLE_RESULTS] or (read and are_all_checked))
