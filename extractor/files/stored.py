"""Reading and writing stored files, so that a crash or a full disk never leaves half of one."""

import filecmp
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from extractor.errors import ExtractorError

FORMAT = 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to the path that this yields; `path` is then swapped for it, if it differs."""
    part = path.with_name(f".{path.name}.part")
    try:
        yield part
        filecmp.clear_cache()
        if not (path.exists() and filecmp.cmp(part, path, shallow=False)):
            with part.open("ab") as file:
                os.fsync(file.fileno())
            part.replace(path)
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        part.unlink(missing_ok=True)


def json_line(value: dict[str, Any]) -> bytes:
    text = json.dumps({"format": FORMAT} | value, ensure_ascii=False)
    if not text.isascii():  # some readers split lines at these too
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    # A lone surrogate, which UTF-8 cannot hold, comes out as its JSON escape.
    return text.encode("utf-8", "backslashreplace") + b"\n"


def write_lines(path: Path, values: Iterable[dict[str, Any]]) -> None:
    with replacing(path) as part, part.open("wb") as file:
        file.writelines(map(json_line, values))


def write_json(path: Path, value: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | value, ensure_ascii=False, indent=2) + "\n"
    with replacing(path) as part:
        part.write_bytes(text.encode("utf-8", "backslashreplace"))


def _parse(data: bytes) -> Any:
    try:
        return from_json(data)  # shares repeated keys between lines, which saves much memory
    except ValueError:
        return json.loads(data)  # also takes a byte order mark, and lone surrogates


def parse_stored(data: bytes, path: Path) -> dict[str, Any] | None:
    """A stored object without its format number; None if it is damaged."""
    try:
        value = _parse(data)
    except ValueError:
        return None
    if not isinstance(value, dict) or not isinstance(number := value.pop("format", 1), int):
        return None
    if number > FORMAT:
        raise ExtractorError(
            f"{path} was written by a newer extractor (format {number}; this one reads {FORMAT}). "
            "Upgrade extractor."
        )
    return value


def damaged(place: str) -> ExtractorError:
    return ExtractorError(f"{place} is damaged. Mend it or restore it; nothing was changed.")


def read_json(path: Path) -> dict[str, Any]:
    value = parse_stored(path.read_bytes(), path) if path.exists() else {}
    if value is None:
        raise damaged(str(path))
    return value


def read_lines(path: Path, required: set[str]) -> Iterator[dict[str, Any]]:
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                value = parse_stored(line, path)
                if value is None or not required <= value.keys():
                    raise damaged(f"{path}, line {number},")
                yield value


def file_digest(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
