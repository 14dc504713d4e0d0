"""How many gestures on the review page bring a leaderboard to agree with the labels.

A script plays a person who knows the labels, in a copy of a project. A click or a key counts as
one gesture, and so does typing a name. It also times the pictures and the saving.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

import benchmarks.common  # noqa: F401 (it keeps the user's permissions out of this)
import extractor
from extractor.evaluation.labels import read_labelled
from extractor.evaluation.table_scoring import LabelledTables
from extractor.own_results.linear import shipped_models
from extractor.sources.pdf.worker import in_a_worker
from extractor.tables.aliases import Aliases
from extractor.tables.metrics import is_asked_for, metric_called
from tests.reviews import reviewing
from training.table_examples import Examples, LabelledPaper

GOING_ON = "confirming, and showing the next table"
PICTURE_TIMES = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("/picture")).map(({ duration }) => duration)"""


def is_wanted(benchmarks: list[str], metrics: list[str]) -> bool:
    is_on_it = benchmarks[0].startswith(options.benchmark)
    return is_on_it and any(
        is_asked_for(metric_called(m, Aliases()), options.metric) for m in metrics
    )


def best_of(labels: LabelledTables) -> tuple[float, str] | None:
    """Its value and table. An accuracy comes before an error, as in the leaderboard."""
    figures = [
        f for f in labels.figures() if is_wanted(f.column.benchmark, f.column.metric or [""])
    ]
    errors = [f for f in figures if "err" in " ".join(f.column.metric[:1])]
    scores = [f for f in figures if f not in errors]
    best = (
        max(scores, key=lambda f: f.value)
        if scores
        else min(errors, key=lambda f: f.value, default=None)
    )
    return best and (best.value, best.block.table)


class Person:
    def __init__(self, page) -> None:
        self.page, self.gestures, self.times = page, 0, defaultdict(list)

    def does(self, gesture, count: int = 1, kind: str = "a correction") -> None:
        self.gestures += count
        gesture()
        started = time.perf_counter()
        self.page.evaluate("underWay")
        self.times[kind].append(1000 * (time.perf_counter() - started))
        self.page.wait_for_timeout(30)

    def types(self, line, header: str, text: str) -> None:
        line.get_by_label(header).fill(text)
        self.does(lambda: self.page.keyboard.press("Enter"), count=2)

    def checks_the_table(self, examples: Examples) -> None:
        page, grid = self.page, examples.facts.tables.grids[self.page.evaluate("table.grid") - 1]
        view = next(
            (view for view in examples.own if view.grid is grid and examples.own[view]), None
        )
        if not view:
            return self.does(lambda: page.keyboard.press("x"), kind=GOING_ON)
        if page.evaluate("table.isTurned") != view.is_turned:
            self.does(lambda: page.click("#turn"), kind="a look")
        own = {line.number for line in examples.own[view]}
        taken = {line["number"] for line in page.evaluate("table.methods") if line["rows"]}
        for number in [*(own - taken), *(taken - own)]:
            self.does(page.locator(f"#method-{number}").click)
        labelled = {line.number: column for line, (_, column) in examples.scores[view].items()}
        for line in view.measures:
            self.checks_the_column(line.number, labelled.get(line.number))
        return self.does(lambda: page.keyboard.press("Enter"), kind=GOING_ON)

    def checks_the_column(self, number: int, column) -> None:
        tick = self.page.locator(f"#measure-{number}")
        line = self.page.locator(".line.measure", has=tick)
        should_be = bool(column) and is_wanted(column.benchmark, column.metric or [""])
        if should_be and not tick.is_checked():
            self.does(tick.click)
        if not tick.is_checked():
            return
        benchmark, metric = (line.get_by_label(h).input_value() for h in ("Benchmark", "Metric"))
        is_on_it = benchmark in (options.benchmark, f"{options.benchmark} (val)")
        if should_be and not is_on_it:
            self.types(line, "Benchmark", options.benchmark)
        if should_be:
            right = next(m for m in column.metric if is_wanted([options.benchmark], [m]))
            if metric_called(metric, Aliases()).key != metric_called(right, Aliases()).key:
                self.types(line, "Metric", right)
        if not should_be and is_on_it and is_wanted([benchmark], [metric]):
            self.does(tick.click)


def examples_for(record: dict) -> Examples:
    content = Path(record["pdf"]).read_bytes()
    paper, tables = in_a_worker("front_matter", content, ""), in_a_worker("tables", content)
    return Examples(
        LabelledPaper(labels[Path(record["pdf"]).stem], paper, tables), shipped_models()
    )


def agreeing() -> str:
    only = extractor.Filter(benchmark=options.benchmark, metric=options.metric)
    rows = {row["ID"]: row for row in extractor.table("leaderboard", only, workspace=workspace)}
    firsts = {
        paper: next((c for c in row.values() if isinstance(c, float)), None)
        for paper, row in rows.items()
    }
    differing = {
        p: (firsts.get(p), own) for p, own in best.items() if firsts.get(p) != (own and own[0])
    }
    return (
        f"{len(best) - len(differing)} of {len(best)} papers agree with the labels; not {differing}"
    )


def go_through(page, person: Person) -> None:
    seen = set()
    while page.evaluate(
        "paper.left && !paper.widened"
    ) and "Nothing is left" not in page.inner_text("#message"):
        paper = page.evaluate("paper.id")
        if paper not in seen:  # they look for a better figure in a table that is not offered
            seen.add(paper)
            wanted = f"Table {best[paper][1]}," if best[paper] else "none"
            tables = [t for t in page.evaluate("paper.tables") if t["source"].startswith(wanted)]
            if tables and not any(t["path"] in page.evaluate("paper.open") for t in tables):
                person.does(page.locator(f'[data-path="{tables[0]["path"]}"]').click, kind="a look")
        if page.evaluate("table"):
            person.checks_the_table(examples[paper])
        else:  # a figure of the abstract, which the labels do not cover
            person.does(lambda: page.keyboard.press("Enter"), kind=GOING_ON)
        if "That was all" in page.inner_text("#message"):
            break


parser = argparse.ArgumentParser(description=__doc__)
for name in ("labels", "workspace"):
    parser.add_argument(name, type=Path)
for name in ("benchmark", "metric"):
    parser.add_argument(name)
options = parser.parse_args()
labels = {paper.name: paper for paper in read_labelled(options.labels, LabelledTables)}
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    project = shutil.copytree(options.workspace.resolve().parent, Path(folder, "project"))
    workspace = project / options.workspace.name
    extractor.allow(workspace)
    examples = {record["id"]: examples_for(record) for record in extractor.load_records(workspace)}
    best = {paper: best_of(each.labels) for paper, each in examples.items()}
    print(f"before: {agreeing()}")
    with reviewing("--benchmark", options.benchmark, "-w", workspace) as review:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(review.address)
        page.wait_for_selector(".current")
        page.evaluate("underWay")
        go_through(page, person := Person(page))
        papers, pictures = page.evaluate("ids.length"), page.evaluate(PICTURE_TIMES)
        review.finish()
    print(f"after {person.gestures} gestures in {papers} papers: {agreeing()}")
    for name, times in ({"a picture": pictures} | person.times).items():
        print(f"{name}: {statistics.median(times):.0f} ms; at worst {max(times):.0f}")
