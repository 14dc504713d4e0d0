"""How much room a table's text takes. All in em, and a little over what Computer Modern needs."""

import math
from dataclasses import dataclass

from extractor.tables.table import Table
from extractor.tables.writers.latex_text import as_printed, escaped, unbreakable_pieces
from extractor.tables.writers.text import cited_column

BOLD = 1.16
NUMBERED_CITATION = "[00]"
SURNAME = 6.5  # in a citation by author and year; a longer one is hyphenated
LONGEST_LINE = 24.0  # beyond which a column gains little from more room
_WIDTHS = dict.fromkeys("fijlrt.,:;!'()[]- ", 0.39) | dict.fromkeys("mw%+<>=×±~&#@✓", 0.9)
_WIDTHS |= dict.fromkeys("MW—…", 1.1) | {"I": 0.4, "\0": 0}
_SMALL, _CAPITAL, _CODE_POINT = 0.56, 0.8, 4.8


def width_of(text: str) -> float:
    return sum(map(_width_of_character, text))


def _width_of_character(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if character.isascii():
        return _CAPITAL if character.isupper() else _SMALL
    return _CODE_POINT if "U+" in escaped(character) else _CAPITAL


@dataclass
class ColumnSize:
    least: float  # its widest word
    natural: float  # with no line broken
    texts: list[str]  # the heading, then the cells

    def lines(self, width: float) -> list[int]:
        """For each of its texts."""
        room = width if width >= self.natural else 0.85 * width  # ragged lines are not full
        return [
            sum(max(1, math.ceil(width_of(line) / room)) for line in text.split("\n"))
            for text in self.texts
        ]


def column_sizes(table: Table) -> list[ColumnSize]:
    sizes = []
    for place, column in enumerate(table.columns):
        cells = [as_printed(row[place]) for row in table.rows]
        is_cited = bool(table.citations) and place == cited_column(table)
        if is_cited:
            cells = [f"{cell} {NUMBERED_CITATION}" for cell in cells]
        header, subheader = map(as_printed, column.heading)
        others = [*cells, subheader] if subheader else cells

        words = [BOLD * width_of(word) for word in unbreakable_pieces(header)]
        words += [_word_width(word) for text in others for word in unbreakable_pieces(text)]
        words += [SURNAME] * is_cited
        lines = [width_of(line) for text in others for line in text.split("\n")]
        natural = max([BOLD * width_of(header), *lines, *words])
        sizes.append(ColumnSize(max(words), natural, [f"{header} {subheader}", *cells]))
    return sizes


def _word_width(word: str) -> float:
    """A line may also end after each character that is shown as its code point."""
    if word.isascii():
        return width_of(word)
    widest = run = 0.0
    for width in map(_width_of_character, word):
        run += width
        widest = max(widest, run)
        run = 0 if width == _CODE_POINT else run
    return widest


def shares(sizes: list[ColumnSize], room: float) -> list[float]:
    """Of the room: each column gets its widest word, and the rest goes where text would wrap."""
    wishes = [max(0.0, min(size.natural, LONGEST_LINE) - size.least) for size in sizes]
    spare = max(0.0, room - sum(size.least for size in sizes))
    granted = min(1.0, spare / sum(wishes)) if any(wishes) else 0
    widths = [size.least + granted * wish for size, wish in zip(sizes, wishes, strict=True)]
    return [width / sum(widths) for width in widths]
