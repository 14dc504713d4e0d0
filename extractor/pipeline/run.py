"""The main job, once and in order: edits, papers, answers, the fold, tables."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from extractor.errors import ExtractorError, StoppedError
from extractor.library.library import Changes
from extractor.library.near_misses import near_misses
from extractor.llm.job import Work
from extractor.llm.money import Estimate, Spend, estimate
from extractor.local.models import CAPABLE_MODELS
from extractor.options import Listener, Options
from extractor.pipeline.ask import Asking
from extractor.pipeline.configure import Plan, configure
from extractor.pipeline.due import answered_by_an_earlier_prompt, due_work
from extractor.pipeline.pdf_tables import TableReader
from extractor.pipeline.project import Project, opened
from extractor.pipeline.publish import publish, refusals
from extractor.pipeline.read import CutShort, InputReader, Source, check_input, remembering
from extractor.records.doubts import WITHOUT_PROBABILITIES
from extractor.records.record import NOT_ASKED, Record
from extractor.sources.common import Input
from extractor.workspace.answers import ASKED_BY_REFRESH, ASKED_BY_RUN
from extractor.workspace.folder import Contents, Workspace

NEW_EMBEDDED_MODEL = (
    "This release has a new embedded model, so the earlier papers are extracted again. "
    "Your edits stay. `extractor refresh` extracts only what is new."
)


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

    with opened(workspace, listener, to_change=not options.dry_run) as project:
        contents = project.contents
        contents.settings = remembering(contents.settings, named)
        contents.consent.allow_paths(*(given.source for given in named))
        if options.lookup is not None:
            contents.settings = replace(contents.settings, lookup=options.lookup)
        if options.lookup:
            contents.consent.allow_lookup()
        plan = configure(options, contents, may_start_on_tables=not workspace.exists())
        announce(plan, listener)
        if contents.settings.digest in ("", plan.settings.digest):
            contents.settings = plan.settings

        reader = _read(project, sources, options)
        if sources is not None and _has_pdfs(contents) and not plan.settings.tables_digest:
            # Only a run that shows what they cost starts paying for an older workspace's tables.
            plan = configure(options, contents, may_start_on_tables=True)
        plan = replace(plan, settings=remembering(plan.settings, reader.finished_queries))
        states = ASKED_BY_REFRESH if sources is None else ASKED_BY_RUN
        due = partial(due_work, contents, plan, contents.library.shown(), states, options.limit)
        if sources is not None and _is_the_embedded_model_new(contents, plan):
            listener.say(NEW_EMBEDDED_MODEL)
        result = carry_out(project, plan, options, due)
        _say_what_more_can_be_asked(contents, listener)
        if result.answered and any(record["lacks_probabilities"] for record in result.records):
            listener.say(WITHOUT_PROBABILITIES)
    is_reported = workspace.has_tables and not options.dry_run
    pairs = near_misses(contents.library.shown(), set(result.changes.new)) if is_reported else []
    return replace(result, problems=reader.problems + result.problems, near_misses=len(pairs))


def _is_the_embedded_model_new(contents: Contents, plan: Plan) -> bool:
    before, now = contents.settings, plan.settings
    return before.model == now.model == "local" and before.digest != now.digest


def _has_pdfs(contents: Contents) -> bool:
    return any(entry.paper.pdf_digest for entry in contents.library.shown())


def _say_what_more_can_be_asked(contents: Contents, listener: Listener) -> None:
    """An upgrade alone spends nothing."""
    settings = contents.settings
    if settings.base_url and (count := answered_by_an_earlier_prompt(contents)):
        listener.say(
            f"Papers answered under an earlier release's prompt: {count:,}. They may lack "
            "newer fields, such as Setting. To pay for them again: extractor run --ask-again"
        )
    if _has_pdfs(contents) and settings.could_ask_about_tables() and not settings.tables_digest:
        listener.say(
            "Code chose the results from the PDFs' tables. To have the model choose them, "
            "at one more request for each paper: extractor run"
        )


def _read(project: Project, sources: list[Source] | None, options: Options) -> InputReader:
    workspace, contents = project.workspace, project.contents
    settings = contents.settings
    ours = [*contents.exported.unchanged(), *(export.file for export in settings.exports)]
    passed_over = settings.forgotten_files + ours
    reader = InputReader(
        contents.library, contents.consent, passed_over, project.listener, workspace.stamps()
    )
    try:
        if sources is None:
            reader.read_again(settings.inputs)
        else:
            reader.read(sources)
        has_read_tables = TableReader(
            contents,
            reader.stamps,
            reader.problems,
            project.listener,
            is_stored=not options.dry_run,
            tries_again=sources is not None,
        ).read()
        reader.look_up(settings.lookup, options.dry_run, partial(workspace.save, contents))
    except CutShort:
        if not options.dry_run:
            workspace.save(contents)
        raise KeyboardInterrupt from None
    project.follow_typed_abstracts()  # an edit may have waited for its paper
    contents.settings = remembering(settings, reader.finished_queries)
    if not options.dry_run:
        if has_read_tables or not reader.was_needless:
            workspace.save_library(contents)
            workspace.save_stamps(reader.stamps)
        workspace.save_settings(contents)
    return reader


def announce(plan: Plan, listener: Listener) -> None:
    """The main job's model, any other that a column has, and what no model is asked for."""
    settings = plan.settings
    headers = {column.digest: column.header or column.name for column in settings.columns}
    for job in plan.jobs:
        if job is plan.jobs[0] or job.endpoint != plan.jobs[0].endpoint:
            purpose = f" for {headers[job.digest]}" if job.digest in headers else ""
            listener.say(f"Model{purpose}: {job.endpoint.describe()}")
    unasked = [] if settings.can_ask() else ["your own schema or prompt"]
    for column in settings.columns_in_use():
        header = column.header or column.name
        if not settings.can_ask(column):
            unasked.append(header)
        elif column.is_a_trial and column.digest not in [job.digest for job in plan.jobs]:
            listener.say(f'{header} is a trial; `extractor add-column "{header}"` fills it in.')
    if unasked:
        listener.say(
            f"The embedded model cannot answer for {', '.join(unasked)}, so the earlier answers "
            f"stay and new papers get none. {CAPABLE_MODELS}"
        )


def carry_out(project: Project, plan: Plan, options: Options, due: Callable[[], Work]) -> Result:
    """Asks what is due and writes the tables, also with what arrived before a fault."""
    contents = project.contents
    asking = Asking(project.workspace, contents, options, project.listener)
    if options.dry_run:
        asking.allowed(work := due())
        expected = estimate(work, options.batch)
        return Result([], contents.library.changes, expected, problems=refusals(project))

    # New settings count only once they bear fruit. Otherwise a mistyped or interrupted
    # `--model` would put every answer out of date, and the next run would pay for them all.
    def adopt() -> None:
        if contents.settings is not plan.settings:
            contents.settings = plan.settings
            project.workspace.save_settings(contents)

    asking.on_progress = adopt
    try:
        asking.collect_batches(wait=False)
        if asking.ask(work := due()):
            adopt()
        if options.batch and options.wait:
            asking.collect_batches(wait=True)
    except (ExtractorError, StoppedError, KeyboardInterrupt):
        if contents.settings != plan.settings:
            model = contents.settings.model
            project.listener.say(f"The workspace keeps its earlier settings, with {model}.")
        publish(project, has_asked=True)
        raise
    records, problems = publish(project, has_asked=True)
    counts = len(asking.answered), len(asking.failed)
    expected = estimate(work, options.batch)
    return Result(records, contents.library.changes, expected, asking.spend, *counts, problems)
