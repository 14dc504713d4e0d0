"""Saying why llama.cpp does not run on this machine."""

import importlib.util
import re
from pathlib import Path

from extractor.errors import ExtractorError

_OTHERWISE = "You can use a hosted model or a server such as Ollama instead: see docs/models.md."
_INSTALL = '`pip install "xllamacpp>=2026.10.11549,<2026.11"`'
_ILLEGAL_INSTRUCTION = (-4, 0xC000001D)  # as the exit status on POSIX, and on Windows
_KILLED = -9
_MISSING = {
    r"libgomp\.so": "OpenMP: install libgomp1 (Debian, Ubuntu) or libgomp (Fedora)",
    r"libstdc\+\+\.so|GLIBCXX": "a recent C++ library: install or upgrade libstdc++",
    r"DLL load failed": "Microsoft's Visual C++ Redistributable: install it",
}


def require_llama_cpp() -> None:
    if not importlib.util.find_spec("xllamacpp"):
        raise ExtractorError(
            "The embedded model needs xllamacpp, which comes ready-made only for Linux, macOS 13 "
            f"or later, and Windows on x86. With a C++ compiler, {_INSTALL} builds it. {_OTHERWISE}"
        )


def why_it_ended(status: int, log: str, weights: Path) -> ExtractorError:
    if status in _ILLEGAL_INSTRUCTION:
        return ExtractorError(f"The embedded model needs a processor with AVX2. {_OTHERWISE}")
    if status == _KILLED:
        return ExtractorError(f"There is not enough memory for {weights.name}. {_OTHERWISE}")
    for wording, need in _MISSING.items():
        if re.search(wording, log):
            return ExtractorError(f"The embedded model needs {need}. {_OTHERWISE}")
    lines = log.strip().splitlines() or [f"exit status {status}"]
    if lines[-1].startswith("ImportError"):
        return ExtractorError(f"llama.cpp cannot start here ({lines[-1][:300]}). {_OTHERWISE}")
    cause = next((line for line in lines if "error" in line.lower()), lines[-1])
    return ExtractorError(
        f"llama.cpp could not load {weights} ({cause[-200:]}). "
        "If the file is damaged, delete it and run again."
    )
