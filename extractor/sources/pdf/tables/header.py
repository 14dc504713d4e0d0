"""The labels of each column, from a header whose labels may span several."""

import re
from itertools import pairwise

from extractor.sources.pdf.glyphs import Rule
from extractor.sources.pdf.tables.columns import Column
from extractor.sources.pdf.tables.phrases import Phrase, Row, text_of
from extractor.sources.pdf.tables.spans import IMPOSSIBLE, spread

# These are sizes of the type.
FARTHEST_OFF_CENTRE, WIDEST_SPACE, NEXT_LINE = 2.5, 0.4, 0.8
_TITLE = re.compile(r"\([a-h]\) ")  # of one part of a table


def header_cells(lines: list[Row], columns: list[Column], rules: list[Rule]) -> list[list[str]]:
    """From the lowest line up, as a label can only span columns that have one under it."""
    stacks: list[list[Phrase]] = [[] for _ in columns]
    for line in reversed(lines):
        level = [o for o in lines if 0 < abs(o.baseline - line.baseline) < NEXT_LINE * line.size]
        beside = [phrase for other in level for phrase in other.phrases]
        is_free = [
            bool(stack) and not any(map(column.overlaps, beside))
            for column, stack in zip(columns, stacks, strict=True)
        ]
        if _TITLE.match(line.text) and len(line.phrases) == 1:
            for stack in stacks:
                stack.extend(line.phrases)
            continue
        labels = [part for phrase in line.phrases for part in _cut(phrase, columns, is_free)]
        runs = _runs(labels, columns, rules, is_free, list(map(text_of, stacks)))
        for label, run in zip(labels, runs, strict=True):
            for number in run:
                stacks[number].append(label)

    levels = [_levels(stack, stacks) for stack in stacks]
    depth = max(map(len, levels))
    padded = [[""] * (depth - len(labels)) + labels for labels in levels]
    return [list(row) for row in zip(*padded, strict=True)]


def _nearest(phrase: Phrase, columns: list[Column]) -> int:
    return min(range(len(columns)), key=lambda number: columns[number].distance_to(phrase))


def _cut(phrase: Phrase, columns: list[Column], is_free: list[bool]) -> list[Phrase]:
    """Tight labels of neighbouring columns have only a space between them."""
    under = [number for number, column in enumerate(columns) if column.overlaps(phrase)]
    if len(under) < 2 or not phrase.is_upright:
        return [phrase]
    words = phrase.cut(range(len(phrase.words)))
    homes = [_nearest(word, columns[under[0] : under[-1] + 1]) for word in words]
    places = [n for n in range(1, len(words)) if homes[n - 1] != homes[n]]
    if any(is_free[number] for number in under):  # so it may be one label over them all
        gaps = [0, *(word.left - last.right for last, word in pairwise(words))]
        places = [n for n in places if gaps[n] > WIDEST_SPACE * phrase.size]
    return phrase.cut(places)


def _runs(
    labels: list[Phrase],
    columns: list[Column],
    rules: list[Rule],
    is_free: list[bool],
    below: list[str],
) -> list[range]:
    """Where the labels `below` start again, so does the one above them."""
    underlined = [_underlined(label, labels, rules, columns) for label in labels]

    def misfit(label: int, run: range) -> float:
        if underlined[label]:
            return 0 if list(run) == underlined[label] else 8
        if len(set(below[run.start : run.stop])) < len(run):
            return IMPOSSIBLE
        return _misfit(labels[label], run, columns, may_be_flush_left=len(labels) > 1)

    homes = [_nearest(label, columns) for label in labels]
    runs = spread(homes, is_free, misfit)
    return [run or range(home, home + 1) for run, home in zip(runs, homes, strict=True)]


def _misfit(label: Phrase, run: range, columns: list[Column], may_be_flush_left: bool) -> float:
    """A label is usually centred over its columns, and sometimes flush left."""
    first, last = columns[run[0]], columns[run[-1]]
    if first is last and first.overlaps(label):
        return min(1, abs(first.middle - label.middle) / label.size)
    middles = (first.left + last.right) / 2, (first.middle + last.middle) / 2
    distances = [abs(middle - label.middle) / label.size for middle in middles]
    if may_be_flush_left and run[0] > 0:  # the first column's own label is flush left
        distances.append(abs(first.left - label.left) / label.size + 1.2)
    may_span = label.is_upright and min(distances) < FARTHEST_OFF_CENTRE
    return min(distances) if may_span or first is last else IMPOSSIBLE


def _underlined(
    label: Phrase, line: list[Phrase], rules: list[Rule], columns: list[Column]
) -> list[int]:
    """The columns that a rule under this label alone marks."""
    for rule in rules:
        above = [other for other in line if rule.left < other.middle < rule.right]
        if above == [label] and 0 < label.baseline - rule.height < 1.2 * label.size:
            off_centre = abs((rule.left + rule.right) / 2 - label.middle)
            if min(off_centre, label.left - rule.left) < 2 * label.size:
                return [n for n, c in enumerate(columns) if rule.left < c.middle < rule.right]
    return []


def _levels(stack: list[Phrase], stacks: list[list[Phrase]]) -> list[str]:
    """From the top. Lines that span the same columns are one label."""
    by_span: dict[tuple[int, ...], list[Phrase]] = {}
    for phrase in reversed(stack):
        span = tuple(number for number, other in enumerate(stacks) if phrase in other)
        by_span.setdefault(span, []).append(phrase)
    return [text_of(phrases) for phrases in by_span.values()]
