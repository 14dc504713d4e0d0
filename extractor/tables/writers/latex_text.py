"""Text, rows and captions as LaTeX that pdflatex compiles, whatever they hold."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce

from extractor.errors import ExtractorError
from extractor.paper import Cell
from extractor.tables.table import Column, Look, Table
from extractor.tables.writers.text import as_text, cited_column

LONGEST_CELL = 1200  # a row cannot break across pages
LONGEST_WORD = 16  # a longer one, such as a link, may be broken
_SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", "|": r"\textbar{}", '"': "''"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "✓": r"$\checkmark$", "†": r"$^\dagger$"},
    **{"–": "--", "—": "---", "…": r"\dots{}", "×": r"$\times$", "±": r"$\pm$"},
    **{"≥": r"$\geq$", "≈": r"$\approx$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"},
    **{"⋆": r"$^\star$", "∗": "{*}", "‡": r"$^\ddagger$", "\u00a0": "~"},
}
_SAFE = re.compile(r"[\u00a1-\u00ff\u2018\u2019\u201c\u201dŁłŒœıĐđ]")
_SAFE_MATH = re.compile(r"[α-ωΓΔΘΛΞΠΣΦΨΩ←-↔∞∑∈√≈≠≤≥∇∂]")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_NEEDS_T1 = re.compile(r"\\(?:k|DJ|dj|DH|dh|TH|th|guillemo?e?t\w+)\b")
# What an author's own LaTeX keeps as it is, or else a sign that would break it.
_LATEX_OR_A_SIGN = re.compile(r"\$[^$]*\$|\\\w*(?:ref|cite\w*|url)\{[^}]*\}|\\.|(?P<sign>[%&#_^$])")
_LONG_WORD = re.compile(rf"[^\s-]{{{LONGEST_WORD + 1},}}")
_NATURAL_BREAK = re.compile(r"(?<=[/_.])(?=\w)|(?<=[a-z])(?=[A-Z])")
_BEFORE_ITS_NUMBER = re.compile(r"(?<=\bTable) |(?<=, p\.) ")
_BREAK = "\0"  # which no cell holds
_DEFAULT_CAPTIONS = {
    "papers": "The papers, with what their abstracts report.",
    "results": "Results as each paper reports them.",
    "benchmarks": "Benchmarks, and the papers that use them.",
    "leaderboard": "Results of each method, as reported in its own paper.",
    "matrix": "Methods and the benchmarks that they report on.",
}


@cache
def _character(character: str) -> str:
    """pdflatex has no glyphs for other scripts, so they show as their code points."""
    from pylatexenc.latexencode import unicode_to_latex

    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character if character.isprintable() else " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    is_accented = base.isascii() and bool(marks) and all(mark in _ACCENTS for mark in marks)
    if is_accented or _SAFE.match(character) or _SAFE_MATH.match(character):
        code = str(
            unicode_to_latex(
                character, replacement_latex_protection="none", unknown_char_warning=False
            )
        )
        if is_accented and not code.isascii():  # as in Vietnamese
            code = reduce(lambda inner, mark: rf"\{_ACCENTS[mark]}{{{inner}}}", marks, base)
        if _NEEDS_T1.search(code):
            code = rf"\fontencoding{{T1}}\selectfont{code}"
        if code.isascii():
            return f"{{{code}}}"  # BibTeX takes this for one letter
    return base if base.isascii() and base.isalpha() else _code_point(character)


def _code_point(character: str) -> str:
    return rf"{{[U+{ord(character):04X}]}}\allowbreak{{}}"


def escaped(text: str) -> str:
    return "".join(map(_character, text))


def as_printed(cell: Cell) -> str:
    """The text, with a mark where a long word may be broken."""
    text = as_text(cell).strip()
    text = text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
    return _LONG_WORD.sub(_with_breaks, _BEFORE_ITS_NUMBER.sub("\u00a0", text))


def _with_breaks(word: re.Match[str]) -> str:
    parts = _NATURAL_BREAK.split(word[0])
    size = LONGEST_WORD
    return _BREAK.join(part[n : n + size] for part in parts for n in range(0, len(part), size))


def unbreakable_pieces(printed: str) -> list[str]:
    return re.split(rf"[ \n\t{_BREAK}]|(?<=\w-)", printed)


def cell_code(cell: Cell) -> str:
    lines = filter(str.strip, as_printed(cell).split("\n"))
    breakable = (r"\allowbreak{}".join(map(escaped, line.split(_BREAK))) for line in lines)
    return r"\newline ".join(breakable)


def header_code(table: Table) -> list[str]:
    def heading(column: Column) -> str:
        name, measure = map(cell_code, column.heading)
        is_beneath = column.look is Look.NUMBER and len(column.heading[1]) > 1
        between = r"\endgraf " if is_beneath else " "
        return rf"\textbf{{{name}}}{between}{measure}".rstrip(" ")

    return list(map(heading, table.columns))


def _column_code(column: Column, cells: list[Cell]) -> list[str]:
    """Numbers are padded to one width, so that their points stand under each other."""
    if column.look is not Look.NUMBER:
        return list(map(cell_code, cells))
    parts = [as_text(cell).partition(".") for cell in cells]
    before = max((len(whole) for whole, _, _ in parts), default=0)
    after = max((point + "0" * len(decimals) for _, point, decimals in parts), key=len, default="")
    return [
        _phantom("0" * (before - len(whole)))
        + (whole.replace("-", "$-$") + point + decimals)
        + _phantom(after[len(point + decimals) :])
        if whole
        else "--"
        for whole, point, decimals in parts
    ]


def _phantom(text: str) -> str:
    return text and rf"\hphantom{{{text}}}"


def rows_code(table: Table) -> Iterator[list[str]]:
    cited = cited_column(table)
    by_column = [_column_code(column, table.cells(column.key)) for column in table.columns]
    for place, cells in enumerate(map(list, zip(*by_column, strict=True))):
        if table.citations and table.citations[place]:
            cells[cited] = rf"{cells[cited]} \cite{{{table.citations[place]}}}".strip()
        yield cells


def group_code(table: Table, place: int) -> str | None:
    """The heading that goes above a row, if a group starts there."""
    if not table.groups or (place and table.groups[place] == table.groups[place - 1]):
        return None
    name = cell_code(table.groups[place].replace("\n", "; "))
    column = "l" if len(name) < 36 else r"p{0.9\linewidth}"
    return rf"\multicolumn{{{len(table.columns)}}}{{@{{}}{column}}}{{\textit{{{name}}}}} \\"


@dataclass(frozen=True)
class Caption:
    code: str
    label: str
    was_given: bool

    @classmethod
    def of(cls, text: str | None, label: str | None, table: str, file_name: str) -> "Caption":
        if label and not re.fullmatch(r"[\w:./+-]+", label):
            raise ExtractorError("--label takes letters, digits and :._-, such as tab:results.")
        usual_label = "tab:" + (re.sub(r"[^A-Za-z0-9]+", "-", file_name).strip("-") or table)
        words = text or _DEFAULT_CAPTIONS.get(table) or f"{table.capitalize()}."
        # An author who types a command, such as \ref, is writing LaTeX.
        is_latex = re.search(r"\\[A-Za-z%&]", words)
        code = escaped(words)
        if is_latex:
            code = _LATEX_OR_A_SIGN.sub(lambda m: escaped(m[0]) if m["sign"] else m[0], words)
        return cls(" ".join(code.split()), label or usual_label, bool(text or label))
