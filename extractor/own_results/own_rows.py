"""What shows that a row is the paper's own method."""

import math
import re
from functools import cached_property
from itertools import pairwise

from extractor.own_results.linear import Features, share
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import BASELINE, CITATION, LOWER_IS_BETTER, OURS, bare

_TAKEN_OUT = re.compile(r"w[/\\]o\b|\b(?:without|no|only)\b|^[-−–] ?[a-z]|\bremov", re.IGNORECASE)


class Rows:
    """The methods of one view. A row is "named" as far as it has the name of the paper's method."""

    def __init__(self, view: View, scores: list[Line], facts: PaperFacts) -> None:
        self.view, self.lines, self.scores, self.facts = view, view.methods, scores, facts
        self.groups = {line: group for group in _groups(view) for line in group}
        self.named = {line: facts.ownness_of(line.text) for line in self.lines}
        # A name that all rows have tells nothing, nor does the base model of a whole group.
        self.named_in_table = self._named_among(self.lines)
        self.named_in_group = {
            line: named
            for group in _groups(view)
            for line, named in self._named_among(group).items()
        }

    def _named_among(self, lines: list[Line]) -> dict[Line, float]:
        terms = {line: set(self.facts.terms_of(line.text)) for line in lines}
        common = set.intersection(*terms.values()) if len(lines) > 1 else set()
        return {
            line: max(map(self.facts.ownness, terms[line] - common), default=0) for line in lines
        }

    @cached_property
    def _best_term(self) -> str:
        terms = (term for line in self.lines for term in self.facts.terms_of(line.text))
        return max(terms, key=self.facts.ownness, default="")

    @cached_property
    def features(self) -> dict[Line, Features]:
        return {
            line: {
                **self._of_its_name(line),
                **self._of_its_words(line),
                **self._of_its_place(line),
            }
            for line in self.lines
        }

    def _of_its_name(self, line: Line) -> Features:
        named, group, highest = self.named[line], self.groups[line], self.facts.highest_ownness
        in_table, best = self.named_in_table[line], max(self.named_in_table.values())
        in_group = self.named_in_group[line]
        has_the_term = self._best_term in self.facts.terms_of(line.text)
        is_under_a_named_row = any(self.named[other] > 0.5 for other in group[: group.index(line)])
        return {
            "named": named,
            "named unlike the others": in_table,
            "the best named": in_table == best > 0.1,
            "behind the best named": best - in_table,
            "ratio to the best named": (in_table + 0.1) / (best + 0.1),
            "named unlike its group": in_group,
            "behind the best of its group": max(map(self.named_in_group.__getitem__, group))
            - in_group,
            "has the paper's likeliest name": named >= highest,
            "another has the likeliest name": max(self.named.values()) >= highest > 2 * named,
            "has the best named row's term": has_the_term,
            "cited, and lacks that term": bool(CITATION.search(line.text)) and not has_the_term,
            "lacks a sure term": 0 if has_the_term else self.facts.ownness(self._best_term),
            "heading named": self.facts.ownness_of(line.heading),
            "added under a named row": _is_added(line) and is_under_a_named_row,
        }

    def _of_its_words(self, line: Line) -> Features:
        facts, named = self.facts, self.named[line]
        ours = [other for other in self.lines if OURS.search(other.text)]
        is_cited = bool(CITATION.search(line.text))
        first_term = facts.terms_of(line.text)[:1]
        return {
            "says ours": line in ours,
            "heading says ours": bool(OURS.search(line.heading)),
            "another says ours": bool(ours) and line not in ours and named < 0.5,
            "like a row that says ours": any(
                facts.terms_of(o.text)[:1] == first_term for o in ours
            ),
            "cited": is_cited,
            "cited and not named": is_cited and named < 0.3,
            "not cited as others are": share(CITATION.search(o.text) for o in self.lines)
            * (not is_cited),
            "cited in the text": share_cited(line, facts),
            "a part taken out": bool(_TAKEN_OUT.search(line.text)),
            "a baseline's word": bool(BASELINE.search(line.text)),
            "added": _is_added(line),
            "no label": not line.labels,
            "label comes again": [bare(o.last_label) for o in self.lines].count(
                bare(line.last_label)
            )
            > 1,
        }

    def _of_its_place(self, line: Line) -> Features:
        view, group, place = self.view, self.groups[line], self.lines.index(line)
        addresses = (view.address(line, score) for score in self.scores)
        figures = {
            address: line.figures[address] for address in addresses if address in line.figures
        }
        stub = [] if view.is_turned else [(line.number, n) for n in range(view.measures[0].number)]
        long_figures = [f.removesuffix("%") for f in figures.values() if "." in f and len(f) > 3]
        return {
            "bold figures": share(address in view.bold for address in figures),
            "bold label": not view.bold.isdisjoint(stub),
            "first": place == 0,
            "place": place / len(self.lines),
            "last of its group": line is group[-1],
            "first of its group": line is group[0] and len(group) > 1,
            "in the last of several groups": group[-1] is self.lines[-1] and group != self.lines,
            "share of rivals beaten": self._share_beaten(
                line, group if len(group) > 2 else self.lines
            ),
            "a figure of the abstract": any(
                figure in self.facts.abstract for figure in long_figures
            ),
            "rows": math.log(len(self.lines)),
        }

    def _share_beaten(self, line: Line, rivals: list[Line]) -> float:
        wins = []
        for score in self.scores:
            values = {row: score.values.get(self.view.address(row, score)) for row in rivals}
            if (own := values.pop(line)) is not None:
                is_lower_better = bool(LOWER_IS_BETTER.search(score.text))
                wins += [(own < v) == is_lower_better for v in values.values() if v is not None]
        return share(wins)


def _is_added(line: Line) -> bool:
    return any(label.startswith(("+", "w/ ")) for label in line.labels)


def share_cited(line: Line, facts: PaperFacts) -> float:
    """Of the times that the text names it."""
    return max(
        (facts.term_features(t)["share cited"] for t in facts.terms_of(line.last_label)), default=0
    )


def _groups(view: View) -> list[list[Line]]:
    """The rows between the same rules, or the columns under the same label."""
    groups = [view.methods[:1]]
    for last, line in pairwise(view.methods):
        if view.is_turned:
            is_apart = line.labels[:-1] != last.labels[:-1]
        else:
            is_apart = any(last.number < row <= line.number for row in view.grid.ruled)
        if is_apart:
            groups.append([])
        groups[-1].append(line)
    return groups
