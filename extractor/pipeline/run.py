"""The main job: sources -> papers -> answers (cache first) -> records -> tables."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.llm.money import Estimate
from extractor.options import Listener, Options
from extractor.paper import Paper
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import configure, describe
from extractor.records.record import Record, build_records
from extractor.sources.common import Notice
from extractor.sources.inputs import ARXIV, STDIN, Input, read_input, shown
from extractor.workspace.cache import Cache, Spend
from extractor.workspace.folder import Settings, Workspace
from extractor.workspace.library import Changes, Library, is_within
from extractor.workspace.moving import follow_move
from extractor.workspace.publish import publish

Source = Input | Paper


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
    workspace: Workspace, inputs: list[Source] | None, options: Options, listener: Listener
) -> Result:
    """With `inputs` None, a refresh: the remembered ones are read, and old answers stand."""
    is_refresh = inputs is None
    if not inputs:
        workspace.require()
    named = [given for given in inputs or () if isinstance(given, Input)]
    for given in named:
        _check_input(given, workspace)
    with nullcontext() if options.dry_run else workspace.locked():
        library = workspace.library()
        before = _remembering(follow_move(workspace, workspace.settings(), library), named)
        job, settings = configure(options, before)
        listener.say(describe(job))

        to_read = settings.inputs if inputs is None else inputs
        problems = _read(to_read, library, settings.forgotten_files, is_refresh, listener)
        papers = [entry.paper for entry in library.shown()]
        cache = workspace.cache()
        asking = Asking(job, options, listener, cache, workspace.ledger(), workspace.save_ledger)
        if options.dry_run:
            questions = asking.missing(papers, keep_old_answers=is_refresh)
            return Result([], library.changes, asking.estimate(questions), problems=problems)

        library.save()
        workspace.save_settings(settings)
        try:
            asking.collect_batches(wait=False)
            questions = asking.missing(papers, keep_old_answers=is_refresh)
            asking.ask(questions)
            if options.batch and options.wait:
                asking.collect_batches(wait=True)
        except (ExtractorError, KeyboardInterrupt) as stop:
            is_fruitless = not (asking.answered or asking.ledger.awaited())
            is_change = before.model and before.digest != settings.digest
            if isinstance(stop, ExtractorError) and is_fruitless and is_change:
                # A mistyped model must not put every answer out of date.
                listener.say(f"The workspace keeps its earlier settings, with {before.model}.")
                settings = before
                workspace.save_settings(settings)
            publish(workspace, settings, library, cache, listener)
            raise
        records, unwritten = publish(workspace, settings, library, cache, listener)
    return Result(
        records,
        library.changes,
        asking.estimate(questions),
        asking.spend,
        asking.answered,
        asking.failed,
        problems + unwritten,
    )


def run_in_memory(inputs: list[Source], options: Options, listener: Listener) -> Result:
    """The same flow with no workspace."""
    job, settings = configure(options, Settings())
    listener.say(describe(job))
    library, cache = Library(None), Cache(None)
    _read(inputs, library, [], False, listener)
    asking = Asking(job, options, listener, cache)
    questions = asking.missing([entry.paper for entry in library.shown()])
    asking.ask(questions)
    records = build_records(library, cache, settings.digest, job.schema)
    return Result(records, library.changes, asking.estimate(questions))


def _check_input(given: Input, workspace: Workspace) -> None:
    if given.source == STDIN or given.source.startswith(ARXIV):
        return
    path, home = Path(given.source), workspace.path.resolve()
    if not path.exists():
        raise ExtractorError(f"{shown(given.source)}: no such file or folder.")
    if path == home or (path.parent == home and path.name in workspace.OWN_FILES):
        raise ExtractorError(
            f"{shown(given.source)} belongs to the workspace, which is never read as input. "
            "Choose another workspace with -w."
        )


def _remembering(settings: Settings, inputs: list[Input]) -> Settings:
    by_source = {given.source: given for given in settings.inputs + inputs if given.source != STDIN}
    forgotten = [name for name in settings.forgotten_files if name not in by_source]
    return replace(settings, inputs=list(by_source.values()), forgotten_files=forgotten)


def _read(
    inputs: Iterable[Source],
    library: Library,
    skip: list[str],
    is_refresh: bool,
    listener: Listener,
) -> list[str]:
    """Merge the inputs into the library. Returns what could not be read."""
    problems = []

    def papers_in(given: Input) -> Iterable[Paper]:
        for item in read_input(given):
            if not isinstance(item, Notice):
                yield item
            elif item.is_problem:
                problems.append(item.message)
                listener.warn(item.message)
            else:
                listener.say(item.message)

    for given in inputs:
        if isinstance(given, Paper):
            library.merge(STDIN, [given])
            continue
        try:
            for source, papers in groupby(papers_in(given), key=lambda paper: paper.source):
                if source == given.source or not any(is_within(source, name) for name in skip):
                    library.merge(source, papers)
        except ExtractorError as error:
            if not is_refresh:
                raise
            problems.append(str(error))
            listener.warn(str(error))
    return problems
