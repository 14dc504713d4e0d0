"""Properties of the pure fold, over seeded sequences of all that people can do."""

import random
from dataclasses import dataclass, field
from itertools import count, permutations

import pytest

from extractor.edits.editor import Editor, Signature
from extractor.edits.events import Edit, Place, Undo
from extractor.edits.fold import Context, Draft, fold
from extractor.edits.log import Log
from extractor.edits.seen import seen_in
from extractor.grounding import ground
from extractor.records.keys import BENCHMARKS, PAPERS, REMOVED, RESULTS, VALUE
from extractor.schema.tree import PAPER
from extractor.tables.aliases import Aliases
from extractor.tables.catalogue import Tables
from extractor.tables.table import Column
from tests.scripted import abstract, answer_to

# The first two are versions of one paper, so that a join makes their figures meet.
ABSTRACTS = {"a": abstract(0), "b": f"Again. {abstract(0)}", "c": abstract(1)}
EMPTY = Tables([], PAPER, Aliases())
COLUMNS = {(name, c.key): c for name in (PAPERS, RESULTS) for c in EMPTY.get(name).columns}
NOTES = Column("extra.Notes", "Notes", parse=lambda cell: cell)


def draft_of(paper):
    text = ABSTRACTS[paper]
    grounded = ground(answer_to(text), text, PAPER)
    empty = {"extra": {}, "doubts": {}, "rows": {}, "checked": [], "key_is_made": True}
    found = {"fields": grounded.fields, "evidence": grounded.evidence, "table_results": []}
    found["tables"] = []
    return Draft({"id": paper, "abstract": text, "citation_key": paper} | empty | found)


DRAFTS = {paper: draft_of(paper) for paper in ABSTRACTS}


@dataclass
class Copy:
    """One person's workspace."""

    dice: random.Random
    numbers: count
    log: Log = field(default_factory=Log)
    homes: dict = field(default_factory=lambda: {paper: paper for paper in ABSTRACTS})

    def folded(self, log=None):
        keys = {paper: paper for paper in ABSTRACTS}
        context = Context(PAPER, self.homes, keys, lambda name, _: {name}, lambda *_: True)
        drafts = [DRAFTS[paper] for paper in sorted(set(self.homes.values()))]
        return fold(drafts, log or self.log, context)

    def edit(self):
        folded, dice = self.folded(), self.dice
        seen = seen_in(folded, PAPER)
        editor = Editor(seen, PAPER, self.log, Signature("", "", f"v{next(self.numbers)}"))
        record, word = dice.choice(folded.records), f"word{dice.randrange(4)}"
        paper = Place(record["id"], "")
        rows = [Place(r.paper, "", RESULTS, name) for name, r in seen.rows.items()]
        row = dice.choice(rows) if rows else None
        match dice.choice(["cell", "cell", "rename", "figure", "figure", "row", "settle"]):
            case "cell":
                keys = ["fields.method_name", "citation_key"]
                column = dice.choice([NOTES, *(COLUMNS[PAPERS, key] for key in keys)])
                editor.type(paper, [column.typing(word)])
            case "rename":
                names = "; ".join(entry["name"] for entry in record["fields"]["benchmarks"])
                editor.type(paper, [COLUMNS[PAPERS, BENCHMARKS].typing(word, names)])
            case "figure" if row:
                key = dice.choice([VALUE, "fields.metric", BENCHMARKS])
                text = dice.choice(["7", "2-4x", "3 points"]) if key == VALUE else word
                editor.type(row, [COLUMNS[RESULTS, key].typing(text)])
            case "row" if row and dice.random() < 0.6:
                dice.choice([editor.remove, lambda r: editor.confirm_row(r, ABSTRACTS[r.paper])])(
                    row
                )
            case "row":
                editor.add(
                    paper.paper, RESULTS, [COLUMNS[RESULTS, VALUE].typing(dice.randrange(1, 4))]
                )
            case "settle" if folded.conflicts:
                editor.settle(dice.choice(folded.conflicts), dice.random() < 0.5)
        self.log.add(self.log.as_a_save(editor.edits, "test"))

    def undo(self, save=None):
        events = self.log.in_save(save or self.dice.randint(0, self.log.last_save()))
        undo = Undo(id=f"u{next(self.numbers)}", undoes=tuple(event.id for event in events))
        self.log.add(self.log.as_a_save([undo], "undo"))

    def merge(self, other):
        self.log.add(self.log.as_a_save(other.log.events, "merge"))

    def join_or_split(self):
        stays, other = self.dice.sample(sorted(ABSTRACTS), 2)
        if self.homes[other] != other:
            self.homes[other] = other
        elif self.homes[stays] == stays:
            self.homes = {
                paper: stays if home == other else home for paper, home in self.homes.items()
            }


def shown(folded):
    return folded.records, folded.conflicts, folded.waiting


def unaccounted_for(log, folded):
    """The edits that are not shown, in conflict, waiting, or knowingly replaced or removed."""
    edits = [edit for paper in log.papers for edit in log.edits_to(paper)]
    replaced = {name for edit in edits for name in edit.over}
    standing = {edit.id: cell for cell in folded.standing.values() for edit in cell}
    disputed = [edit for conflict in folded.conflicts for edit in (conflict.kept, conflict.other)]
    reported = {edit.id for edit in disputed} | {edit.id for edit, _ in folded.waiting}

    def is_accounted_for(edit):
        if edit.id in replaced | reported or edit.kind == "reset":
            return True
        cell = standing.get(edit.id, [])
        is_its_value_there = any(map(edit.agrees_with, cell[:1] + disputed))
        return bool(cell) and (is_its_value_there or edit.kind == "confirmed")

    return [edit for edit in edits if not is_accounted_for(edit)]


def is_in_the_records(place, edit, folded):
    [record] = [record for record in folded.records if record["id"] == place.paper]
    if place.key in (REMOVED, "confirmed", BENCHMARKS):  # which show in other ways
        return True
    return str(edit.value["figure"] if place.key == "amount" else edit.value) in str(record)


def played(seed):
    """Yields each copy after each step, and at last all three."""
    dice, numbers = random.Random(seed), count()
    copies = [Copy(dice, numbers) for _ in range(3)]
    for _ in range(40):
        copy, other = dice.sample(copies, 2)
        steps = [copy.edit] * 6 + [copy.undo, copy.join_or_split, lambda: copy.merge(other)]  # noqa: B023
        before, save = shown(copy.folded()), copy.log.last_save()
        dice.choice(steps)()
        yield copies, copy, before if copy.log.last_save() > save else None


@pytest.mark.parametrize("seed", range(40))
def test_undo_is_exact_and_every_edit_is_accounted_for(seed):
    for _, copy, before in played(seed):
        folded = copy.folded()
        assert unaccounted_for(copy.log, folded) == []
        for place, edit in folded.shown().items():
            assert is_in_the_records(place, edit, folded)
        keys = [record["citation_key"] for record in folded.records]
        assert len(set(keys)) == len(keys)
        if before:
            trial = Copy(copy.dice, copy.numbers, Log(copy.log.events), copy.homes)
            trial.undo(trial.log.last_save())
            assert shown(trial.folded()) == before
            trial.undo(trial.log.last_save())
            assert shown(trial.folded()) == shown(folded)


@pytest.mark.parametrize("seed", range(40))
def test_copies_reach_the_same_values_and_conflicts_in_any_order_of_merging(seed):
    *_, (copies, last, _) = played(seed)
    outcomes = []
    for order in permutations(copies):
        merged = Copy(last.dice, last.numbers, homes=last.homes)
        for copy in order:
            merged.merge(copy)
        outcomes.append(merged.folded())

    def disputed_papers(folded):
        return {c.place.paper for c in folded.conflicts} | {
            e.place.paper for e, _ in folded.waiting
        }

    def undisputed(folded, disputed):
        """Each value, whatever the order of the rows."""
        records = [record for record in folded.records if record["id"] not in disputed]
        fields = [item for record in records for item in record["fields"].items()]
        return [(name, sorted(map(str, v)) if isinstance(v, list) else v) for name, v in fields]

    def rivals(folded):
        """In each cell that is in conflict, all the values; a removal stands for its whole row."""
        removals = [c for c in folded.conflicts if REMOVED in (c.kept.place.key, c.other.place.key)]
        papers, cells = {c.place.paper for c in removals}, {c.place for c in folded.conflicts}
        cells = [folded.standing[place] for place in cells if place.paper not in papers]
        return papers, sorted(sorted(edit.id for edit in cell) for cell in cells)

    first, *others = outcomes
    disputed = set().union(*map(disputed_papers, outcomes))
    for other in others:
        assert rivals(other) == rivals(first)
        assert undisputed(other, disputed) == undisputed(first, disputed)


def test_an_undo_may_arrive_before_its_edit():
    edit = Edit(id="e", place=Place("a", "fields.method_name"), value="Typed")
    log = Log([Undo(id="u", undoes=("e",)), edit])
    assert log.edits_to("a") == []
