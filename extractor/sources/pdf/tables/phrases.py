"""A page's text in pieces no larger than a table's cell."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high

from extractor.grid import figure_in
from extractor.sources.pdf.glyphs import Glyph, Page, with_plain_letters

# These are shares of the size of the type.
WIDEST_SPACE, NARROWEST_SPACE, NEW_LINE, SAME_LINE, SMALL = 0.52, 0.14, 0.62, 0.3, 0.87
ALIGNED = 0.25  # points

_BOLD = re.compile(r"bold|medi|black|demi|heavy|bx|cmb\d|TB|-B$|-Bd", re.IGNORECASE)
# TeX's fonts for symbols give these out as other characters.
_MARKS = {
    ("CMMI", "?"): "⋆",
    ("MathItalic", "?"): "⋆",
    ("MSAM", "X"): "✓",
    ("Dingbats", "3"): "✓",
    ("Dingbats", "7"): "✗",
}
_DRAWN_WITH_DASHES = re.compile(r"[—–_-]{4,}")
_AMOUNT = re.compile(r"\d[\d.^]*[%*∗†‡KMGB]?|[-–]")


@dataclass(frozen=True, eq=False)
class Phrase:
    """Words with no more than a space between them."""

    words: tuple[tuple[Glyph, ...], ...]
    page: Page

    @cached_property
    def glyphs(self) -> list[Glyph]:
        return [glyph for word in self.words for glyph in word]

    @cached_property
    def text(self) -> str:
        text = with_plain_letters(" ".join(map(_spelled, self.words)))
        for glyph in self.glyphs if "?" in text or len(text) == 1 else ():
            for (font, shown), mark in _MARKS.items():
                if glyph.text == shown and font in self.page.font_of(glyph):
                    text = text.replace(shown, mark)
        return text

    @cached_property
    def is_figure(self) -> bool:
        return all(map(figure_in, re.split(r" ?/ ?(?=\d)", self.text)))

    @property
    def is_upright(self) -> bool:
        return self.glyphs[0].is_upright

    @property
    def is_bold(self) -> bool:
        return bool(_BOLD.search(self.page.font_of(self.glyphs[0])))

    @cached_property
    def size(self) -> float:
        return max(self.glyphs[0].size, median_high(glyph.size for glyph in self.glyphs))

    @cached_property
    def left(self) -> float:
        if self.is_upright:
            return min(word[0].left for word in self.words)
        return self._middle_of_turned - self.size / 4

    @cached_property
    def right(self) -> float:
        if self.is_upright:
            return max(self.left + 1, *(word[-1].right for word in self.words))
        return self._middle_of_turned + self.size / 4

    @property
    def _middle_of_turned(self) -> float:
        return (self.glyphs[0].left + self.glyphs[-1].left) / 2 - self.size / 4

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @cached_property
    def baseline(self) -> float:
        if self.is_upright:
            return next(glyph.baseline for glyph in self.glyphs if glyph.size == self.size)
        return (self.glyphs[0].baseline + self.glyphs[-1].baseline) / 2

    @property
    def top(self) -> float:
        highest = self.baseline if self.is_upright else max(g.baseline for g in self.glyphs)
        return highest + 0.75 * self.size

    @property
    def bottom(self) -> float:
        lowest = self.baseline if self.is_upright else min(g.baseline for g in self.glyphs)
        return lowest - 0.25 * self.size

    def overlaps(self, other: "Phrase") -> bool:
        return self.left < other.right and other.left < self.right

    def cut(self, places: Iterable[int]) -> list["Phrase"]:
        """Before the words at these places."""
        ends = sorted({0, *places, len(self.words)})
        return [Phrase(self.words[start:end], self.page) for start, end in pairwise(ends)]


def _spelled(word: tuple[Glyph, ...]) -> str:
    """A small number after a digit is kept apart, or 224² would be 2242."""
    marked = ("^" * _is_a_note(last, glyph) + glyph.text for last, glyph in pairwise(word))
    return word[0].text + "".join(marked)


def _is_a_note(last: Glyph, glyph: Glyph) -> bool:
    return glyph.size < SMALL * last.size and last.text.isdigit() and glyph.text in "0123456789+-−"


def phrases_on(page: Page) -> list[Phrase]:
    """In the order of the file."""
    runs: list[list[list[Glyph]]] = []
    for glyph in page.glyphs():
        gap = _gap(runs[-1][0][0], runs[-1][-1][-1], glyph) if runs else math.inf
        if gap < WIDEST_SPACE + NARROWEST_SPACE and _is_a_note(runs[-1][-1][-1], glyph):
            runs[-1][-1].append(glyph)
        elif gap > WIDEST_SPACE:
            runs.append([[glyph]])
        elif gap > (0 if glyph.follows_a_space else NARROWEST_SPACE):
            runs[-1].append([glyph])
        else:
            runs[-1][-1].append(glyph)
    phrases = (Phrase(tuple(map(tuple, run)), page) for run in runs)
    written = (phrase for phrase in phrases if not _DRAWN_WITH_DASHES.fullmatch(phrase.text))
    return [part for phrase in written for part in _with_figures_apart(phrase)]


def _gap(first: Glyph, last: Glyph, glyph: Glyph) -> float:
    size = max(first.size, last.size, glyph.size)
    if glyph.is_upright != last.is_upright:
        return math.inf
    if not glyph.is_upright:
        step = math.hypot(glyph.left - last.left, glyph.baseline - last.baseline) / size
        return math.inf if step > 1.25 else WIDEST_SPACE * glyph.follows_a_space
    gap = (glyph.left - last.right) / size
    is_level = abs(glyph.baseline - first.baseline) < NEW_LINE * size
    is_stacked = glyph.size < first.size and gap > -3  # a subscript under a superscript
    return gap if is_level and (gap > -1 or is_stacked) else math.inf


def _with_figures_apart(phrase: Phrase) -> list[Phrase]:
    """In a tight table, only a space is left between the numbers."""
    start = len(phrase.words)
    while start and _AMOUNT.fullmatch(_spelled(phrase.words[start - 1])):
        start -= 1
    places = range(start, len(phrase.words))
    return phrase.cut(places) if len(places) > 1 and "." in phrase.text else [phrase]


@dataclass(eq=False)
class Row:
    """The phrases on one baseline, from the left."""

    phrases: list[Phrase]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def baseline(self) -> float:
        return median_high(phrase.baseline for phrase in self.phrases)

    @property
    def size(self) -> float:
        return median_high(phrase.size for phrase in self.phrases)

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return max(phrase.right for phrase in self.phrases)

    @property
    def top(self) -> float:
        return max(phrase.top for phrase in self.phrases)

    @property
    def bottom(self) -> float:
        return min(phrase.bottom for phrase in self.phrases)

    @property
    def figures(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.is_figure]


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    """From the top."""
    groups: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.baseline):
        first = groups[-1][0] if groups else None
        if first and first.baseline - phrase.baseline < SAME_LINE * max(first.size, phrase.size):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return [Row(sorted(group, key=lambda phrase: phrase.left)) for group in groups]


def text_of(cell: list[Phrase]) -> str:
    """Of all its lines."""
    upright = [row.text for row in rows_of(phrase for phrase in cell if phrase.is_upright)]
    turned = [phrase.text for phrase in sorted(cell, key=lambda p: p.left) if not phrase.is_upright]
    return re.sub(r"(?<=\w-) ", "", " ".join(upright + turned))


def cut_where_aligned(rows: list[Row]) -> list[Row]:
    """A cell may come as near to the next as a space. Then other rows show where that begins."""
    cells = [phrase for row in rows for phrase in row.phrases]

    def begins_a_cell(phrase: Phrase, place: int) -> bool:
        before, rest = phrase.cut([place])
        if not phrase.is_upright or rest.left - before.right < 0.27 * phrase.size:
            return False
        lefts = sum(abs(cell.left - rest.left) < ALIGNED for cell in cells)
        middles = sum(abs(cell.middle - rest.middle) < ALIGNED for cell in cells)
        rights = sum(abs(cell.right - before.right) < ALIGNED for cell in cells)
        apart = sum(
            before.overlaps(one) and rest.overlaps(other) and not rest.overlaps(one)
            for row in rows
            for one, other in pairwise(row.phrases)
        )
        return max(lefts, middles, rights) > 1 and apart > 1

    def parts(phrase: Phrase) -> list[Phrase]:
        return phrase.cut(n for n in range(1, len(phrase.words)) if begins_a_cell(phrase, n))

    return [Row([part for phrase in row.phrases for part in parts(phrase)]) for row in rows]
