"""A LaTeX document that compiles with pdflatex, around a booktabs table that can be pasted."""

import re
import unicodedata
from functools import cache
from typing import IO

from pylatexenc.latexencode import unicode_to_latex

from extractor.paper import Cell
from extractor.tables import Table
from extractor.tables.text_formats import as_text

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
    needs = []
    for column in zip(table.columns, *table.rows, strict=True):
        texts = list(map(as_text, column))
        longest_word = max(len(word) for text in texts for word in re.split(r"[\s-]", text))
        filled = [len(text) for text in texts[1:] if text] or [0]
        needs.append(max(min(longest_word, 16) + 2, min(sum(filled) / len(filled) / 2, 36)))
    return [need / sum(needs) for need in needs]


def write_latex(table: Table, file: IO[str]) -> None:
    size = r"\small" if len(table.columns) <= 10 else r"\tiny\setlength{\tabcolsep}{2pt}"
    layout = "".join(
        rf"  >{{\raggedright\arraybackslash}}p{{\dimexpr{share * 0.995:.4f}\linewidth-2\tabcolsep}}"
        "\n"
        for share in _widths(table)
    )
    header = " & ".join(rf"\textbf{{{_escaped(column)}}}" for column in table.columns)
    file.write(f"{_PREAMBLE}{{{size}\\renewcommand{{\\arraystretch}}{{1.25}}\n")
    file.write(
        f"\\begin{{longtable}}{{\n{layout}}}\n\\toprule\n{header} \\\\\n\\midrule\n\\endhead\n"
    )
    file.write("\\bottomrule\n\\endfoot\n")
    file.writelines(" & ".join(map(_escaped, row)) + " \\\\\n" for row in table.rows)
    file.write("\\end{longtable}\n")
    if table.note:
        file.write(f"\\noindent {_escaped(table.note)}\\par\n")
    file.write("}\n% ... to here.\n\\end{document}\n")
