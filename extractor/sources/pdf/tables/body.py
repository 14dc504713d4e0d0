"""The cells of a table's body. A label that is written once for several rows goes into each."""

from itertools import pairwise
from statistics import mean

from extractor.sources.pdf.glyphs import Rule
from extractor.sources.pdf.tables.columns import columns_of, first_column_of
from extractor.sources.pdf.tables.parts import OWN_LINE
from extractor.sources.pdf.tables.phrases import Phrase, Row
from extractor.sources.pdf.tables.spans import spread

Cell = list[Phrase]
WIDEST_LINE_SPACING, MOST_LINES_OF_A_LABEL = 1.45, 3


class Body:
    def __init__(self, lines: list[Row], rules: list[Rule]) -> None:
        self.rules = rules
        full = [line for line in lines if _is_full(line, lines)]
        self.headings = [line for line in lines if line not in full and _stands_alone(line, lines)]
        self.rows = [line for line in lines if line in full or line in self.headings]
        loose = [phrase for line in lines if line not in self.rows for phrase in line.phrases]

        fullest_first = sorted(full, key=lambda row: -len(row.phrases))
        in_rows = [phrase for row in fullest_first for phrase in row.phrases]
        self.columns = columns_of([*(p for p in in_rows if p.is_figure), *loose, *in_rows])
        self.cells: dict[Row, list[Cell]] = {row: [[] for _ in self.columns] for row in full}
        for row in full:
            for phrase in row.phrases:
                place = self.cells[row][first_column_of(phrase, self.columns)]
                (place if phrase.is_upright else loose).append(phrase)
        for number in range(len(self.columns)):
            self._place(number, [p for p in loose if first_column_of(p, self.columns) == number])

    def rules_between(self, upper: Row, lower: Row) -> list[Rule]:
        return [rule for rule in self.rules if lower.baseline < rule.height < upper.baseline]

    def _place(self, column: int, loose: list[Phrase]) -> None:
        """`loose` is the column's text that stands between rows, or is turned."""
        groups, has_labels = self._groups(column), self._has_labels(column)
        for group in groups:
            own = [phrase for phrase in loose if _nearest(phrase, list(self.cells)) in group]
            cells = [self.cells[row][column] for row in group]
            if has_labels and not all(cells):
                _spread_over(group, cells, own)
            else:
                for phrase in own:
                    self.cells[_nearest(phrase, group)][column].append(phrase)

    def _groups(self, column: int) -> list[list[Row]]:
        """The rows between two headings, or two rules that cross this column."""
        middle = self.columns[column].middle
        groups = [self.rows[:1]]
        for upper, row in pairwise(self.rows):
            is_ruled = any(r.left < middle < r.right for r in self.rules_between(upper, row))
            if is_ruled or upper in self.headings or row in self.headings:
                groups.append([])
            groups[-1].append(row)
        return [group for group in groups if group[0] not in self.headings]

    def _has_labels(self, column: int) -> bool:
        """A gap among results stays one. Labels have no figures, or stand left of the results."""
        counts = [
            sum(bool(cells[n]) and cells[n][0].is_figure for cells in self.cells.values())
            for n in range(column + 1)
        ]
        return not counts[-1] or max(counts) <= 0.6 * len(self.cells)


def _is_full(line: Row, lines: list[Row]) -> bool:
    """A row of results, though they may be dashes; not a label that stands between such rows."""
    near = [o for o in lines if abs(o.baseline - line.baseline) < OWN_LINE * line.size]
    if any(len(other.phrases) > len(line.phrases) and other.figures for other in near):
        return False
    count = sum(phrase.is_upright for phrase in line.phrases)
    most = max(len(other.phrases) for other in lines)
    return (bool(line.figures) and (count > 1 or most < 3)) or 2 * count > max(most, 2)


def _stands_alone(line: Row, lines: list[Row]) -> bool:
    others = [other for other in lines if other is not line and other.phrases[0].is_upright]
    is_apart = all(abs(other.baseline - line.baseline) > OWN_LINE * line.size for other in others)
    return is_apart and all(phrase.is_upright for phrase in line.phrases)


def _nearest(phrase: Phrase, rows: list[Row]) -> Row:
    return min(rows, key=lambda row: abs(row.baseline - phrase.baseline))


def _spread_over(group: list[Row], cells: list[Cell], loose: list[Phrase]) -> None:
    """A label stands in the middle of its rows, or else beside the first."""
    heights = [row.baseline for row in group]
    labels = _labels([cell[:] for cell in cells if cell] + [[phrase] for phrase in loose], heights)
    middles = [mean(phrase.baseline for phrase in label) for label in labels]
    pitch = (heights[0] - heights[-1]) / (len(group) - 1) if len(group) > 1 else 1

    def misfit(label: int, run: range) -> float:
        top, bottom = heights[run[0]], heights[run[-1]]
        centred = abs((top + bottom) / 2 - middles[label]) / pitch
        at_the_top = abs(top - middles[label]) / pitch + 0.15
        return 1.5 * min(centred, at_the_top)

    homes = [heights.index(min(heights, key=lambda height: abs(height - m))) for m in middles]
    for cell in cells:
        cell.clear()
    for label, run in zip(labels, spread(homes, [True] * len(group), misfit), strict=True):
        for number in run:
            cells[number] += label


def _labels(lines: list[Cell], heights: list[float]) -> list[Cell]:
    """From the top. A few close lines in the middle of a group are one label."""
    lines.sort(key=lambda line: -line[0].baseline)
    chains = [[line] for line in lines[:1]]
    for upper, line in pairwise(lines):
        if upper[0].baseline - line[0].baseline > WIDEST_LINE_SPACING * line[0].size:
            chains.append([])
        chains[-1].append(line)
    labels = []
    for chain in chains:
        top, bottom = chain[0][0].baseline, chain[-1][0].baseline
        is_inside = top < heights[0] - 1 and bottom > heights[-1] + 1
        if is_inside and len(chain) <= MOST_LINES_OF_A_LABEL:
            labels.append([phrase for line in chain for phrase in line])
        else:
            labels += chain
    return labels
