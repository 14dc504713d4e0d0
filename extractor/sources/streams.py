"""Unpacking a file and reading its lines, within limits that keep memory in bounds."""

import gzip
import io
from collections.abc import Iterator
from typing import IO, cast

from extractor.errors import ExtractorError
from extractor.files.limits import check_unpacked_size
from extractor.sources.common import MAX_RECORD_CHARACTERS

CHUNK = 1 << 20


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """The file, or what it holds if it is gzip."""
    is_gzip = file.read(2) == b"\x1f\x8b"
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if not is_gzip:
        return file
    content = gzip.GzipFile(fileobj=file, mode="rb")
    while content.read(CHUNK):
        check_unpacked_size(content.tell(), size)
    content.seek(0)
    return cast(IO[bytes], content)


def lines(stream: IO[str]) -> Iterator[str]:
    number = 0
    while line := stream.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS:
            raise ExtractorError(f"line {number} is over {MAX_RECORD_CHARACTERS:,} characters long")
        # Joined files have a mark where each began, and text from the web has hard spaces.
        yield line.lstrip("\ufeff").replace("\xa0", " ")
