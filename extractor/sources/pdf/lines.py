"""The lines of upright text on a page, with their places and type."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from extractor.sources.pdf.glyphs import Glyph, Page, with_accents_in_place, with_plain_letters

# These are shares of the size of the type.
NEW_LINE, RAISED, SMALL = 0.7, 0.2, 0.87
NO_GAP, WORD_GAP, WIDE_GAP, COLUMN_GAP = 0.05, 0.17, 0.55, 2.0
FEWEST_NUMBERED_LINES = 5

_UP, _DOWN = "\x01", "\x03"  # around raised text, until it is clear what that is
_WIDE = "\t"
_RAISED_RUN = re.compile(rf"(\S*?)( ?){_UP}([^{_DOWN}]*){_DOWN}")
_FOOTNOTE_MARK = re.compile(r"[*∗⋆☆★?†‡§¶\d,–\- ]+|[a-z]\)")


@dataclass(frozen=True)
class Line:
    """Places are in points, from the page's bottom left. The type is that of most of its text."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str
    sizes: frozenset[float]  # all that make up a fair share of it
    pieces: tuple[str, ...]  # its text between raised marks and wide gaps

    @property
    def width(self) -> float:
        return self.right - self.left

    def has_the_size_of(self, other: "Line") -> bool:
        return any(abs(size - other.size) < 0.04 * size for size in self.sizes)

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


def line_below(line: Line, page: list[Line]) -> Line | None:
    lower = [o for o in page if o.baseline < line.baseline - line.size / 2 and o.overlaps(line)]
    return max(lower, key=lambda other: (round(other.baseline), -other.left), default=None)


def read_page(page: Page) -> tuple[list[Line], str]:
    """The lines in the order of the file, and the text that is turned, such as a side stamp."""
    turned: list[str] = []
    runs: list[list[Glyph]] = []
    for glyph in page.glyphs():
        if not glyph.is_upright:
            turned.append(glyph.text)
        elif runs and _goes_on(runs[-1], glyph):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    lines = [_line(run, page) for run in _without_line_numbers(runs)]
    # A number alone is the page's or a line's.
    return [line for line in lines if line.text and not line.text.isdecimal()], "".join(turned)


def _without_line_numbers(runs: list[list[Glyph]]) -> list[list[Glyph]]:
    """They count up from line to line, and end at the same place."""
    by_end: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for place, run in enumerate(runs):
        length = next((n for n in range(1, len(run)) if _starts_a_word(run, n)), len(run))
        if (word := "".join(glyph.text for glyph in run[:length])).isdecimal():
            by_end[round(run[length - 1].right)].append((int(word), place, length))
    cuts: dict[int, int] = {}
    for numbers in by_end.values():
        steps = [b - a for a, b in pairwise(number for number, *_ in numbers)]
        if len(numbers) >= FEWEST_NUMBERED_LINES and steps.count(1) > 0.8 * len(steps):
            cuts |= {place: length for _, place, length in numbers}
    return [rest for place, run in enumerate(runs) if (rest := run[cuts.get(place, 0) :])]


def _goes_on(run: list[Glyph], glyph: Glyph) -> bool:
    first, last = run[0], run[-1]
    size = max(first.size, last.size, glyph.size)
    is_level = abs(glyph.baseline - first.baseline) < NEW_LINE * size
    return is_level and -COLUMN_GAP * size < glyph.left - last.right < COLUMN_GAP * size


def _line(run: list[Glyph], page: Page) -> Line:
    counts = Counter(glyph.size for glyph in run)
    size = max(counts, key=counts.__getitem__)
    sizes = frozenset({size, *(each for each in counts if counts[each] > 0.15 * len(run))})
    usual = [glyph for glyph in run if glyph.size == size]
    baseline = mode(round(glyph.baseline, 1) for glyph in usual)
    sample = usual[len(usual) // 10 :: 1 + len(usual) // 5]
    font = mode(map(page.font_of, sample))
    left, right = run[0].left, max(glyph.right for glyph in run)
    marked = _marked(with_accents_in_place(run), size, baseline)
    text = with_plain_letters(
        _RAISED_RUN.sub(_with_superscript, marked.replace(_WIDE, " "))
    ).strip()
    pieces = tuple(map(with_plain_letters, re.split(f"{_UP}[^{_DOWN}]*{_DOWN}|{_WIDE}", marked)))
    return Line(text, left, right, baseline, size, font, sizes, pieces)


def _marked(run: list[Glyph], size: float, baseline: float) -> str:
    pieces, was_raised = [], False
    for place, glyph in enumerate(run):
        is_raised = glyph.size < SMALL * size and glyph.baseline - baseline > RAISED * size
        pieces.append(_DOWN if was_raised and not is_raised else "")
        if place and _starts_a_word(run, place):
            pieces.append(_WIDE if glyph.left - run[place - 1].right > WIDE_GAP * size else " ")
        pieces.append(_UP if is_raised and not was_raised else "")
        pieces.append(glyph.text)
        was_raised = is_raised
    return "".join(pieces) + (_DOWN if was_raised else "")


def _starts_a_word(run: list[Glyph], place: int) -> bool:
    glyph, last = run[place], run[place - 1]
    gap = (glyph.left - last.right) / max(glyph.size, last.size)
    # Some programs pad a ligature with a space that takes no room.
    follows_a_ligature = "\ufb00" <= last.text <= "\ufb06" or (
        place > 1 and run[place - 2].left == last.left
    )
    if not glyph.follows_a_space:
        return gap > WORD_GAP
    return gap > NO_GAP or not follows_a_ligature


def _with_superscript(match: re.Match[str]) -> str:
    """The power in 10^3 and the 2 of R2 stay; the mark of a footnote or a reference goes."""
    word, space, raised = match.groups()
    if word[-1:].isdigit() and re.fullmatch(r"[-−]?\d+", raised):
        return f"{word}^{raised}"
    follows_prose = not word or re.search(r"[.,;:?)”]$|\w\w[a-z]{2}$", word)
    is_no_power = (raised == "1" and len(word) > 2) or re.search("[†‡§¶]", raised)
    is_inside_a_name = re.match(r"[\w-]", match.string[match.end() :]) and word[-1:].isalpha()
    if _FOOTNOTE_MARK.fullmatch(raised) and (follows_prose or is_no_power) and not is_inside_a_name:
        return word
    return word + space + raised
