"""From flags, what the workspace remembers and the environment, in that order, to a Job."""

import importlib.util
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from extractor.errors import ExtractorError
from extractor.files.decoding import read_small_text
from extractor.files.shipped import shipped_prompt
from extractor.llm.job import MODES, OPENAI_URL, Job
from extractor.llm.money import price_of
from extractor.local.models import GENERAL, is_local, local_model, with_absolute_path
from extractor.options import Options
from extractor.schema.from_yaml import find_schema_file, load_schema, schema_from_definition
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER, Schema
from extractor.workspace.folder import Settings

DEFAULT_HOSTED_MODEL = "gpt-6-luna"


def configure(options: Options, remembered: Settings) -> tuple[Job, Settings]:
    """The job, and the settings to remember for it."""
    _check(options)
    model, base_url = _model_and_server(options, remembered)
    schema, schema_file = _schema(options, remembered)
    prompt, prompt_file = _prompt(options, remembered)
    local = local_model(model, schema is PAPER and not prompt) if is_local(model) else None
    is_same_server = (model, base_url) == (remembered.model, remembered.base_url)
    mode = options.mode or (remembered.mode if is_same_server else None)
    job = Job(
        model=model,
        prompt=shipped_prompt("tuned")
        if local and local.is_tuned
        else system_prompt(schema, prompt),
        schema=schema,
        base_url=base_url or "",
        local=local,
        api_key=api_key(base_url) if base_url else "",
        mode=None if mode == "auto" or local else mode,
        concurrency=options.concurrency,
        rpm=options.rpm,
        max_cost=options.max_cost,
        patience=options.patience,
    )
    if local and options.batch:
        raise ExtractorError(
            f"--batch needs a hosted model, such as --model {DEFAULT_HOSTED_MODEL}."
        )
    if options.max_cost is not None and not price_of(job):
        raise ExtractorError(
            f"The price of {model} is unknown, so --max-cost cannot hold. Use --limit instead."
        )
    return job, replace(
        remembered,
        model=model,
        base_url=base_url,
        mode=job.mode,
        schema=None if schema is PAPER else schema.definition(),
        schema_file=schema_file,
        prompt=prompt,
        prompt_file=prompt_file,
        digest=job.digest(),
    )


def describe(job: Job) -> str:
    if not job.local:
        return f"Model: {job.model} at {job.base_url}"
    if job.local.is_tuned:
        return f"Model: {job.model} (embedded and tuned; the text stays on this machine)"
    if job.local == GENERAL:
        return (
            f"Model: {job.model} (the embedded general model, as the tuned one knows only the "
            "built-in schema and prompt: a 3.4 GB download, about 40 s an abstract on two cores)"
        )
    return f"Model: {job.model} (embedded)"


def remembered_schema(settings: Settings) -> Schema:
    return schema_from_definition(settings.schema) if settings.schema else PAPER


def api_key(base_url: str) -> str:
    """OPENAI_API_KEY goes only to a server that it was meant for."""
    meant_for = (OPENAI_URL, os.environ.get("OPENAI_BASE_URL", ""))
    is_meant = urlsplit(base_url)[:2] in [urlsplit(url)[:2] for url in meant_for]
    key = os.environ.get("EXTRACTOR_API_KEY") or (is_meant and os.environ.get("OPENAI_API_KEY"))
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ExtractorError("The API key holds a character that no key has. Copy it again.")
    return key


def _check(options: Options) -> None:
    for name in ("concurrency", "rpm", "patience", "limit", "max_cost"):
        value, may_be_zero = getattr(options, name), name in ("limit", "max_cost", "patience")
        if value is not None and not (value >= 0 if may_be_zero else value > 0):
            raise ExtractorError(f"--{name.replace('_', '-')} must be a positive number.")
    if options.mode not in (None, "auto", *MODES):
        raise ExtractorError(f"--mode is one of: auto, {', '.join(MODES)}.")
    if options.engine not in ("direct", "ray"):
        raise ExtractorError("--engine is direct or ray.")
    if options.engine == "ray":
        if options.batch or options.rpm or options.max_cost is not None:
            raise ExtractorError(
                "--engine ray is for models that you host: drop --max-cost, --rpm and --batch."
            )
        if not importlib.util.find_spec("ray"):
            raise ExtractorError('Ray is not installed. In the checkout: pip install ".[ray]"')


def _model_and_server(options: Options, remembered: Settings) -> tuple[str, str | None]:
    model = options.model or remembered.model or os.environ.get("EXTRACTOR_MODEL")
    model = model or (DEFAULT_HOSTED_MODEL if os.environ.get("OPENAI_API_KEY") else "local")
    if is_local(model):
        if options.base_url:
            raise ExtractorError("With --base-url, name the server's model: --model NAME.")
        return with_absolute_path(model), None
    url = options.base_url or remembered.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ExtractorError("--base-url takes an address such as http://localhost:11434/v1.")
    if parts.password or parts.query:
        raise ExtractorError(
            "The base URL is stored, so it may hold no password or query. "
            "Put the key in EXTRACTOR_API_KEY."
        )
    return model, url.rstrip("/").removesuffix("/chat/completions")


def _schema(options: Options, remembered: Settings) -> tuple[Schema, str | None]:
    if isinstance(options.schema, type):
        schema = Schema(options.schema)
        return PAPER if schema.fields == PAPER.fields else schema, None
    if options.schema == "paper":
        return PAPER, None
    if options.schema or (remembered.schema_file and Path(remembered.schema_file).is_file()):
        path = find_schema_file(options.schema or remembered.schema_file or "")
        return load_schema(path), str(path)
    return remembered_schema(remembered), remembered.schema_file


def _prompt(options: Options, remembered: Settings) -> tuple[str | None, str | None]:
    if options.prompt == "default":
        return None, None
    if options.prompt or (remembered.prompt_file and Path(remembered.prompt_file).is_file()):
        path = Path(options.prompt or remembered.prompt_file or "").resolve()
        if not (text := read_small_text(path).strip()):
            raise ExtractorError(
                f"{path} is empty. Write the prompt in it, or use --prompt default."
            )
        return text, str(path)
    return remembered.prompt, remembered.prompt_file
