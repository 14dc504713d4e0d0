"""What a paper's running text says about its tables and the names in them."""

import re
from collections import Counter, defaultdict

from extractor.grid import WORD, Grid, PaperTables, Usage, terms_in, words_of
from extractor.sources.pdf.tables.captions import CAPTION

BEFORE_A_CITING, AFTER_A_CITING, MOST_CITINGS = 450, 250, 2  # the first two in characters
MOST_DATASETS = 6
OPENING = 600  # characters, with the name of the method

_HEADING = re.compile(
    r"^(?P<number>\d{1,2}(?:\.\d){0,2}|[IVX]{1,4}|[A-H](?=\.))\.? "
    r"(?P<title>[A-Z][A-Za-z][^\n=]{3,70}(?<![.,\d]))$",
    re.MULTILINE,
)
# These look at the text just before a term, or just after it.
_CITED = re.compile(r"[\w-]{0,6} ?(?:\[\d|[(\[]?[A-Z][^\s()]+ (?:et al|and [A-Z]\S+,? \d|& ))")
_PROPOSED = re.compile(
    r"(?:\b(?:we|paper) (?:\w+ )?(?:propose|present|introduce|develop|design)s?\b[^.]{0,70}"
    r"|\b(?:call|name|dub|term|coin|denote)\w* (?:\w+ ){0,3}\W?)$",
    re.IGNORECASE,
)
_OURS = re.compile(r"\b(?:our|proposed) (?:(?:method|model|approach),? )?$", re.IGNORECASE)
_WINNING = re.compile(
    r"\S* (?:\w+ly |can |still |also )?(?:outperform|achieve|surpass|improve|obtain|attain|reduce)"
)
_BEATEN = re.compile(
    r"\b(?:outperform\w*|surpass\w*|than|over|against|unlike|baselines?|compared? (?:to|with))\b"
    r"[^.]{0,25}$",
    re.IGNORECASE,
)
_ON = re.compile(r"\bon (?:the )?$", re.IGNORECASE)
_DATA = re.compile(
    r"(?: ?[(\[][^)\]]*[)\]])? (?:\w+ )?(?:data ?set|benchmark|corpus|(?:test|val\w*|dev) set)"
)
_NAME = r"[A-Z\d][\w+-]*[A-Z\d][\w+-]*|[A-Z][a-z]{3,}"
_DATASET = re.compile(
    r"(?<!Conference )(?<!Transactions )(?<!Workshop )(?<!Symposium )"  # as in a page's footer
    rf"\b[oO]n (?:the )?(?P<on>(?:{_NAME})(?: (?:{_NAME}))?)"
    rf"|\b(?P<data>{_NAME})(?: ?[(\[][^)\]]*[)\]])? (?:data ?set|benchmark)"
)


class RunningText:
    def __init__(self, main_text: str) -> None:
        lines = main_text.split("\n")
        kept = [line for line in lines if _is_running(line) or _HEADING.match(line)]
        lined = "\n".join(kept)
        self._captions = {match.start() for match in CAPTION.finditer(lined)}
        self._headings = [h for h in _HEADING.finditer(lined) if len(h[0].split()) < 9]
        self._text = lined.replace("\n", " ")
        self._words = list(WORD.finditer(self._text))
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._words):
            self._places[word[0].lower()].append(place)
        closing = [h.start() for h in self._headings if "conclu" in h["title"].lower()]
        self._conclusion = closing[-1] if closing else len(self._text) - 1500

    def around(self, grids: list[Grid]) -> PaperTables:
        for grid in grids:
            places = self._citings(grid.number)
            passages = (
                self._text[max(0, n - BEFORE_A_CITING) : n + AFTER_A_CITING] for n in places
            )
            grid.citing = " … ".join(passages)
            grid.section = self._section_at(places[0]) if places else ""
        named = Counter(m["on"] or m["data"] for m in _DATASET.finditer(self._text))
        datasets = [name for name, _ in named.most_common() if self._is_a_name(name)][
            :MOST_DATASETS
        ]
        labels = {cell for grid in grids for row in grid.cells for cell in row}
        labels |= {grid.caption for grid in grids} | set(datasets) | {self._text[:OPENING]}
        terms = {term for label in labels for term in terms_in(label) if re.search("[a-z]", term)}
        usage = {term: self._usage(term) for term in sorted(terms)}
        return PaperTables(
            grids, {term: used for term, used in usage.items() if used.times}, datasets
        )

    def _is_a_name(self, name: str) -> bool:
        used = self._usage(" ".join(words_of(name.lower())))
        return 3 * used.in_lower_case < used.times and not name.startswith(("Tab", "Fig", "Sec"))

    def _citings(self, number: str) -> list[int]:
        """The last ones, as the introduction may cite a table far ahead."""
        citing = re.compile(
            rf"\bTab(?:les?|s?\.|LE)? ?(?:\w+(?:,|,? and) )*{number}(?![\dIVX])", re.I
        )
        places = [m.start() for m in citing.finditer(self._text) if m.start() not in self._captions]
        caption = re.compile(rf"\S+ ?{number}\b")
        printed = [n for n in self._captions if caption.match(self._text, n)]
        nearest = sorted(places, key=lambda place: abs(place - min(printed, default=0)))
        return nearest[:MOST_CITINGS] or printed[:1]

    def _section_at(self, place: int) -> str:
        above = [heading for heading in self._headings if heading.start() < place]
        if not above:
            return ""
        parent = above[-1]["number"].rpartition(".")[0]
        parents = [heading for heading in above if heading["number"] == parent]
        return ": ".join(heading["title"] for heading in [*parents[-1:], above[-1]])

    def _usage(self, term: str) -> Usage:
        first, *rest = term.split() or [""]
        ways = []
        for place in self._places.get(first, []):
            words = self._words[place : place + 1 + len(rest)]
            if [word[0].lower() for word in words[1:]] == rest:
                ways.append(self._ways(words[0].start(), words[-1].end()))
        return Usage(*map(sum, zip(*ways, strict=True)))

    def _ways(self, start: int, end: int) -> Usage:
        text = self._text
        if text[start:end].islower():  # an ordinary word, which needs no closer look
            return Usage(times=True, in_lower_case=True)
        return Usage(
            times=True,
            cited=bool(_CITED.match(text, end)),
            proposed=bool(_PROPOSED.search(text, max(0, start - 100), start)),
            ours=bool(_OURS.search(text, max(0, start - 25), start)),
            winning=bool(_WINNING.match(text, end)),
            beaten=bool(_BEATEN.search(text, max(0, start - 40), start)),
            as_data=bool(_ON.search(text, max(0, start - 8), start) or _DATA.match(text, end)),
            concluding=start > self._conclusion,
        )


def _is_running(line: str) -> bool:
    """Not a row of a table, or a label in a figure."""
    words = line.split()
    lower_case = sum(word[0].islower() for word in words)
    decimals = len(re.findall(r"\d\.\d", line))
    is_cited = "Tab" in line or "et al" in line
    return (
        lower_case >= 2 or (lower_case and line.endswith(".")) or is_cited
    ) and 3 * decimals < len(words)
