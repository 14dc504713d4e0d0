"""A record with people's corrections applied, each by its key."""

from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, cast

from extractor.grounding.names import name_key
from extractor.records.corrections import BENCHMARKS, COMPLETE, EXTRA, FIELD, PAPERS, Correction
from extractor.records.doubts import without_filled_gaps
from extractor.records.record import ABSTRACT, DETAILS, Record
from extractor.records.row_edits import with_edits
from extractor.records.rows import (
    FIGURE_TYPES,
    RESULTS,
    Row,
    RowList,
    blank_item,
    identified_rows,
    note_rows,
    row_lists,
)
from extractor.schema.tree import READ_BY_CODE, Node, Schema

SIMILAR_ENOUGH_FOR_A_RENAMING = 0.5


def corrected_name(key: str) -> str:
    """How `corrected` lists a key. A field needs its prefix only if a detail has its name."""
    name = key.removeprefix(FIELD)
    return key if name in (*DETAILS, ABSTRACT) else name


class Applier:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.nodes = {FIELD + node.name: node for node in schema.record_fields}
        self.row_lists = row_lists(schema)

    def corrected(self, extracted: Record, corrections: list[Correction]) -> Record:
        """A finished copy, in which every row has its id."""
        record = extracted.copy()
        record["rows"] = {}
        if corrections:
            record["fields"] = dict(record["fields"]) if record["fields"] else None
            record["extra"], record["corrected"] = dict(record["extra"]), []
            record["doubts"], record["checked"] = dict(record["doubts"]), []
        for correction in corrections:
            if correction.table == PAPERS:
                self._correct_cell(record, correction)

        typed_over = list(record["corrected"])
        for row_list in self.row_lists:
            found = identified_rows(record, row_list)
            for row in found:
                if row.field in typed_over:
                    row.edited, row.doubt, row.is_checked = [row_list.lead.name], "", True
            edits = [c for c in corrections if c.table == row_list.table]
            rows = with_edits(found, edits, row_list, record["abstract"]) if edits else found
            if row_list.table == RESULTS and self.schema.has_paper_fields:
                rows = _following_renames(rows, extracted, corrections)
                if added := [row.item["value"] for row in rows if row.at is None]:
                    record["doubts"] = without_filled_gaps(record["doubts"], added)
            self._store(record, row_list, rows, found)
        for correction in corrections:
            name = correction.key.removeprefix(COMPLETE)
            if name != correction.key and record["doubts"].get(name) == correction.value:
                del record["doubts"][name]
        return record

    def _fields(self, record: Record) -> dict[str, Any]:
        """A paper with no answer can be filled in all the same."""
        if record["fields"] is None:
            record["fields"] = {
                node.name: [] if node.many else None for node in self.nodes.values()
            }
        return record["fields"] or {}

    def _correct_cell(self, record: Record, correction: Correction) -> None:
        key = correction.key
        if key.startswith(EXTRA):
            name = key.removeprefix(EXTRA)
            if correction.value is not None or name in record["extra"]:
                record["extra"][name] = correction.value
            return
        if key in DETAILS:
            cast(dict[str, Any], record)[key] = correction.value
            record["key_is_made"] &= key != "citation_key"
        elif node := self.nodes.get(key):
            fields, value = self._fields(record), self._fitted(correction, node)
            record["doubts"].pop(node.name, None)
            record["checked"].append(node.name)
            if correction.is_confirmation and value == fields.get(node.name):
                return  # so it is still the model's, with its evidence
            fields[node.name] = value
            if node.type == "figure":
                fields |= dict.fromkeys(READ_BY_CODE)
            record["evidence"] = _without(record["evidence"], node.name)
        elif key != ABSTRACT:
            return  # a comment, or a field of another schema
        record["corrected"].append(corrected_name(key))

    def _fitted(self, correction: Correction, node: Node) -> Any:
        """The value, or its text if a later schema has given the field another shape."""
        value = correction.value
        if value is None or value == []:
            return [] if node.many else None
        if not node.many:
            return correction.cell if isinstance(value, list) else value
        needs_objects = self.schema.has_paper_fields and node.name in ("benchmarks", *FIGURE_TYPES)
        items = value if isinstance(value, list) else [str(correction.cell)]
        if not needs_objects:
            return [str(correction.cell)] if isinstance(items[0], dict) else items
        blank = blank_item(node)
        lead = (node.figure or node.fields[0]).name
        return [blank | (item if isinstance(item, dict) else {lead: item}) for item in items]

    def _store(self, record: Record, row_list: RowList, rows: list[Row], found: list[Row]) -> None:
        for node in row_list.lists:
            mine = [row for row in rows if row.field == node.name]
            earlier = [row for row in found if row.field == node.name]
            if list(map(_content, mine)) != list(map(_content, earlier)):
                fields = self._fields(record)
                texts = [item for item in fields[node.name] if not isinstance(item, dict)]
                fields[node.name] = [row.item for row in mine] + texts
                record["evidence"] = _without(record["evidence"], node.name) | {
                    f"{node.name}.{index}.{path}": span
                    for index, row in enumerate(mine)
                    for path, span in row.evidence.items()
                }
                is_corrected = len(mine) != len(earlier) or any(row.edited for row in mine)
                if is_corrected and corrected_name(FIELD + node.name) not in record["corrected"]:
                    record["corrected"].append(corrected_name(FIELD + node.name))
            note_rows(record, node.name, mine)


def _content(row: Row) -> object:
    return row.item, row.evidence, row.edited


def _without(evidence: dict[str, list[int]], name: str) -> dict[str, list[int]]:
    return {path: span for path, span in evidence.items() if path.partition(".")[0] != name}


def renames(old: list[str], new: list[str]) -> dict[str, str]:
    """Which names of a list were changed into which: those in one place, or that look alike."""
    gone = [name for name in old if name_key(name) not in map(name_key, new)]
    come = [name for name in new if name_key(name) not in map(name_key, old)]
    pairs = {}
    for name in list(gone):
        likeness = {
            other: SequenceMatcher(None, name.lower(), other.lower()).ratio() for other in come
        }
        best = max(come, key=likeness.__getitem__, default=None)
        if best and likeness[best] > SIMILAR_ENOUGH_FOR_A_RENAMING:
            pairs[name] = best
            gone.remove(name)
            come.remove(best)
    if len(old) == len(new):
        pairs |= {a: b for a, b in zip(old, new, strict=True) if a in gone and b in come}
    return pairs


def after_renamings(
    standing: list[Correction], renamed: dict[str, str], names: list[str]
) -> dict[str, str]:
    """From the model's names, through what the cell's correction renamed, to the `names` now."""
    earlier = (standing[0].renamed if standing else None) or {}
    chained = renamed | {old: renamed.get(new, new) for old, new in earlier.items()}
    return {old: new for old, new in chained.items() if old not in names}


def _following_renames(
    rows: list[Row], extracted: Record, corrections: list[Correction]
) -> list[Row]:
    """Renaming a benchmark in a paper's list carries its figures along."""
    lists = (c for c in corrections if (c.table, c.key) == (PAPERS, BENCHMARKS))
    listed = next(lists, None)
    if not listed:
        return rows
    renamed = listed.renamed
    if renamed is None:  # typed under a release or schema that did not record it
        theirs = [entry["name"] for entry in listed.value or [] if isinstance(entry, dict)]
        models = [entry["name"] for entry in (extracted["fields"] or {}).get("benchmarks", [])]
        renamed = renames(models, theirs)
    new_names = {name_key(old): new for old, new in renamed.items()}

    def following(row: Row) -> Row:
        names = [new_names.get(name_key(name), name) for name in row.item["benchmarks"]]
        if names == row.item["benchmarks"]:
            return row
        evidence = _without(row.evidence, "benchmarks")
        return replace(row, item=row.item | {"benchmarks": names}, evidence=evidence)

    return list(map(following, rows))
