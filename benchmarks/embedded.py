"""An embedded model's time and memory, for whole commands, on a quiet and a busy machine."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.common import checkouts, command_line

SAMPLE_SECONDS = 1


def megabytes(process: psutil.Process) -> float:
    """With its servers. Linux's proportional size counts the weights that they share once."""
    with suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
        return sum(member.memory_full_info().pss for member in family) / 1e6
    return 0


def run(checkout: Path, papers: int) -> tuple[float, float]:
    """Seconds for each abstract, and the peak memory."""
    with tempfile.TemporaryDirectory() as workspace:
        flags = ["-w", workspace, "--model", options.model, "--limit", str(papers)]
        command = [sys.executable, "-m", "extractor", "run", options.abstracts.resolve(), *flags]
        started, peak = time.perf_counter(), 0.0
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, cwd=checkout, **quiet)
        while process.poll() is None:
            peak = max(peak, megabytes(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        answered = Path(workspace, "cache.jsonl").read_bytes().count(b'"status": "ok"')
    if answered != papers:
        raise SystemExit(f"{checkout}: {answered} of {papers} abstracts were answered")
    return seconds / papers, peak


def in_turns(condition: str) -> None:
    for name, checkout in checkouts(options).items():
        seconds, peak = run(checkout, options.papers)
        print(f"{name}, {condition}: {seconds:.2f} s an abstract, {peak:.0f} MB", flush=True)


parser = command_line(__doc__)
parser.add_argument("abstracts", type=Path)
parser.add_argument("--model", default="local")
parser.add_argument("--papers", type=int, default=19)
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()

for checkout in checkouts(options).values():
    run(checkout, papers=1)  # so that no timed run converts the weights
for _ in range(options.rounds):
    in_turns("quiet")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            in_turns("beside a busy program")
        finally:
            busy.kill()
