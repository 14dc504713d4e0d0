"""Finding a name or phrase in an abstract: exact, but blind to spacing and markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from extractor.markup import Span, plain

# Chinese and Japanese put no space around a name, so their letters end one.
_LETTER = r"[^\W_\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_STARTS_WITH_A_LETTER = re.compile(_LETTER)
# What may follow a hyphen without making another name: `-based`, or a hyphen used as a dash.
_SUFFIX = (
    r"(?:[a-z]{2,}(?:ed|ing)|like|style|level|only|free|specific|driven|aware|family|class|scale"
    r"|type|series|equivalent|compatible|an?|the|and|or|but|that|which|while|with|to|for|in|on"
    r"|is|are|our|one)\b"
)
_CONTINUES = re.compile(
    rf"_?{_LETTER}|\+(?!\w)|\*|(?:-(?!{_SUFFIX})|–(?![a-z])){_LETTER}|(?<=\d)\.\d"
)
_CONTINUED = re.compile(rf"(?:{_LETTER}_?|(?P<head>{_LETTER}+)[-–])$")
_SIZE_PREFIXES = {"mini", "tiny", "micro", "nano"}
_SLASHED = re.compile(r"(?P<stem>.*?\D)(?P<last>\d[\d.]*[a-zA-Z]?|(?<=-)\w+)")
_GENERIC_END = re.compile(r"(?<=\S)\s+(?:benchmarks?|data ?sets?|corpus|(?:benchmark )?suite)$")


@lru_cache(maxsize=100_000)
def name_key(name: str) -> str:
    """Equal for spellings of one name. `+`, `*`, digits and other alphabets all count."""
    key = _GENERIC_END.sub("", re.sub(r"^the\s+", "", plain(str(name)).casefold()))
    key = re.sub(r"(?<=\d)\.0\b(?!\.)", "", key)
    return re.sub(r"[\s_\-–—:,'\"®™]|\.(?!\d)", "", key) or name


def _fold(text: str) -> str:
    """Keeps the length, so that positions carry over."""
    return text.replace("İ", "i").lower().replace("–", "-").replace("—", "-").replace("×", "x")


class NameFinder:
    def __init__(self, text: str) -> None:
        self.text = text
        words = _fold(text).split(" ")
        self._squeezed = "".join(words)
        self._word_ends = list(accumulate(map(len, words)))

    def find(self, name: str) -> list[Span]:
        """Every place that holds `name` whole; only those in the same case, if there are any."""
        name = plain(name)
        if not any(map(str.isalnum, name)):
            return []
        for form in dict.fromkeys([name, name.removesuffix("s")]):
            spans = [span for span in self._occurrences(form) if self._is_whole(form, span)]
            if spans:
                return [(a, b) for a, b in spans if self.text[a:b] == form] or spans
        return []

    def find_abbreviated(self, name: str) -> list[Span]:
        """Places where `name` is a later member of a list such as `CIFAR-10/100`."""
        parts = _SLASHED.fullmatch(plain(name)) if "/" in self.text else None
        if not parts:
            return []
        stem, last = re.escape(parts["stem"]), re.escape(parts["last"])
        member = r"\d[\d.]*[a-zA-Z]?" if parts["last"][0].isdigit() else r"\w+"
        matches = re.finditer(rf"(?<![\w-]){stem}(?:{member}/-?)+{last}", self.text)
        return [match.span() for match in matches if not _CONTINUES.match(self.text, match.end())]

    def _occurrences(self, name: str) -> Iterator[Span]:
        wanted = _fold(name).replace(" ", "")
        start = self._squeezed.find(wanted) if wanted else -1
        while start >= 0:
            last = start + len(wanted) - 1
            yield (
                start + bisect_right(self._word_ends, start),
                last + bisect_right(self._word_ends, last) + 1,
            )
            start = self._squeezed.find(wanted, start + 1)

    def _is_whole(self, name: str, span: Span) -> bool:
        start, end = span
        found = self.text[start:end]
        if found != name:
            if name.isupper() and found[1:].islower() and not re.search(r"\d", found):
                return False  # MATH is not the word "math"
            if found.islower() and not name.islower() and found.count(" ") != name.count(" "):
                return False  # Adam is not "a dam"
            if re.findall(r"\d+", found) != re.findall(r"\d+", name):
                return False  # "1 5" is not 15
        follows_a_space = self.text[start - 1 : start] == " "
        if not follows_a_space and _STARTS_WITH_A_LETTER.match(found):
            before = _CONTINUED.search(self.text[max(0, start - 12) : start])
            if before and not _is_plain_word(before["head"]):
                return False
            if found[0].isdigit() and re.fullmatch(r"\d\.", self.text[max(0, start - 2) : start]):
                return False
        if not _STARTS_WITH_A_LETTER.match(found[-1]):
            longer = {"+": r"\+", "*": r"\*", "-": _LETTER}.get(found[-1])
            return not (longer and re.match(longer, self.text[end : end + 1]))
        plural = self.text.startswith("s", end)
        return not _CONTINUES.match(self.text, end + plural)


def _is_plain_word(head: str | None) -> bool:
    """Whether what precedes a hyphen is prose ("a framework-TabWalk"), not part of the name."""
    return bool(head and len(head) > 2 and head.isalpha() and head.islower()) and (
        head not in _SIZE_PREFIXES
    )
