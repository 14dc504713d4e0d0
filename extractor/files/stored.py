"""Stored files: loaded with their types checked, and written so that a crash leaves them whole."""

import filecmp
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any, TypeVar

import tenacity
from pydantic import TypeAdapter

from extractor.errors import HOW_TO_UPGRADE, ExtractorError

FORMAT = 3

T = TypeVar("T")
_adapter = cache(TypeAdapter[Any])


class DamagedError(ExtractorError):
    def __init__(self, place: str) -> None:
        super().__init__(f"{place} is damaged. Repair or restore it; nothing was changed.")


# On Windows, a virus scanner or a sync program holds a file for a moment after it is written.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    wait=tenacity.wait_exponential(0.05),
    stop=tenacity.stop_after_attempt(6),
    reraise=True,
)
def move_into_place(part: Path, target: Path) -> None:
    part.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to the path that this yields; `path` is then swapped for it, if it differs."""
    target = Path(os.path.realpath(path))  # a link into a shared folder must stay a link
    part = target.with_name(f".{target.name}.part")
    try:
        yield part
        filecmp.clear_cache()
        if not (target.exists() and filecmp.cmp(part, target, shallow=False)):
            with part.open("ab") as file:
                os.fsync(file.fileno())
            move_into_place(part, target)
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


def write_whole(file: FileIO, data: bytes) -> None:
    while data:  # a nearly full disk takes a part, then raises
        data = data[file.write(data) :]


def append_lines(path: Path, values: Iterable[dict[str, Any]]) -> None:
    """All of them or none, and on the disk when this returns."""
    with path.open("a+b", buffering=0) as file:
        size = _without_a_torn_line(file)
        try:
            write_whole(file, b"".join(map(json_line, values)))
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _without_a_torn_line(file: FileIO) -> int:
    """Cuts off what a kill left of a last line, and returns the size."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - 1))
    if file.read(1) not in (b"", b"\n"):
        file.seek(0)
        last = file.readall().rpartition(b"\n")[2]
        if is_torn(last):
            return file.truncate(size - len(last))
        size += file.write(b"\n")
    return size


def is_torn(line: bytes) -> bool:
    if line.endswith(b"\n"):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def write_json(path: Path, value: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT} | value, ensure_ascii=False, indent=2) + "\n"
    with replacing(path) as part:
        part.write_bytes(text.encode("utf-8", "backslashreplace"))


def parse(data: bytes, path: Path) -> dict[str, Any]:
    """One stored object. Raises ValueError if it is none."""
    value = json.loads(data)  # unlike pydantic, it takes a byte order mark and lone surrogates
    number = value.get("format", 1) if isinstance(value, dict) else None
    if not isinstance(number, int):
        raise ValueError("not a stored object")
    if number > FORMAT:
        raise ExtractorError(
            f"{path} was written by a newer extractor (format {number}; this one reads {FORMAT}). "
            f"To upgrade, {HOW_TO_UPGRADE}."
        )
    stored: dict[str, Any] = value
    return stored


def typed(value: dict[str, Any], kind: type[T]) -> T:
    """Passes over unknown keys. Raises ValueError for a missing one, or a wrong type."""
    result: T = _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    return result


def load(path: Path, kind: type[T]) -> T:
    """A missing file gives the type's defaults."""
    try:
        return typed(parse(path.read_bytes(), path) if path.exists() else {}, kind)
    except ValueError:
        raise DamagedError(str(path)) from None


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    if path.exists():
        with path.open("rb") as file:
            yield from ((n, line) for n, line in enumerate(file, start=1) if line.strip())


def load_lines(
    path: Path, make: Callable[[dict[str, Any]], T], may_be_torn: bool = False
) -> Iterator[T]:
    """`make` turns a line's object into its type, or raises ValueError."""
    for number, line in numbered_lines(path):
        if may_be_torn and is_torn(line):
            return
        try:
            yield make(parse(line, path))
        except ValueError:
            raise DamagedError(f"{path}, line {number},") from None


def file_digest(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
