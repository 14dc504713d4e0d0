"""The whole command beside a plain loop, against an instant server."""

import tempfile
from pathlib import Path

from benchmarks.common import extractor, measure, write_papers
from tests.scripted import MODEL, Server

PAPERS, IN_FLIGHT = 5000, 64

with tempfile.TemporaryDirectory() as folder, Server(keep_requests=False) as server:
    papers = write_papers(Path(folder, "in.jsonl"), PAPERS)
    plain = measure("-m", "benchmarks.plain_loop", papers, server.url, MODEL, IN_FLIGHT)
    flags = ["-w", Path(folder, "w"), "--concurrency", IN_FLIGHT, *server.flags]
    ours = extractor("run", papers, *flags)
print(f"plain loop: {plain}\nextractor:  {ours}\n{plain.seconds / ours.seconds:.2f} times as fast")
print(f"--help: {min(extractor('--help') for _ in range(5))}")
