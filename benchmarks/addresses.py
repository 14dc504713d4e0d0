"""How many labelled results a hosted model could reach, if it chose every cell rightly.

A mock server answers from the labels, so what is lost is lost in the grids or their addresses.
"""

import argparse
import tempfile
from pathlib import Path

import benchmarks.common  # noqa: F401 (it keeps the user's permissions out of this)
import extractor
from extractor.evaluation.labels import read_labelled
from extractor.evaluation.table_scoring import LabelledTables
from extractor.own_results.asked import question_about
from extractor.own_results.linear import shipped_models
from extractor.own_results.views import View
from extractor.sources.pdf.worker import in_a_worker, side_by_side
from tests.scripted import MODEL, Server, asked, completion, is_about_tables
from training.table_examples import Examples, LabelledPaper


def entry_for(view: View, examples: Examples) -> dict:
    own_letter, measure_letter = "CR" if view.is_turned else "RC"
    number = next(n for n, grid in enumerate(examples.facts.tables.grids, 1) if grid is view.grid)
    return {
        "grid": f"G{number}",
        "own": [
            {"address": f"{own_letter}{line.number + 1}", "setting": line.text or None}
            for line in examples.own[view]
        ],
        "measures": [
            {
                "address": f"{measure_letter}{measure.number + 1}",
                "benchmark": wording_in(examples, column.benchmark),
                "metric": next(iter(column.metric), None),
                "setting": None,
            }
            for measure, (_, column) in examples.scores[view].items()
        ],
    }


def wording_in(examples: Examples, wordings: list[str]) -> str:
    """A model is told to copy names from what it is shown."""
    shown = question_about("", examples.facts.abstract, examples.facts.tables)
    return next((name for name in wordings if name in shown), wordings[0])


def answer_for(labels: LabelledTables) -> tuple[str, dict]:
    """With the start of the question that it answers."""
    content = (options.folder / f"{labels.name}.pdf").read_bytes()
    paper = in_a_worker("front_matter", content, labels.name)
    tables = in_a_worker("tables", content)
    examples = Examples(LabelledPaper(labels, paper, tables), shipped_models())
    entries = [entry_for(view, examples) for view in list(examples.own)]
    return f"Title: {paper.title}\n", {"own_results": entries}


def reply(body: dict) -> dict | None:
    if not is_about_tables(body):
        return None
    return completion(next(answer for start, answer in answers if start in asked(body)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("labels", type=Path)
parser.add_argument("folder", type=Path)
options = parser.parse_args()
answers = list(side_by_side(answer_for, read_labelled(options.labels, LabelledTables)))
with tempfile.TemporaryDirectory() as workspace, Server(keep_requests=False) as server:
    server.script = reply
    hosted = extractor.Options(model=MODEL, base_url=server.url)
    extractor.run(options.folder, hosted, workspace=workspace)
    scores = extractor.evaluate(options.labels, workspace=workspace).tables
print(", ".join(f"{name} {mean:.3f}" for name, mean in scores.items()))
