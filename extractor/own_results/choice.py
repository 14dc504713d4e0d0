"""A cell that holds one of a paper's own results, whoever chose it."""

from typing import NamedTuple

AN_AVERAGE = "Average"  # in place of a benchmark: of several that are no suite


class Choice(NamedTuple):
    """It has no number, which is always copied from the cell."""

    grid: int  # its place among the paper's grids
    row: int
    column: int
    benchmark: str
    metric: str
    setting: str
    doubt: str
    chance: float = 1  # that it is right, where code chose it
