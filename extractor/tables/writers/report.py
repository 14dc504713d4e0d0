"""report.html: one file, with its data inside. Its script is in page/, a file for each view."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

from extractor.grid import Grid
from extractor.grounding.sentences import sentence_around
from extractor.markup import PlainText
from extractor.records.keys import EXTRA, FIELD, PAPERS, RESULTS, TYPE
from extractor.records.record import Record
from extractor.records.rows import FIGURE_TYPES, Row
from extractor.tables.catalogue import Tables
from extractor.tables.leaderboard import NOTE, heading_of, most_shared_first
from extractor.tables.matrix import LEGEND, MatrixColumn
from extractor.tables.papers import ABSTRACT
from extractor.tables.scores import Score, grouped, lines_of, make_comparable, scores_of
from extractor.tables.survey import SurveyedPaper, by_benchmark
from extractor.tables.table import Table
from extractor.tables.wording import Audience, bounded_figure, source_of, title_of
from extractor.tables.writers.pages import FOLDER, about, cell_shown, grid_shown, page_html, pieces

Json = dict[str, Any]

_FILTERED_BY = (FIELD + "kind", FIELD + "task", "year", "venue", "collection", "status")
# With what stands in for each where its column is hidden.
_ALSO_IN_A_PAPERS_VIEW: Json = {
    "title": "",
    "authors": [],
    "year": None,
    "venue": "",
    "dropped": [],
}
_IN_FRONT = ("label", "figure", "source")  # the page makes these columns of results itself


@dataclass
class Report:
    tables: Tables
    hidden: Mapping[str, list[str]]  # the keys of the columns to leave out, by table
    grids_of: Callable[[str], list[Grid]]  # by a paper's id

    def html(self) -> str:
        papers = self._without_hidden(self.tables.get(PAPERS))
        data: Json = {"columns": self._paper_columns(papers), "figures": [], "benchmarks": []}
        data["caveat"] = self.tables.caveat
        rows = zip(self.tables.records, papers.rows, strict=True)
        data["papers"] = [self._paper(record) | {"cells": cells} for record, cells in rows]
        if self.tables.schema.has_paper_fields:
            data |= self._figures() | {"benchmarks": self._benchmarks()}
            data["notes"] = {"leaderboard": NOTE, "matrix": LEGEND}
        return page_html(FOLDER / "report.html", data)

    def _without_hidden(self, table: Table) -> Table:
        hidden = {ABSTRACT.key, *self.hidden.get(table.name, [])}
        return table.only([column.key for column in table.columns if column.key not in hidden])

    def _paper_columns(self, papers: Table) -> list[Json]:
        columns = []
        for column in papers.columns:
            is_own = column.key.startswith(EXTRA)
            is_own |= self.tables.paper_columns.is_added_by_the_schema(column)
            is_main = column.key in papers.brief and column.key not in ("status", "edited")
            is_a_filter = is_own or bool(column.choices) or column.key in _FILTERED_BY
            shown = {"isListed": is_main or is_own or column.key == "year", "isFilter": is_a_filter}
            columns.append({"key": column.key, "header": column.header} | shown)
        return columns

    @cached_property
    def _surveyed(self) -> dict[str, SurveyedPaper]:
        return {paper.record["id"]: paper for paper in self.tables.surveyed}

    @property
    def _shows_settings(self) -> bool:
        return FIELD + "setting" not in self.hidden.get(RESULTS, [])

    def _paper(self, record: Record) -> Json:
        hidden = [key for key in self.hidden.get(PAPERS, []) if key in _ALSO_IN_A_PAPERS_VIEW]
        record = cast(Record, record | {key: _ALSO_IN_A_PAPERS_VIEW[key] for key in hidden})
        surveyed, rows = self._surveyed.get(record["id"]), record["rows"]
        cells = [figure.row.cell for figure in surveyed.figures] if surveyed else []
        numbers = {cell["grid"] for cell in cells if cell}
        grids = enumerate(self.grids_of(record["id"]) if numbers else [], start=1)
        is_labelled = FIELD + "method_name" not in self.hidden.get(PAPERS, [])
        return {
            "id": record["id"],
            "title": title_of(record),
            "label": surveyed.label if surveyed and is_labelled else "",
            "about": about(record),
            "status": record["status"].replace("_", " "),
            "isNew": record["new"],
            "pieces": pieces(record, without_markup=True),
            "doubts": {
                FIELD + path.partition(".")[0]: why for path, why in record["doubts"].items()
            },
            "edited": record["corrected"],
            "dropped": record["dropped"],
            "grids": {number: grid_shown(grid) for number, grid in grids if number in numbers},
            # For each line in the cells of gains and scores.
            "figureIds": {
                FIELD + name: [row["id"] for path, row in rows.items() if path.startswith(name)]
                for name in FIGURE_TYPES
            },
        }

    def _figures(self) -> Json:
        results = self._without_hidden(self.tables.get(RESULTS))
        keys = [
            column.key
            for column in results.columns
            if column.key.startswith(EXTRA) or column.key in results.brief
            if column.key not in (*_IN_FRONT, "edited") and any(results.cells(column.key))
        ]
        results = results.only(keys)
        tied = {f.row.id: (paper, f) for paper in self.tables.surveyed for f in paper.figures}
        figures: list[Json] = []
        for name, cells in zip(results.ids, results.rows, strict=True):
            paper, figure = tied[name.row]
            shown = {"id": name.row, "paper": name.paper, "cells": cells, "on": figure.benchmarks}
            figures.append(shown | _figure(paper.record, figure.row))
        users = Counter(name for paper in self.tables.surveyed for name in paper.benchmarks)
        figures.sort(key=lambda figure: -max((users[name] for name in figure["on"]), default=0))
        columns = [
            {"key": c.key, "header": c.header, "isFilter": c.key.startswith((EXTRA, TYPE))}
            for c in results.columns
        ]
        return {"figures": figures, "figureColumns": columns}

    def _benchmarks(self) -> list[Json]:
        papers, aliases = self.tables.surveyed, self.tables.aliases
        scores = [score for paper in papers for score in scores_of(paper, aliases)]
        make_comparable(scores)
        lines: dict[str, list[list[Score]]] = defaultdict(list)
        for line in lines_of(scores):
            for on_one in grouped(line.values(), lambda score: score.measure.benchmark):
                lines[on_one[0].measure.benchmark].append(on_one)
        spellings = self.tables.benchmark_names.known_spellings()
        return [
            self._benchmark(name, on_it, spellings[name]) | self._leaderboard(lines[name])
            for name, on_it in by_benchmark(papers).items()
        ]

    def _benchmark(self, name: str, papers: list[SurveyedPaper], spellings: set[str]) -> Json:
        column = MatrixColumn(
            name, papers, Audience.READERS, self.tables.aliases, self._shows_settings
        )
        users = [
            {
                "paper": paper.record["id"],
                "hasIntroduced": paper.benchmarks[name]["role"] == "introduced",
                "text": column.cell(paper),
                "figure": next(
                    (f.row.id for f in column.figures.get(paper.record["id"], [])), None
                ),
            }
            for paper in papers
        ]
        return {"name": name, "spellings": sorted(spellings - {name}), "users": users}

    def _leaderboard(self, lines: list[list[Score]]) -> Json:
        columns = grouped((score for line in lines for score in line), lambda score: score.measure)
        columns = most_shared_first(columns)
        places = {column[0].measure: place for place, column in enumerate(columns)}
        return {
            "metrics": [
                {
                    "name": " ".join(filter(None, [own[0].measure.part, heading_of(own)[1]])),
                    "isLowerBetter": own[0].metric.is_lower_better,
                }
                for own in columns
            ],
            "lines": [
                {
                    "paper": line[0].paper,
                    "setting": line[0].setting if self._shows_settings else "",
                    "scores": {places[s.measure]: [str(s.number), s.row.id] for s in line},
                }
                for line in lines
            ],
        }


def _figure(record: Record, row: Row) -> Json:
    """With its evidence: a cell, or its sentence in three pieces."""
    shown: Json = {"text": bounded_figure(row.values), "source": source_of(row)}
    if row.cell:
        shown["cell"] = cell_shown(row)
    elif row.at is not None and (sentence := sentence_around(record["abstract"], row.at)):
        span = row.evidence.get("figure")
        start, end = span if isinstance(span, list) else (row.at, row.at)
        cuts = pairwise([sentence[0], start, end, sentence[1]])
        shown["sentence"] = [PlainText(record["abstract"][a:b]).text for a, b in cuts]
    marks = {"doubt": row.doubt, "isEdited": bool(row.edited)}
    return shown | {name: mark for name, mark in marks.items() if mark}
