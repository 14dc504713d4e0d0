"""Files that ship with the package."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
_CODE_ENDINGS = (".py", ".html", ".css", ".js", ".json")


def shipped(folder: str) -> Path:
    """`prompts` or `schemas`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


def shipped_prompt(name: str) -> str:
    return (shipped("prompts") / f"{name}.txt").read_text(encoding="utf-8").strip()


@cache
def code_digest() -> str:
    """Work that was saved by other code must be done again."""
    code = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix in _CODE_ENDINGS)
    return hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
