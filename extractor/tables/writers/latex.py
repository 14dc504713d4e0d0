"""A LaTeX document that compiles with pdflatex, around a booktabs table that can be pasted."""

import math
import re
import unicodedata
from functools import cache
from typing import IO

from pylatexenc.latexencode import unicode_to_latex

from extractor.paper import Cell
from extractor.tables.table import Table
from extractor.tables.writers.text import as_text

MOST_COLUMNS = 8  # beside the first
CHARACTERS_A_LINE = 170
LONGEST_CELL = 1200  # a row cannot break across pages
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,lmodern,longtable,textcomp}
\begin{document}
% To paste the table into a paper, copy from here. It needs the packages above, but for geometry.
"""
_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", "\n": r"\newline "},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "✓": r"$\checkmark$", "-": r"-\hspace{0pt}"},
}
_SAFE = re.compile(r"[\u00a1-\u00ff\u2013\u2014\u2018\u2019\u201c\u201d\u2026ŁłŒœıĐđ]")
_SAFE_MATH = re.compile(r"[α-ωΓΔΘΛΞΠΣΦΨΩ←-↔∞∑∈√≈≠≤≥∇∂]")
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")


@cache
def _character(character: str) -> str:
    """pdflatex has no glyphs for other scripts, so they show as their code points."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character if character.isprintable() else " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    is_accented = base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS
    if is_accented or _SAFE.match(character) or _SAFE_MATH.match(character):
        code = str(unicode_to_latex(character, unknown_char_warning=False))
        if code.isascii():
            return f"{{{code}}}"
    return base if base.isascii() and base.isalpha() else f"{{[U+{ord(character):04X}]}}"


def _escaped(cell: Cell) -> str:
    text = as_text(cell).strip()
    text = text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
    return "".join(map(_character, text))


def _widths(table: Table) -> list[float]:
    """Shares of the line: enough for a column's longest word, and more for long cells."""
    least, wishes = [], []
    for column in zip(table.headers, *table.rows, strict=True):
        texts = list(map(as_text, column))
        longest_word = max(len(word) for text in texts for word in re.split(r"[\s-]", text))
        least.append(1.4 * min(longest_word, 14) + 3)  # capitals and bold are wide
        wishes.append(min(max(map(len, texts)), 80) + 1)
    spare = max(0.0, CHARACTERS_A_LINE - sum(least)) / sum(wishes)
    needs = [width + spare * wish for width, wish in zip(least, wishes, strict=True)]
    return [need / sum(needs) for need in needs]


def _blocks(table: Table) -> list[Table]:
    """A table too wide for the page, as several that each repeat its first column."""
    first, *others = [column.key for column in table.columns]
    if len(others) <= MOST_COLUMNS:
        return [table]
    size = math.ceil(len(others) / math.ceil(len(others) / MOST_COLUMNS))
    blocks = [table.only([first, *others[n : n + size]]) for n in range(0, len(others), size)]
    for block in blocks:
        block.rows = [row for row in block.rows if any(cell is not None for cell in row[1:])]
    return blocks


def write_latex(table: Table, file: IO[str]) -> None:
    file.write(_PREAMBLE + "{\\small\\renewcommand{\\arraystretch}{1.25}\n")
    for block in _blocks(table):
        file.write("\\begin{longtable}{\n")
        for share in _widths(block):
            width = rf"\dimexpr{share * 0.995:.4f}\linewidth-2\tabcolsep"
            file.write(rf"  >{{\raggedright\arraybackslash}}p{{{width}}}" + "\n")
        header = " & ".join(rf"\textbf{{{_escaped(column)}}}" for column in block.headers)
        file.write(f"}}\n\\toprule\n{header} \\\\\n\\midrule\n\\endhead\n\\bottomrule\n\\endfoot\n")
        file.writelines(" & ".join(map(_escaped, row)) + " \\\\\n" for row in block.rows)
        file.write("\\end{longtable}\n")
    if table.note:
        file.write(f"\\noindent {_escaped(table.note)}\\par\n")
    file.write("}\n% ... to here.\n\\end{document}\n")
