"""Papers with their benchmarks under merged names, and the table of those benchmarks."""

from collections import defaultdict
from dataclasses import dataclass

from extractor.grounding.sentences import without_lead_in
from extractor.own_results.choice import AN_AVERAGE
from extractor.paper import Cell
from extractor.records.citations import surname
from extractor.records.keys import TABLE_RESULTS
from extractor.records.record import Record, UsedBenchmark
from extractor.records.rows import TYPES_OF_ROWS, Row, RowList, list_in, rows_of
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames, look_alikes
from extractor.tables.table import Column, Look, Table
from extractor.tables.wording import Audience, introduced, shortened, title_of

LONGEST_LABEL, LONGEST_PRINTED_LABEL = 70, 40


@dataclass(eq=False)
class TiedFigure:
    row: Row
    benchmarks: list[str]  # under their merged names


@dataclass
class SurveyedPaper:
    record: Record
    label: str
    mark: str  # follows the label where no column says that it was edited
    benchmarks: dict[str, UsedBenchmark]  # by merged name
    figures: list[TiedFigure]


def reports_findings(record: Record) -> bool:
    """Whether its figures may be about other people's models."""
    return (record["fields"] or {}).get("kind") in ("benchmark", "analysis")


def survey(
    records: list[Record], results: RowList, names: BenchmarkNames, audience: Audience
) -> list[SurveyedPaper]:
    papers = []
    for record in records:
        if not (record["fields"] or record[TABLE_RESULTS]):
            continue
        benchmarks, figures = _merged(record, results, names)
        label = _label(record, names.aliases, audience)
        is_edited = not {"method_name", "benchmarks", *TYPES_OF_ROWS}.isdisjoint(
            record["corrected"]
        )
        mark = " (edited)" if is_edited and audience is Audience.AUTHORS else ""
        papers.append(SurveyedPaper(record, label, mark, benchmarks, figures))
    return papers


def _merged(
    record: Record, results: RowList, names: BenchmarkNames
) -> tuple[dict[str, UsedBenchmark], list[TiedFigure]]:
    """The benchmarks that a paper lists, then those that only its figures name."""
    benchmarks: dict[str, UsedBenchmark] = {}

    def add(written: str, role: str) -> list[str]:
        merged = names.of(written, record["abstract"])
        for name in merged if written != AN_AVERAGE else ():
            benchmarks.setdefault(name, UsedBenchmark(name=written, merged_name=name, role=role))
        return merged

    entries = list_in(record, "benchmarks")
    for entry in sorted(entries, key=lambda entry: entry["role"] != "introduced"):
        add(entry["name"], entry["role"] or "used")

    figures = []
    for row in rows_of(record, results):
        tied = [merged for name in row.values["benchmarks"] for merged in add(name, "used")]
        figures.append(TiedFigure(row, list(dict.fromkeys(tied))))
    return benchmarks, _each_once(figures)


def _each_once(figures: list[TiedFigure]) -> list[TiedFigure]:
    """Of a score that both abstract and table give, the table's shows, as it has a setting.

    But a row that a person has touched always shows.
    """
    in_tables = [figure for figure in figures if figure.row.field == TABLE_RESULTS]
    repeats = []
    for score in (figure for figure in figures if figure.row.field == "reported_scores"):
        twins = [other for other in in_tables if _is_the_same(score, other)]
        if twins and not score.row.is_touched:
            repeats.append(score)
        elif len(twins) == 1 and not twins[0].row.is_touched:
            repeats += twins
    return [figure for figure in figures if figure not in repeats] if repeats else figures


def _is_the_same(score: TiedFigure, in_a_table: TiedFigure) -> bool:
    """The table's benchmark may name a part too: "COCO (test-dev)"."""
    names = {name.partition(" (")[0] for name in in_a_table.benchmarks} | {*in_a_table.benchmarks}
    is_on_it = not score.benchmarks or not names.isdisjoint(score.benchmarks)
    return score.row.values["value"] == in_a_table.row.values["value"] and is_on_it


def _label(record: Record, aliases: Aliases, audience: Audience) -> str:
    """Its method, else the benchmark that it introduces, else its authors or title."""
    if method := (record["fields"] or {}).get("method_name"):
        return aliases.shown("methods", method)
    if benchmarks := introduced(record):
        return benchmarks[0]
    if audience is Audience.PRINT and record["authors"]:
        first, *others = map(surname, record["authors"])
        return f"{first} et al." if len(others) > 1 else " and ".join([first, *others])
    title = title_of(record) if record["title"] else without_lead_in(title_of(record))
    return shortened(title, LONGEST_PRINTED_LABEL if audience is Audience.PRINT else LONGEST_LABEL)


def benchmarks_table(papers: list[SurveyedPaper]) -> Table:
    users: dict[str, list[SurveyedPaper]] = defaultdict(list)
    for paper in papers:
        for name in paper.benchmarks:
            users[name].append(paper)
    names = sorted(users, key=lambda name: (-len(users[name]), name.casefold()))
    similar = look_alikes(names)

    def listed(name: str, role: str) -> str | None:
        in_role = [paper for paper in users[name] if paper.benchmarks[name]["role"] == role]
        return "; ".join(paper.label + paper.mark for paper in in_role) or None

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
