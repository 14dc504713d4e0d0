"""The tables that compare papers: results, benchmarks and the matrix. Built-in schema only."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from extractor.grounding.sentences import sentence_at, without_lead_in
from extractor.markup import plain
from extractor.paper import Cell
from extractor.records.record import Record
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames, look_alikes
from extractor.tables.table import Table
from extractor.tables.wording import (
    BOUNDS,
    bounded_figure,
    figure_with_metric,
    introduced,
    shortened,
    title_of,
)

MATRIX_COLUMNS = 20
FEWEST_MATRIX_COLUMNS = 8
TICK = "✓"
_FIGURE_TYPES = {"reported_gains": "gain", "reported_scores": "score"}


@dataclass
class _Figure:
    field: str
    index: int
    data: dict[str, Any]
    benchmarks: list[str]


@dataclass
class SurveyedPaper:
    record: Record
    label: str
    roles: dict[str, str]  # by benchmark
    figures: list[_Figure]

    @property
    def reports_findings(self) -> bool:
        """Whether its figures may be about other people's models."""
        return (self.record["fields"] or {}).get("kind") in ("benchmark", "analysis")


def survey(records: list[Record], aliases: Aliases) -> list[SurveyedPaper]:
    names = BenchmarkNames(records, aliases)
    papers = []
    for record in records:
        if not (fields := record["fields"]):
            continue
        abstract = record["abstract"]
        roles: dict[str, str] = {}
        for entry in sorted(fields["benchmarks"], key=lambda entry: entry["role"] != "introduced"):
            roles.setdefault(names.of(entry["name"], abstract), entry["role"] or "used")
        figures = []
        for field in _FIGURE_TYPES:
            for index, data in enumerate(fields[field]):
                tied = list(dict.fromkeys(names.of(name, abstract) for name in data["benchmarks"]))
                if "benchmarks" in record["corrected"]:  # the user's list has the last word
                    tied = [name for name in tied if name in roles]
                roles |= {name: "used" for name in tied if name not in roles}
                figures.append(_Figure(field, index, data, tied))
        method = fields["method_name"] and aliases.shown("methods", fields["method_name"])
        title = title_of(record) if record["title"] else without_lead_in(title_of(record))
        label = method or next(iter(introduced(record)), "") or shortened(title, 70)
        papers.append(SurveyedPaper(record, label, roles, figures))
    return papers


def results_table(papers: list[SurveyedPaper]) -> Table:
    columns = ["Benchmark", "Method", "Type", "Figure", "Direction", "Metric", "Baseline", "Value"]
    columns += ["High", "Unit", "Bound", "Sentence", "ID", "Edited"]
    rows = [row for paper in papers for row in _result_rows(paper)]
    rows.sort(key=lambda row: (row[0] is None, str(row[0]).casefold()))
    note = (
        "A gain is a difference or ratio; a score is a level. A finding may be about other models."
    )
    return Table("results", columns, rows, note, (*columns[:7], "Edited"))


def _result_rows(paper: SurveyedPaper) -> Iterator[list[Cell]]:
    record = paper.record
    for figure in paper.figures:
        data = figure.data
        span = record["evidence"].get(f"{figure.field}.{figure.index}.figure")
        edited = {figure.field, "method_name", "benchmarks"} & set(record["corrected"])
        yield [
            "; ".join(figure.benchmarks) or None,
            paper.label,
            _FIGURE_TYPES[figure.field] + (" (finding)" if paper.reports_findings else ""),
            bounded_figure(data),
            data.get("direction"),
            data["metric"] and plain(data["metric"]),
            data.get("baseline") and plain(data["baseline"]),
            data["value"],
            data["high"],
            data["unit"],
            BOUNDS.get(data["bound"], data["bound"]),
            plain(sentence_at(record["abstract"], span[0])) if span else None,
            record["id"],
            "yes" if edited else None,
        ]


def benchmarks_table(papers: list[SurveyedPaper]) -> Table:
    users: dict[str, list[SurveyedPaper]] = defaultdict(list)
    for paper in papers:
        for name in paper.roles:
            users[name].append(paper)
    names = sorted(users, key=lambda name: (-len(users[name]), name.casefold()))
    similar = look_alikes(names)

    def listed(name: str, role: str) -> str | None:
        return "; ".join(_marked(p) for p in users[name] if p.roles[name] == role) or None

    rows: list[list[Cell]] = [
        [
            name,
            len(users[name]),
            listed(name, "introduced"),
            listed(name, "used"),
            "; ".join(similar[name]) or None,
            "; ".join(paper.record["id"] for paper in users[name]),
        ]
        for name in names
    ]
    columns = ["Benchmark", "Papers", "Introduced by", "Used by", "Similar names", "IDs"]
    return Table("benchmarks", columns, rows, "", tuple(columns[:4]))


def matrix_table(papers: list[SurveyedPaper], total: int) -> Table:
    counts = Counter(name for paper in papers for name in paper.roles)
    tied = Counter(name for paper in papers for f in paper.figures for name in f.benchmarks)
    ranked = sorted(counts, key=lambda name: (-counts[name], -tied[name], name.casefold()))
    shared = sum(count > 1 for count in counts.values())
    chosen = ranked[: min(MATRIX_COLUMNS, max(shared, FEWEST_MATRIX_COLUMNS))]
    rows: list[list[Cell]] = [
        [_marked(paper), *(_matrix_cell(paper, name) for name in chosen), paper.record["id"]]
        for paper in papers
        if not paper.roles.keys().isdisjoint(chosen)
    ]
    rows.sort(key=lambda row: [cell is None for cell in row])
    headers = [f"{name} (benchmark)" if name in ("Method", "ID") else name for name in chosen]
    note = (
        f"Shows {len(rows):,} of {total:,} papers: those on the {len(chosen)} most used of "
        f"{len(counts):,} benchmarks. {TICK} means evaluated, with no figure tied to it."
    )
    return Table("matrix", ["Method", *headers, "ID"], rows, note, ("Method", *headers))


def _marked(paper: SurveyedPaper) -> str:
    shown = {"method_name", "benchmarks", *_FIGURE_TYPES}
    return paper.label + (" (edited)" if shown & set(paper.record["corrected"]) else "")


def _matrix_cell(paper: SurveyedPaper, name: str) -> str | None:
    prefix = "finding: " if paper.reports_findings else ""
    texts = [prefix + figure_with_metric(f.data) for f in paper.figures if name in f.benchmarks]
    if paper.roles.get(name) == "introduced":
        texts.insert(0, "introduced")
    return "\n".join(texts) or (TICK if name in paper.roles else None)
