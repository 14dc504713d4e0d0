"""An export: which table, of which papers, in what shape and format."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.records.record import Record
from extractor.tables.catalogue import Tables
from extractor.tables.leaderboard import LEADERBOARD
from extractor.tables.select import Filter, filtered
from extractor.tables.shape import Shape, shaped
from extractor.tables.table import Table
from extractor.tables.wording import Audience, listed
from extractor.tables.writers import references
from extractor.tables.writers.formats import AUDIENCES, opened, write_table
from extractor.tables.writers.latex_text import Caption

STDOUT = "-"
FORMATS = (*AUDIENCES, *references.WRITERS)
_ALSO_CALLED = {"markdown": "md", "latex": "tex", "bibtex": "bib"}


@dataclass(frozen=True, kw_only=True)
class Export:
    file: str
    table: str = "papers"
    only: Filter = field(default_factory=Filter)
    shape: Shape = field(default_factory=Shape)
    format: str | None = None
    caption: str | None = None
    label: str | None = None
    made_keys: bool = False

    def chosen_format(self) -> str:
        name = (self.format or Path(self.file).suffix).lower().lstrip(".")
        name = _ALSO_CALLED.get(name, name)
        if name not in FORMATS or (name == "xlsx" and self.file == STDOUT):
            raise ExtractorError(
                "Name a file that ends in .xlsx, .csv, .jsonl, .md, .tex, .bib or .ris, "
                "or use - with --format and one of those but xlsx."
            )
        if name != "tex" and (self.shape.is_a_float or self.caption or self.label):
            raise ExtractorError("--float, --caption and --label go with a .tex file.")
        if self.made_keys and name not in references.WRITERS:
            raise ExtractorError("--made-keys goes with a .bib or .ris file.")
        return name

    def its_doubts(self) -> Filter:
        has_the_usual_rows = self.table == LEADERBOARD and not self.shape.columns
        return replace(self.only, doubtful=True, leaderboard=has_the_usual_rows)


@dataclass
class Exported:
    rows: int
    cells_in_doubt: int = 0
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def write_export(export: Export, tables: Tables, target: Path | None) -> Exported:
    """With no target, to standard output."""
    form = export.chosen_format()
    chosen = filtered(tables, export.only)
    chosen = replace(chosen, audience=AUDIENCES.get(form, Audience.PRINT))
    table = shaped(chosen, export.table, export.shape)
    if form in references.WRITERS:
        done = _write_references(table, chosen.records, export, target)
    else:
        caption = Caption.of(export.caption, export.label, table.name, Path(export.file).stem)
        warnings = write_table(table, target, form, caption, export.shape.is_a_float)
        done = Exported(len(table.rows), len(table.cells_in_doubt()), warnings=warnings)
        if export.shape.is_a_float and table.scope:
            done.notices.append(table.scope)
        if table.name == LEADERBOARD and (methods := chosen.standings.left_out):
            done.notices.append(
                f"Left out, as their scores are in other columns: {listed(methods)}. "
                "--benchmark and --metric choose the columns."
            )
    if not done.rows and export.made_keys and chosen.records:
        done.notices.append("No paper in that table needs an entry beside yours.")
    elif not done.rows:
        done.warnings.append(why_empty(tables, chosen, export.table))
    return done


def why_empty(tables: Tables, chosen: Tables, name: str) -> str:
    if tables.records and not chosen.records:
        return f"The filter matches none of the {len(tables.records):,} papers."
    return f"The {name} table has no rows for these {len(chosen.records):,} papers."


def _write_references(
    table: Table, records: list[Record], export: Export, target: Path | None
) -> Exported:
    """Those of the papers in the table, so that the same flags give a table and its entries."""
    by_id, form = {record["id"]: record for record in records}, export.chosen_format()
    ids = by_id if table.name == "benchmarks" else dict.fromkeys(row.paper for row in table.ids)
    records = [by_id[name] for name in ids if name]
    made = [record for record in records if record["key_is_made"]]
    records = made if export.made_keys else records
    with opened(target, "utf-8") as file:
        file.writelines(references.WRITERS[form](records))

    done = Exported(len(records))
    if form == "bib" and len(made) < len(records):
        done.notices.append(
            f"{len(records) - len(made):,} entries have keys of yours. BibTeX refuses a key that "
            "two files have, so to use this file beside your own, add --made-keys."
        )
    return done
