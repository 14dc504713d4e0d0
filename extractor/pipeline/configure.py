"""From what the user chose to the jobs of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from extractor.errors import ExtractorError
from extractor.files.shipped import shipped_prompt
from extractor.llm.budget import Budget
from extractor.llm.endpoint import OPENAI_URL, Embedded, Endpoint
from extractor.llm.job import Job
from extractor.local.models import is_local, local_model
from extractor.options import Options
from extractor.pipeline.choices import (
    DEFAULT_HOSTED_MODEL,
    api_key,
    check_options,
    chosen_model,
    chosen_prompt,
    chosen_schema,
)
from extractor.schema.added import schema_for, with_added
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER, Schema
from extractor.workspace.settings import AddedColumn, Settings


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    settings: Settings  # to remember for them
    # Format 1 asked for a file's added fields in one job with the others. Such answers still serve.
    wholes: list[Job] = field(default_factory=list)


def configure(options: Options, remembered: Settings, submitted: Sequence[Schema] = ()) -> Plan:
    """The main job, then one for each added column. `submitted` is what batches are out for."""
    check_options(options)
    budget = _budget(options)
    model, base_url = chosen_model(options, remembered)
    schema, columns, schema_file = chosen_schema(options, remembered)
    own_prompt, prompt_file = chosen_prompt(options, remembered)
    is_same_server = (model, base_url) == (remembered.model, remembered.base_url)
    mode = options.mode or (remembered.mode if is_same_server else None)
    server = _Server(model, base_url, None if mode == "auto" or not base_url else mode)

    main = _job(server, schema, own_prompt, options, budget)
    settings = replace(
        remembered,
        **server._asdict(),
        schema=None if schema is PAPER else schema.definition(),
        schema_file=schema_file,
        prompt=own_prompt,
        prompt_file=prompt_file,
        digest=main.digest,
        columns=columns,
    )
    jobs = [main]
    for column in settings.columns_in_use():
        jobs.append(_column_job(column, settings, options, budget))
        settings = settings.with_column(replace(column, digest=jobs[-1].digest))

    wholes = []
    from_the_file = {c.name: c.definition for c in columns if c.is_from_the_file}
    if from_the_file and base_url:  # an embedded model's answers are free
        schemas = [*submitted, with_added(schema, from_the_file)]
        if remembered.schema and remembered.prompt == own_prompt:
            schemas.insert(0, remembered.main_schema())
        wholes = [_job(server, whole, own_prompt, options, budget) for whole in schemas]
    return _checked(Plan(jobs, _succeeding(remembered, settings), wholes), options)


def configure_column(column: AddedColumn, options: Options, remembered: Settings) -> Plan:
    """For that column alone. A model in `options` becomes its own."""
    check_options(options)
    if options.model == "default":
        column = replace(column, model=None, base_url=None, mode=None)
    elif options.model or options.base_url or options.mode:
        earlier = replace(remembered, model=column.model or remembered.model)
        earlier = replace(earlier, base_url=column.base_url or remembered.base_url)
        model, base_url = chosen_model(options, earlier)
        mode = None if options.mode == "auto" else options.mode
        column = replace(column, model=model, base_url=base_url, mode=mode)
    job = _column_job(column, remembered, options, _budget(options))
    settings = remembered.with_column(replace(column, digest=job.digest))
    return _checked(Plan([job], _succeeding(remembered, settings)), options)


class _Server(NamedTuple):
    model: str
    base_url: str | None  # None for an embedded model
    mode: str | None


def _budget(options: Options) -> Budget | None:
    return None if options.max_cost is None else Budget(options.max_cost)


def _succeeding(earlier: Settings, settings: Settings) -> Settings:
    current = {settings.digest, *(column.digest for column in settings.columns)}
    return replace(settings, earlier_digests=sorted(earlier.digests() - current))


def _checked(plan: Plan, options: Options) -> Plan:
    if options.batch and not any(job.endpoint.may_take_batches for job in plan.jobs):
        raise ExtractorError(
            f"--batch needs a hosted model, such as --model {DEFAULT_HOSTED_MODEL}."
        )
    return plan


def _column_job(
    column: AddedColumn, settings: Settings, options: Options, budget: Budget | None
) -> Job:
    if column.model:
        server = _Server(column.model, column.base_url, column.mode)
    else:
        model = settings.model or "local"
        knows_only_the_built_in_fields = is_local(model) and model.endswith(".npz")
        model = "local" if knows_only_the_built_in_fields else model
        server = _Server(model, settings.base_url, settings.mode)
    own_prompt = settings.prompt if column.is_from_the_file else None
    return _job(server, schema_for(column.name, column.definition), own_prompt, options, budget)


def _job(
    server: _Server, schema: Schema, own_prompt: str | None, options: Options, budget: Budget | None
) -> Job:
    prompt = system_prompt(schema, own_prompt)
    if server.base_url:
        return Job(_hosted(server, options), prompt, schema, budget)
    weights = local_model(server.model, is_built_in_job=schema is PAPER and not own_prompt)
    endpoint = Embedded(
        model=server.model, weights=weights, slots=options.concurrency, rpm=options.rpm
    )
    return Job(endpoint, shipped_prompt("tuned") if weights.is_tuned else prompt, schema)


def _hosted(server: _Server, options: Options) -> Endpoint:
    url = server.base_url or OPENAI_URL
    endpoint = Endpoint(
        model=server.model,
        url=url,
        key=api_key(url),
        slots=options.concurrency,
        mode=server.mode,
        rpm=options.rpm,
        patience=options.patience,
    )
    if options.max_cost is not None and not endpoint.price():
        raise ExtractorError(
            f"The price of {server.model} is unknown, so --max-cost cannot hold. "
            "Use --limit instead."
        )
    return endpoint
