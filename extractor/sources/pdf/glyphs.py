"""A page's characters and ruled lines, from PDFium, turned so that most of its text is upright."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from extractor.sources.pdf.ligatures import ligatures_in

NO_TEXT = "it is a PDF with no text, such as a scan; run it through OCR first"
MOST_CHARACTERS = 30_000  # of a page; more is a figure's data
MOST_DRAWINGS = 20_000
DEEPEST_DRAWING = 4  # a scaled table is a drawing inside a drawing
THICKEST_RULE = 3.0  # points

# PDFium's own marks for a hyphen at a line's end, and ligatures from fonts that do not name them.
_SPELLED_OUT = {2: "-", 0xFFFE: "-", 0xAD: "-", 0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi"}
_SPELLED_OUT |= {0x1F: "ffl", 0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x0F: "ffl"}
_GREEK = {
    0x0B: "α",
    0x0C: "β",
    0x0E: "δ",
    0x0F: "ϵ",
}  # in the same places of TeX's font for formulas
_MATH_FONT = re.compile("CMMI|MathItalic")
_HYPHEN_AT_THE_END = re.compile("[\x02\ufffe]\n?")
_ACCENTS = dict(zip("´`ˆ¨˜ˇ˚¸", "\u0301\u0300\u0302\u0308\u0303\u030c\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([a-zA-Zı])")
_LIGATURE_OR_MATH_LETTER = re.compile("[\ufb00-\ufb06\u210e\U0001d400-\U0001d7ff]")


class Glyph(NamedTuple):
    """Places are in points, from the bottom left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    number: int
    follows_a_space: bool
    is_upright: bool


class Rule(NamedTuple):
    """A horizontal line."""

    left: float
    right: float
    height: float


class Page:
    def __init__(self, page: Any) -> None:
        self._page = page
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self._count = min(self._text_page.count_chars(), MOST_CHARACTERS)
        self._text: str = self._text_page.get_text_range(0, self._count)
        self._spelled_out = _SPELLED_OUT | ligatures_in(self._text)
        self.turn = self._usual_angle()  # in degrees, against the clock
        self._upright = pypdfium2.PdfMatrix().rotate(self.turn)

    def _usual_angle(self) -> int:
        matrix, angles = pdfium.FS_MATRIX(), Counter[int]()
        for index in range(0, self._count, 1 + self._count // 50):
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            if not pdfium.FPDFText_IsGenerated(self._handle, index):
                angles[round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) % 4 * 90] += 1
        return max(angles, key=angles.__getitem__, default=0)

    def text(self, is_joined: bool = True) -> str:
        """In the order of the file, with no places. This is much faster than `glyphs`."""
        text = self._text.replace("\r\n", "\n")
        text = _HYPHEN_AT_THE_END.sub("" if is_joined else "-\n", text)
        return with_plain_letters(text.translate(self._spelled_out))

    def glyphs(self) -> Iterator[Glyph]:
        x, y = ctypes.c_double(), ctypes.c_double()
        matrix, box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        cosine, sine = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        follows_a_space = False
        for index, text in self._characters():
            if text.isspace():
                # PDFium also makes up a line break after raised text.
                follows_a_space |= text != "\n"
                continue
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            pdfium.FPDFText_GetCharOrigin(self._handle, index, x, y)
            pdfium.FPDFText_GetLooseCharBox(self._handle, index, box)
            a, b = matrix.a, matrix.b
            along, across = a * cosine + b * sine, b * cosine - a * sine
            is_upright = abs(across) <= 0.1 * abs(along)
            scale = matrix.d * cosine - matrix.c * sine if is_upright else math.hypot(a, b)
            size = round(abs(pdfium.FPDFText_GetFontSize(self._handle, index) * scale), 1) or 0.1
            left, baseline, right = x.value, y.value, box.right
            if self.turn:
                left, baseline = self._upright.on_point(left, baseline)
                right = self._upright.on_rect(box.left, box.bottom, box.right, box.top)[2]
            yield Glyph(text, left, right, baseline, size, index, follows_a_space, is_upright)
            follows_a_space = False

    def _characters(self) -> Iterator[tuple[int, str]]:
        first_half = ""  # PDFium gives a character beyond U+FFFF in two halves
        for index in range(self._count):
            code = pdfium.FPDFText_GetUnicode(self._handle, index)
            text = self._spelled_out.get(code) or (chr(code) if 0x20 <= code <= 0x10FFFF else "\n")
            if code in _GREEK and _MATH_FONT.search(self._font_at(index)):
                yield index, _GREEK[code]
            elif 0xD800 <= code < 0xDC00:
                first_half = text
            elif 0xDC00 <= code < 0xE000:
                halves = (first_half + text).encode("utf-16", "surrogatepass")
                yield index, halves.decode("utf-16", "replace")
            else:
                yield index, text

    def font_of(self, glyph: Glyph) -> str:
        return self._font_at(glyph.number)

    def _font_at(self, index: int) -> str:
        name = ctypes.create_string_buffer(200)
        pdfium.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]  # each subset has its own prefix

    def rules(self) -> list[Rule]:
        """Thin paths and images. The pieces of one line are joined."""
        count, get = pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject
        drawings = (get(self._page, n) for n in range(min(count(self._page), MOST_DRAWINGS)))
        pieces = _thin_drawings(drawings, self._upright, DEEPEST_DRAWING)
        rules: list[Rule] = []
        for piece in sorted(pieces, key=lambda piece: (round(piece.height), piece.left)):
            last = rules[-1] if rules else None
            if (
                last
                and abs(last.height - piece.height) < 1
                and last.left <= piece.left < last.right + 2.5
            ):
                rules[-1] = last._replace(right=max(last.right, piece.right))
            else:
                rules.append(piece)
        return rules


def _thin_drawings(drawings: Iterator[Any], placing: Any, depth: int) -> Iterator[Rule]:
    sides = [ctypes.c_float() for _ in range(4)]
    for drawing in drawings:
        kind = pdfium.FPDFPageObj_GetType(drawing)
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            pdfium.FPDFPageObj_GetBounds(drawing, *sides)
            left, bottom, right, top = placing.on_rect(*(side.value for side in sides))
            if top - bottom < THICKEST_RULE < right - left:
                yield Rule(left, right, (top + bottom) / 2)
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth:
            matrix = pdfium.FS_MATRIX()
            pdfium.FPDFPageObj_GetMatrix(drawing, matrix)
            count = min(pdfium.FPDFFormObj_CountObjects(drawing), MOST_DRAWINGS)
            inside = (pdfium.FPDFFormObj_GetObject(drawing, n) for n in range(count))
            inner_placing = pypdfium2.PdfMatrix.from_raw(matrix).multiply(placing)
            yield from _thin_drawings(inside, inner_placing, depth - 1)


def with_accents_in_place(run: list[Glyph]) -> list[Glyph]:
    """PDFium may give an accent after its whole word. It belongs just before its letter."""
    if not (accents := [glyph for glyph in run if glyph.text in _ACCENTS]):
        return run
    placed = [glyph for glyph in run if glyph.text not in _ACCENTS]
    for accent in accents:
        middle = (accent.left + accent.right) / 2
        for place, letter in enumerate(placed):
            if letter.left < middle < letter.right:
                moved = letter._replace(text=accent.text, right=letter.left)
                placed[place : place + 1] = moved, letter._replace(follows_a_space=False)
                break
        else:
            placed.insert(sum(glyph.left < accent.left for glyph in placed), accent)
    return placed


def with_plain_letters(text: str) -> str:
    """Accents on their letters, ligatures spelled out, and a formula's 𝑘 as k."""
    if text.isascii():
        return text
    text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], text)
    return _LIGATURE_OR_MATH_LETTER.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
