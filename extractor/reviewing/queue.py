"""Which papers a review goes through, in what order, and what is left to do in each."""

from dataclasses import replace

from extractor.grid import Grid
from extractor.grounding.names import NameFinder
from extractor.pipeline.project import Project
from extractor.records.keys import RESULTS, TABLE_RESULTS
from extractor.records.record import Record, TableCell
from extractor.records.rows import rows_of
from extractor.records.table_results import read_tables, table_path
from extractor.schema.tree import READ_BY_CODE
from extractor.tables.catalogue import Tables
from extractor.tables.matrix import usual_benchmarks
from extractor.tables.select import Filter, filtered

FOUND_BY_CODE = ("code_url", *READ_BY_CODE)


class Queue:
    """A value is named by its path. The results from one table count as one value."""

    def __init__(self, project: Project, tables: Tables, only: Filter | None) -> None:
        self.project, self.tables, self.only = project, tables, only
        self.only_doubtful = only is None or only.doubtful
        self.chosen = filtered(tables, only) if only else tables
        self._repeats = _repeated_scores(tables)
        # With these two set, a review is of nothing but those figures and tables.
        self._rows: set[str] | None = None
        self._grids: dict[str, list[int]] = {}
        if only and (only.leaderboard or only.metric or only.benchmark):
            self._begin_with_the_leaderboard(only)

    def _begin_with_the_leaderboard(self, only: Filter) -> None:
        """Its figures, and for a paper that has no sure one, the tables that name the benchmark."""
        board = filtered(self.tables, replace(only, leaderboard=True))
        shown = self.chosen if only.leaderboard or only.metric else board
        self._rows = {row["id"] for record in shown.records for row in record["rows"].values()}
        if only.doubtful or only.leaderboard:
            return
        known = self.tables.benchmark_names.known_spellings()
        names = {s for name in self.chosen.focus.benchmarks for s in (name, *known[name])}
        sure = {r["id"] for r in board.records if r["doubts"].keys().isdisjoint(r["rows"])}
        for record in filtered(self.tables, replace(only, benchmark=None, metric=None)).records:
            if record["tables"] and record["id"] not in sure:
                grids = enumerate(self.project.grids_of(record["id"]), start=1)
                self._grids[record["id"]] = [n for n, grid in grids if _names_any(grid, names)]

    def widen(self) -> bool:
        """From what it began with to all that the filter matches. Says if that is more."""
        if self._rows is None or not self.only or self.only.leaderboard or self.only.metric:
            return False
        self._rows, self._grids = None, {}
        return True

    def open_paths(self, record: Record) -> list[str]:
        """Of the values that still want a look."""
        if self._rows is None:
            paths = list(record["doubts"]) if self.only_doubtful else _unchecked(record)
        else:
            paths = [path for path, row in record["rows"].items() if row["id"] in self._rows]
            paths = [path for path in paths if path not in record["checked"]]
            paths += map(table_path, self._grids.get(record["id"], []))
        if TABLE_RESULTS in paths or (self._rows is None and not self.only_doubtful):
            read = read_tables(record)
            paths = [path for path in paths if path != TABLE_RESULTS or not read]
            paths += map(table_path, read)
        values = [
            table_path(cell["grid"]) if (cell := _cell_at(record, path)) else path
            for path in paths
            if path not in record["rows"] or record["rows"][path]["id"] not in self._repeats
            if path not in record["checked"] or path in record["doubts"]
        ]
        return list(dict.fromkeys(values))

    def papers(self, disputed: set[str]) -> list[str]:
        """Conflicts first, then doubtful figures in the matrix, then its other papers."""
        tables = self.tables
        if self.only:
            ids = {record["id"] for record in self.chosen.records}
            ids |= {paper for paper, grids in self._grids.items() if grids}
        else:
            ids = {record["id"] for record in self.chosen.records if record["doubts"]} | disputed
        shown = set(usual_benchmarks(tables.surveyed, tables.audience))
        in_the_matrix = [paper for paper in tables.surveyed if shown & paper.benchmarks.keys()]
        with_doubtful_figures = {
            paper.record["id"]
            for paper in in_the_matrix
            if any(figure.row.doubt and shown & set(figure.benchmarks) for figure in paper.figures)
        }
        ranks = [disputed, with_doubtful_figures, {paper.record["id"] for paper in in_the_matrix}]
        chosen = [record["id"] for record in tables.records if record["id"] in ids]
        return sorted(chosen, key=lambda paper: [paper not in rank for rank in ranks])


def _unchecked(record: Record) -> list[str]:
    in_rows = {path.partition(".")[0] for path in record["rows"]}
    filled = [name for name, value in (record["fields"] or {}).items() if value not in (None, [])]
    cells = [name for name in filled if name not in in_rows and name not in FOUND_BY_CODE]
    return [*record["doubts"], *cells, *record["rows"]]


def _cell_at(record: Record, path: str) -> TableCell | None:
    place = record["evidence"].get(f"{path}.figure")
    return place if isinstance(place, dict) else None


def _repeated_scores(tables: Tables) -> set[str]:
    """The ids of those that the tables do not show, as another row has the same score."""
    return {
        name
        for paper in tables.surveyed
        for name in {row.id for row in rows_of(paper.record, tables.row_lists[RESULTS])}
        - {figure.row.id for figure in paper.figures}
    }


def _names_any(grid: Grid, names: set[str]) -> bool:
    labels = [cell for row in grid.cells[: grid.header_rows] for cell in row]
    finder = NameFinder(" | ".join([grid.caption, *labels]))
    return bool(grid.cells) and any(map(finder.find, names))
