"""Which of a page's text is the table that a caption belongs to."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from extractor.sources.pdf.glyphs import Page, Rule
from extractor.sources.pdf.tables.captions import (
    ANY_CAPTION,
    WIDEST_SPACE,
    Caption,
    captions_among,
    is_prose,
    running_lines,
)
from extractor.sources.pdf.tables.phrases import Phrase, Row, phrases_on, rows_of

UP, DOWN = 1, -1
FARTHEST_FROM_ITS_CAPTION, WIDEST_GAP, NARROWEST_TABLE, OVERHANG = 36, 17, 50, 6  # points
MOST_LINES_OF_NOTES = 3  # between a table and the caption under it
_SECTION_HEADING = re.compile(r"\d(?:\.\d)*\.? [A-Z][a-z]")

Item = Row | Rule


@dataclass
class Region:
    left: float
    right: float
    rows: list[Row] = field(default_factory=list)  # from the top
    rules: list[Rule] = field(default_factory=list)
    distance: float = 0  # from the caption

    @property
    def figures(self) -> set[Phrase]:
        return {figure for row in self.rows for figure in row.figures}

    def is_crossed_by(self, item: Item, share: float = 0.9) -> bool:
        return isinstance(item, Rule) and item.right - item.left > share * (self.right - self.left)

    def is_ruled_between(self, upper: Row, lower: Row) -> bool:
        between = (rule for rule in self.rules if lower.baseline < rule.height < upper.baseline)
        return any(self.is_crossed_by(rule, share=0.6) for rule in between)


class Layout:
    def __init__(self, page: Page) -> None:
        self.phrases, self.rules = phrases_on(page), page.rules()
        self.lines = running_lines(self.phrases)
        self.captions = captions_among(self.lines, self.rules)
        self.caption_lines = [line for caption in self.captions for line in caption.lines]
        self.prose = [line for line in self.lines if is_prose(line) and len(line.text) > 30]
        others = [line for line in self.lines if ANY_CAPTION.match(line.text)]
        self.in_captions = {p for line in self.caption_lines + others for p in line.phrases}
        self.in_prose = {phrase for line in self.prose for phrase in line.phrases}

    def tables(self) -> dict[Caption, list[Region]]:
        """Where a caption stands between two tables, the other captions choose first."""
        waiting = {c: [self._beside(c, UP), self._beside(c, DOWN)] for c in self.captions}
        found: dict[Caption, list[Region]] = {caption: [] for caption in self.captions}
        taken: set[Phrase] = set()

        def is_free(region: Region) -> bool:
            return 2 * len(region.figures & taken) < len(region.figures)

        def free_sides(caption: Caption) -> list[list[Region]]:
            return [free for side in waiting[caption] if (free := list(filter(is_free, side)))]

        while waiting:
            caption = min(waiting, key=lambda caption: len(free_sides(caption)))
            found[caption] = min(free_sides(caption), key=_unlikeliness, default=[])
            taken.update(*(region.figures for region in found[caption]))
            del waiting[caption]
        return found

    def _beside(self, caption: Caption, way: int) -> list[Region]:
        edge = caption.lines[0].top if way == UP else caption.lines[-1].bottom
        regions = [self._grown(r, edge, way) for r in self._between_rules(caption, edge, way)]
        if not any(region.figures for region in regions):
            regions = [self._grown(self._text_column(caption), edge, way)]
        return [region for region in regions if len(region.rows) > 1 and region.figures]

    def _between_rules(self, caption: Caption, edge: float, way: int) -> list[Region]:
        """As wide as the nearest long rules. Tables may stand side by side under one caption."""
        reach = self._reach(caption, edge, way)
        near = [
            rule
            for rule in sorted(self.rules, key=lambda rule: way * rule.height)
            if -2 < way * (rule.height - edge) < reach
            and rule.right - rule.left > NARROWEST_TABLE
            and min(rule.right, caption.right) - max(rule.left, caption.left) > 2 * OVERHANG
        ]
        nearest = [rule for rule in near if abs(rule.height - near[0].height) < 2 * WIDEST_GAP]
        regions: list[Region] = []
        for rule in [*sorted(nearest, key=lambda rule: rule.left - rule.right), *near]:
            if not any(rule.left < other.right and other.left < rule.right for other in regions):
                regions.append(Region(rule.left, rule.right))
        return sorted(regions, key=lambda region: region.left)

    def _reach(self, caption: Caption, edge: float, way: int) -> float:
        """How far it is to the next running text or caption."""
        distances = (
            way * (line.baseline - edge)
            for line in self.prose + self.caption_lines
            if line.left < caption.right and caption.left < line.right
        )
        return min((d for d in distances if d > FARTHEST_FROM_ITS_CAPTION), default=math.inf)

    def _text_column(self, caption: Caption) -> Region:
        """For a table with no rules."""
        if len(caption.lines) > 2:
            return Region(caption.left, caption.right)
        middle = (caption.left + caption.right) / 2
        around = [line for line in self.prose if line.left < middle < line.right] or self.lines
        lines = around + caption.lines
        return Region(min(line.left for line in lines), max(line.right for line in lines))

    def _grown(self, region: Region, edge: float, way: int) -> Region:
        """Row by row away from the caption, up to a gap, running text or another caption."""
        items = self._items_beyond(region, edge, way)
        taken: list[Item] = []
        reached = edge
        for place, item in enumerate(items):
            near, far = _edges(item)[::way]
            if way * (near - reached) > (WIDEST_GAP if taken else FARTHEST_FROM_ITS_CAPTION):
                break
            reached = way * max(way * far, way * reached)
            if not taken and way == UP and place < MOST_LINES_OF_NOTES and self._is_a_note(item):
                continue
            if isinstance(item, Row) and self._ends(region, taken, item, items[place + 1 :]):
                break
            region.distance = region.distance if taken else way * (near - edge)
            taken.append(item)
        taken = _without_what_follows(taken, region)
        region.rows = [item for item in taken if isinstance(item, Row)][::-way]
        region.rules = [item for item in taken if isinstance(item, Rule)]
        return region

    def _items_beyond(self, region: Region, edge: float, way: int) -> list[Item]:
        """The nearest first."""
        left, right = region.left + 1, region.right - 1
        phrases = [p for p in self.phrases if p.left < right and left < p.right]
        rules = [rule for rule in self.rules if rule.left < right and left < rule.right]
        items: list[Item] = [*rows_of(p for p in phrases if way * (p.baseline - edge) > 0)]
        items += [rule for rule in rules if way * (rule.height - edge) > -2]
        return sorted(items, key=lambda item: way * _height(item))

    def _is_a_note(self, item: Item) -> bool:
        if isinstance(item, Rule) or self.in_captions.intersection(item.phrases):
            return False
        usual_size = median(line.size for line in self.prose or self.lines)
        return self._is_running_text(item) and item.size < 0.95 * usual_size

    def _is_running_text(self, row: Row) -> bool:
        gaps = [phrase.left - last.right for last, phrase in pairwise(row.phrases)]
        is_one_line = is_prose(row) and max(gaps, default=0) < WIDEST_SPACE * row.size
        is_in_two_columns = len(row.text) > 80 and self.in_prose.issuperset(row.phrases)
        return is_one_line or is_in_two_columns

    def _ends(self, region: Region, taken: list[Item], row: Row, later: list[Item]) -> bool:
        """A sentence may head a group of rows, and a tight header may look like one."""
        if self.in_captions.intersection(row.phrases):
            return True
        near = [item for item in later[:4] if abs(_height(item) - row.baseline) < 2.2 * row.size]
        if rows := [item for item in near if isinstance(item, Row)]:
            table_goes_on = len(rows[0].phrases) > 1 and not self._is_running_text(rows[0])
        else:
            table_goes_on = any(map(region.is_crossed_by, near))
        sticks_out = row.left < region.left - OVERHANG or row.right > region.right + OVERHANG
        if self._is_running_text(row):
            return sticks_out or not taken or not table_goes_on
        has_begun = any(isinstance(item, Row) and item.figures for item in taken)
        return sticks_out and has_begun and not table_goes_on and len(row.figures) < 2


def _height(item: Item) -> float:
    return item.height if isinstance(item, Rule) else item.baseline


def _edges(item: Item) -> tuple[float, float]:
    return (item.height, item.height) if isinstance(item, Rule) else (item.bottom, item.top)


def _without_what_follows(items: list[Item], region: Region) -> list[Item]:
    """Beyond the last rule, only rows with several cells are the table's."""
    end = max((n + 1 for n, item in enumerate(items) if region.is_crossed_by(item)), default=0)
    most = max((len(item.phrases) for item in items[:end] if isinstance(item, Row)), default=2)
    rest = [item for item in items[end:] if isinstance(item, Row)]
    with_cells = [row for row in rest if len(row.phrases) > 1]
    is_tabular = any(row in with_cells and 2 * len(row.phrases) >= most for row in rest[:3])
    if is_tabular and not _SECTION_HEADING.match(rest[0].text):
        end = items.index(with_cells[-1]) + 1
    return items[:end]


def _unlikeliness(regions: list[Region]) -> tuple[bool, float]:
    """The axes of a plot have numbers too, but no rule across."""
    is_ruled = any(region.is_crossed_by(rule) for region in regions for rule in region.rules)
    return not is_ruled, min(region.distance for region in regions)
