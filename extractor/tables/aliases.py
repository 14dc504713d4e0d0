"""aliases.txt: the user's last word on what a benchmark, method or task is called."""

import re
from dataclasses import dataclass, field

from extractor.errors import ExtractorError
from extractor.grounding.names import name_key
from extractor.markup import plain

SECTIONS = ("benchmarks", "methods", "tasks")
TEMPLATE = """\
# One line a name: NAME = other spelling; another; a pattern with *
# A name that is its own alias (MATH = MATH) is kept apart from look-alikes.

[benchmarks]
# MMLU = MMLU*

[methods]

[tasks]
# quantization = *quantiz*; *quantis*
"""


@dataclass
class _Rules:
    exact: dict[str, str] = field(default_factory=dict)
    by_key: dict[str, str] = field(default_factory=dict)
    patterns: list[tuple[re.Pattern[str], str]] = field(default_factory=list)


class Aliases:
    def __init__(self, text: str = "") -> None:
        self.text = text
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
                    "or one of [benchmarks], [methods] and [tasks]."
                )
            rules.by_key.setdefault(name_key(name), name)
            for other in filter(None, map(str.strip, others.split(";"))):
                parts = [part.replace("\\*", "*") for part in re.split(r"(?<!\\)\*+", other)]
                if len(parts) == 1:
                    rules.exact[parts[0]] = rules.by_key[name_key(parts[0])] = name
                else:
                    pattern = re.compile(".*".join(map(re.escape, parts)), re.IGNORECASE)
                    rules.patterns.append((pattern, name))

    def find(self, section: str, name: str) -> str | None:
        rules = self._rules[section]
        if not rules.by_key:
            return None
        matches = (shown for pattern, shown in rules.patterns if pattern.fullmatch(name))
        return rules.exact.get(name) or rules.by_key.get(name_key(name)) or next(matches, None)

    def shown(self, section: str, name: str) -> str:
        name = plain(name)
        return self.find(section, name) or name
