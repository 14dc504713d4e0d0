"""Comparing the results from papers' tables with labels. docs/training.md gives the rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any, NamedTuple

from pydantic import BaseModel

from extractor.evaluation.labels import Accepted
from extractor.evaluation.scoring import bare, is_one_of

MEASURES = ("precision", "recall", "cells", "metrics", "settings", "sure", "in doubt")
_YEAR = re.compile(r"[\s-]*(?:19|20)\d\d$")
_NUMBER = re.compile(r"\d[\d,]*\.?\d*|\.\d+")

Result = dict[str, Any]  # one of a record's `table_results`


class LabelledColumn(BaseModel):
    benchmark: Accepted
    metric: list[str] = []

    def has_benchmark(self, name: str) -> bool:
        return is_one_of(name, [*self.benchmark, *(_YEAR.sub("", n) for n in self.benchmark)])

    def allows_metric(self, metric: str | None) -> bool:
        """Top-5 is not top-1, and mask AP is not box AP."""
        if not metric or not self.metric:
            return True
        given, accepted = tokens(metric), tokens(" ".join(self.metric))
        numbers = {token for token in given | accepted if token[0].isdigit()}
        for kind in (numbers, {"box", "mask", "error"}):
            if given & kind and accepted & kind and not given & accepted & kind:
                return False
        return bool(given & accepted - numbers) or bare(metric) in map(bare, self.metric)


class LabelledRow(BaseModel, coerce_numbers_to_str=True):
    label: str
    setting: str = ""
    values: list[str | None]


class Block(BaseModel, coerce_numbers_to_str=True):
    table: str
    columns: list[LabelledColumn]
    rows: list[LabelledRow]

    def figures_in(self, row: LabelledRow) -> list[tuple[LabelledColumn, float | None]]:
        pairs = zip(self.columns, row.values, strict=False)
        return [(column, number_in(value)) for column, value in pairs if value is not None]


class LabelledTables(BaseModel, coerce_numbers_to_str=True):
    name: str  # of the PDF, without its ending
    method: list[str] = []
    blocks: list[Block]

    def figures(self) -> Iterator["_Figure"]:
        for block in self.blocks:
            for row in block.rows:
                yield from (_Figure(block, row, *each) for each in block.figures_in(row))


class _Figure(NamedTuple):
    block: Block
    row: LabelledRow
    column: LabelledColumn
    value: float | None

    def bears_out(self, result: Result) -> bool:
        return (
            (self.block.table, self.value) == (result["table"], number_in(result["figure"]))
            and any(map(self.column.has_benchmark, result["benchmarks"][:1]))
            and self.column.allows_metric(result["metric"])
        )

    def is_singled_out_by(self, setting: str | None) -> bool:
        given = tokens(setting or "")

        def fit(row: LabelledRow) -> tuple[int, int]:
            words = tokens(f"{row.label} {row.setting}")
            return len(words & given), -len(words - given)

        return all(fit(self.row) > fit(other) for other in self.block.rows if other is not self.row)


def number_in(text: str) -> float | None:
    match = _NUMBER.search(text)
    return float(match[0].replace(",", "")) if match else None


def tokens(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", text.lower()))


@dataclass
class TableScores:
    """Each is a mean over papers, so that one huge table does not decide it."""

    by_paper: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    misses: list[str] = field(default_factory=list)

    @property
    def means(self) -> dict[str, float]:
        return {name: mean(self.by_paper[name] or [0]) for name in MEASURES}

    def add(self, paper: LabelledTables, results: Sequence[Result], doubted: list[bool]) -> None:
        figures = list(paper.figures())
        borne_out = [[f for f in figures if f.bears_out(result)] for result in results]
        right = [(result, same) for result, same in zip(results, borne_out, strict=True) if same]
        found = {id(figure) for same in borne_out for figure in same}
        benchmarks = {bare(f.column.benchmark[0]) for f in figures}
        reached = {bare(f.column.benchmark[0]) for f in figures if id(f) in found}
        verdicts = {
            "precision": list(map(bool, borne_out)),
            "recall": [id(figure) in found for figure in figures],
            "cells": [name in reached for name in benchmarks],
            "metrics": [bool(result["metric"]) for result, same in right if same[0].column.metric],
            "settings": [
                any(figure.is_singled_out_by(result["setting"]) for figure in same)
                for result, same in right
                if len(same[0].block.rows) > 1
            ],
            "sure": [bool(s) for s, doubt in zip(borne_out, doubted, strict=True) if not doubt],
            "in doubt": doubted,
        }
        for name, truths in verdicts.items():
            self.by_paper[name] += [mean(truths)] if truths else []

        for result in (r for r, same in zip(results, borne_out, strict=True) if not same):
            said = f"{result['figure']} on {result['benchmarks']}, {result['metric']}"
            self.misses.append(f"{paper.name}, table {result['table']}: wrong: {said}")
        for figure in (figure for figure in figures if id(figure) not in found):
            said = f"{figure.value} on {figure.column.benchmark[0]}, {figure.row.label}"
            self.misses.append(f"{paper.name}, table {figure.block.table}: missed: {said}")
