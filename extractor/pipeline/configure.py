"""From flags, what the workspace remembers and the environment, in that order, to a Job."""

import importlib.util
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.files.shipped import shipped_prompt
from extractor.llm.endpoint import MODES, OPENAI_URL, Embedded, Endpoint
from extractor.llm.engines.table import ENGINES
from extractor.llm.job import Job
from extractor.local.models import is_local, local_model, with_absolute_path
from extractor.options import Options
from extractor.schema.from_yaml import find_schema_file, load_schema
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER, Schema
from extractor.workspace.settings import Settings

DEFAULT_HOSTED_MODEL = "gpt-6-luna"


def configure(options: Options, remembered: Settings) -> tuple[Job, Settings]:
    """The job, and the settings to remember for it."""
    _check(options)
    model, base_url = _model_and_server(options, remembered)
    schema, schema_file = _schema(options, remembered)
    own_prompt, prompt_file = _prompt(options, remembered)
    prompt = system_prompt(schema, own_prompt)

    endpoint: Endpoint
    if base_url:
        endpoint = _hosted(model, base_url, options, remembered)
    else:
        endpoint = _embedded(model, options, is_built_in_job=schema is PAPER and not own_prompt)
        if endpoint.weights.is_tuned:
            prompt = shipped_prompt("tuned")
    job = Job(endpoint, prompt, schema, options.max_cost)

    used_digests = {remembered.digest, *remembered.earlier_digests}
    return job, replace(
        remembered,
        model=model,
        base_url=base_url,
        mode=endpoint.mode,
        schema=None if schema is PAPER else schema.definition(),
        schema_file=schema_file,
        prompt=own_prompt,
        prompt_file=prompt_file,
        digest=job.digest,
        earlier_digests=sorted(used_digests - {"", job.digest}),
    )


def _hosted(model: str, base_url: str, options: Options, remembered: Settings) -> Endpoint:
    is_same_server = (model, base_url) == (remembered.model, remembered.base_url)
    mode = options.mode or (remembered.mode if is_same_server else None)
    endpoint = Endpoint(
        model=model,
        url=base_url,
        key=api_key(base_url),
        slots=options.concurrency,
        mode=None if mode == "auto" else mode,
        rpm=options.rpm,
        patience=options.patience,
    )
    if options.max_cost is not None and not endpoint.price():
        raise ExtractorError(
            f"The price of {model} is unknown, so --max-cost cannot hold. Use --limit instead."
        )
    return endpoint


def _embedded(model: str, options: Options, is_built_in_job: bool) -> Embedded:
    if options.batch:
        raise ExtractorError(
            f"--batch needs a hosted model, such as --model {DEFAULT_HOSTED_MODEL}."
        )
    weights = local_model(model, is_built_in_job)
    return Embedded(model=model, weights=weights, slots=options.concurrency, rpm=options.rpm)


def api_key(base_url: str) -> str:
    """OPENAI_API_KEY goes only to a server that it was meant for."""
    meant_for = (OPENAI_URL, os.environ.get("OPENAI_BASE_URL", ""))
    is_meant = urlsplit(base_url)[:2] in [urlsplit(url)[:2] for url in meant_for]
    openai_key = os.environ.get("OPENAI_API_KEY", "") if is_meant else ""
    key = (os.environ.get("EXTRACTOR_API_KEY") or openai_key).strip()
    if not (key.isascii() and key.isprintable()):
        raise ExtractorError("The API key holds a character that no key has. Copy it again.")
    return key


def _check(options: Options) -> None:
    for name in ("concurrency", "rpm", "patience", "limit", "max_cost"):
        value = getattr(options, name)
        is_allowed_zero = value == 0 and name in ("limit", "max_cost", "patience")
        if not (value is None or value > 0 or is_allowed_zero):
            raise ExtractorError(f"--{name.replace('_', '-')} must be a positive number.")
    if options.mode not in (None, "auto", *MODES):
        raise ExtractorError(f"--mode is one of: auto, {', '.join(MODES)}.")
    if options.engine not in ENGINES:
        raise ExtractorError(f"--engine is {' or '.join(ENGINES)}.")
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
    return remembered.loaded_schema(), remembered.schema_file


def _prompt(options: Options, remembered: Settings) -> tuple[str | None, str | None]:
    if options.prompt == "default":
        return None, None
    if options.prompt or (remembered.prompt_file and Path(remembered.prompt_file).is_file()):
        path = Path(options.prompt or remembered.prompt_file or "").resolve()
        if not (text := read_text(path).strip()):
            raise ExtractorError(
                f"{path} is empty. Write the prompt in it, or use --prompt default."
            )
        return text, str(path)
    return remembered.prompt, remembered.prompt_file
