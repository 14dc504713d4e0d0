"""Fit the small models that choose a paper's own results from its tables.

The papers in set_aside.txt are scored only with --final. See docs/training.md.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from table_examples import Example, Examples, LabelledPaper

from extractor.evaluation.labels import Labelled, read_labelled
from extractor.evaluation.table_scoring import LabelledTables, TableScores
from extractor.grounding.names import name_key
from extractor.own_results.decide import Decider
from extractor.own_results.linear import BIAS, SHIPPED, Models
from extractor.records.table_results import result_in
from extractor.sources.pdf.worker import in_a_worker, side_by_side

FOLDS, NEWTON_STEPS = 6, 15
# In the order of fitting, as the later ones use the earlier. Each has its penalty on large
# weights, against the loss on one paper.
DECISIONS = {
    "own name": (Examples.own_name, 0.04),
    "score": (Examples.score, 0.12),
    "benchmark": (Examples.benchmark, 0.06),
    "metric": (Examples.metric, 0.1),
    "own row": (Examples.own_row, 0.12),
    "comparison": (Examples.comparison, 0.2),
}
SET_ASIDE = Path(__file__).with_name("set_aside.txt")
WELL_KNOWN = Path(__file__).with_name("benchmarks.txt")


def fitted_weights(by_paper: Iterable[list[Example]], penalty: float) -> dict[str, float]:
    """Makes the right options likely, by Newton's method. Every paper counts the same."""
    examples, weights = [], []
    for own in by_paper:
        examples += own
        total = sum(example.weight for example in own)
        weights += [example.weight / total for example in own]
    options = [features for example in examples for features in example.options]
    names = sorted({name for features in options for name in features})
    values = np.array([[features.get(name, 0) for name in names] for features in options], float)
    is_right = np.array([truth for example in examples for truth in example.are_right])
    owner = np.repeat(np.arange(len(examples)), [len(example.options) for example in examples])
    starts, weight = np.flatnonzero(np.diff(owner, prepend=-1)), np.array(weights)
    penalties = np.array([1e-3 if name == BIAS else penalty for name in names])

    fitted = np.zeros(len(names))
    for step in range(NEWTON_STEPS):
        odds = np.exp(values @ fitted)
        shares = odds / np.add.reduceat(odds, starts)[owner]
        wanted = odds * is_right / np.add.reduceat(odds * is_right, starts)[owner]
        slope = values.T @ ((shares - wanted) * weight[owner]) + penalties * fitted
        means = np.add.reduceat(values * shares[:, None], starts)
        curvature = (values.T * shares * weight[owner]) @ values - (means.T * weight) @ means
        damping = 0.6 if step < 4 else 1
        fitted -= damping * np.linalg.solve(curvature + np.diag(penalties), slope)
    return dict(zip(names, fitted.round(2).tolist(), strict=True))


def fit(papers: list[LabelledPaper], vocabulary: Counter[str]) -> Models:
    known = vocabulary + Counter(key for paper in papers for key in paper.benchmarks())
    models = Models({}, known)
    examples = [Examples(paper, models) for paper in papers]
    for decision, (examples_of, penalty) in DECISIONS.items():
        by_paper = (list(examples_of(each)) for each in examples)
        models.weights[decision] = fitted_weights(by_paper, penalty)
    return Models(models.weights, {key: min(2, known[key]) for key in sorted(known)})


def add_scores(scores: TableScores, papers: list[LabelledPaper], models: Models) -> None:
    for paper in papers:
        choices = list(Decider(paper.facts(models)).choices())
        results = [result_in(paper.tables, choice).values for choice in choices]
        scores.add(paper.labels, results, [bool(choice.doubt) for choice in choices])


def cross_validated(papers: list[LabelledPaper], vocabulary: Counter[str]) -> TableScores:
    scores = TableScores()
    for fold in range(FOLDS):
        others = [paper for number, paper in enumerate(papers) if number % FOLDS != fold]
        add_scores(scores, papers[fold::FOLDS], fit(others, vocabulary))
    return scores


def vocabulary_from(labelled_abstracts: list[Path]) -> Counter[str]:
    """A short name that only one abstract has is more often a word or a model."""
    counts: Counter[str] = Counter()
    for row in (row for path in labelled_abstracts for row in read_labelled(path, Labelled)):
        names = (name for benchmark in row.labels.benchmarks for name in benchmark.names)
        counts.update({name_key(name) for name in names if len(name) > 2})
    counts = Counter({key: count for key, count in counts.items() if count > 1 or len(key) > 3})
    well_known = WELL_KNOWN.read_text(encoding="utf-8").splitlines()
    return counts + Counter(dict.fromkeys(map(name_key, well_known), 2))


def read_papers(labels: Path, folder: Path) -> list[LabelledPaper]:
    def read(paper: LabelledTables) -> LabelledPaper:
        content = (folder / f"{paper.name}.pdf").read_bytes()
        front = in_a_worker("front_matter", content, paper.name)
        return LabelledPaper(paper, front, in_a_worker("tables", content))

    papers = sorted(read_labelled(labels, LabelledTables), key=lambda paper: paper.name)
    return list(side_by_side(read, papers))


def report(title: str, scores: TableScores) -> None:
    print(f"{title}: " + ", ".join(f"{name} {mean:.3f}" for name, mean in scores.means.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="labelled tables, as JSON Lines")
    parser.add_argument("folder", type=Path, help="their PDFs")
    parser.add_argument(
        "abstracts", type=Path, nargs="*", help="labelled ones, for their benchmarks"
    )
    parser.add_argument(
        "--final", action="store_true", help="score those set aside; ship a fit to all"
    )
    options = parser.parse_args()

    papers, vocabulary = (
        read_papers(options.labels, options.folder),
        vocabulary_from(options.abstracts),
    )
    names = SET_ASIDE.read_text(encoding="utf-8").split()
    aside = [paper for paper in papers if paper.labels.name in names]
    to_tune_on = [paper for paper in papers if paper.labels.name not in names]
    report(f"{len(to_tune_on)} papers, cross-validated", cross_validated(to_tune_on, vocabulary))
    if options.final:
        add_scores(scores := TableScores(), aside, fit(to_tune_on, vocabulary))
        report(f"{len(aside)} papers set aside", scores)
        SHIPPED.write_text(json.dumps(asdict(fit(papers, vocabulary)), indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
