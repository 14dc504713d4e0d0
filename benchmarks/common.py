"""Shared by the benchmarks, which run on Linux or macOS as `python -m benchmarks.NAME`."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.scripted import abstract

ROOT = Path(__file__).parent.parent
_CONFIG = tempfile.TemporaryDirectory()  # so that the user's own is left as it is
os.environ["EXTRACTOR_CONFIG"] = _CONFIG.name


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes:.0f} MB"


def measure(*arguments: object, allowed: int = 0, checkout: Path = ROOT) -> Measured:
    """A whole Python command, start-up included. Memory is the peak of its largest process."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=checkout, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, allowed):
        raise SystemExit(f"{arguments} ended with status {process.returncode}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def extractor(*arguments: object, allowed: int = 0, checkout: Path = ROOT) -> Measured:
    return measure("-m", "extractor", *arguments, allowed=allowed, checkout=checkout)


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--against", type=Path, help="a checkout of another version, run in turns")
    return parser


def checkouts(options: argparse.Namespace) -> dict[str, Path]:
    return {"this": ROOT} | ({"other": options.against.resolve()} if options.against else {})


def write_papers(path: Path, count: int) -> Path:
    """Abstracts of a real length, 1,400 characters, each with a benchmark and two figures."""
    words = (ROOT / "seeds" / "starter.txt").read_text(encoding="utf-8").split()
    dice = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            start = dice.randrange(len(words) - 200)
            text = f"{' '.join(words[start : start + 195])}. {abstract(n)}"
            file.write(json.dumps({"id": f"p{n}", "title": f"Paper {n}", "abstract": text}) + "\n")
    return path
