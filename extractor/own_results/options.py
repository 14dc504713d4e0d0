"""The names that one decision chooses among."""

from extractor.grounding.names import name_key
from extractor.own_results.linear import Features


class Options:
    def __init__(self) -> None:
        self.by_name: dict[str, dict[str, float]] = {}
        self._spellings: dict[str, str] = {}

    def add(self, name: str, features: Features) -> None:
        """A name that comes again keeps its first spelling, and gathers what speaks for it."""
        if name:
            spelling = self._spellings.setdefault(name_key(name), name)
            self.by_name[spelling] = {**features, **self.by_name.get(spelling, {})}
