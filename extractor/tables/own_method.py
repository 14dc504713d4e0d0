"""ours.csv: the scores of the user's own method, which has no paper yet."""

import csv
from collections.abc import Iterator

from extractor.errors import ExtractorError
from extractor.grid import figure_in
from extractor.markup import Verbatim
from extractor.records.rows import Row
from extractor.tables.amounts import parse_value
from extractor.tables.names import BenchmarkNames
from extractor.tables.scores import Score, scores_in
from extractor.tables.survey import TiedFigure

FILE = "ours.csv"
HEADERS = ("Method", "Setting", "Benchmark", "Metric", "Value")

OwnFigure = dict[str, str]  # by header


def read_own_figures(text: str) -> list[OwnFigure]:
    if not text.strip():
        return []
    lines = text.split("\n")
    rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
    headers = [header.strip().capitalize() for header in next(rows)]
    figures = []
    for cells in filter(any, rows):
        figure = dict.fromkeys(HEADERS, "") | dict(
            zip(headers, map(str.strip, cells), strict=False)
        )
        if "Value" in headers and not figure["Value"]:  # not measured yet
            continue
        figure["Value"] = figure_in(figure["Value"]) or figure["Value"]  # without its spread
        try:
            _check(figure, has_cells_to_spare=any(cells[len(headers) :]))
        except ValueError as advice:
            raise ExtractorError(f"{FILE}, line {rows.line_num}: {advice}.") from None
        figures.append(figure)
    return figures


def _check(figure: OwnFigure, has_cells_to_spare: bool) -> None:
    if has_cells_to_spare:
        raise ValueError("it has more cells than the header; put a text with a comma in quotes")
    if not (figure["Method"] and figure["Benchmark"] and figure["Value"]):
        raise ValueError(
            f"fill in Method, Benchmark and Value, under the header {','.join(HEADERS)}"
        )
    if parse_value(figure["Value"]).keys() & {"high", "bound"}:
        raise ValueError("type one number under Value")


def own_scores(figures: list[OwnFigure], names: BenchmarkNames) -> Iterator[Score]:
    for number, figure in enumerate(figures):
        parts = parse_value(figure["Value"])
        values = {"unit": "other", **parts, "figure": figure["Value"].replace(",", ".")}
        values |= {"metric": Verbatim(figure["Metric"]), "setting": Verbatim(figure["Setting"])}
        benchmarks, part = names.with_its_part(figure["Benchmark"])
        tied = TiedFigure(Row(f"ours{number}", "reported_scores", values), benchmarks, part)
        yield from scores_in(tied, "", figure["Method"], names.aliases)
