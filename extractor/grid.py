"""A table from a paper's PDF, as text in rows and columns."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

Box = tuple[float, float, float, float]  # left, bottom, right and top, in points
MARGIN, SIDE_MARGIN = 4, 14  # a header can be wider than its column

_NUMBER = r"[-−]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:e[-−]?\d{1,2})?"
_MARKS = r"[*∗⋆†‡§¶↑↓▲▼△♢♦♣♠♡]*"
# What may follow the number is its spread, and its difference from another row.
_FIGURE = re.compile(
    rf"{_MARKS} ?(?P<number>{_NUMBER}) ?(?P<percent>%?) ?{_MARKS}"
    rf"(?: ?(?:±|\+/[-−]|[↑↓▲▼]|[ ^][-+−]|\^)[\d .%↑↓]+)?(?: ?[(\[].{{1,24}}[)\]])? ?{_MARKS}"
)


def figure_in(cell: str) -> str:
    """The number that a cell reports, with its digits as printed; empty for any other text."""
    match = _FIGURE.fullmatch(cell)
    return match["number"].replace("−", "-") + match["percent"] if match else ""


def value_of(figure: str) -> float:
    return float(figure.removesuffix("%").replace(",", ""))


@dataclass(slots=True)
class Grid:
    """A label that spans several cells is in each of them.

    A table that starts again under a new header, or has parts side by side, is several grids.
    """

    number: str  # as printed: "2", "IV"
    page: int  # of the file, from 1
    caption: str
    cells: list[list[str]] = field(default_factory=list)  # empty if it could not be read
    header_rows: int = 0
    headings: list[int] = field(default_factory=list)  # rows that only name the rows below them
    ruled: list[int] = field(default_factory=list)  # rows that have a line above them
    bold: list[tuple[int, int]] = field(default_factory=list)
    column_edges: list[float] = field(default_factory=list)
    row_edges: list[float] = field(default_factory=list)  # from the top
    turn: int = 0  # degrees by which the page is turned clockwise, for the edges to apply
    section: str = ""  # the headings under which it is first cited
    citing: str = ""  # the passages that refer to it

    @property
    def box(self) -> Box:
        """With a little room around it."""
        left, right = self.column_edges[0] - SIDE_MARGIN, self.column_edges[-1] + SIDE_MARGIN
        return left, self.row_edges[-1] - MARGIN, right, self.row_edges[0] + MARGIN


class Usage(NamedTuple):
    """How often the running text of a paper has a term, in all and in each of these ways."""

    times: int = 0
    in_lower_case: int = 0
    cited: int = 0  # before a reference
    proposed: int = 0  # after "we propose" or "called"
    ours: int = 0  # after "our"
    winning: int = 0  # before "outperforms" or "achieves"
    beaten: int = 0  # after "outperforms" or "compared with"
    as_data: int = 0  # after "on", or before "dataset"
    concluding: int = 0


@dataclass(slots=True)
class PaperTables:
    """All that is kept of a PDF's main text: its tables, and what helps to read them."""

    grids: list[Grid] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)  # of the terms in tables and captions
    datasets: list[str] = field(default_factory=list)  # what it is evaluated "on", commonest first
    problem: str = ""  # why its tables could not be read


WORD = re.compile(r"[^\W_]+(?:[+#]+(?!\w))?")  # QuIP# is another method than QuIP
LONGEST_TERM = 3  # words


def words_of(text: str) -> list[str]:
    return WORD.findall(text)


def terms_in(text: str) -> list[str]:
    """Each run of a few words, in lower case: "Swin-T" has "swin", "t" and "swin t"."""
    words = words_of(text.lower())
    return [
        " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST_TERM, len(words)) + 1)
    ]
