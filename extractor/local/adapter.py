"""An adapter's file: arrays `NAME.a` and `NAME.b`, and the form of reply that it was taught.

Merging adds b @ a to the matrix `NAME`.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from extractor.errors import ExtractorError


class Taught(NamedTuple):
    has_keys: bool  # otherwise each object is a list of its values, which halves the tokens
    order: dict[str, Sequence[str]]  # of the fields, for each kind of object


_ABOUT_THE_PAPER = ("task", "kind", "method_name", "benchmarks", "baselines")
# What training teaches.
TAUGHT = Taught(
    has_keys=False,
    order={
        "paper": (*_ABOUT_THE_PAPER, "figures"),
        "benchmark": ("name", "role"),
        "gain": ("figure", "type", "metric", "benchmarks", "baseline", "direction", "setting"),
        "score": ("figure", "type", "metric", "benchmarks", "setting"),
        "other": ("figure", "type"),
    },
)
_FORM = "form.json"


def save_adapter(arrays: dict[str, Any], path: Path) -> None:
    import numpy as np

    np.savez_compressed(path, **arrays)
    with ZipFile(path, "a") as archive:
        archive.writestr(_FORM, json.dumps(TAUGHT._asdict()))


def load_adapter(path: Path) -> dict[str, Any]:
    import numpy as np

    try:
        with np.load(path) as arrays:
            names = [name for name in arrays if name.endswith((".a", ".b"))]
            return {name: arrays[name].astype(np.float32) for name in names}
    except (ValueError, EOFError, BadZipFile) as error:
        raise not_an_adapter(path) from error


def form_taught(path: Path) -> Taught:
    try:
        with ZipFile(path) as archive:
            if _FORM in archive.namelist():
                return Taught(**json.loads(archive.read(_FORM)))
            return _before_forms_were_stored("gives_verdicts.npy" in archive.namelist())
    except (BadZipFile, ValueError, TypeError) as error:
        raise not_an_adapter(path) from error


def _before_forms_were_stored(gives_verdicts: bool) -> Taught:
    """Users' adapters are read where they lie, so they cannot be migrated."""
    first = ("figure", "type") if gives_verdicts else ("figure",)
    last = ("figures",) if gives_verdicts else ("reported_gains", "reported_scores")
    order: dict[str, Sequence[str]] = {
        "paper": (*_ABOUT_THE_PAPER, *last),
        "benchmark": ("name", "role"),
        "gain": (*first, "metric", "benchmarks", "baseline", "direction"),
        "score": (*first, "metric", "benchmarks"),
        "other": first,
    }
    return Taught(has_keys=True, order=order)


def not_an_adapter(path: Path) -> ExtractorError:
    return ExtractorError(f"{path} is not an adapter made by training/train.py.")
