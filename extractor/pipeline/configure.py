"""From what the user chose to the jobs of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from extractor.errors import ExtractorError
from extractor.files.shipped import shipped_prompt
from extractor.llm.budget import Budget
from extractor.llm.endpoint import OPENAI_URL, Embedded, Endpoint
from extractor.llm.job import Job
from extractor.llm.prices import Price
from extractor.local.form import QuestionForm
from extractor.local.models import local_model
from extractor.options import Options
from extractor.pipeline.choices import (
    DEFAULT_HOSTED_MODEL,
    api_key,
    check_options,
    chosen_prompt,
    chosen_schema,
)
from extractor.pipeline.server_choice import DEFAULT, Server, chosen_server, names_a_server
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
    server = chosen_server(options, Server.of(remembered))
    schema, columns, schema_file = chosen_schema(options, remembered)
    own_prompt, prompt_file = chosen_prompt(options, remembered)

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
    if from_the_file and server.base_url:  # an embedded model's answers are free
        schemas = [*submitted, with_added(schema, from_the_file)]
        if remembered.schema and remembered.prompt == own_prompt:
            schemas.insert(0, remembered.main_schema())
        wholes = [_job(server, whole, own_prompt, options, budget) for whole in schemas]
    return _checked(Plan(jobs, _succeeding(remembered, settings), wholes), options)


def configure_column(column: AddedColumn, options: Options, remembered: Settings) -> Plan:
    """For that column alone. A model in `options` becomes its own."""
    check_options(options)
    if options.model == DEFAULT:
        column = replace(column, **Server()._asdict())
    elif names_a_server(options):
        earlier = Server.of(column if column.model else remembered)
        earlier = earlier._replace(base_url=earlier.base_url or remembered.base_url)
        column = replace(column, **chosen_server(options, earlier)._asdict())
    job = _column_job(column, remembered, options, _budget(options))
    settings = remembered.with_column(replace(column, digest=job.digest))
    return _checked(Plan([job], _succeeding(remembered, settings)), options)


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
    server = Server.of(column if column.model else settings)
    knows_only_the_built_in_fields = not server.base_url and str(server.model).endswith(".npz")
    if knows_only_the_built_in_fields and not column.model:
        server = Server("local")
    own_prompt = settings.prompt if column.is_from_the_file else None
    job = _job(server, schema_for(column.name, column.definition), own_prompt, options, budget)
    endpoint, is_described = job.endpoint, job.schema.fields[0].description and not own_prompt
    if (
        isinstance(endpoint, Embedded)
        and is_described
        and QuestionForm.suits(endpoint.weights, job.schema)
    ):
        endpoint = replace(endpoint, asks_in_plain_words=True)
        return replace(job, endpoint=endpoint, prompt=QuestionForm.question(job.schema))
    return job


def _job(
    server: Server, schema: Schema, own_prompt: str | None, options: Options, budget: Budget | None
) -> Job:
    prompt, model = system_prompt(schema, own_prompt), server.model or "local"
    if server.base_url:
        return Job(_hosted(model, server, options), prompt, schema, budget)
    weights = local_model(model, is_built_in_job=schema is PAPER and not own_prompt)
    endpoint = Embedded(model=model, weights=weights, slots=options.concurrency, rpm=options.rpm)
    return Job(endpoint, shipped_prompt("tuned") if weights.is_tuned else prompt, schema)


def _hosted(model: str, server: Server, options: Options) -> Endpoint:
    url = server.base_url or OPENAI_URL
    endpoint = Endpoint(
        model=model,
        url=url,
        key=api_key(url),
        slots=options.concurrency,
        mode=server.mode,
        rpm=options.rpm,
        patience=options.patience,
        params=server.params or {},
        given_price=Price.for_a_million(*server.price) if server.price else None,
    )
    if options.max_cost is not None and not endpoint.price():
        raise ExtractorError(
            f"The price of {model} at {endpoint.host} is unknown, so --max-cost cannot hold. "
            "Give it with --price IN,OUT (USD for a million tokens), or use --limit."
        )
    return endpoint
