"""The main job: sources -> papers -> answers (cache first) -> records -> tables."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

from extractor.errors import ExtractorError, StoppedError
from extractor.llm.job import Job, Question
from extractor.llm.money import Estimate, Spend, estimate
from extractor.options import Listener, Options
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import configure
from extractor.pipeline.read import Reading, Source, check_input, remembering
from extractor.records.record import Record
from extractor.sources.common import Input
from extractor.workspace.answers import ASKED_BY_REFRESH, ASKED_BY_RUN
from extractor.workspace.folder import Contents, Workspace
from extractor.workspace.library import Changes
from extractor.workspace.publish import publish
from extractor.workspace.settings import Settings


@dataclass
class Result:
    """What a run did. `records` has every paper in the workspace; it is empty after a dry run."""

    records: list[Record]
    changes: Changes
    estimate: Estimate
    spend: Spend = field(default_factory=Spend)
    answered: int = 0
    failed: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        """No paper failed or is pending, and every input was read."""
        unfinished = any(record["status"] in ("failed", "pending") for record in self.records)
        return not (unfinished or self.failed or self.problems)


def run(
    workspace: Workspace, sources: list[Source] | None, options: Options, listener: Listener
) -> Result:
    """With `sources` None, a refresh: the remembered inputs are read, and old answers stand."""
    if not sources and workspace.has_tables:
        workspace.require()
    named = [given for given in sources or () if isinstance(given, Input)]
    for given in named:
        check_input(given, workspace)

    with nullcontext() if options.dry_run else workspace.locked():
        contents = workspace.load()
        contents.settings = remembering(contents.settings, named)
        job, chosen = configure(options, contents.settings)
        listener.say(f"Model: {job.endpoint.describe()}")

        passed_over = chosen.forgotten_files + workspace.written().unchanged_exports()
        reading = Reading(contents.library, passed_over, listener)
        if sources is None:
            reading.read_again(chosen.inputs)
        else:
            reading.read(sources)
        changes, is_refresh = contents.library.changes, sources is None
        if options.dry_run:
            expected = estimate(job, _due(contents, job, options, is_refresh), options.batch)
            return Result([], changes, expected, problems=reading.problems)

        # New settings count only once they bear fruit. Otherwise a mistyped or interrupted
        # `--model` would put every answer out of date, and the next run would pay for them all.
        adopt = partial(_adopt, chosen, workspace, contents)
        if contents.settings.digest in ("", chosen.digest):
            contents.settings = chosen
        workspace.save(contents)
        asking = Asking(workspace, contents, options, listener, on_progress=adopt)
        try:
            asking.collect_batches(job, wait=False)
            questions = _due(contents, job, options, is_refresh)
            asking.ask(job, questions)
            adopt()
            if options.batch and options.wait:
                asking.collect_batches(job, wait=True)
        except (ExtractorError, StoppedError, KeyboardInterrupt):
            if contents.settings is not chosen:
                model = contents.settings.model
                listener.say(f"The workspace keeps its earlier settings, with {model}.")
            publish(workspace, contents, listener)
            raise
        records, unwritten = publish(workspace, contents, listener)

    return Result(
        records,
        changes,
        estimate(job, questions, options.batch),
        asking.spend,
        asking.answered,
        asking.failed,
        reading.problems + unwritten,
    )


def _due(contents: Contents, job: Job, options: Options, is_refresh: bool) -> list[Question]:
    states = ASKED_BY_REFRESH if is_refresh else ASKED_BY_RUN
    return contents.answers().questions(contents.library.shown(), job, states)[: options.limit]


def _adopt(settings: Settings, workspace: Workspace, contents: Contents) -> None:
    if contents.settings is not settings:
        contents.settings = settings
        workspace.save_settings(settings)
