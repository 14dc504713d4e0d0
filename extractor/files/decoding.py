"""From bytes, packed or not and in any usual encoding, to a stream of text."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from extractor.errors import ExtractorError
from extractor.sources.common import MAX_RECORD_CHARACTERS, NotAPaperListError

CHUNK = 1 << 20
MAX_UNPACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 100_000_000

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# For a UTF-8 file into which someone pasted a line from an older program.
codecs.register_error("extractor-1252", _as_windows_1252)


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed):
        raise ExtractorError(f"unpacks to over {MAX_UNPACKING_RATIO} times its size")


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


def as_text(file: IO[bytes]) -> IO[str]:
    encoding = _encoding(file)
    file.seek(0)
    errors = "extractor-1252" if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(file, encoding, errors)


def lines(stream: IO[str]) -> Iterator[str]:
    number = 0
    while line := stream.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS:
            raise ExtractorError(f"line {number} is over {MAX_RECORD_CHARACTERS:,} characters long")
        # Joined files have a mark where each began, and text from the web has hard spaces.
        yield line.lstrip("\ufeff").replace("\xa0", " ")


def _encoding(file: IO[bytes]) -> str:
    chunk = file.read(CHUNK)
    for mark, encoding in _MARKS:
        if chunk.startswith(mark):
            return encoding
    head = chunk[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head))
    if head.startswith(b"%PDF") or controls > max(3, len(head) / 50):
        raise NotAPaperListError("not text: save it as CSV, XLSX, BibTeX, RIS, JSON or plain text")
    decoder = codecs.getincrementaldecoder("utf-8")()
    while chunk:
        try:
            decoder.decode(chunk)
        except UnicodeDecodeError:
            return _legacy_encoding(chunk)
        chunk = file.read(CHUNK)
    return "utf-8-sig"


def _legacy_encoding(sample: bytes) -> str:
    """Detectors misjudge English with a few foreign characters, so the usual cases go first."""
    as_utf8 = sample.decode("utf-8", "replace")
    invalid = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f]", as_utf8)) >= 2 * invalid:
        return "utf-8-sig"
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if 2 * sum(len(run) == 1 for run in runs) > len(runs):  # lone accents and curly quotes
        return "cp1252"
    high_bytes = sum(map(len, runs))
    if sample.decode("gb2312", "replace").count("\ufffd") < high_bytes / 20:
        return "gb18030"
    from charset_normalizer import from_bytes

    best = from_bytes(sample).best()
    if best is None:
        raise ExtractorError("its encoding cannot be told: save it as UTF-8")
    return best.encoding


def read_small_text(path: Path) -> str:
    """A file that a person edits: a prompt, a schema, aliases."""
    try:
        with path.open("rb") as file, as_text(file) as stream:
            return stream.read()
    except (OSError, ExtractorError) as error:
        raise ExtractorError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
