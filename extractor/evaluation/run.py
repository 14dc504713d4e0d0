"""Running a model over labelled abstracts. Of a workspace, only the cache changes."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from extractor.edits.log import Log
from extractor.errors import ExtractorError
from extractor.evaluation.caught import Catch, add_catches
from extractor.evaluation.labels import Labelled, json_rows, read_labelled
from extractor.evaluation.scoring import Scores
from extractor.evaluation.table_scoring import LabelledTables, TableScores
from extractor.grounding import ground
from extractor.library.entry import Entry
from extractor.llm.money import Spend
from extractor.local.models import is_tuned
from extractor.options import Listener, Options
from extractor.paper import Paper
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import configure
from extractor.pipeline.project import viewing
from extractor.records.doubts import doubts_about
from extractor.records.keys import TABLE_RESULTS
from extractor.workspace import migrate
from extractor.workspace.answers import ASKED_BY_RUN, State
from extractor.workspace.folder import Workspace
from extractor.workspace.wishes import request


@dataclass
class Evaluation:
    scores: Scores
    papers: int
    unanswered: int
    asked: int
    seconds: float  # for those asked now
    spend: Spend  # for all the answers, whenever they came
    catches: dict[str, Catch] = field(default_factory=dict)
    tables: dict[str, float] = field(default_factory=dict)  # the scores, for labelled tables


def evaluate_tables(path: Path, workspace: Workspace, listener: Listener) -> Evaluation:
    """Of the workspace's papers as they were read, before any edit. Nothing is asked."""
    labelled = read_labelled(path, LabelledTables)
    workspace.require()
    records = viewing(workspace, listener).fold(log=Log()).records
    by_name = {PurePath(record["pdf"]).stem: record for record in records}
    scores = TableScores()
    for paper in labelled:
        record = by_name.get(paper.name)
        results, doubts = (record[TABLE_RESULTS], record["doubts"]) if record else ([], {})
        doubted = [f"{TABLE_RESULTS}.{number}" in doubts for number in range(len(results))]
        scores.add(paper, results, doubted)
    absent = sum(paper.name not in by_name for paper in labelled)
    missed = Scores(misses=scores.misses)
    return Evaluation(missed, len(labelled), absent, 0, 0, Spend(), tables=scores.means)


def evaluate(path: Path, workspace: Workspace, options: Options, listener: Listener) -> Evaluation:
    _, first = json_rows(path)[0]
    if isinstance(first, dict) and "blocks" in first:
        return evaluate_tables(path, workspace, listener)
    labelled = read_labelled(path, Labelled)[: options.limit]
    entries = [Entry(Paper(row.id, abstract=row.abstract)) for row in labelled]
    with workspace.locked():
        contents = migrate.folder(workspace)
        remembered = replace(contents, settings=replace(contents.settings, columns=[]))
        if is_tuned(options.model or contents.settings.model or "") and not options.prompt:
            options = replace(options, prompt="default")
        job, *_ = configure(replace(options, schema="paper"), remembered).jobs
        listener.say(f"Model: {job.endpoint.describe()}")
        answers = contents.answers()
        questions = answers.questions(entries, job, ASKED_BY_RUN)
        started = time.monotonic()
        Asking(workspace, contents, options, listener).ask([(job, questions)])
        seconds = time.monotonic() - started
        if contents.consent.has_refused:
            raise ExtractorError(request(workspace, contents))

    result = Evaluation(Scores(), len(labelled), 0, len(questions), seconds, Spend())
    for row, entry in zip(labelled, entries, strict=True):
        standing = answers.standing(entry, job.digest, job.schema)
        if standing.attempt:
            result.spend.add(standing.attempt)
        fields = {}
        if standing.state is State.CURRENT and standing.shown:
            grounded = ground(standing.shown.answer or {}, row.abstract, job.schema, job.prompt)
            doubts = doubts_about(grounded, row.abstract, job.schema, standing.shown.confidence)
            fields = grounded.fields
            add_catches(result.catches, row.labels, fields, doubts)
        else:
            result.unanswered += 1
        result.scores.add(row.id, row.labels, fields)
    return result
