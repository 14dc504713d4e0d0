"""The objects in a JSON file, one at a time, however they are laid out.

One scanner serves JSON Lines, an array, and documents saved one after another. After a broken
object it goes on at the next line that opens one at the same indentation.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from extractor.errors import ExtractorError
from extractor.sources.common import MAX_RECORD_CHARACTERS, Notice
from extractor.sources.streams import CHUNK

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


class _Window:
    """The unread part of a stream, as far as it has been loaded."""

    def __init__(self, stream: IO[str]) -> None:
        self.stream, self.text, self.position, self.line = stream, "", 0, 1

    def advance(self, position: int) -> str:
        passed, self.position = self.text[self.position : position], position
        self.line += passed.count("\n")
        return passed

    def load_more(self) -> bool:
        unread = self.text[self.position :]
        if len(unread) > MAX_RECORD_CHARACTERS:
            raise ExtractorError(
                f"line {self.line}: one JSON object is over {MAX_RECORD_CHARACTERS:,} characters "
                "long; save the papers as an array or as JSON Lines"
            )
        more = self.stream.read(max(CHUNK, len(unread)))
        self.text, self.position = unread + more, 0
        return bool(more)


def json_values(stream: IO[str]) -> Iterator[tuple[int, Any] | Notice]:
    """Each value with the line on which it starts."""
    window, indentation = _Window(stream), ""
    while True:
        gap = _BETWEEN_OBJECTS.match(window.text, window.position)
        passed = window.advance(gap.end() if gap else window.position)
        if "\n" in passed:
            indentation = passed.rpartition("\n")[2]
        if window.position == len(window.text):
            if window.load_more():
                continue
            return
        try:
            value, end = _DECODER.raw_decode(window.text, window.position)
        except json.JSONDecodeError as error:
            may_be_cut = "Unterminated" in error.msg or len(window.text) - error.pos < 20
            if may_be_cut and window.load_more():
                continue
            cause = f"not valid JSON ({error.msg.removesuffix(' starting at')})"
        except (RecursionError, ValueError):
            cause = "nested too deeply, or holds an absurdly long number"
        else:
            yield window.line, value
            window.advance(end)
            continue
        yield Notice(f"line {window.line}: {cause}")
        # With no indentation it is JSON Lines, where every line deserves its own notice.
        follows = "{" if indentation else r"(?=[^\s}\]\"])"
        next_start = re.compile("\n" + re.escape(indentation) + f"(?={follows})")
        while not (match := next_start.search(window.text, window.position)):
            if not window.load_more():
                return
        window.advance(match.start())
