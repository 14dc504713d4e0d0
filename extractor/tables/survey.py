"""The tables that compare papers: benchmarks and the matrix. Built-in fields only."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import cast

from extractor.grounding.sentences import without_lead_in
from extractor.paper import Cell
from extractor.records.record import Record, ReportedFigure
from extractor.records.rows import FIGURE_TYPES, Row, RowList, rows_of
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames, look_alikes
from extractor.tables.table import Column, Look, RowId, Table
from extractor.tables.wording import figure_with_metric, introduced, shortened, title_of

MATRIX_COLUMNS = 20
FEWEST_MATRIX_COLUMNS = 8
LONGEST_LABEL = 70
TICK = "✓"


@dataclass
class TiedFigure:
    row: Row
    benchmarks: list[str]  # under their merged names

    @property
    def figure(self) -> ReportedFigure:
        return cast(ReportedFigure, self.row.item)


@dataclass
class SurveyedPaper:
    record: Record
    label: str
    roles: dict[str, str]  # by benchmark
    figures: list[TiedFigure]

    @property
    def reports_findings(self) -> bool:
        """Whether its figures may be about other people's models."""
        return (self.record["fields"] or {}).get("kind") in ("benchmark", "analysis")


def survey(records: list[Record], results: RowList, aliases: Aliases) -> list[SurveyedPaper]:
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
        for row in rows_of(record, results):
            tied = list(dict.fromkeys(names.of(name, abstract) for name in row.item["benchmarks"]))
            if "benchmarks" in record["corrected"] and "benchmarks" not in row.edited:
                tied = [name for name in tied if name in roles]  # the user's list beats the model
            figures.append(TiedFigure(row, tied))
        roles |= {name: "used" for f in figures for name in f.benchmarks if name not in roles}
        papers.append(SurveyedPaper(record, _label(record, aliases), roles, figures))
    return papers


def _label(record: Record, aliases: Aliases) -> str:
    """Its method, else the benchmark that it introduces, else the start of its title."""
    if method := (record["fields"] or {})["method_name"]:
        return aliases.shown("methods", str(method))
    if benchmarks := introduced(record):
        return benchmarks[0]
    title = title_of(record) if record["title"] else without_lead_in(title_of(record))
    return shortened(title, LONGEST_LABEL)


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
    brief = [
        Column("benchmark", "Benchmark"),
        Column("papers", "Papers"),
        Column("introduced_by", "Introduced by"),
        Column("used_by", "Used by", widest=70),
    ]
    others = [Column("similar", "Similar names"), Column("ids", "IDs", look=Look.ONE_LINE)]
    return Table("benchmarks", brief + others, rows, brief=tuple(column.key for column in brief))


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
    brief = [Column("label", "Method")] + [
        Column(f"benchmark.{name}", f"{name} (benchmark)" if name in ("Method", "ID") else name)
        for name in chosen
    ]
    note = (
        f"Shows {len(rows):,} of {total:,} papers: those on the {len(chosen)} most used of "
        f"{len(counts):,} benchmarks. {TICK} means evaluated, with no figure tied to it."
    )
    columns = [*brief, Column("id", "ID", look=Look.CODE)]
    ids = [RowId(str(row[-1])) for row in rows]
    return Table("matrix", columns, rows, ids, note, tuple(column.key for column in brief))


def _marked(paper: SurveyedPaper) -> str:
    shown = {"method_name", "benchmarks", *FIGURE_TYPES}
    return paper.label + (" (edited)" if shown & set(paper.record["corrected"]) else "")


def _matrix_cell(paper: SurveyedPaper, name: str) -> str | None:
    prefix = "finding: " if paper.reports_findings else ""
    texts = [prefix + figure_with_metric(f.figure) for f in paper.figures if name in f.benchmarks]
    if paper.roles.get(name) == "introduced":
        texts.insert(0, "introduced")
    return "\n".join(texts) or (TICK if name in paper.roles else None)
