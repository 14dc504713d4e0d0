"""From what the user chose to the jobs of a run."""

import os
from dataclasses import dataclass, replace
from functools import cached_property

from extractor.errors import ExtractorError
from extractor.files.shipped import shipped_prompt
from extractor.llm.budget import Budget
from extractor.llm.endpoint import Embedded, Endpoint
from extractor.llm.job import Job
from extractor.llm.prices import Price
from extractor.local.models import CAPABLE_MODELS, is_tuned, local_model
from extractor.options import Options
from extractor.pipeline.choices import (
    DEFAULT_HOSTED_MODEL,
    as_a_base_url,
    check_options,
    chosen_prompt,
    chosen_schema,
)
from extractor.pipeline.keys import api_key
from extractor.pipeline.model_choice import DEFAULT, chosen, names_a_model
from extractor.schema.added import schema_for
from extractor.schema.own_results import OWN_RESULTS
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER, Schema
from extractor.workspace.folder import Contents
from extractor.workspace.migrate import with_former_jobs
from extractor.workspace.settings import AddedColumn, ModelChoice, Settings


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    settings: Settings  # to remember for them
    asks_again: bool = False  # for what an earlier release's prompt got


def configure(options: Options, contents: Contents, may_start_on_tables: bool = False) -> Plan:
    """The main job, then one for each added column, and one for the tables in PDFs."""
    check_options(options)
    remembered, consent = contents.settings, contents.consent
    choice = chosen(options, remembered)
    schema, columns, schema_file = chosen_schema(options, remembered, consent)
    own_prompt, prompt_file = chosen_prompt(options, remembered, consent)
    settings = replace(
        remembered,
        **vars(choice),
        schema=None if schema is PAPER else schema.definition(),
        schema_file=schema_file,
        prompt=own_prompt,
        prompt_file=prompt_file,
        columns=columns,
    )
    maker = _JobMaker(options, contents, settings)
    maker.note_consent(choice.base_url, remembered.base_url)

    jobs = []
    if settings.can_ask():
        jobs.append(maker.job(choice, schema, own_prompt))
        settings = replace(settings, digest=jobs[0].digest)
    elif _question_in(settings) != _question_in(remembered):
        raise _no_model_for("your own schema or prompt")
    for column in settings.columns_in_use():
        if not settings.can_ask(column):
            settings = settings.with_column(_as_answered_before(column, remembered))
        elif not column.is_a_trial:
            jobs.append(maker.column_job(column))
            settings = settings.with_column(replace(column, digest=jobs[-1].digest))
    settings = with_former_jobs(settings, jobs, contents)
    if settings.could_ask_about_tables() and (may_start_on_tables or settings.tables_digest):
        jobs.append(maker.job(choice, OWN_RESULTS, None))
        settings = replace(settings, tables_digest=jobs[-1].digest)
    return maker.plan(jobs, settings)


def configure_column(column: AddedColumn, options: Options, contents: Contents) -> Plan:
    """For that column alone. A model in `options` becomes its own."""
    check_options(options)
    remembered = contents.settings
    earlier: ModelChoice = column if column.model else remembered
    earlier = replace(earlier, base_url=earlier.base_url or remembered.base_url)
    if options.model == DEFAULT:
        column = replace(column, **vars(ModelChoice()))
    elif names_a_model(options):
        column = replace(column, **vars(chosen(options, earlier)))
    settings = remembered.with_column(column)
    maker = _JobMaker(options, contents, settings)
    if not settings.can_ask(column):
        is_brought_back = replace(column, is_removed=True) in remembered.columns
        if is_brought_back:
            return maker.plan([], settings)
        raise _no_model_for("an added column")
    if column.model:
        maker.note_consent(column.base_url, earlier.base_url)
    else:
        maker.note_consent(remembered.base_url, remembered.base_url)
    job = maker.column_job(column)
    return maker.plan([job], settings.with_column(replace(column, digest=job.digest)))


def _question_in(settings: Settings) -> object:
    return settings.model, settings.schema, settings.prompt


def _as_answered_before(column: AddedColumn, remembered: Settings) -> AddedColumn:
    """A column that another model filled keeps those answers. A new one could never be filled."""
    for earlier in remembered.columns:
        if (earlier.name, earlier.definition) == (column.name, column.definition):
            return replace(column, digest=earlier.digest)
    raise _no_model_for(f"the added field {column.name}")


def _no_model_for(what: str) -> ExtractorError:
    return ExtractorError(
        f"The embedded model knows only the built-in fields, so it cannot answer for {what}. "
        + CAPABLE_MODELS
    )


@dataclass
class _JobMaker:
    options: Options
    contents: Contents
    settings: Settings

    @cached_property
    def budget(self) -> Budget | None:
        return None if self.options.max_cost is None else Budget(self.options.max_cost)

    @cached_property
    def main_url(self) -> str:
        return self.settings.servers(self.contents.ledger)[0]

    def note_consent(self, url: str | None, stored_url: str | None) -> None:
        """The user has named a server unless it comes from the stored settings alone."""
        if not url:
            return
        consent, variable = self.contents.consent, self.options.key_variable
        in_the_environment = as_a_base_url(os.environ.get("OPENAI_BASE_URL", ""))
        is_named = bool(self.options.base_url) or url != stored_url or url == in_the_environment
        if is_named or (variable and consent.server(url)):
            is_main = is_named and url == self.main_url
            consent.allow_server(url, is_main, "" if variable == DEFAULT else variable)

    def plan(self, jobs: list[Job], settings: Settings) -> Plan:
        if self.options.batch and not any(job.endpoint.may_take_batches for job in jobs):
            raise ExtractorError(
                f"--batch needs a hosted model, such as --model {DEFAULT_HOSTED_MODEL}."
            )
        current = settings.current_digests()
        earlier = [job for job in self.contents.settings.digests() if job not in current]
        for job in jobs:
            settings = settings.with_same_jobs(job.choice, [job.digest])
        return Plan(jobs, replace(settings, earlier_digests=earlier), self.options.ask_again)

    def column_job(self, column: AddedColumn) -> Job:
        choice = column if column.model else self.settings
        own_prompt = self.settings.prompt if column.is_from_the_file else None
        return self.job(choice, schema_for(column.name, column.definition), own_prompt)

    def job(self, choice: ModelChoice, schema: Schema, own_prompt: str | None) -> Job:
        prompt, model, options = system_prompt(schema, own_prompt), choice.model, self.options
        assert model
        if choice.base_url:
            hosted = self._hosted(model, choice.base_url, choice)
            return Job(hosted, prompt, schema, self.budget, own_prompt)
        weights = local_model(model)
        endpoint = Embedded(
            model=model, weights=weights, slots=options.concurrency, rpm=options.rpm
        )
        prompt = shipped_prompt("tuned") if is_tuned(model) else prompt
        return Job(endpoint, prompt, schema, own_prompt=own_prompt)

    def _hosted(self, model: str, url: str, choice: ModelChoice) -> Endpoint:
        options = self.options
        endpoint = Endpoint(
            model=model,
            url=url,
            key=api_key(url, self.contents.consent, self.main_url),
            slots=options.concurrency,
            mode=choice.mode,
            rpm=options.rpm,
            patience=options.patience,
            params=choice.params or {},
            given_price=Price.for_a_million(*choice.price) if choice.price else None,
        )
        if options.max_cost is not None and not endpoint.price():
            raise ExtractorError(
                f"The price of {model} at {endpoint.host} is unknown, and --max-cost needs it. "
                "Give it with --price IN,OUT (USD for a million tokens), or use --limit."
            )
        return endpoint
