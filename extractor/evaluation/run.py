"""Scoring a model against labelled abstracts. Of a workspace, only the cache changes."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from extractor.evaluation.labels import read_labelled
from extractor.evaluation.scoring import Scores
from extractor.grounding import ground
from extractor.llm.job import cache_key
from extractor.options import Listener, Options
from extractor.paper import Paper, digest
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import configure, describe
from extractor.schema.tree import PAPER
from extractor.workspace.cache import Spend
from extractor.workspace.folder import Workspace


@dataclass
class Evaluation:
    scores: Scores
    papers: int
    unanswered: int
    asked: int
    seconds: float  # for those asked now
    spend: Spend  # for all the answers, whenever they came


def evaluate(path: Path, workspace: Workspace, options: Options, listener: Listener) -> Evaluation:
    labelled = read_labelled(path)[: options.limit]
    with workspace.locked():
        job, settings = configure(replace(options, schema="paper"), workspace.settings())
        listener.say(describe(job))
        asking = Asking(job, options, listener, workspace.cache())
        questions = asking.missing([Paper(row.id, abstract=row.abstract) for row in labelled])
        started = time.monotonic()
        asking.ask(questions)
        seconds = time.monotonic() - started

    result = Evaluation(Scores(), len(labelled), 0, len(questions), seconds, Spend())
    for row in labelled:
        outcome = asking.cache.by_key.get(cache_key(settings.digest, digest(row.abstract)))
        if outcome:
            result.spend.add(outcome)
        answer = outcome.answer if outcome else None
        result.unanswered += answer is None
        result.scores.add(
            row.id, row.labels, ground(answer, row.abstract, PAPER).fields if answer else {}
        )
    return result
