"""The matrix: who reports on what, with a row for each paper and a column for each benchmark."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from extractor.markup import plain
from extractor.records.rows import TYPES_OF_ROWS
from extractor.tables.aliases import Aliases
from extractor.tables.leaderboard import MOST_COLUMNS_IN_A_DOCUMENT
from extractor.tables.metrics import Metric, metric_called, usual_name
from extractor.tables.survey import SurveyedPaper, TiedFigure, reports_findings
from extractor.tables.table import Column, Look, Number, RowId, Table, rows_for
from extractor.tables.wording import Audience, figure_in_print, figure_with_metric

BENCHMARK = "benchmark."  # a column's key is this and the merged name
MOST_COLUMNS, FEWEST_COLUMNS = 20, 8
TICK, DAGGER = "✓", "†"
BLANK = "A blank means not found, which need not mean not evaluated."
LEGEND = f"{TICK} means evaluated, with no figure tied to it. {BLANK}"


def usual_benchmarks(papers: list[SurveyedPaper], audience: Audience) -> list[str]:
    """The most used, first. Those of one paper only are there to fill a small matrix."""
    counts = Counter(name for paper in papers for name in paper.benchmarks)
    tied = Counter(name for paper in papers for f in paper.figures for name in f.benchmarks)
    ranked = sorted(counts, key=lambda name: (-counts[name], -tied[name], name.casefold()))
    shared = sum(count > 1 for count in counts.values())
    most = MOST_COLUMNS if audience is Audience.AUTHORS else MOST_COLUMNS_IN_A_DOCUMENT
    return ranked[: min(most, max(shared, FEWEST_COLUMNS))]


def matrix_table(
    papers: list[SurveyedPaper],
    total: int,
    audience: Audience,
    aliases: Aliases,
    picked: list[str] | None = None,
) -> Table:
    names = picked or usual_benchmarks(papers, audience)
    shown = [paper for paper in papers if not paper.benchmarks.keys().isdisjoint(names)]
    shown.sort(key=lambda paper: [name not in paper.benchmarks for name in names])
    benchmarks = [MatrixColumn(name, shown, audience, aliases) for name in names]
    brief = [Column("label", "Method", lambda paper: paper.label + paper.mark)]
    brief += [benchmark.column() for benchmark in benchmarks]
    columns = [*brief, Column("id", "ID", lambda paper: paper.record["id"], look=Look.CODE)]

    known = len({name for paper in papers for name in paper.benchmarks})
    which = f"{len(names)}" if picked else f"the {len(names)} most used"
    scope = f"Shows {len(shown):,} of {total:,} papers: those on {which} of {known:,} benchmarks."
    note = f"{scope} {LEGEND}"
    ids = [RowId(paper.record["id"]) for paper in shown]
    keys = tuple(column.key for column in brief)
    doubtful = [
        (RowId(paper), BENCHMARK + benchmark.name)
        for benchmark in benchmarks
        for paper, (first, *_) in benchmark.figures.items()
        if first.row.doubt
    ]
    rows = rows_for(shown, columns)
    return Table("matrix", columns, rows, ids, note, keys, scope, doubtful=doubtful)


@dataclass
class MatrixColumn:
    name: str
    papers: list[SurveyedPaper]
    audience: Audience
    aliases: Aliases
    shows_settings: bool = True

    def _metric(self, figure: TiedFigure) -> Metric:
        return metric_called(figure.row.values["metric"], self.aliases)

    @cached_property
    def figures(self) -> dict[str, list[TiedFigure]]:
        """By paper. The first shows: a score, by the most shared metric, and the best of those."""
        tied = {
            paper.record["id"]: [f for f in paper.figures if self.name in f.benchmarks]
            for paper in self.papers
            if self.name in paper.benchmarks
        }
        users = Counter(key for own in tied.values() for key in {self._metric(f).key for f in own})

        def place(figure: TiedFigure) -> tuple[object, ...]:
            values, metric = figure.row.values, self._metric(figure)
            if TYPES_OF_ROWS[figure.row.field] == "gain":
                return (True,)
            number = Number.printed_as(plain(values["figure"]), values["value"] or 0)
            rank = number if metric.is_lower_better else -number
            is_of_a_part = bool(figure.part or values.get("average"))
            return False, is_of_a_part, not metric.key, -users[metric.key], metric.key, rank

        return {paper: sorted(own, key=place) for paper, own in tied.items() if own}

    @cached_property
    def shared_metric(self) -> str:
        metrics = [self._metric(first) for first, *_ in self.figures.values()]
        return usual_name(metrics) if len({metric.key for metric in metrics}) == 1 else ""

    def column(self) -> Column:
        header = f"{self.name} (benchmark)" if self.name in ("Method", "ID") else self.name
        in_print = (header, self.shared_metric and f"({self.shared_metric})")
        return Column(BENCHMARK + self.name, header, self.cell, in_print=in_print)

    def cell(self, paper: SurveyedPaper) -> str | None:
        if self.name not in paper.benchmarks:
            return None
        lines = ["introduced"] if paper.benchmarks[self.name]["role"] == "introduced" else []
        if figures := self.figures.get(paper.record["id"]):
            first, *others = figures
            is_finding = reports_findings(paper.record) and not first.row.cell
            more = f" (+{len(others)} more)" if others else ""
            lines.append(self._worded(first, is_finding) + more)
        return (";\n" if self.audience is Audience.PRINT else "\n").join(lines) or TICK

    def _worded(self, figure: TiedFigure, is_finding: bool) -> str:
        values = figure.row.values
        if not self.shows_settings:
            values = values | {"setting": None}
        if figure.part:
            values = values | {"setting": ", ".join(filter(None, [figure.part, values["setting"]]))}
        if self.audience is Audience.PRINT:
            return figure_in_print(values, bool(self.shared_metric)) + (
                DAGGER if is_finding else ""
            )
        return ("finding: " if is_finding else "") + figure_with_metric(values)
