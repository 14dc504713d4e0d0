"""The objects in a JSON file, one at a time, however they are laid out.

One scanner serves JSON Lines, an array, and documents saved one after another. After a broken
object it goes on at the next line that opens one at the same indentation.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from extractor.sources.common import Notice

_VALUE_START = re.compile(r"[^\s,\[\]]")
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*[\]}])')
_DECODER = json.JSONDecoder(strict=False)
_FAR_INTO_THE_TEXT = 1_000_000  # characters


def json_values(text: str) -> Iterator[tuple[int, Any] | Notice]:
    """Each value with the line on which it starts."""
    line, start, end, indentation = 1, 0, 0, ""
    may_have_trailing_commas = True
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        if "\n" in (gap := text[end:start]):
            indentation = gap.rpartition("\n")[2]
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if may_have_trailing_commas:  # only now, as this pass is slow and few files need it
                text = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or " ", text)
                may_have_trailing_commas = False
                continue
            cause = f"this is not valid JSON ({error.msg.removesuffix(' starting at')})"
        except (RecursionError, ValueError):
            cause = "the JSON is nested too deeply, or a number in it is too long"
        else:
            yield line, value
            continue
        yield Notice(f"line {line}: {cause}")
        if start > _FAR_INTO_THE_TEXT:  # as each JSONDecodeError counts all the lines before it
            text, start = text[start:], 0
        end = _end_of_broken_value(text, start, indentation)


def _end_of_broken_value(text: str, start: int, indentation: str) -> int:
    # With no indentation it is JSON Lines, where every line deserves its own notice.
    opening = "{" if indentation else r"[^\s}\]\"]"
    next_value = re.compile("\n" + re.escape(indentation) + opening).search(text, start)
    return next_value.start() if next_value else len(text)
