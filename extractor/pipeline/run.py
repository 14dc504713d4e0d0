"""The main job: sources -> papers -> answers (cache first) -> records -> tables."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from extractor.errors import ExtractorError, StoppedError
from extractor.llm.job import Work
from extractor.llm.money import Estimate, Spend, estimate
from extractor.local.models import CAPABLE_MODELS
from extractor.options import Listener, Options
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import Plan, configure
from extractor.pipeline.due import due_work
from extractor.pipeline.read import CutShort, Reading, Source, check_input, remembering
from extractor.records.record import NOT_ASKED, Record
from extractor.sources.common import Input
from extractor.workspace.answers import ASKED_BY_REFRESH, ASKED_BY_RUN
from extractor.workspace.folder import Contents, Workspace
from extractor.workspace.library import Changes
from extractor.workspace.near_misses import near_misses
from extractor.workspace.publish import Published, publish, refusals
from extractor.workspace.settings import Settings
from extractor.workspace.wishes import request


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
    near_misses: int = 0  # pairs that may be one paper, and of which one is new
    untried: int = 0  # the papers that a trial of a column left out

    @property
    def is_complete(self) -> bool:
        """No paper or added column failed or is pending, and every input was read."""
        unfinished = any(
            record["status"] in ("failed", "pending") or {*record["missing"].values()} - {NOT_ASKED}
            for record in self.records
        )
        return not (unfinished or self.failed or self.problems or self.untried)


def run(
    workspace: Workspace, sources: list[Source] | None, options: Options, listener: Listener
) -> Result:
    """With `sources` None, a refresh: the remembered inputs are read, and old answers stand."""
    if not sources and workspace.has_tables:
        workspace.require()
    named = [given for given in sources or () if isinstance(given, Input)]
    for given in named:
        check_input(given, workspace)

    with workspace.locked_unless(options.dry_run):
        contents = workspace.load()
        contents.settings = remembering(contents.settings, named)
        contents.consent.allow_paths(*(given.source for given in named))
        if options.lookup is not None:
            contents.settings = replace(contents.settings, lookup=options.lookup)
        if options.lookup:
            contents.consent.allow_lookup()
        plan = configure(options, contents)
        announce(plan, listener)

        if contents.settings.digest in ("", plan.settings.digest):
            contents.settings = plan.settings
        reading = _read(workspace, contents, sources, options, listener)
        plan = replace(plan, settings=remembering(plan.settings, reading.finished_queries))
        contents.settings = remembering(contents.settings, reading.finished_queries)
        states = ASKED_BY_REFRESH if sources is None else ASKED_BY_RUN
        due = partial(due_work, contents, plan, contents.library.shown(), states, options.limit)
        if not workspace.may_follow_its_links(contents.consent):
            raise ExtractorError(request(workspace, contents))
        if reading.was_needless and not options.dry_run:
            contents.consent.save()
            workspace.save_settings(contents.settings)
        elif not options.dry_run:
            workspace.save(contents)
            workspace.save_stamps(reading.stamps)
        result = carry_out(plan, due, Asking(workspace, contents, options, listener))
    is_reported = workspace.has_tables and not options.dry_run
    pairs = near_misses(contents.library.shown(), set(result.changes.new)) if is_reported else []
    return replace(result, problems=reading.problems + result.problems, near_misses=len(pairs))


def _read(
    workspace: Workspace,
    contents: Contents,
    sources: list[Source] | None,
    options: Options,
    listener: Listener,
) -> Reading:
    settings = contents.settings
    ours = [*contents.exported.unchanged(), *(export.file for export in settings.exports)]
    passed_over = settings.forgotten_files + ours
    reading = Reading(contents.library, contents.consent, passed_over, listener, workspace.stamps())
    try:
        if sources is None:
            reading.read_again(contents.settings.inputs)
        else:
            reading.read(sources)
        reading.look_up(contents.settings.lookup, options.dry_run)
    except CutShort:
        if not options.dry_run:
            workspace.save(contents)
        raise KeyboardInterrupt from None
    return reading


def announce(plan: Plan, listener: Listener) -> None:
    """The main job's model, any other that a column has, and what no model is asked for."""
    settings = plan.settings
    headers = {column.digest: column.header or column.name for column in settings.columns}
    for job in plan.jobs:
        if job is plan.jobs[0] or job.endpoint != plan.jobs[0].endpoint:
            purpose = f" for {headers[job.digest]}" if job.digest in headers else ""
            listener.say(f"Model{purpose}: {job.endpoint.describe()}")
    unasked = [] if settings.can_ask() else ["your own schema or prompt"]
    unasked += [c.header or c.name for c in settings.columns_in_use() if not settings.can_ask(c)]
    if unasked:
        listener.say(
            f"The embedded model cannot answer for {', '.join(unasked)}, so the earlier answers "
            f"stay and new papers get none. {CAPABLE_MODELS}"
        )


def carry_out(plan: Plan, due: Callable[[], Work], asking: Asking) -> Result:
    """Asks what is due and writes the tables, also with what arrived before a fault."""
    workspace, contents = asking.workspace, asking.contents
    options = asking.options
    if options.dry_run:
        work = [part for part in due() if part[1]]
        asking.allowed(work)
        problems = refusals(workspace, contents, asking.listener)
        return Result(
            [], contents.library.changes, estimate(work, options.batch), problems=problems
        )

    # New settings count only once they bear fruit. Otherwise a mistyped or interrupted
    # `--model` would put every answer out of date, and the next run would pay for them all.
    asking.on_progress = partial(_adopt, plan.settings, workspace, contents)
    work, published = _ask_and_publish(plan, due, asking)
    # Only in writing the workbook do we learn what was typed there.
    if published.typed_abstracts and options.limit is None:
        typed = partial(_only_about, set(published.typed_abstracts), due)
        more, published = _ask_and_publish(plan, typed, asking)
        work += more
    return Result(
        published.records,
        contents.library.changes,
        estimate(work, options.batch),
        asking.spend,
        len(asking.answered),
        len(asking.failed),
        published.problems,
    )


def _only_about(papers: set[str], due: Callable[[], Work]) -> Work:
    return [(job, [q for q in questions if q.paper in papers]) for job, questions in due()]


def _ask_and_publish(plan: Plan, due: Callable[[], Work], asking: Asking) -> tuple[Work, Published]:
    workspace, contents, listener = asking.workspace, asking.contents, asking.listener
    try:
        asking.collect_batches(wait=False)
        work = due()
        asking.ask(work)
        asking.on_progress()
        if asking.options.batch and asking.options.wait:
            asking.collect_batches(wait=True)
    except (ExtractorError, StoppedError, KeyboardInterrupt):
        if contents.settings != plan.settings:
            model = contents.settings.model
            listener.say(f"The workspace keeps its earlier settings, with {model}.")
        publish(workspace, contents, listener)
        raise
    return work, publish(workspace, contents, listener)


def _adopt(settings: Settings, workspace: Workspace, contents: Contents) -> None:
    if contents.settings is not settings:
        contents.settings = settings
        workspace.save_settings(settings)
