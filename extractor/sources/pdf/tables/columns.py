"""A table's columns, from where the cells of its body overlap."""

from collections.abc import Iterable
from dataclasses import dataclass

from extractor.sources.pdf.tables.phrases import Phrase


@dataclass
class Column:
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlaps(self, phrase: Phrase) -> bool:
        return phrase.left < self.right and self.left < phrase.right

    def distance_to(self, phrase: Phrase) -> float:
        return max(self.left - phrase.middle, phrase.middle - self.right)


def columns_of(cells: Iterable[Phrase]) -> list[Column]:
    """A cell that spans two columns joins them only if it comes before their own cells."""
    columns: list[Column] = []
    for cell in cells:
        under = [column for column in columns if column.overlaps(cell)]
        if not under:
            columns.append(Column(cell.left, cell.right))
        elif len(under) == 1:
            under[0].left = min(under[0].left, cell.left)
            under[0].right = max(under[0].right, cell.right)
    return sorted(columns, key=lambda column: column.left)


def first_column_of(cell: Phrase, columns: list[Column]) -> int:
    return next(number for number, column in enumerate(columns) if column.overlaps(cell))
