"""Text as a reader sees it, without Markdown or LaTeX, and the way back to the original."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache

Span = tuple[int, int]

# Starting with one class of characters lets the engine skip ordinary text quickly.
_MARKUP = re.compile(
    r"""[\\${}`*^~\-\x00-\x1f\x7f-\U0010ffff]
    (?: (?<=\\) (?: [`'^"~=.cvuHrk]\{\\?[a-zA-Z]\} | [`'^"~](?:[a-zA-Z]|\\[ij]\b\ ?)  # an accent
                | [a-zA-Z]+ | . )
      | (?<=-) --?
      | (?<![\\-]) [\u0300-\u036f]* )""",
    re.VERBOSE | re.DOTALL,
)
# An opening star follows no letter, so `V*` and `A*` keep theirs.
_EMPHASIS = re.compile(r"(\*(?:\*\*?|(?<![\w*]\*)))(?=[^\s*])[^\n]{1,300}?(?<=\S)(\1)(?!\*)")
_STYLE = re.compile(
    r"\\(text(?:bf|it|tt|sc|rm|sf|sl|up|normal|superscript|subscript)?|math[a-z]+|emph|underline"
    r"|bm|bf|it|em|tt|sc|rm|boldsymbol|operatorname|mbox|url|SI|si|qty|num|left|right|!|\(|\)|/)"
)
_SYMBOLS = {
    **dict.fromkeys("${}`\u00ad\u200b\u200c\u200d\u2060\ufeff", ""),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys([r"\sim", r"\textasciitilde", "∼", "～"], "~"),
    **dict.fromkeys([r"\,", r"\;", r"\:", "\\\\"], " "),
    **dict.fromkeys("‘’", "'"),
    **{r"\textgreater": ">", r"\textless": "<", r"\percent": "%"},
    **{"--": "–", "---": "—", "⁻": "-", "∗": "*", "✕": "×", r"\ast": "*", r"\star": "*"},
}
_ESCAPES = {r"{\textbackslash}": "\\", r"$\backslash$": "\\", r"{\textasciicircum}": "^"}
_ESCAPED = re.compile("|".join([*map(re.escape, _ESCAPES), r"\{\\([$%&_{}])\}|\\([$_{}])"]))
_SUPERSCRIPTS = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


@lru_cache(maxsize=4096)
def _read(token: str) -> str:
    if token in _SYMBOLS:
        return _SYMBOLS[token]
    if token.isspace():
        return " "
    if not token.startswith("\\"):
        return unicodedata.normalize("NFKC", token)
    if _STYLE.fullmatch(token):
        return ""
    if len(token) == 2 and not token[1].isalpha():
        return token[1] if not token[1].isspace() else " "
    from pylatexenc.latex2text import LatexNodes2Text

    latex = LatexNodes2Text()
    if token[1:].isalpha():
        symbol = getattr(latex.latex_context.get_macro_spec(token[1:]), "simplify_repl", None)
    else:
        symbol = latex.latex_to_text(token)
    if isinstance(symbol, str) and len(symbol) == 1:
        return _read(symbol) if symbol != "\\" else symbol
    return token  # an author's own macro, such as \ours, may be the only name for the thing


def without_exporters_escapes(text: str) -> str:
    """Zotero and Mendeley escape an abstract's own LaTeX as if it were prose."""
    if not any(escape in text for escape in _ESCAPES):
        return text
    return _ESCAPED.sub(lambda match: _ESCAPES.get(match[0], match[1] or match[2]), text)


class PlainText:
    """`text` is `raw` without markup; `raw_span` says where a piece of it came from."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        stars: set[int] = set()
        if "*" in raw:
            for match in _EMPHASIS.finditer(raw):
                stars.update(range(*match.span(1)), range(*match.span(2)))
        self._starts: list[int] = []  # of each replacement, in `text`
        self._replaced: list[tuple[int, Span]] = []  # its end in `text`, and its span in `raw`
        pieces, length, position = [], 0, 0
        for match in _MARKUP.finditer(raw):
            start, end = match.span()
            start -= start > position and bool(unicodedata.combining(raw[start]))  # and its letter
            token, before, after = raw[start:end], raw[start - 1 : start], raw[end : end + 2]
            reading = "" if start in stars else self._in_context(token, before, after)
            pieces += [raw[position:start], reading]
            length += start - position
            self._starts.append(length)
            length += len(reading)
            self._replaced.append((length, (start, end)))
            position = end
        self.text = "".join(pieces) + raw[position:]

    @staticmethod
    def _in_context(token: str, before: str, after: str) -> str:
        if token == "^":  # R^2 is the name R2, but 10^3 is not 103
            return "^" if before.isdigit() else ""
        if token in _SUPERSCRIPTS and before.isdecimal():
            return "^" + _read(token)
        if token == "·" and before.isdecimal():  # the decimal point of some medical journals
            return "."
        if token == "~":  # LaTeX's hard space, unless it means "about" or "to"
            is_before_a_unit = before.isdigit() and (after == r"\%" or after[:1].isalpha())
            return " " if is_before_a_unit or (before.isalpha() and before not in "xX") else "~"
        return _read(token)

    def _origin(self, index: int) -> Span:
        nearest = bisect_right(self._starts, index) - 1
        if nearest < 0:
            return index, index + 1
        end, raw_span = self._replaced[nearest]
        if index < end:
            return raw_span
        position = raw_span[1] + index - end
        return position, position + 1

    def index_of(self, raw_index: int) -> int:
        """Of the first character of `text` that comes from there or later."""
        return bisect_left(range(len(self.text)), raw_index, key=lambda n: self._origin(n)[0])

    def raw_span(self, span: Span) -> Span:
        """Widened over adjacent markup where the piece would hold only half of a pair."""
        start, end = self._origin(span[0])[0], self._origin(span[1] - 1)[1]
        for opener, closer in (("{", "}"), ("$", "$"), ("**", "**")):
            piece = self.raw[start:end]
            if opener not in piece and closer not in piece:
                continue
            before = self.raw[max(0, start - 20) : start]
            opening = re.search(rf"(\\[a-z]+(?=\{{))?{re.escape(opener)}$", before)
            if opener == closer:
                unclosed = unopened = piece.count(opener) % 2 == 1
            else:
                unclosed = piece.rfind(opener) > piece.rfind(closer)
                unopened = opener not in piece.partition(closer)[0] and closer in piece
            if unclosed and self.raw.startswith(closer, end):
                end += len(closer)
                unopened = unopened and opener != closer
            if unopened and opening:
                start -= len(opening[0])
        return start, end


class Verbatim(str):
    """What a person typed. None of it is markup, so it is shown as it is."""


def plain(text: str) -> str:
    """For showing and comparing: no markup, single spaces."""
    if isinstance(text, Verbatim):
        return text
    return " ".join((PlainText(text).text if _MARKUP.search(text) else text).split())
