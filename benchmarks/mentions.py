"""Recall of data set mentions: python -m benchmarks.mentions SCIREX.jsonl records.jsonl

Each labelled line has `id` and `labels.dataset`, a list of mentions. One counts as found when it
contains an extracted name, or the other way round.
"""

import sys
from pathlib import Path

from extractor.evaluation.labels import json_rows
from extractor.evaluation.scoring import bare

labelled, records = ([row for _, row in json_rows(Path(name))] for name in sys.argv[1:])
fields = {record["id"]: record["fields"] or {} for record in records}
found = []
for row in labelled:
    names = [bare(entry["name"]) for entry in fields[row["id"]].get("benchmarks", [])]
    for mention in map(bare, row["labels"]["dataset"]):
        found.append(any(name in mention or mention in name for name in names if name and mention))
print(f"{sum(found)} of {len(found)} mentions: recall {sum(found) / len(found):.3f}")
