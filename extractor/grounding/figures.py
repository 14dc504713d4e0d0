"""Reading figures from plain text. The model only points at one; the number is read here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from extractor.grounding.separators import with_english_separators
from extractor.markup import Span, plain

Unit = Literal["percent", "points", "times", "other"]

_NUMBER = r"(?>(?:\d{1,3}(?:,\d{3}(?!\d))+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+))"
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_POWER = (
    r"(?:\^(?P<power>-?\d{1,2})"
    # PubMed puts an exponent in brackets.
    r"|(?:e| ?[×x] ?10(?:\^|(?P<bracket>\()))(?P<exponent>[-+]?\d{1,2})(?(bracket)\)|(?!\d))"
    rf"|[ -](?P<scale>{'|'.join(_SCALES)})\b)?"
)
_SPREAD = rf"(?: ?(?:±|\+/?-) ?{_NUMBER})?"
_POINTS = r"(?:% ?|percent(?:age)?[ -]|absolute )?(?:points?|pts?)\b|%-points?|%p\b|p\.?p\b"
_UNIT = (
    rf" *(?:-?(?P<points>{_POINTS})|(?P<percent>%|per ?cent\b)"
    r"|-?(?P<times>×(?! ?\d+\b(?![.%]))|[xX](?![a-zA-Z\d])|times\b|fold\b))"
)
_FIGURE = re.compile(
    rf"(?<![a-wyzA-WYZ\d_^])(?<!\d[.,](?=\d{{3}}))(?<!\d\.)(?<!\w(?=\.))(?<!\w[xX])"
    rf"(?P<factor>(?<![\d.])(?<!\d )(?:× *|x))?(?P<number>{_NUMBER})(?!\.\d)"
    rf"{_POWER}{_SPREAD}(?:{_UNIT})?"
)
# Units that are all read as "other".
MEASURE = re.compile(
    r" ?(?:[mμn]?s|sec(?:ond)?s?|min(?:ute)?s?|[KMG]i?B|dB|fps|[kMG]?Hz|[cm]m|[mμ]?[WJ]|[GT]FLOPs?"
    r"|BLEU|Elo|(?:frames|tokens|images)(?:/| per ))(?![a-z])",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[0-9][0-9]*")
_IN_A_NAME = re.compile(r"(?:[A-Z]\w*-|@)$")  # the 4 of GPT-4, the 1 of pass@1
_NAMED_POINTS = re.compile(r"(?: (?!and|or|to|on|in|at|by|data)[\w@-]+){1,2} points?\b")
_DASH = re.compile(r" *[-–~] *\+?")
_JOINING_WORD = re.compile(r" +(to|and) +\+?")
LIST_GAP = re.compile(r"(?: *[,/] *(?:and |or )?| +(?:and|or|&|to|vs\.?) +) *[+~-]?")
_FROM = re.compile(r"\bfrom\W*$", re.IGNORECASE)
_RANGE_FROM = re.compile(
    r"\b(?:rang\w+|var(?:y|ies|ied|ying)|gains|improvements|speed-?ups|reductions|margins) from\W*$"
)
_BETWEEN = re.compile(r"\bbetween\W*$", re.IGNORECASE)
_MINUS = re.compile(r"(?:^|(?<![\d%×x]) |[(\[=:])[-–]$")  # but not the dash of "3 -5"
_CONFIDENCE_LEVEL = re.compile(r" ?(?:CI|CrI|[Cc]onfidence|[Cc]redible)\b")
# A number that has a name of its own, as in "an F1 of 0.88" and "OR = 1.5". A gain has none.
_OWN_METRIC = re.compile(
    r"\b(?!(?:gain|improvement|increase|reduction|drop|boost|margin|speed-?up)s?\b)"
    r"[\w@-]+(?: of | ?= ?)$"
)
_METRIC_FOLLOWS = re.compile(
    r" (?!(?:on|in|for|over|at|and|with|across|of|to|than|when|under|respectively|compared)\b)\w"
)
_FRACTION = re.compile(r"\D*\d[\d.,]* ?/ ?\d")


@dataclass(slots=True)
class Reading:
    start: int
    end: int
    value: float
    unit: Unit
    high: float | None = None
    scale: float = 1  # for a word such as "million", which `value` includes
    after: "Reading | None" = field(default=None, repr=False, compare=False)  # the figure before

    @property
    def span(self) -> Span:
        return self.start, self.end


def read_figures(text: str) -> list[Reading]:
    """Every way to read a figure in `text`. "3% to 6%" gives 3%, 6% and the range."""
    text = with_english_separators(text)
    numbers = [reading for match in _matches(text) if (reading := _read(text, match))]
    for index in range(len(numbers) - 2, -1, -1):
        if _shares_unit(text, numbers[index], numbers[index + 1]):
            numbers[index] = replace(numbers[index], unit=numbers[index + 1].unit)

    readings: list[Reading] = []
    previous = None
    for bare in numbers:
        gap = text[previous.end : bare.start] if previous else ""
        number = Reading(bare.start, bare.end, bare.value, bare.unit, None, bare.scale, previous)
        if previous and previous.high is None and _DASH.fullmatch(gap) and gap != " ~":
            readings.remove(previous)  # neither end of "3-6x" is a figure alone
            number = _range(previous, number)
        elif previous and _is_worded_range(text, previous, gap):
            readings.append(_range(previous, number))
        readings.append(number)
        previous = number
    return readings


def _matches(text: str) -> Iterator[re.Match[str]]:
    """As `_FIGURE.finditer`, but tried only near digits, which is ten times faster."""
    position = 0
    for digits in _DIGITS.finditer(text):
        if digits.end() <= position:
            continue
        first_digit = digits.start()
        for start in range(max(position, first_digit - 2), first_digit + 1):
            may_start_here = start == first_digit or text[start] in "×x."
            if may_start_here and (match := _FIGURE.match(text, start)):
                position = match.end()
                yield match
                break


def _read(text: str, match: re.Match[str]) -> Reading | None:
    start, end = match.span()
    unit: Unit = "other"
    if match["points"] or (not match["percent"] and _NAMED_POINTS.match(text, end)):
        unit = "points"
    elif match["percent"]:
        unit = "percent"
    elif match["times"] or match["factor"]:
        unit = "times"
    before = text[max(0, start - 20) : start]
    if unit == "other" and before.endswith(("-", "@")) and _IN_A_NAME.search(before):
        return None
    digits = match["number"].replace(",", "")
    if len(digits) > 20 or (match["power"] and not 1 < float(digits) < 100):
        return None
    exponent = match["exponent"] or _SCALES.get(match["scale"], 0)
    value = float(f"{digits}e{exponent}") ** int(match["power"] or 1)
    if before.endswith(("-", "–")) and _MINUS.search(before):
        start -= 1  # the sign is shown, although the value has none
    return Reading(start, end, value, unit, scale=10 ** _SCALES.get(match["scale"], 0))


def _shares_unit(text: str, this: Reading, following: Reading) -> bool:
    """Whether `this` is in a range or list whose unit stands at the end."""
    gap = text[this.end : following.start]
    if this.unit != "other":  # only as in "3% and 5% points"
        is_short_for = this.unit == "percent" and "%" in text[following.start : following.end]
        if not (is_short_for and following.unit == "points"):
            return False
    if _DASH.fullmatch(gap):
        return True
    return bool(LIST_GAP.fullmatch(gap)) and _is_true_list(text, this, following)


def _is_true_list(text: str, this: Reading, following: Reading) -> bool:
    """Whether two numbers with a comma or an "and" between them measure the same thing."""
    before = text[max(0, this.start - 30) : this.start]
    gap, written = text[this.end : following.start], text[this.start : this.end]
    holds_the_unit = not text[following.end - 1].isdigit()

    if written.isdecimal() and re.search(r"(?:[A-Z]\w*|\bin) $", before):
        return False  # it ends a name or a date: "on Llama 3 and 12% better", "in 2024, 35%"
    if _CONFIDENCE_LEVEL.match(text, following.end):
        return False
    is_proportion = re.fullmatch(r"0?\.\d\d+", written)
    if is_proportion and following.unit == "percent" and following.value >= 10:
        return False  # "0.88 and 97%" are on different scales
    if not holds_the_unit:
        return True
    if gap.strip(" +~-") == "," and not re.search(r"\d, ?[+~-]?$", before):
        return False  # a list of two has an "and"
    return not (_OWN_METRIC.search(before) and _METRIC_FOLLOWS.match(text, following.end))


def _range(low: Reading, high: Reading) -> Reading:
    unit = low.unit if high.unit == "other" else high.unit
    value = low.value * high.scale if low.scale == 1 else low.value  # "2-3 million"
    return replace(low, end=high.end, value=value, high=high.value, unit=unit, scale=high.scale)


def _is_worded_range(text: str, low: Reading, gap: str) -> bool:
    word = _JOINING_WORD.fullmatch(gap)
    if not word or low.high is not None:
        return False
    before = text[max(0, low.start - 30) : low.start]
    if word[1] == "and":
        return bool(_BETWEEN.search(before))
    return not _FROM.search(before) or bool(_RANGE_FROM.search(before))


def is_fraction(figure: str) -> bool:
    """Such as 49/52, whose first number alone would mislead."""
    return bool(_FRACTION.match(plain(figure)))


def find_figure(figure: str, text: str, readings: list[Reading]) -> list[Reading]:
    """The readings of `text` that the model can have meant by `figure`."""
    figure = plain(figure)
    claims = read_figures(figure)
    if not claims:
        return []
    claim = max(claims, key=lambda reading: (-reading.start, reading.end))
    rest = re.split(r"[(\[]", figure[claim.end :])[0].strip(" +.)")  # a unit, but no remark
    found, whole = [], []
    for reading in readings:
        has_its_scale = claim.scale in (1, reading.scale)
        if not has_its_scale or _without_scale(reading) != _without_scale(claim):
            continue
        if claim.unit not in (reading.unit, "other") and not (
            claim.unit == "percent" and "%" in text[reading.start : reading.end]
        ):
            continue
        if not rest:
            found.append(reading)
            if claim.unit == reading.unit:
                whole.append(reading)
        elif (end := _end_of_words(rest, text, reading.end)) is not None:
            found.append(replace(reading, end=end) if end else reading)
    return whole or found


def _without_scale(reading: Reading) -> tuple[float, float | None]:
    """A model may leave out the "million"."""
    return reading.value / reading.scale, reading.high and reading.high / reading.scale


def _end_of_words(words: str, text: str, position: int) -> int | None:
    """Where `words` (a unit such as "dB") end after a number; 0 if they end a list it is in."""
    pattern = " *".join(map(re.escape, words.replace(" ", "").lstrip("-")))
    listed = rf"(?P<list>(?:{LIST_GAP.pattern}{_NUMBER})+)?"
    match = re.compile(rf"{listed}[ -]*{pattern}(?![a-z\d])", re.IGNORECASE).match(text, position)
    if not match:
        return None
    return 0 if match["list"] else match.end()
