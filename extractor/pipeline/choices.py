"""What the user chose: by flag, else in this workspace before, else in the environment."""

import importlib.util
import os
from pathlib import Path
from urllib.parse import urlsplit

from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.llm.endpoint import MODES, OPENAI_URL
from extractor.llm.engines.table import ENGINES
from extractor.local.models import is_local, with_absolute_path
from extractor.options import Options
from extractor.schema.from_yaml import find_schema_file, load_schema
from extractor.schema.tree import PAPER, Schema
from extractor.workspace.consent import Consent
from extractor.workspace.settings import AddedColumn, Settings

DEFAULT_HOSTED_MODEL = "gpt-6-luna"


def check_options(options: Options) -> None:
    for name in ("concurrency", "rpm", "patience", "limit", "max_cost"):
        value = getattr(options, name)
        is_allowed_zero = value == 0 and name in ("limit", "max_cost", "patience")
        if not (value is None or value > 0 or is_allowed_zero):
            raise ExtractorError(f"--{name.replace('_', '-')} must be a positive number.")
    if options.key_variable not in (None, "default", *os.environ):
        raise ExtractorError(
            "--key-variable takes the name of an environment variable that is set."
        )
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
            raise ExtractorError(
                'Ray is not installed. Install it with: pip install "ray>=2.50,<3"'
            )


def chosen_model(
    options: Options, earlier_model: str | None, earlier_url: str | None
) -> tuple[str, str | None]:
    model = options.model or earlier_model or os.environ.get("EXTRACTOR_MODEL")
    model = model or (DEFAULT_HOSTED_MODEL if os.environ.get("OPENAI_API_KEY") else "local")
    if is_local(model):
        if options.base_url:
            raise ExtractorError("With --base-url, name the server's model: --model NAME.")
        return with_absolute_path(model), None
    url = options.base_url or earlier_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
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
    return model, as_a_base_url(url)


def as_a_base_url(url: str) -> str:
    return url.rstrip("/").removesuffix("/chat/completions")


def chosen_schema(
    options: Options, remembered: Settings, consent: Consent
) -> tuple[Schema, list[AddedColumn], str | None]:
    """The main fields, all added columns, and the file."""
    by_command = [column for column in remembered.columns if not column.is_from_the_file]
    if isinstance(options.schema, type):
        schema = Schema(options.schema)
        return PAPER if schema.fields == PAPER.fields else schema, by_command, None
    if options.schema == "paper":
        return PAPER, by_command, None
    if options.schema or _is_read_again(remembered.schema_file, consent):
        path = find_schema_file(options.schema or remembered.schema_file or "")
        consent.allow_paths(str(path) if options.schema else None)
        main, added = load_schema(path)
        from_the_file = [
            AddedColumn(name=node.name, definition=node.definition(), is_from_the_file=True)
            for node in added
        ]
        return main, from_the_file + by_command, str(path)
    return remembered.main_schema(), remembered.columns, remembered.schema_file


def chosen_prompt(
    options: Options, remembered: Settings, consent: Consent
) -> tuple[str | None, str | None]:
    if options.prompt == "default":
        return None, None
    if options.prompt or _is_read_again(remembered.prompt_file, consent):
        path = Path(options.prompt or remembered.prompt_file or "").resolve()
        consent.allow_paths(str(path) if options.prompt else None)
        if not (text := read_text(path).strip()):
            raise ExtractorError(
                f"{path} is empty. Write the prompt in it, or use --prompt default."
            )
        return text, str(path)
    return remembered.prompt, remembered.prompt_file


def _is_read_again(file: str | None, consent: Consent) -> bool:
    """Otherwise the copy in the settings serves."""
    return bool(file and os.path.isfile(file) and consent.may_use(file))
