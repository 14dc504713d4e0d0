"""How well duplicates are merged: python -m benchmarks.duplicates RECORDS.csv...

Beside each file lies RECORDS-same.json, with a list of ids for each paper that has several.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import extractor
from extractor.library.library import Library
from extractor.library.near_misses import near_misses


def pieces(rows: set[str], pairs: list[set[str]]) -> int:
    """How many of one paper's rows are left once the pairs among them are joined."""
    groups = [{row} for row in rows]
    for pair in (pair for pair in pairs if pair <= rows):
        touched = [group for group in groups if group & pair]
        groups = [group for group in groups if not group & pair] + [set().union(*touched)]
    return len(groups)


for file in map(Path, sys.argv[1:]):
    same = json.loads(file.with_name(f"{file.stem}-same.json").read_bytes())
    papers = list(extractor.read(file))
    with tempfile.TemporaryDirectory() as folder:
        library = Library(Path(folder, "library.jsonl"))
    library.merge(str(file), papers)
    row_of = dict(zip((paper.id for paper in papers), library.changes.read, strict=True))
    pairs = [{miss.one.id, miss.other.id} for miss in near_misses(library.shown())]

    true_paper = {name: group[0] for group in same for name in group}
    in_row = defaultdict(set)
    for name, row in row_of.items():
        in_row[row].add(true_paper.get(name, name))
    wrong = sum(len(papers_in_it) - 1 for papers_in_it in in_row.values())
    duplicates = sum(len(group) - 1 for group in same)
    rows = [{row_of[name] for name in group} for group in same]
    missed = sum(len(own) - 1 for own in rows)
    unlisted = sum(pieces(own, pairs) - 1 for own in rows)
    print(
        f"{file.name}: {len(papers):,} records, {duplicates} duplicates; "
        f"{1 - missed / duplicates:.1%} merged, {wrong} wrongly; "
        f"{1 - unlisted / duplicates:.1%} merged or among {len(pairs)} near misses"
    )
