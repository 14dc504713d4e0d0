"""What a paper's title, abstract and text tell about the terms in its tables."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from extractor.grid import LONGEST_TERM, PaperTables, Usage, terms_in, words_of
from extractor.own_results.linear import Features, Models
from extractor.own_results.views import views_of
from extractor.own_results.vocabulary import BASELINE, CITATION, OURS, SETTING, bare

OWNNESS_OF_OURS = 0.8  # it also marks baselines that were run again
LONGEST_NAME = 4  # words
_PROPOSING = re.compile(
    r"\b(?:we|paper|work) (?:\w+ ){0,2}"
    r"(?:propose|present|introduce|develop|design|describe|call|show)s?\b[^.]{0,160}"
    r"|\b(?:called|named|dubbed|termed|coined|our)\b[^.]{0,30}",
    re.IGNORECASE,
)
_WORD_OF_A_NAME = re.compile(r"[^\W_]+(?:[.'’]\d+)?\+*")
_MORE_THAN_A_NAME = re.compile(r"[,;()]|\. |^[Tt]he | (?i:data ?sets?|benchmarks?)$")


class PaperFacts:
    def __init__(self, title: str, abstract: str, tables: PaperTables, models: Models) -> None:
        self.abstract, self.tables, self.models = abstract, tables, models
        self.views = [view for grid in tables.grids for view in views_of(grid)]
        # These four are asked again and again.
        self.terms_of, self.known_names_in = cache(self._terms_of), cache(self._known_names_in)
        self.term_features, self.ownness = cache(self._term_features), cache(self._ownness)

        head, colon, _ = title.partition(":")
        self._title_head = " ".join(words_of(head.lower()))
        self._in_the_title = _with_singulars(terms_in(title))
        self._before_the_colon = _with_singulars(terms_in(head)) if colon else set()
        self._in_the_abstract = Counter(terms_in(abstract))
        proposals = " . ".join(_PROPOSING.findall(abstract))
        self._proposed = _with_singulars(terms_in(proposals))
        coined = [w for w in words_of(f"{title} {proposals}") if not (w.istitle() or w.islower())]
        self._coined = _with_singulars(word.lower() for word in coined if word in abstract)
        mixed = (word for word in coined if not word.isupper())
        self._by_capitals = {re.sub("[^A-Z]", "", word).lower(): word.lower() for word in mixed}

        self._labels_with: dict[str, list[str]] = defaultdict(list)
        self.tables_with: dict[str, set[str]] = defaultdict(set)
        for view in self.views:
            for line in view.methods:
                for term in set(terms_in(bare(line.text))):
                    self._labels_with[term].append(line.text)
                    self.tables_with[term].add(view.grid.number)

    def is_known(self, name: str) -> bool:
        return self.models.times_known(name) > 0

    def usage(self, name: str) -> Usage:
        return self.tables.usage.get(" ".join(words_of(name.lower())[:LONGEST_TERM]), Usage())

    def _known_names_in(self, label: str) -> list[str]:
        """Benchmarks, as the text spells them; the longest, where several begin at one word."""
        text = bare(label)
        words = list(_WORD_OF_A_NAME.finditer(text))
        found, reached = [], 0
        for place, first in enumerate(words):
            for last in reversed(words[place : place + LONGEST_NAME]):
                start, end = first.start(), last.end()
                name = text[start:end]
                if start < reached or name.islower() or not self.is_known(name):
                    continue
                is_a_piece = text[start - 1 : start] == "-" or re.match("-[A-Za-z]", text[end:])
                if not (is_a_piece or _MORE_THAN_A_NAME.search(name)):
                    found.append(name)
                    reached = end
        return found

    def _terms_of(self, label: str) -> list[str]:
        """Also the method's name inside a word (BERTbase), or behind its capitals (RA)."""
        terms = [term for term in terms_in(bare(label)) if re.search("[a-z]", term)]
        words = [term for term in terms if " " not in term and term not in self._in_the_abstract]
        ends = [end for word in words for n in range(3, len(word)) for end in (word[:n], word[-n:])]
        inside = [end for end in ends if end in self._coined]
        spelled_out = [self._by_capitals.get(word, "") for word in words if len(word) > 1]
        glued = [word for t in terms if (word := t.replace(" ", "")) in self._in_the_abstract]
        return [term for term in dict.fromkeys(terms + inside + glued + spelled_out) if term[1:]]

    def _ownness(self, term: str) -> float:
        """How likely it is to name the paper's own method."""
        if term == "ours":
            return OWNNESS_OF_OURS
        return self.models.probability("own name", self.term_features(term))

    def ownness_of(self, label: str) -> float:
        return max(map(self.ownness, self.terms_of(label)), default=0)

    @cached_property
    def highest_ownness(self) -> float:
        return max(self.ownness_of(line.text) for view in self.views for line in view.methods)

    @cached_property
    def _times_of_the_commonest_name(self) -> int:
        return max([1, *(used.times - used.in_lower_case for used in self.tables.usage.values())])

    def _term_features(self, term: str) -> Features:
        used = self.tables.usage.get(term, Usage())
        as_a_name = used.times - used.in_lower_case
        is_a_name = as_a_name / (used.times + 1)
        labels, tables = self._labels_with.get(term, []), self.tables_with.get(term, set())

        def share_of_labels(pattern: re.Pattern[str]) -> float:
            return sum(bool(pattern.search(label)) for label in labels) / (len(labels) + 1)

        return {
            "in the title": term in self._in_the_title,
            "first in the title": self._title_head.startswith(f"{term} ") * is_a_name,
            "before the title's colon": term in self._before_the_colon,
            "all before the title's colon": self._title_head in (term, f"{term}s"),
            "in the abstract": math.log1p(self._in_the_abstract[term]),
            "in brackets in the abstract": f"({term})" in self.abstract.lower(),
            "proposed in the abstract": term in self._proposed,
            "coined in the abstract": term in self._coined,
            "not in the text": not used.times,
            "times as a name": math.log1p(as_a_name),
            "share as a name": is_a_name,
            "share of the commonest name": as_a_name / self._times_of_the_commonest_name,
            "times cited": math.log1p(used.cited),
            "share cited": used.cited / (as_a_name + 2),
            "times proposed": math.log1p(used.proposed),
            "times after our": math.log1p(used.ours),
            "times winning": math.log1p(used.winning),
            "times in the conclusion": math.log1p(used.concluding),
            "share beaten": used.beaten / (as_a_name + 2),
            "share as data": used.as_data / (as_a_name + 2),
            "share of tables": len(tables) / (len(self.views) / 2 + 1),
            "share of its rows cited": share_of_labels(CITATION),
            "share of its rows baselines": share_of_labels(BASELINE),
            "share of its rows ours": share_of_labels(OURS),
            "a well-known model": bool(SETTING.search(term)) and term not in self._in_the_title,
            "a known benchmark": self.is_known(term),
            "several words": " " in term,
        }


def _with_singulars(terms: Iterable[str]) -> set[str]:
    """A title may have "MobileNets" where a table has "MobileNet"."""
    return {form for term in terms for form in (term, term.removesuffix("s"))}
