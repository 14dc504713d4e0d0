"""An adapter's file: arrays `NAME.a` and `NAME.b`. Merging adds b @ a to the matrix `NAME`."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from extractor.errors import ExtractorError

# An array of this name marks an adapter that answers in the form of verdicts.py.
# One without it answers in the built-in schema itself.
_MARK = "gives_verdicts"


def save_adapter(arrays: dict[str, Any], path: Path) -> None:
    import numpy as np

    marked: dict[str, Any] = arrays | {_MARK: np.array(True)}
    np.savez_compressed(path, **marked)


def load_adapter(path: Path) -> dict[str, Any]:
    import numpy as np

    try:
        with np.load(path) as arrays:
            return {name: arrays[name].astype(np.float32) for name in arrays if name != _MARK}
    except (ValueError, EOFError, BadZipFile) as error:
        raise not_an_adapter(path) from error


def gives_verdicts(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return f"{_MARK}.npy" in archive.namelist()
    except BadZipFile as error:
        raise not_an_adapter(path) from error


def not_an_adapter(path: Path) -> ExtractorError:
    return ExtractorError(f"{path} is not an adapter made by training/train.py.")
