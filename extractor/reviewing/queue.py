"""Which papers a review goes through, in what order, and what is left to do in each."""

from extractor.records.record import Record
from extractor.schema.tree import READ_BY_CODE
from extractor.tables.catalogue import Tables
from extractor.tables.matrix import usual_benchmarks
from extractor.tables.select import Filter, filtered

FOUND_BY_CODE = ("code_url", *READ_BY_CODE)


def open_paths(record: Record, only_doubtful: bool) -> list[str]:
    """Of the values that still want a look."""
    if only_doubtful:
        return list(record["doubts"])
    in_rows = {path.partition(".")[0] for path in record["rows"]}
    filled = [name for name, value in (record["fields"] or {}).items() if value not in (None, [])]
    cells = [name for name in filled if name not in in_rows and name not in FOUND_BY_CODE]
    paths = dict.fromkeys([*record["doubts"], *cells, *record["rows"]])
    return [path for path in paths if path not in record["checked"]]


def in_order(tables: Tables, only: Filter | None, disputed: set[str]) -> list[Record]:
    """Conflicts first, then doubtful figures in the matrix, then its other papers."""
    if only:
        chosen = filtered(tables, only).records
    else:
        chosen = [r for r in tables.records if r["doubts"] or r["id"] in disputed]
    shown = set(usual_benchmarks(tables.surveyed, tables.audience))
    in_the_matrix = [paper for paper in tables.surveyed if shown & paper.benchmarks.keys()]
    with_doubtful_figures = {
        paper.record["id"]
        for paper in in_the_matrix
        if any(figure.row.doubt and shown & set(figure.benchmarks) for figure in paper.figures)
    }
    ranks = [disputed, with_doubtful_figures, {paper.record["id"] for paper in in_the_matrix}]
    return sorted(chosen, key=lambda record: [record["id"] not in rank for rank in ranks])
