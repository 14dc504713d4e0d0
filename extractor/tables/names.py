"""Which benchmark names mean the same benchmark, and which only look as if they might."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from extractor.grounding.names import name_key
from extractor.markup import plain
from extractor.records.record import Record
from extractor.records.rows import list_in
from extractor.tables.aliases import Aliases

_WELL_KNOWN = {
    "COCO": ["MS COCO", "Microsoft COCO"],
    "ImageNet": ["ImageNet-1K", "ILSVRC 2012", "IN-1K"],
    "Kinetics-400": ["K400"],
    "Kinetics-600": ["K600"],
    "PASCAL VOC": ["VOC"],
    "SQuAD": ["Stanford Question Answering Dataset"],
    "Natural Questions": ["NQ"],
    "Penn Treebank": ["PTB"],
    "WikiTableQuestions": ["WikiTQ"],
    "BIG-Bench Hard": ["BBH"],
    "Waymo Open Dataset": ["Waymo"],
    "AIME 2024": ["AIME24"],
    "AIME 2025": ["AIME25"],
}
_KNOWN = {name_key(a): name for name, others in _WELL_KNOWN.items() for a in (name, *others)}
_WITH_BRACKETS = re.compile(r"(.+?) ?\(([^()]+)\)")
_VERSION_OR_SIGN = re.compile(r"(?:v?[\d.]++[km]?|[+*])++$")
MOST_SUGGESTIONS = 5


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long.lower())
    initials = [letter for letter in short.lower() if letter.isalpha()]
    is_acronym = sum(map(str.isupper, short)) > 1 and " " in long and len(short) < len(long)
    return is_acronym and all(letter in letters for letter in initials)


def short_form(name: str, abstract: str) -> str:
    """The acronym that this abstract gives for `name`, else the name."""
    name = plain(name)
    if " " not in name:
        return name
    if both := _WITH_BRACKETS.fullmatch(name):
        short, long = sorted(both.groups(), key=len)
        return short if _abbreviates(short, long) else name
    before, found, after = plain(abstract).partition(name)
    following = re.match(r"(?: [a-zA-Z]+)? ?\(([^()]{2,25})\)", after)
    preceding = re.search(r"(\S+) ?\($", before[-40:]) if after.startswith(")") else None
    match = (following or preceding) if found else None
    return match[1] if match and _abbreviates(match[1], name) else name


class BenchmarkNames:
    """Gives each benchmark one name: the user's, a well-known one, or the commonest spelling."""

    def __init__(self, records: Iterable[Record], aliases: Aliases) -> None:
        self.aliases = aliases
        self._written: set[tuple[str, str]] = set()  # each name, with its short form
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for record in records:
            written = [entry["name"] for entry in list_in(record, "benchmarks")]
            in_tables = (name for row in record["table_results"] for name in row["benchmarks"])
            written += {name.partition(" (")[0] for name in in_tables}
            for name in written:
                self._written.add((plain(name), short := short_form(name, record["abstract"])))
                spellings[name_key(short)][short] += 1
        self.usual = {
            key: min((-count, len(name), name) for name, count in counts.items())[2]
            for key, counts in spellings.items()
        }

    def of(self, name: str, abstract: str = "") -> list[str]:
        """One name, unless the user's aliases split it."""
        short = short_form(name, abstract)
        key = name_key(short)
        usual = _KNOWN.get(key) or self.usual.setdefault(key, short)
        for spelling in (plain(name), short, usual):
            if own := self.aliases.find("benchmarks", spelling):
                return own
        return [usual]

    def known_spellings(self) -> dict[str, set[str]]:
        """By merged name."""
        others = [name for names in _WELL_KNOWN.values() for name in names]
        others += self.aliases.listed("benchmarks")
        found: dict[str, set[str]] = defaultdict(set)
        for name, short in [*self._written, *zip(others, others, strict=True)]:
            for merged in self.aliases.find("benchmarks", name) or self.of(short):
                found[merged] |= {name, short}
        return found

    def with_its_part(self, name: str, abstract: str = "") -> tuple[list[str], str]:
        """Of a name from a table, such as "RULER (4K)". An alias for all of it leaves no part."""
        both = _WITH_BRACKETS.fullmatch(short_form(name, abstract))
        if not both or self.aliases.find("benchmarks", name):
            return self.of(name, abstract), ""
        return self.of(both[1], abstract), both[2]

    def spellings(self, name: str, abstract: str) -> set[str]:
        """Two names that share one of these are the same benchmark."""
        return {name_key(spelling) for spelling in (name, *self.of(name, abstract))}


def look_alikes(names: list[str]) -> dict[str, list[str]]:
    """Names that differ only in a version, a size, a sign or one letter. Never merged."""
    groups: dict[str, list[str]] = defaultdict(list)
    clues = {}
    for name in names:
        key = name_key(name)
        stem = _VERSION_OR_SIGN.sub("", key)
        typos = {key[:n] + key[n + 1 :] for n in range(2, len(key))} if len(key) > 8 else set()
        clues[name] = sorted({stem or key, key} | typos)
        for clue in clues[name]:
            groups[clue].append(name)
    near = {
        name: dict.fromkeys(o for clue in clues[name] for o in groups[clue][:9] if o != name)
        for name in names
    }
    return {name: list(others)[:MOST_SUGGESTIONS] for name, others in near.items()}
