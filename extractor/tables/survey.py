"""Papers with their benchmarks under merged names, and the table of those benchmarks."""

from collections import defaultdict
from dataclasses import dataclass

from extractor.authors import name_of
from extractor.own_results.choice import AN_AVERAGE
from extractor.paper import Cell
from extractor.records.keys import TABLE_RESULTS
from extractor.records.record import Record, UsedBenchmark
from extractor.records.rows import TYPES_OF_ROWS, Row, RowList, list_in, rows_of
from extractor.tables.aliases import Aliases
from extractor.tables.names import BenchmarkNames, look_alikes
from extractor.tables.table import Column, Look, Table
from extractor.tables.wording import Audience, introduced, shortened, title_of

LONGEST_LABEL = 40


@dataclass(eq=False)
class TiedFigure:
    row: Row
    benchmarks: list[str]  # under their merged names
    part: str = ""  # of its one benchmark

    @property
    def benchmarks_in_full(self) -> list[str]:
        return [f"{name} ({self.part})" if self.part else name for name in self.benchmarks]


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
        label = _label(record, names.aliases)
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

    def add(written: str, merged: list[str], role: str = "used") -> list[str]:
        if written == AN_AVERAGE:
            return merged
        for name in merged:
            benchmarks.setdefault(name, UsedBenchmark(name=written, merged_name=name, role=role))
        return merged

    entries, abstract = list_in(record, "benchmarks"), record["abstract"]
    for entry in sorted(entries, key=lambda entry: entry["role"] != "introduced"):
        add(entry["name"], names.of(entry["name"], abstract), entry["role"] or "used")

    figures = []
    for row in rows_of(record, results):
        written = row.values["benchmarks"]
        if row.field == TABLE_RESULTS and len(written) == 1:
            merged, part = names.with_its_part(written[0], abstract)
            figures.append(TiedFigure(row, add(written[0], merged), part))
        else:
            tied = [each for name in written for each in add(name, names.of(name, abstract))]
            figures.append(TiedFigure(row, list(dict.fromkeys(tied))))
    withdrawn = [
        TiedFigure(Row("", TABLE_RESULTS, values), *names.with_its_part(values["benchmarks"][0]))
        for values in record["withdrawn"]
        if values["benchmarks"]
    ]
    return benchmarks, _each_once(figures, withdrawn)


def _each_once(figures: list[TiedFigure], withdrawn: list[TiedFigure]) -> list[TiedFigure]:
    """Of a score that both abstract and table give, the table's shows, as it has a setting.

    But a row that a person has touched always shows. To withdraw the table's is to withdraw both.
    """
    in_tables = [figure for figure in figures if figure.row.field == TABLE_RESULTS]
    repeats = []
    for score in (figure for figure in figures if figure.row.field == "reported_scores"):
        twins = [other for other in in_tables if _is_the_same(score, other)]
        is_repeated = twins or any(_is_the_same(score, other) for other in withdrawn)
        if is_repeated and not score.row.is_touched:
            repeats.append(score)
        elif len(twins) == 1 and not twins[0].row.is_touched:
            repeats += twins
    return [figure for figure in figures if figure not in repeats] if repeats else figures


def _is_the_same(score: TiedFigure, in_a_table: TiedFigure) -> bool:
    names = {*in_a_table.benchmarks, *in_a_table.benchmarks_in_full}
    is_on_it = not score.benchmarks or not names.isdisjoint(score.benchmarks)
    return score.row.values["value"] == in_a_table.row.values["value"] and is_on_it


def _label(record: Record, aliases: Aliases) -> str:
    """Its method, else the benchmark that it introduces, else its authors, title or id."""
    if method := (record["fields"] or {}).get("method_name"):
        return aliases.shown("methods", method)
    if benchmarks := introduced(record):
        return benchmarks[0]
    if record["authors"]:
        first, *others = (name_of(author).surname for author in record["authors"])
        return f"{first} et al." if len(others) > 1 else " and ".join([first, *others])
    if record["title"]:
        return f"“{shortened(title_of(record), LONGEST_LABEL)}”"
    return f"Paper {record['id']}"


def by_benchmark(papers: list[SurveyedPaper]) -> dict[str, list[SurveyedPaper]]:
    users = defaultdict(list)
    for paper in papers:
        for name in paper.benchmarks:
            users[name].append(paper)
    return users


def benchmarks_table(papers: list[SurveyedPaper]) -> Table:
    users = by_benchmark(papers)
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
