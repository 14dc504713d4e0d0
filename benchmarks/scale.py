"""How a refresh with nothing new, and writing all tables, grow with the workspace.

python -m benchmarks.scale [PAPERS...]     answers are put in the cache directly
python -m benchmarks.scale --run PAPERS    a first run against an instant server
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import extractor, measure, write_papers
from extractor import Listener, Options
from extractor.llm.job import Outcome
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import configure
from extractor.sources.inputs import Input, read_input
from extractor.workspace.folder import Settings, Workspace
from tests.scripted import MODEL, Server, answer_to


def fill(workspace: Workspace, papers: Path) -> None:
    source = Input(str(papers))
    options = Options(model=MODEL, base_url="http://127.0.0.1:9/v1")
    job, settings = configure(options, Settings(inputs=[source]))
    with workspace.locked():
        library, cache = workspace.library(), workspace.cache()
        library.merge(source.source, read_input(source))
        library.save()
        workspace.save_settings(settings)
        shown = [entry.paper for entry in library.shown()]
        with cache.appending() as append:
            for key, text, name, abstract in Asking(job, options, Listener(), cache).missing(shown):
                append(Outcome(key, text, name, MODEL, "ok", answer_to(abstract)))


def tables_and_refresh(count: int, folder: Path) -> None:
    # In a process of its own, as a child's peak memory would start from its parent's.
    measure("-m", "benchmarks.scale", "--fill", count, folder)
    print(f"{count:,} papers, grounding and all tables: {extractor('run', '-w', folder / 'w')}")
    print(f"{count:,} papers, grounding alone: {extractor('status', '-w', folder / 'w')}")
    print(f"{count:,} papers, refresh: {extractor('refresh', '-w', folder / 'w')}", flush=True)


def first_run(count: int, folder: Path) -> None:
    with Server(keep_requests=False) as server:
        flags = ["-w", folder / "w", "--concurrency", 64, "--max-cost", 1000, *server.flags]
        took = extractor("run", write_papers(folder / "in.jsonl", count), *flags)
    size = sum(path.stat().st_size for path in (folder / "w").iterdir()) / 1e6
    print(f"{count:,} papers, first run: {took}; {size:.0f} MB on disk")


match sys.argv[1:]:
    case ["--fill", count, name]:
        fill(Workspace(Path(name, "w")), write_papers(Path(name, "in.jsonl"), int(count)))
    case ["--run", count]:
        with tempfile.TemporaryDirectory() as name:
            first_run(int(count), Path(name))
    case counts:
        for count in counts or (3000, 5000, 30_000, 50_000):
            with tempfile.TemporaryDirectory() as name:
                tables_and_refresh(int(count), Path(name))
