"""Telling a table's header from its body. A table may start again under a new header."""

import re
from typing import NamedTuple

from extractor.grid import figure_in, value_of
from extractor.sources.pdf.tables.phrases import Row, cut_where_aligned
from extractor.sources.pdf.tables.regions import Region

OWN_LINE = 0.88  # sizes of the type from the next row; nearer text labels the rows beside it
IN_PLACE_OF_A_FIGURE = re.compile(r"[-–—−/×✗✓]+|N/?A|OOM|n/a|\W*\d+\.\d.*")


class Part(NamedTuple):
    header: list[Row]
    body: list[Row]


def parts_of(region: Region) -> list[Part]:
    rows, parts = cut_where_aligned(region.rows), []
    while rows:
        size = _header_size(rows, region)
        end = size + _body_size(rows[size:])
        if any(row.figures for row in rows[size:end]):
            parts.append(Part(rows[:size], rows[size:end]))
        rows = rows[end:]
    return parts


def _has_decimals(row: Row) -> bool:
    return any("." in figure.text for figure in row.figures)


def _header_size(rows: list[Row], region: Region) -> int:
    """Up to the first results. Whole numbers, and any above the first rule, may name columns."""
    is_in_decimals = 3 * sum(map(_has_decimals, rows)) > len(rows)
    with_results = [_has_decimals(row) if is_in_decimals else bool(row.figures) for row in rows]
    first = with_results.index(True) if any(with_results) else len(rows)
    ruled = [n for n in range(1, len(rows)) if region.is_ruled_between(rows[n - 1], rows[n])]
    is_above_the_first_rule = first < 3 and ruled[:1] == [first + 1]
    if is_above_the_first_rule and (first == 0 or _is_a_scale(rows[first])):
        return first + 1
    if first == 0:
        return 1 if _is_a_scale(rows[0]) else 0

    # What follows the last line of labels is a group's heading, or a row with no results.
    ends = [n for n in ruled if n <= first]
    fewest_labels = max(1, max(len(row.phrases) for row in rows) / 4)
    last = 0
    for place, row in enumerate(rows[:first]):
        is_under_a_rule = bool(ends) and ends[0] <= place
        has_dashes = any(IN_PLACE_OF_A_FIGURE.fullmatch(phrase.text) for phrase in row.phrases)
        is_turned = not ends and not row.phrases[0].is_upright
        if (len(row.phrases) > fewest_labels or is_turned) and not (is_under_a_rule and has_dashes):
            last = place
    return next((end for end in ends if end > last), last + 1)


def _is_a_scale(row: Row) -> bool:
    """Numbers that name columns rise or fall in order."""
    values = [value_of(number) for f in row.figures if (number := figure_in(f.text))]
    return len(values) > 2 and values in (sorted(values), sorted(values, reverse=True))


def _body_size(rows: list[Row]) -> int:
    size = next((n for n in range(1, len(rows)) if _is_a_new_header(rows, n)), len(rows))
    if size < len(rows):  # the new header may have lines above the one that showed it
        start = min(f.left for row in rows[:size] for f in row.figures if "." in f.text)
        while not rows[size - 1].figures and rows[size - 1].right > start:
            size -= 1
    return size


def _is_a_new_header(rows: list[Row], place: int) -> bool:
    """It has words where the rows above have figures."""
    row = rows[place]
    if _has_decimals(row) or not any(map(_has_decimals, rows[place:])):
        return False
    figures = [figure for above in rows[:place] for figure in above.figures if "." in figure.text]
    texts = [phrase.text for phrase in row.phrases if any(map(phrase.overlaps, figures))]
    words = [t for t in texts if re.search("[A-Za-z]", t) and not IN_PLACE_OF_A_FIGURE.fullmatch(t)]
    has_its_own_line = rows[place - 1].baseline - row.baseline > OWN_LINE * row.size
    return len(words) > 1 and 2 * len(words) > len(texts) and has_its_own_line
