"""Files that ship with the package."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """`prompts` or `schemas`: inside the package in a wheel, beside it in a checkout."""
    inside = PACKAGE / folder
    return inside if inside.is_dir() else PACKAGE.parent / folder


def shipped_prompt(name: str) -> str:
    return (shipped("prompts") / f"{name}.txt").read_text(encoding="utf-8").strip()
