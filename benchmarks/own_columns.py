"""How well and how fast a model fills three typical added columns.

own_columns.jsonl is model-labelled: for each arXiv id, the answers that are accepted.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import extractor
from extractor.evaluation.scoring import bare

COLUMNS = {
    "base_model": ("The pretrained model that the method builds on", {"type": "name"}),
    "relevant": ("Is it about reasoning in language models?", {"choices": "yes,no,unsure"}),
    "modality": ("The main kind of data", {"choices": "text,image,video,audio,multimodal,other"}),
}


def is_accepted(value: str | None, accepted: list[str | None]) -> bool:
    if value is None:
        return None in accepted
    return any(bare(name) in bare(value) for name in accepted if name)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("abstracts", help="a file that holds the labelled papers")
parser.add_argument("--model", default="local")
parser.add_argument("--only", choices=COLUMNS, help="one column")
options = parser.parse_args()

lines = Path(__file__).with_suffix(".jsonl").read_bytes().splitlines()
labels = {row["id"]: row for row in map(json.loads, lines)}
papers = [paper for paper in extractor.read(options.abstracts) if paper.id in labels]
with tempfile.TemporaryDirectory() as workspace:
    extractor.run(papers, extractor.Options(model=options.model, limit=0), workspace=workspace)
    for name in [options.only] if options.only else COLUMNS:
        description, shape = COLUMNS[name]
        started = time.perf_counter()
        records = extractor.add_column(name, description, **shape, workspace=workspace).records
        seconds = (time.perf_counter() - started) / len(records)
        values = {record["id"]: (record["fields"] or {}).get(name) for record in records}
        right = sum(is_accepted(value, labels[paper][name]) for paper, value in values.items())
        [(_, blind)] = Counter(a for paper in values for a in labels[paper][name]).most_common(1)
        filled = [paper for paper, value in values.items() if value is not None]
        hits = sum(is_accepted(values[paper], labels[paper][name]) for paper in filled)
        print(
            f"{name}: {right} of {len(values)} right, where one answer for all gets {blind}; "
            f"{hits} right of {len(filled)} filled in; "
            f"{seconds:.1f} s an abstract",
            flush=True,
        )
