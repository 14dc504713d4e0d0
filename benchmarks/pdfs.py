"""Reading 500 PDFs, refreshing them, and opening their report and workbook. No model is asked.

They are copies of those in a given folder. Each has a few bytes, a title and an abstract of its
own, so that none is taken for another.
"""

import json
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import extractor as api
from benchmarks.common import checkouts, command_line, extractor, measure
from benchmarks.report import describe

FILES = 500
PENDING = 1  # the exit status


def write_copies(originals: list[Path], folder: Path) -> Path:
    entries = []
    fronts = [next(api.read(file)) for file in originals]
    for number, (file, paper) in zip(range(FILES), cycle(zip(originals, fronts, strict=True))):
        copy = folder / f"{number}.pdf"
        copy.write_bytes(file.read_bytes() + b"\n%%%d\n" % number)
        fields = {"TY": "JOUR", "TI": f"{paper.title} {number}", "DO": f"10.5555/{number}"}
        fields |= {"AB": f"{paper.abstract} Copy {number}.", "L1": copy, "ER": ""}
        entries += [f"{tag}  - {text}\n" for tag, text in fields.items()]
    (folder / "papers.ris").write_text("".join(entries), encoding="utf-8")
    return folder / "papers.ris"


parser = command_line(__doc__)
parser.add_argument("folder", type=Path)
options = parser.parse_args()
originals = sorted(options.folder.resolve().glob("*.pdf"))
reading = "import sys; from extractor.sources.pdf import document as d; from pathlib import Path\n"
reading += "for file in sys.argv[1:]: d.tables(Path(file).read_bytes())"
print(
    f"tables: {measure('-c', reading, *originals).cpu_seconds / len(originals):.2f} s of CPU each"
)

with tempfile.TemporaryDirectory() as name:
    papers = write_copies(originals, Path(name))
    for version, checkout in checkouts(options).items():
        workspace = Path(name, version)
        for command in (["run", papers], ["refresh"]):
            flags = ["--limit", 0, "--model", "local", "-w", workspace]
            measured = extractor(*command, *flags, allowed=PENDING, checkout=checkout)
            print(f"{version}, {command[0]}: {measured}")

    workspace = Path(name, "this")
    with (workspace / "records.jsonl").open(encoding="utf-8") as records:
        counts = [len(json.loads(line)["table_results"]) for line in records]
    print(f"{len(counts)} papers, {sum(counts):,} results")
    print(f"report: {describe(workspace / 'report.html')}")
    started = time.perf_counter()
    convert = ["soffice", "--headless", "--convert-to", "csv", "--outdir", name]
    subprocess.run([*convert, workspace / "papers.xlsx"], capture_output=True, check=True)
    print(f"workbook: LibreOffice starts and loads it in {time.perf_counter() - started:.1f} s")
