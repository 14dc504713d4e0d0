"""Putting a paper's tables to a language model, and checking its answer against them."""

import re
from dataclasses import dataclass, field
from typing import Any

from extractor.grid import PaperTables, figure_in, words_of
from extractor.grounding.names import NameFinder
from extractor.own_results.choice import AN_AVERAGE, Choice
from extractor.own_results.vocabulary import CITATION, OURS
from extractor.schema.own_results import Measure, OwnLine, OwnResults

LONGEST_CITING = 800  # characters
_ADDRESS = re.compile(r"([GRC]) ?([1-9]\d{0,3})")


def question_about(title: str, abstract: str, tables: PaperTables) -> str:
    parts = [f"Title: {title}", f"Abstract: {abstract}"]
    if tables.datasets:
        parts.append(f"Names that its text often has after 'on': {', '.join(tables.datasets)}")
    for number, grid in enumerate(tables.grids, start=1):
        if grid.cells:
            lines = [f"G{number} is Table {grid.number}: {grid.caption}"]
            lines.append(f"Cited in {grid.section or 'the text'}: {grid.citing[:LONGEST_CITING]}")
            lines.append(" | ".join(["", *(f"C{n + 1}" for n in range(len(grid.cells[0])))]))
            lines += [" | ".join([f"R{n + 1}", *row]) for n, row in enumerate(grid.cells)]
            parts.append("\n".join(lines))
    return "\n\n".join(parts)


@dataclass
class CheckedAnswer:
    """`question` is the text that the model saw. A name that is not in it is dropped."""

    tables: PaperTables
    question: str
    choices: dict[tuple[int, int, int], Choice] = field(default_factory=dict)  # by their cell
    dropped: dict[str, str] = field(default_factory=dict)  # each with why

    def __post_init__(self) -> None:
        self._names = NameFinder(self.question)
        self._words = set(words_of(self.question.lower()))

    def take(self, answer: dict[str, Any]) -> None:
        for entry in OwnResults.model_validate(answer).own_results:
            number = _number_in(entry.grid, "G", len(self.tables.grids))
            if number is None:
                self.dropped[entry.grid] = "no such table"
                continue
            for line in entry.own:
                for measure in entry.measures:
                    self._take_cell(number, line, measure)

    def _take_cell(self, number: int, line: OwnLine, measure: Measure) -> None:
        grid = self.tables.grids[number]
        is_turned = line.address.upper().startswith("C")
        of_row, of_column = (measure, line) if is_turned else (line, measure)
        row = _number_in(of_row.address, "R", len(grid.cells))
        column = _number_in(of_column.address, "C", len(grid.column_edges) - 1)
        if row is None or column is None or row < grid.header_rows:
            where = f"{line.address} {measure.address} of Table {grid.number}"
            self.dropped[where] = "no such cell among its results"
            return
        if not figure_in(grid.cells[row][column]):  # such as a dash
            return

        header = " ".join(dict.fromkeys(cells[column] for cells in grid.cells[: grid.header_rows]))
        stub = " ".join(cell for cell in grid.cells[row][:column] if not figure_in(cell))
        method_label, measure_label = (header, stub) if is_turned else (stub, header)
        benchmark, doubt = measure.benchmark, ""
        if benchmark != AN_AVERAGE and not self._names.find(benchmark):
            self.dropped[benchmark] = "not in the paper's tables or the text around them"
            doubt = f"'{benchmark}' is not in the paper; which benchmark is it on?"
            benchmark = measure_label.strip()
        elif CITATION.search(method_label) and not OURS.search(method_label):
            doubt = "its row cites another paper; is it this paper's own method?"
        setting = ", ".join(filter(None, map(self._in_its_words, [line.setting, measure.setting])))
        metric = self._with_its_numbers(measure.metric)
        self.choices[number, row, column] = Choice(
            number, row, column, benchmark, metric, setting, doubt
        )

    def _in_its_words(self, setting: str | None) -> str:
        return self._kept(setting, words_of((setting or "").lower()))

    def _with_its_numbers(self, metric: str | None) -> str:
        """A metric may be spelled out, as "accuracy" for "Acc." is."""
        return self._kept(metric, re.findall(r"\d+", metric or ""))

    def _kept(self, text: str | None, needed: list[str]) -> str:
        if text and not all(any(part in word for word in self._words) for part in needed):
            self.dropped[text] = "not in the paper's tables or the text around them"
            return ""
        return text or ""


def _number_in(address: str, letter: str, count: int) -> int | None:
    """From 0."""
    match = _ADDRESS.fullmatch(address.upper())
    return int(match[2]) - 1 if match and match[1] == letter and int(match[2]) <= count else None
