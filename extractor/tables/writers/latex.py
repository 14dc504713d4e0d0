"""A LaTeX document of its own, around a table that may run over many pages."""

import math
from typing import IO

from extractor.tables.table import Look, Table
from extractor.tables.writers import latex_text
from extractor.tables.writers.latex_float import legend
from extractor.tables.writers.latex_layout import column_sizes, shares
from extractor.tables.writers.latex_text import Caption

MOST_COLUMNS = 8  # beside the first
LINE_IN_EM, GAP_IN_EM = 82, 1.4  # on the landscape page below, in its small type
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,lmodern,longtable,textcomp}
\begin{document}
% To paste the table into a paper, copy from here. It needs the packages above, but for geometry.
"""


def _blocks(table: Table) -> list[Table]:
    """A table too wide for the page, as several that each repeat its first column."""
    first, *others = [column.key for column in table.columns]
    if len(others) <= MOST_COLUMNS:
        return [table]
    size = math.ceil(len(others) / math.ceil(len(others) / MOST_COLUMNS))
    blocks = []
    for start in range(0, len(others), size):
        block = table.only([first, *others[start : start + size]])
        filled = [n for n, row in enumerate(block.rows) if any(c is not None for c in row[1:])]
        blocks.append(block.with_rows(filled))
    return blocks


def _write_block(block: Table, caption: Caption | None, file: IO[str]) -> None:
    file.write("\\begin{longtable}{\n")
    room = LINE_IN_EM - GAP_IN_EM * len(block.columns)
    for column, share in zip(block.columns, shares(column_sizes(block), room), strict=True):
        with_its_gap = (share * room + GAP_IN_EM) / (LINE_IN_EM + 0.5)
        width = rf"\dimexpr{with_its_gap:.4f}\linewidth-2\tabcolsep"
        alignment = r"\centering" if column.look is Look.NUMBER else r"\raggedright"
        file.write(rf"  >{{{alignment}\arraybackslash}}p{{{width}}}" + "\n")
    file.write("}\n")
    head = f"\\toprule\n{' & '.join(latex_text.header_code(block))} \\\\\n\\midrule\n"
    if caption and caption.was_given:
        file.write(rf"\caption{{{caption.code}}}\label{{{caption.label}}} \\" + "\n")
        file.write(f"{head}\\endfirsthead\n")
    file.write(f"{head}\\endhead\n\\bottomrule\n\\endfoot\n")
    for place, cells in enumerate(latex_text.rows_code(block)):
        if heading := latex_text.group_code(block, place):
            file.write(("\\midrule\n" if place else "") + heading + "*\n")
        file.write(" & ".join(cells) + " \\\\\n")
    file.write("\\end{longtable}\n")


def write_document(table: Table, caption: Caption | None, file: IO[str]) -> None:
    file.write(_PREAMBLE + "{\\small\\renewcommand{\\arraystretch}{1.25}\n")
    for number, block in enumerate(_blocks(table)):
        _write_block(block, None if number else caption, file)
    if note := f"{table.scope} {legend(table)}".strip():
        file.write(f"\\noindent {latex_text.escaped(note)}\\par\n")
    file.write("}\n% ... to here.\n\\end{document}\n")
