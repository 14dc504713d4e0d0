"""What `--model local...` can mean."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.files.shipped import PACKAGE

BASE_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
BASE_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
ADAPTER = PACKAGE / "local" / "adapter.npz"
CAPABLE_MODELS = """Use one of these:
  --model gpt-6-luna                                   (hosted; set OPENAI_API_KEY)
  --model NAME --base-url http://localhost:11434/v1    (a server of your own, such as Ollama)
  --model local:FILE.gguf                              (a GGUF file, run on this machine)"""
SAMPLES, SAMPLE_BYTES = 16, 1 << 20


@dataclass(frozen=True)
class LocalModel:
    """A GGUF `file`, or a Hugging Face `repo` with perhaps a file in it or an adapter for it."""

    repo: str | None = None
    revision: str | None = None
    file: str | None = None
    adapter: str | None = None
    is_tuned: bool = False

    @property
    def adapter_path(self) -> Path | None:
        if self.adapter:
            return Path(self.adapter)
        # The shipped one is found on each machine, which matters on a cluster.
        return ADAPTER if self.is_tuned else None

    def identity(self) -> str:
        """Changes with the weights, and not with where they lie."""
        own_file = self.adapter_path or (None if self.repo else Path(self.file or ""))
        digest = hashlib.sha256(f"{self.repo}@{self.revision}/{self.repo and self.file}".encode())
        if own_file:
            size = own_file.stat().st_size
            with own_file.open("rb") as file:
                for part in range(SAMPLES):  # samples, as a GGUF can take a minute to read
                    file.seek(size * part // SAMPLES)
                    digest.update(file.read(SAMPLE_BYTES))
        return digest.hexdigest()[:16]


TUNED = LocalModel(BASE_REPO, BASE_REVISION, is_tuned=True)


def is_local(name: str) -> bool:
    return name == "local" or name.startswith("local:")


def with_absolute_path(name: str) -> str:
    """So that a workspace finds the weights again from any folder."""
    path = os.path.expanduser(name.removeprefix("local:"))
    names_a_file = name.startswith("local:") and os.path.isfile(path)
    return f"local:{os.path.abspath(path)}" if names_a_file else name


def is_tuned(name: str) -> bool:
    """Such a model knows only the built-in fields and prompt."""
    return name in ("local", "local:") or (is_local(name) and name.endswith(".npz"))


def local_model(name: str) -> LocalModel:
    target = name.removeprefix("local").removeprefix(":")
    if not target:
        return TUNED
    if target == "general":
        raise ExtractorError(f"No embedded model answers general questions well. {CAPABLE_MODELS}")
    if os.path.isfile(target):
        if is_tuned(name):
            return LocalModel(BASE_REPO, BASE_REVISION, adapter=target, is_tuned=True)
        return LocalModel(file=target)
    match = re.fullmatch(r"(\w[\w.-]*/[\w.-]+)(?<!\.gguf)(?<!\.npz)(?:/(.+\.gguf))?", target)
    if not match:
        raise ExtractorError(f"No such file: {target}. Use local:FILE.gguf or local:OWNER/REPO.")
    return LocalModel(match[1], BASE_REVISION if match[1] == BASE_REPO else None, match[2])
