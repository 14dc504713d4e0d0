"""The lines of upright text on a page, with their places and type."""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

MOST_CHARACTERS = 30_000  # of a page; more is a figure's data
# These are shares of the size of the type.
NEW_LINE, COLUMN_GAP, NO_GAP, RAISED, SMALL = 0.7, 2.0, 0.05, 0.2, 0.87

# PDFium's own marks for a hyphen at a line's end, and ligatures from fonts that do not name them.
_SPELLED_OUT = {2: "-", 0xFFFE: "-", 0xAD: "-", 0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi"}
_SPELLED_OUT |= {0x1F: "ffl", 0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x0F: "ffl"}
_ACCENTS = dict(zip("´`ˆ¨˜ˇ˚¸", "\u0301\u0300\u0302\u0308\u0303\u030c\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([a-zA-Zı])")
_UP, _DOWN = "\x01", "\x03"  # around raised text, until it is clear what that is
_RAISED_RUN = re.compile(rf"(\S*?)( ?){_UP}([^{_DOWN}]*){_DOWN}")
_FOOTNOTE_MARK = re.compile(r"[*∗⋆☆★?†‡§¶\d,–\- ]+|[a-z]\)")


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    number: int
    follows_a_space: bool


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


def read_page(text_page: Any) -> tuple[list[Line], str]:
    """The lines in the order of the file, and the text that is turned, such as a side stamp."""
    turned: list[str] = []
    runs: list[list[_Glyph]] = []
    for glyph in _glyphs(text_page, turned):
        if runs and _goes_on(runs[-1], glyph):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    lines = [_line(run, text_page) for run in runs]
    # A number alone is the page's or a line's.
    return [line for line in lines if line.text and not line.text.isdecimal()], "".join(turned)


def _glyphs(text_page: Any, turned: list[str]) -> Iterator[_Glyph]:
    x, y = ctypes.c_double(), ctypes.c_double()
    matrix, box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
    follows_a_space = False
    for index in range(min(pdfium.FPDFText_CountChars(text_page), MOST_CHARACTERS)):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        text = _SPELLED_OUT.get(code) or (chr(code) if 0x20 <= code <= 0x10FFFF else " ")
        if text.isspace():
            follows_a_space = True
            continue
        pdfium.FPDFText_GetMatrix(text_page, index, matrix)
        if abs(matrix.b) > 0.1 * abs(matrix.a):
            turned.append(text)
            continue
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        size = round(abs(pdfium.FPDFText_GetFontSize(text_page, index) * matrix.d), 1)
        yield _Glyph(text, x.value, box.right, y.value, size, index, follows_a_space)
        follows_a_space = False


def _goes_on(run: list[_Glyph], glyph: _Glyph) -> bool:
    first, last = run[0], run[-1]
    size = max(first.size, last.size, glyph.size)
    is_level = abs(glyph.baseline - first.baseline) < NEW_LINE * size
    return is_level and -COLUMN_GAP * size < glyph.left - last.right < COLUMN_GAP * size


def _line(run: list[_Glyph], text_page: Any) -> Line:
    counts = Counter(glyph.size for glyph in run)
    size = max(counts, key=counts.__getitem__)
    sizes = frozenset({size, *(each for each in counts if counts[each] > 0.15 * len(run))})
    usual = [glyph for glyph in run if glyph.size == size]
    baseline = mode(round(glyph.baseline, 1) for glyph in usual)
    sample = usual[len(usual) // 10 :: 1 + len(usual) // 5]
    font = mode(_font_of(glyph, text_page) for glyph in sample)
    left, right = run[0].left, max(glyph.right for glyph in run)
    return Line(_text_of(run, size, baseline), left, right, baseline, size, font, sizes)


def _font_of(glyph: _Glyph, text_page: Any) -> str:
    name = ctypes.create_string_buffer(200)
    pdfium.FPDFText_GetFontInfo(text_page, glyph.number, name, len(name), None)
    return name.value.decode("latin-1").rpartition("+")[2]  # each subset has a prefix of its own


def _text_of(run: list[_Glyph], size: float, baseline: float) -> str:
    pieces, was_raised = [], False
    for place, glyph in enumerate(run):
        is_raised = glyph.size < SMALL * size and glyph.baseline - baseline > RAISED * size
        pieces.append(_DOWN if was_raised and not is_raised else "")
        pieces.append(" " if place and _starts_a_word(run, place) else "")
        pieces.append(_UP if is_raised and not was_raised else "")
        pieces.append(glyph.text)
        was_raised = is_raised
    text = "".join(pieces) + (_DOWN if was_raised else "")
    if _UP in text:
        text = _RAISED_RUN.sub(_with_superscript, text)
    if not text.isascii():
        text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], text)
        text = re.sub("[\ufb00-\ufb06]", lambda m: unicodedata.normalize("NFKC", m[0]), text)
    return text.strip()


def _starts_a_word(run: list[_Glyph], place: int) -> bool:
    glyph, last = run[place], run[place - 1]
    gap = (glyph.left - last.right) / (glyph.size or 1)
    # Some programs pad a ligature with a space that takes no room.
    follows_a_ligature = "\ufb00" <= last.text <= "\ufb06" or (
        place > 1 and run[place - 2].left == last.left
    )
    return glyph.follows_a_space and not (follows_a_ligature and gap < NO_GAP)


def _with_superscript(match: re.Match[str]) -> str:
    """The power in 10^3 and the 2 of R2 stay; the mark of a footnote or a reference goes."""
    word, space, raised = match.groups()
    if word[-1:].isdigit() and re.fullmatch(r"[-−]?\d+", raised):
        return f"{word}^{raised}"
    follows_prose = not word or re.search(r"[.,;:?)”]$|[a-z]{4}$", word)
    if _FOOTNOTE_MARK.fullmatch(raised) and (follows_prose or re.search("[†‡§¶]", raised)):
        return word
    return word + space + raised
