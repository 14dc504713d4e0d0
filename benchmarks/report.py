"""How soon report.html shows its first rows, and how soon each view answers a keystroke.

It is that of 3,000 abstracts. `benchmarks.pdfs` measures one of 500 PDFs.
"""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common import checkouts, command_line, extractor, write_papers
from tests.scripted import Server

PAPERS = 3000
# Until the browser has laid out and painted the answer.
TYPE = """async (text) => {
  const started = performance.now();
  const search = document.querySelector("#search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""
MOST_USED = "data.benchmarks.toSorted((a, b) => b.users.length - a.users.length)[0].name"


def describe(report: Path, has_views: bool = True) -> str:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("tbody tr")
        said = [
            f"{report.stat().st_size / 1e6:.1f} MB load in {time.perf_counter() - started:.2f} s"
        ]
        views = ["papers"]
        if has_views:
            views += ["results", "results&sort=-Figure", "benchmarks", "matrix"]
            views.append(f"benchmarks&benchmark={page.evaluate(MOST_USED)}")
        for view in views:
            page.goto(f"{report.as_uri()}#view={view}")
            page.wait_for_timeout(500)
            times = [page.evaluate(TYPE, "net accuracy"[:length]) for length in range(12, -1, -1)]
            said.append(f"{view}: at worst {max(times):.0f} ms")
        return "; ".join(said)


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(keep_requests=False) as server:
        papers = write_papers(Path(folder, "in.jsonl"), PAPERS)
        for version, checkout in checkouts(options).items():
            workspace = Path(folder, version)
            extractor("run", papers, "-w", workspace, *server.flags, checkout=checkout)
            print(f"{version}: {describe(workspace / 'report.html', has_views=version == 'this')}")
