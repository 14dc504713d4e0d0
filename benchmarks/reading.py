"""How reading grows with many small files, and with many rows that have one id."""

import json
import tempfile
from pathlib import Path

from benchmarks.common import checkouts, command_line, extractor, write_papers
from tests.scripted import MODEL


def small_files(rows: list[dict], folder: Path) -> Path:
    (folder / "files").mkdir()
    for row in rows:
        (folder / "files" / f"{row['id']}.txt").write_text(row["abstract"], encoding="utf-8")
    return folder / "files"


def rows_with_one_id(rows: list[dict], folder: Path) -> Path:
    lines = (json.dumps(row | {"id": "same"}) + "\n" for row in rows)
    (folder / "same.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder / "same.jsonl"


parser = command_line(__doc__)
parser.add_argument("counts", type=int, nargs="*", default=[3000, 30_000])
options = parser.parse_args()
for count in options.counts:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = write_papers(folder / "in.jsonl", count).read_bytes().splitlines()
        for make in (small_files, rows_with_one_id):
            source = make(list(map(json.loads, lines)), folder)
            flags = ["-w", folder / "w", "--model", MODEL, "--dry-run"]
            for version, checkout in checkouts(options).items():
                took = extractor("run", source, *flags, checkout=checkout)
                print(f"{version}, {count:,} {make.__name__.replace('_', ' ')}: {took}", flush=True)
