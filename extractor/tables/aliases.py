"""aliases.txt: the user's last word on what a benchmark, metric, method or task is called."""

import re
from dataclasses import dataclass, field

from extractor.errors import ExtractorError
from extractor.grounding.names import name_key
from extractor.markup import plain

SECTIONS = ("benchmarks", "metrics", "methods", "tasks")
TEMPLATE = """\
# One line a name: NAME = other spelling; another; a pattern with *
# A name that is its own alias (MATH = MATH) is kept apart from look-alikes.
# An alias that two names have (AIME24/25) counts as both.

[benchmarks]
# MMLU = MMLU*

[metrics]
# box AP = AP

[methods]

[tasks]
# quantization = *quantiz*; *quantis*
"""


@dataclass
class _Rules:
    exact: dict[str, list[str]] = field(default_factory=dict)  # the names, by an alias as written
    by_key: dict[str, list[str]] = field(default_factory=dict)
    own_names: dict[str, str] = field(default_factory=dict)
    patterns: list[tuple[re.Pattern[str], str]] = field(default_factory=list)

    def add(self, name: str, alias: str) -> None:
        self.own_names.setdefault(name_key(name), name)
        parts = [part.replace("\\*", "*") for part in re.split(r"(?<!\\)\*+", alias)]
        if len(parts) > 1:
            self.patterns.append((_pattern(parts), name))
            return
        [text] = parts
        for names in (self.exact.setdefault(text, []), self.by_key.setdefault(name_key(text), [])):
            if name not in names:
                names.append(name)


def _pattern(parts: list[str]) -> re.Pattern[str]:
    """Each part between two stars takes its first place for good, so nothing is tried twice."""
    first, *middle, last = map(re.escape, parts)
    between = "".join(f"(?>.*?{part})" for part in middle)
    return re.compile(f"{first}{between}.*{last}", re.IGNORECASE)


class Aliases:
    def __init__(self, text: str = "") -> None:
        self._rules = {section: _Rules() for section in SECTIONS}
        rules = self._rules["benchmarks"]
        for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
            name, _, others = (part.strip() for part in line.partition("="))
            if not line or line.startswith("#"):
                continue
            if line.lower().strip("[]") in SECTIONS:
                rules = self._rules[line.lower().strip("[]")]
                continue
            if not name or not others:
                raise ExtractorError(
                    f"aliases.txt, line {number}: write NAME = ALIAS; ALIAS, "
                    "or one of [benchmarks], [metrics], [methods] and [tasks]."
                )
            for alias in filter(None, map(str.strip, others.split(";"))):
                rules.add(name, alias)

    def find(self, section: str, name: str) -> list[str]:
        """The user's names for it: none, one, or several for an alias such as AIME24/25."""
        rules = self._rules[section]
        if not rules.own_names:
            return []
        if names := rules.exact.get(name) or rules.by_key.get(name_key(name)):
            return names
        matches = (shown for pattern, shown in rules.patterns if pattern.fullmatch(name))
        found = rules.own_names.get(name_key(name)) or next(matches, None)
        return [found] if found else []

    def all_for(self, section: str, name: str) -> list[str]:
        name = plain(name)
        return self.find(section, name) or [name]

    def shown(self, section: str, name: str) -> str:
        return "; ".join(self.all_for(section, name))

    def listed(self, section: str) -> list[str]:
        return list(self._rules[section].exact)

    def splits(self) -> list[str]:
        """In words, as giving one alias to two names may be a slip."""
        return [
            f"{alias} counts as {' and '.join(names)}"
            for rules in self._rules.values()
            for alias, names in rules.exact.items()
            if len(names) > 1
        ]
