"""How soon the review page shows a paper, and how long saving a correction takes."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common import extractor, write_papers
from tests.scripted import Server

PAPERS, CORRECTIONS = 3000, 200
SAVE = """async (text) => {
  const started = performance.now();
  await send([typing("fields.task", text)], "Task");
  return performance.now() - started;
}"""

with tempfile.TemporaryDirectory() as folder, Server(keep_requests=False) as server:
    workspace = Path(folder, "w")
    extractor("run", write_papers(Path(folder, "in.jsonl"), PAPERS), "-w", workspace, *server.flags)
    command = [sys.executable, "-m", "extractor", "review", "--no-browser", "-w", workspace]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            page.goto(re.search(r"http\S+", process.stderr.readline())[0])
            page.wait_for_selector(".current")
            print(f"ready in {time.perf_counter() - started:.2f} s: {page.inner_text('#left')}")
            times = []
            for number in range(CORRECTIONS):
                times.append(page.evaluate(SAVE, f"task {number}"))
                page.evaluate("turn(1)")
            print(
                f"saved and drawn in {statistics.median(times):.0f} ms; at worst {max(times):.0f}"
            )
            process.kill()
