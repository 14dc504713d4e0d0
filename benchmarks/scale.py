"""How the cost of each command grows with the workspace."""

import json
import tempfile
from pathlib import Path

from benchmarks.common import checkouts, command_line, extractor, measure, write_papers
from extractor.llm.job import cache_key
from extractor.paper import digest
from tests.scripted import MODEL, Server, answer_to

LARGEST_WORKBOOK = 30_000
EDIT = """
import sys, openpyxl
book = openpyxl.load_workbook(sys.argv[1])
book["Papers"]["C2"] = "typed"
book.save(sys.argv[1])
"""


def fill_the_cache(workspace: Path) -> None:
    """Directly, in the first format, which every version reads."""
    job = json.loads((workspace / "settings.json").read_bytes())["digest"]
    library, cache = workspace / "library.jsonl", workspace / "cache.jsonl"
    with library.open("rb") as papers, cache.open("w", encoding="utf-8") as answers:
        for paper in map(json.loads, papers):
            text = digest(paper["abstract"])
            line = {"format": 1, "key": cache_key(job, text), "text": text, "id": paper["id"]}
            line |= {"model": MODEL, "status": "ok", "answer": answer_to(paper["abstract"])}
            answers.write(json.dumps(line) + "\n")


def later_commands(count: int, folder: Path, name: str, checkout: Path) -> None:
    def report(step: str, *command: object) -> None:
        took = extractor(*command, "-w", workspace, checkout=checkout)
        print(f"{name}, {count:,} papers, {step}: {took}", flush=True)

    workspace, papers = folder / "w", write_papers(folder / "in.jsonl", count - 1)
    with Server(keep_requests=False) as server:
        flags = ["-w", workspace, "--limit", 0, *server.flags]
        extractor("run", papers, *flags, allowed=1, checkout=checkout)
        fill_the_cache(workspace)
        report("grounding and all tables", "run")
        report("refresh with nothing new", "refresh")
        report("show", "show", "p7")
        report("status", "status")
        report("export", "export", folder / "out.csv")
        write_papers(papers, count)
        report("refresh with one new paper", "refresh")
    if count <= LARGEST_WORKBOOK:
        # In a process of its own, as a child's peak memory would start from its parent's.
        measure("-c", EDIT, workspace / "papers.xlsx")
        report("refresh of a saved workbook", "refresh")


def first_run(count: int, folder: Path, name: str, checkout: Path) -> None:
    with Server(keep_requests=False) as server:
        flags = ["-w", folder / "w", "--concurrency", 64, "--max-cost", 1000, *server.flags]
        papers = write_papers(folder / "in.jsonl", count)
        took = extractor("run", papers, *flags, checkout=checkout)
    size = sum(path.stat().st_size for path in (folder / "w").iterdir()) / 1e6
    print(f"{name}, {count:,} papers, first run: {took}; {size:.0f} MB on disk", flush=True)


parser = command_line(__doc__)
parser.add_argument("counts", type=int, nargs="*", default=[3000, 30_000, 50_000])
parser.add_argument("--run", action="store_true", help="a first run against an instant server")
options = parser.parse_args()
benchmark = first_run if options.run else later_commands
for count in options.counts:
    for name, checkout in checkouts(options).items():
        with tempfile.TemporaryDirectory() as folder:
            benchmark(count, Path(folder), name, checkout)
