"""The captions of the tables on a page."""

import re
from dataclasses import dataclass
from itertools import pairwise

from extractor.sources import hyphens
from extractor.sources.pdf.glyphs import Rule
from extractor.sources.pdf.tables.phrases import Phrase, Row

# "Table 2 shows" and "Table 2, which" begin no caption.
CAPTION = re.compile(
    r"^(?:Table|T ?ABLE|Tab\.) ?(?P<number>\d{1,2}|[IVX]{1,5})"
    r"(?: ?[:.|—–-](?!\d)| *$| (?=[A-Z(]))",
    re.MULTILINE,
)
ANY_CAPTION = re.compile(r"(?i:table|tab\.|figure|fig\.) ?[\dIVX]+(?: ?[:.|]| *$| [A-Z])")
_SMALL_WORD = re.compile(r"\b(?:THE|OF|AND|IS|ARE|AT|IN|ON|WITH)\b")
WIDEST_SPACE, WIDEST_LINE_SPACING = 1.3, 1.45  # in sizes of the type


@dataclass(eq=False)
class Caption:
    number: str
    lines: list[Row]

    @property
    def text(self) -> str:
        text = hyphens.joined("\n".join(line.text for line in self.lines))
        return " ".join(CAPTION.sub("", text, count=1).split())

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)


def running_lines(phrases: list[Phrase]) -> list[Row]:
    """Justified text has wider spaces than a cell, so its phrases are joined again."""
    lines = [Row([phrase]) for phrase in phrases[:1]]
    for last, phrase in pairwise(phrases):  # in the order of the file, where a line is one piece
        is_level = abs(last.baseline - phrase.baseline) < last.size / 2
        is_after_the_number = len(lines[-1].phrases) == 1 and CAPTION.fullmatch(last.text)
        widest = (3 if is_after_the_number else WIDEST_SPACE) * last.size
        if is_level and -last.size < phrase.left - last.right < widest:
            lines[-1].phrases.append(phrase)
        else:
            lines.append(Row([phrase]))
    return lines


def is_prose(line: Row) -> bool:
    is_in_capitals = line.text.isupper() and _SMALL_WORD.search(line.text)
    words = (line.text.lower() if is_in_capitals else line.text).split()
    plain_words = sum(bool(re.fullmatch(r"[a-z][a-z-]*[.,;:]?", word)) for word in words)
    return plain_words >= max(3, 0.4 * len(words)) and len(line.figures) < 2


def captions_among(lines: list[Row], rules: list[Rule]) -> list[Caption]:
    captions = []
    for place, line in enumerate(lines):
        match = CAPTION.match(line.text)
        if match and not (place and _is_in_a_paragraph(line, lines[place - 1])):
            captions.append(Caption(match["number"], _paragraph(lines[place:], rules)))
    return captions


def _is_in_a_paragraph(line: Row, before: Row) -> bool:
    """As where a sentence ends in "Table 2." on a new line."""
    is_next = 0.8 < (before.baseline - line.baseline) / line.size < WIDEST_LINE_SPACING
    goes_on = bool(re.search(r"[a-z,(]$", before.text)) and is_prose(before)
    return is_next and goes_on and abs(before.left - line.left) < 2 * line.size


def _paragraph(lines: list[Row], rules: list[Rule]) -> list[Row]:
    taken = lines[:1]
    for line, after in pairwise([*lines[1:], lines[0]]):
        last = taken[-1]
        is_level = abs(last.baseline - line.baseline) < 0.6 * last.size
        is_a_cell = abs(after.baseline - line.baseline) < 1 and not is_prose(line)
        if is_level and last.left < line.left < last.right + 3 * last.size:
            last.phrases += line.phrases
        elif _is_the_next_line(line, last, rules) and not is_a_cell:
            taken.append(line)
        else:
            break
    return taken


def _is_the_next_line(line: Row, last: Row, rules: list[Rule]) -> bool:
    widest = 2.2 if CAPTION.fullmatch(last.text) else WIDEST_LINE_SPACING
    size = max(glyph.size for phrase in last.phrases + line.phrases for glyph in phrase.glyphs)
    size *= 1.25 if line.text.isupper() else 1  # as small capitals are smaller than their type
    is_below = 0.45 < (last.baseline - line.baseline) / size < widest
    overlaps = line.left < last.right and last.left < line.right
    has_ended = last.text.endswith(".") and abs(line.left - last.left) > 1 and not is_prose(line)
    between = [rule for rule in rules if line.baseline < rule.height < last.bottom]
    is_ruled = any(rule.left < line.left + 1 and rule.right > line.right - 1 for rule in between)
    return is_below and overlaps and not (has_ended or is_ruled)
