"""The matrix: a row for each paper, and a column for each benchmark."""

from collections import Counter
from functools import partial

from extractor.grounding.names import name_key
from extractor.markup import plain
from extractor.tables.survey import SurveyedPaper, reports_findings
from extractor.tables.table import Column, Look, RowId, Table, rows_for
from extractor.tables.wording import Audience, figure_in_print, figure_with_metric

BENCHMARK = "benchmark."  # a column's key is this and the merged name
MOST_COLUMNS, FEWEST_COLUMNS = 20, 8
TICK, DAGGER = "✓", "†"


def usual_benchmarks(papers: list[SurveyedPaper]) -> list[str]:
    """The most used, first. Those of one paper only are there to fill a small matrix."""
    counts = Counter(name for paper in papers for name in paper.benchmarks)
    tied = Counter(name for paper in papers for f in paper.figures for name in f.benchmarks)
    ranked = sorted(counts, key=lambda name: (-counts[name], -tied[name], name.casefold()))
    shared = sum(count > 1 for count in counts.values())
    return ranked[: min(MOST_COLUMNS, max(shared, FEWEST_COLUMNS))]


def matrix_table(
    papers: list[SurveyedPaper], total: int, audience: Audience, picked: list[str] | None = None
) -> Table:
    names = picked or usual_benchmarks(papers)
    shown = [paper for paper in papers if not paper.benchmarks.keys().isdisjoint(names)]
    shown.sort(key=lambda paper: [name not in paper.benchmarks for name in names])
    brief = [Column("label", "Method", lambda paper: paper.label + paper.mark)]
    brief += [_column(name, shown, audience) for name in names]
    columns = [*brief, Column("id", "ID", lambda paper: paper.record["id"], look=Look.CODE)]

    known = len({name for paper in papers for name in paper.benchmarks})
    which = f"{len(names)}" if picked else f"the {len(names)} most used"
    scope = f"Shows {len(shown):,} of {total:,} papers: those on {which} of {known:,} benchmarks."
    note = f"{scope} {TICK} means evaluated, with no figure tied to it."
    ids = [RowId(paper.record["id"]) for paper in shown]
    keys = tuple(column.key for column in brief)
    return Table("matrix", columns, rows_for(shown, columns), ids, note, keys, scope)


def _column(name: str, papers: list[SurveyedPaper], audience: Audience) -> Column:
    header = f"{name} (benchmark)" if name in ("Method", "ID") else name
    metric = _shared_metric(name, papers) if audience is Audience.PRINT else ""
    show = partial(_cell, name, audience, bool(metric))
    return Column(BENCHMARK + name, header, show, subheader=metric)


def _shared_metric(name: str, papers: list[SurveyedPaper]) -> str:
    figures = [
        tied.row.values for paper in papers for tied in paper.figures if name in tied.benchmarks
    ]
    metrics = [plain(figure["metric"] or "") for figure in figures]
    return metrics[0] if len(set(map(name_key, metrics))) == 1 else ""


def _cell(
    name: str, audience: Audience, heading_has_metric: bool, paper: SurveyedPaper
) -> str | None:
    if name not in paper.benchmarks:
        return None
    figures = [tied.row.values for tied in paper.figures if name in tied.benchmarks]
    is_finding = reports_findings(paper.record)
    if audience is Audience.PRINT:
        texts = [figure_in_print(f, heading_has_metric) + DAGGER * is_finding for f in figures]
    else:
        texts = ["finding: " * is_finding + figure_with_metric(figure) for figure in figures]
    if paper.benchmarks[name]["role"] == "introduced":
        texts.insert(0, "introduced")
    separator = ";\n" if audience is Audience.PRINT else "\n"  # where figures wrap too
    return separator.join(texts) or TICK
