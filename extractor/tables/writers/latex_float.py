"""A table for \\input in a paper whose page we don't know. Its columns stretch to fit it."""

import math
import re
from typing import IO

from extractor.tables.leaderboard import LEADERBOARD
from extractor.tables.matrix import BLANK, DAGGER, TICK
from extractor.tables.table import Look, Table
from extractor.tables.writers import latex_text
from extractor.tables.writers.latex_layout import ColumnSize, column_sizes, shares
from extractor.tables.writers.latex_text import Caption

# In em of the table's type, for the tightest of the usual classes and font sizes.
ONE_OF_TWO_COLUMNS, WHOLE_PAGE, PAGE_HEIGHT = 23, 39, 64
ROOMIER_WIDTHS = (44, 50)  # which a narrow page gets by shrinking the table
GAP, LINE_HEIGHT, ROW_SPACE = 1.0, 1.2, 0.35
MOST_LINES_A_ROW = 1.6  # on average
SMALLEST_LEGIBLE_SCALE = 0.7
WIDEST_ALIGNED_CELL = 44  # characters of source

_PACKAGES = {"amssymb": r"\\checkmark", "graphicx": r"\\resizebox"}


def legend(table: Table) -> str:
    """What a reader must know of the marks and figures that the table holds."""
    text = "\n".join(str(cell) for row in table.rows for cell in row)
    notes = {
        table.note: table.name == LEADERBOARD,
        f"{TICK} Evaluated on this benchmark.": TICK in text,
        f"{DAGGER} A finding, which may be about other models.": (
            table.name == "matrix" and bool(re.search(rf"{DAGGER}(?:$| \(\+)", text, re.MULTILINE))
        ),
        BLANK: table.name == "matrix" and any(None in row for row in table.rows),
        "A dash means not found.": table.name == LEADERBOARD and _has_a_gap(table),
        "Brackets give a figure's setting.": table.name == "matrix" and " [" in text,
        "A finding may be about other models.": "(finding)" in text,
        "Better and worse are against each paper's own baseline.": (
            table.name == "matrix" and bool(re.search(r"\b(?:better|worse)\b", text))
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def _has_a_gap(table: Table) -> bool:
    return any(None in table.cells(c.key) for c in table.columns if c.look is Look.NUMBER)


def write_float(table: Table, caption: Caption, file: IO[str]) -> list[str]:
    """Returns warnings."""
    sizes = column_sizes(table)
    gaps = GAP * (len(sizes) - 1)
    width = _comfortable_width(sizes, gaps)
    widths = [part * (width - gaps) for part in shares(sizes, width - gaps)]
    tabular = _tabular(table, widths)
    if width > WHOLE_PAGE:
        widen = (
            rf"\ifdim\linewidth<{width}em \linewidth={width}em \fi % shrinks to fit a narrow page"
        )
        tabular = [r"\resizebox{\linewidth}{!}{%", widen, *tabular[:-1], tabular[-1] + "}"]
    body = [
        r"\centering",
        rf"\caption{{{caption.code}}}",
        rf"\label{{{caption.label}}}",
        r"\smallskip\footnotesize",
        rf"\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
        r"\renewcommand{\arraystretch}{1.3}",
        r"\newcolumntype{Y}[1]{>{\raggedright\arraybackslash\hsize=#1\hsize}X}",
        *tabular,
    ]
    if note := legend(table):
        body.append(
            rf"\par\smallskip\parbox{{\linewidth}}{{\raggedright {latex_text.escaped(note)}}}"
        )
    name = "table" if width == ONE_OF_TWO_COLUMNS else "table*"
    lines = [rf"\begin{{{name}}}[tp]", *(f"  {line}" for line in body), rf"\end{{{name}}}"]
    code = "\n".join(lines) + "\n"
    file.write(_comment(code) + code)

    scale = min(1.0, WHOLE_PAGE / width)
    return _warnings(table, scale, scale * _height(table, sizes, widths))


def _comfortable_width(sizes: list[ColumnSize], gaps: float) -> int:
    """The least at which every word fits and few lines wrap."""
    least = math.ceil(sum(size.least for size in sizes) + gaps)
    for width in (ONE_OF_TWO_COLUMNS, WHOLE_PAGE, *ROOMIER_WIDTHS):
        lines = _lines_of_each_row(sizes, [s * (width - gaps) for s in shares(sizes, width - gaps)])
        unwrapped = _lines_of_each_row(sizes, [size.natural for size in sizes])
        if width >= least and sum(lines) <= MOST_LINES_A_ROW * sum(unwrapped):
            return width
    return max(least, ROOMIER_WIDTHS[-1])


def _lines_of_each_row(sizes: list[ColumnSize], widths: list[float]) -> list[int]:
    by_column = [size.lines(width) for size, width in zip(sizes, widths, strict=True)]
    return [max(row) for row in zip(*by_column, strict=True)]


def _height(table: Table, sizes: list[ColumnSize], widths: list[float]) -> float:
    caption_and_legend = 5
    lines = _lines_of_each_row(sizes, widths) + [1.5] * len(set(table.groups))
    return LINE_HEIGHT * (sum(lines) + caption_and_legend) + ROW_SPACE * len(lines)


def _warnings(table: Table, scale: float, height: float) -> list[str]:
    warnings = []
    if scale < SMALLEST_LEGIBLE_SCALE:
        warnings.append(
            f"With {len(table.columns)} columns, a narrow page shrinks the table to {scale:.0%} of "
            "its size. Choose fewer with --columns."
        )
    if height > PAGE_HEIGHT:
        fitting = int(len(table.rows) * PAGE_HEIGHT / height)
        warnings.append(
            f"The table may be too long for a page, which holds about {fitting} of its "
            f"{len(table.rows):,} rows, and a float cannot break. Split it with a filter such as "
            "--where, or leave out --float for a longtable."
        )
    return warnings


def _column_types(table: Table, widths: list[float]) -> str:
    """Columns of text share the room that those of numbers leave."""
    of_text = [n for n, column in enumerate(table.columns) if column.look is not Look.NUMBER]
    of_text = of_text or [0]
    # tabularx wants the factors to add up to their number.
    mean = sum(widths[n] for n in of_text) / len(of_text)
    factors = {n: round(widths[n] / mean, 2) for n in of_text}
    factors[max(of_text, key=widths.__getitem__)] += len(of_text) - sum(factors.values())
    return " ".join(
        f"Y{{{factors[n]:.2f}}}"
        if n in factors
        else rf">{{\centering\arraybackslash}}p{{{width:.1f}em}}"
        for n, width in enumerate(widths)
    )


def _tabular(table: Table, widths: list[float]) -> list[str]:
    header, *rows = _aligned([latex_text.header_code(table), *latex_text.rows_code(table)])
    lines = [r"\toprule", header, r"\midrule"]
    for place, row in enumerate(rows):
        if heading := latex_text.group_code(table, place):
            lines += [r"\midrule", heading] if place else [heading]
        lines.append(row)
    lines.append(r"\bottomrule")
    begin = rf"\begin{{tabularx}}{{\linewidth}}{{@{{}}{_column_types(table, widths)}@{{}}}}"
    return [begin, *(f"  {line}" for line in lines), r"\end{tabularx}"]


def _aligned(rows: list[list[str]]) -> list[str]:
    """With the & signs under each other, for whoever edits the file."""
    widths = [min(max(map(len, cells)), WIDEST_ALIGNED_CELL) for cells in zip(*rows, strict=True)]
    return [" & ".join(map(str.ljust, cells, widths)) + r" \\" for cells in rows]


def _comment(code: str) -> str:
    packages = ["booktabs", "tabularx"]
    packages += [name for name, command in _PACKAGES.items() if re.search(command, code)]
    return rf"% Needs \usepackage{{{','.join(sorted(packages))}}}" + "\n"
