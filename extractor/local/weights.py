"""Getting a model's GGUF file: downloaded and converted once, then found with no network."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from extractor.errors import ExtractorError
from extractor.files.stored import move_into_place
from extractor.local.models import LocalModel


def cache_folder() -> Path:
    return Path(
        os.environ.get("EXTRACTOR_CACHE") or platformdirs.user_cache_dir("extractor", False)
    )


def gguf_file(model: LocalModel, say: Callable[[str], None]) -> Path:
    if not model.repo:
        return Path(model.file or "")
    target = cache_folder() / f"{model.repo.partition('/')[2]}-{model.identity()}.gguf"
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            say(f"Fetching {model.repo} from Hugging Face; this happens once.")
            part = target.with_suffix(".part")  # an interrupted one is simply written again
            _build(model, model.repo, part, say)
            move_into_place(part, target)
    return target


def _build(model: LocalModel, repo: str, part: Path, say: Callable[[str], None]) -> None:
    # Xet has hosts of its own, which firewalls often block, and gains nothing on one download.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    import httpx2
    import huggingface_hub as hub
    from huggingface_hub.errors import EntryNotFoundError, XetDownloadError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def fetch(name: str) -> Path:
        return Path(hub.hf_hub_download(repo, name, revision=model.revision))

    try:
        name = model.file or ("" if model.revision else _pick_gguf(hub.list_repo_files(repo)))
        if name:
            folder = part.with_suffix(".download")
            Path(hub.hf_hub_download(repo, name, local_dir=folder)).replace(part)
            return
        config, tokenizer = fetch("config.json"), fetch("tokenizer.json")
        weights = fetch("model.safetensors")
    except (OSError, RuntimeError, httpx2.HTTPError, EntryNotFoundError, XetDownloadError) as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise ExtractorError(
            f"Could not download {repo} ({cause}). Check the name, the free disk space, and that "
            "huggingface.co and *.hf.co can be reached, or name a mirror in HF_ENDPOINT."
        ) from error
    from extractor.local.convert import convert

    say("Converting the weights for llama.cpp.")
    convert(config, tokenizer, weights, model.adapter_path, part)


def _pick_gguf(names: list[str]) -> str:
    """The usual compromise between size and quality, where the repository has it."""
    whole = sorted(
        n for n in names if n.endswith(".gguf") and "-of-" not in n and "mmproj" not in n
    )
    preferred = [n for kind in ("q4_k_m", "q4_0", "q8_0") for n in whole if kind in n.lower()]
    return next(iter(preferred + whole), "")
