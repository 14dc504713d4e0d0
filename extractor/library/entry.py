"""One paper in the library, and how it takes in the records that its sources give."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from extractor.library.traits import (
    are_unrelated,
    have_conflicting_ids,
    is_a_preprint,
    is_published,
)
from extractor.markup import without_exporters_escapes
from extractor.paper import FROM_PDFS, TYPED, Paper, digest, is_a_pdf

_DETAILS = (
    *("title", "authors", "year", "venue", "pages"),
    *("doi", "arxiv", "url", "collection", "citation_key", "pmid"),
    *("pdf", "pdf_digest", "bibtex"),
)


class Sighting(NamedTuple):
    """A paper as one source last gave it."""

    id: str
    fingerprint: str


class NotFound(NamedTuple):
    """The last time that an abstract was looked up in vain."""

    on: str
    asked: str  # a digest of the paper's details then


class Abstract(NamedTuple):
    text: str = ""
    source: str = ""


@dataclass(slots=True)
class Copy:
    """One of the records that are this paper, whole, so that it can be split off again."""

    paper: Paper
    fingerprint: str
    why: str = ""  # it was merged; empty for the first
    former_id: str = ""  # of the paper that it was, if a person joined the two


@dataclass(slots=True)
class Entry:
    paper: Paper
    added: str = ""
    round: int = 1  # counts the runs that added papers
    seen: dict[str, Sighting] = field(default_factory=dict)  # by source
    fingerprint: str = ""
    earlier: list[str] = field(default_factory=list)  # digests of replaced abstracts
    forgotten: bool = False
    copies: dict[str, list[Copy]] = field(default_factory=dict)  # by source; none for a lone record
    joined_to: str = ""
    split_from: list[str] = field(default_factory=list)
    not_found: NotFound | None = None
    typed_over: Abstract | None = None  # while a person's own abstract shows, the one beneath
    made_key: str = ""  # the citation key that we made for it, which then never changes

    @property
    def is_shown(self) -> bool:
        """The others are kept so that their ids, which edits refer to, are never given away."""
        return bool(self.seen) and not self.forgotten

    @property
    def untyped_abstract(self) -> Abstract:
        return self.typed_over or Abstract(self.paper.abstract, self.paper.abstract_source)

    def copies_in(self, source: str) -> list[Copy]:
        if source in self.copies or source not in self.seen:
            return self.copies.get(source, [])
        given_id, fingerprint = self.seen[source]
        paper = replace(self.paper, id=given_id, source=source, extra=dict(self.paper.extra))
        return [Copy(paper, fingerprint)]

    def all_copies(self) -> list[Copy]:
        """The one that the others were merged into comes first."""
        copies = [copy for source in self.seen for copy in self.copies_in(source)]
        return sorted(copies, key=lambda copy: bool(copy.why))

    def take(self, source: str, copies: list[Copy]) -> bool:
        """All that one reading of a source has of this paper. Says if its abstract was replaced."""
        # Two sources may hold two versions for ever. Only a source that changes is heard.
        before = self.copies_in(source)
        heard = {copy.fingerprint for copy in before}
        latest = max(reversed(copies), key=_standing)
        text = latest.paper.abstract
        joined = {c.fingerprint for own in self.copies.values() for c in own if c.former_id}
        is_news = latest.fingerprint not in {*heard, *joined, self.fingerprint}
        is_news = is_news and not any(_is_only_read_better(c.paper, latest.paper) for c in before)
        is_news = is_news and not self._has_a_better_than(latest.paper, was_heard=bool(heard))
        is_looked_up = self.paper.abstract_source not in ("", *FROM_PDFS, TYPED)
        if is_looked_up and heard and have_conflicting_ids(self.paper, latest.paper):
            self._show(Abstract())  # by an id that has been mended since
        gave_the_key = any(copy.paper.id == self.paper.citation_key for copy in before)
        self._keep(source, copies, latest)
        if gave_the_key and latest.paper.citation_key:
            self.paper.citation_key = latest.paper.citation_key  # the user may have changed it
        if text and is_news:
            self.replace_abstract(latest)
        self._take_details(source, copies)
        return bool(text and is_news)

    def hold(self, copies: list[Copy]) -> None:
        """These and no others, as after a join or a split. The abstract stays if one has it."""
        old = self.paper
        self.paper = Paper(old.id, abstract=old.abstract, abstract_source=old.abstract_source)
        self.seen, self.copies = {}, {}
        by_source: dict[str, list[Copy]] = {}
        for copy in copies:
            by_source.setdefault(copy.paper.source, []).append(copy)
        if not old.abstract or self.fingerprint not in {copy.fingerprint for copy in copies}:
            self.replace_abstract(max(copies, key=_standing))
        for source, own in by_source.items():
            self._keep(source, own, own[-1])
            self._take_details(source, own)

    def replace_abstract(self, copy: Copy) -> None:
        self.fingerprint = copy.fingerprint
        given = Abstract(copy.paper.abstract, copy.paper.abstract_source)
        if given.source == TYPED:  # which is an edit, and no source's
            given = Abstract()
        if self.typed_over:
            self.typed_over = given
        else:
            self._show(given)

    def note_pdf(self, content_digest: str) -> None:
        """In the copies too, from which a split or a join makes the paper anew."""
        copies = [copy.paper for own in self.copies.values() for copy in own]
        for paper in [self.paper, *copies]:
            if paper.pdf == self.paper.pdf and paper.pdf not in self.seen:
                paper.pdf_digest = content_digest
        self.paper.pdf_digest = content_digest

    def fill_in(self, found: Paper, source: str) -> None:
        """With what was looked up. The fingerprint stays, as it stands for what the inputs have."""
        for name in _DETAILS:
            setattr(self.paper, name, getattr(self.paper, name) or getattr(found, name))
        if found.abstract:
            self._show(Abstract(found.abstract, source))

    def follow_typed(self, text: str | None) -> bool:
        """Shows what a person typed; with None, the other one again. Says if that is news."""
        if text == (self.paper.abstract if self.typed_over else None):
            return False
        beneath = self.untyped_abstract
        self.typed_over = None if text is None else beneath
        self._show(beneath if text is None else Abstract(text, TYPED))
        return True

    def _show(self, abstract: Abstract) -> None:
        if self.paper.abstract:
            self.earlier.append(digest(self.paper.abstract))
        self.paper.abstract, self.paper.abstract_source = abstract

    def _keep(self, source: str, copies: list[Copy], latest: Copy) -> None:
        if len(self.copies) < len(self.seen):  # before their details get mixed
            self.copies = {name: self.copies_in(name) for name in self.seen if name != source}
        self.seen[source] = Sighting(latest.paper.id, latest.fingerprint)
        self.copies[source] = copies
        if len(self.seen) == len(copies) == 1:
            self.copies = {}

    def _has_a_better_than(self, other: Paper, was_heard: bool) -> bool:
        own = self.untyped_abstract
        if own.text and other.abstract_source in FROM_PDFS:
            return not (was_heard and own.source in FROM_PDFS)
        is_outranked = bool(own.text) and self._outranks(other)
        return not was_heard and (is_outranked or digest(other.abstract) in self.earlier)

    def _outranks(self, other: Paper) -> bool:
        return is_published(self.paper) and is_a_preprint(other)

    def _take_details(self, source: str, copies: list[Copy]) -> None:
        """The first source's win, unless it is a PDF or another has the published version."""
        stored, given = self.paper, self._blended(copies)
        is_better = is_a_preprint(stored) and is_published(given) and not is_a_pdf(source)
        is_better |= is_a_pdf(stored.source) and not is_a_pdf(source)
        if stored.source not in self.seen or is_better:
            stored.source = source
        is_superseded = len(self.seen) > 1 and self._outranks(given)
        stored.why_no_abstract = given.why_no_abstract or stored.why_no_abstract
        wins = stored.source == source and not is_superseded
        for name in _DETAILS:
            if (value := getattr(given, name)) and (wins or not getattr(stored, name)):
                setattr(stored, name, value)
        for name, value in given.extra.items():
            if value is not None or len(self.seen) == 1 or name not in stored.extra:
                stored.extra[name] = value  # one sheet's blank does not erase another's note

    def _blended(self, copies: list[Copy]) -> Paper:
        if len(copies) == 1:
            return copies[0].paper
        blend = Paper()
        for copy in sorted(copies, key=lambda copy: (is_published(copy.paper), not copy.why)):
            for name in _DETAILS:
                setattr(blend, name, getattr(copy.paper, name) or getattr(blend, name))
            for name, value in copy.paper.extra.items():
                blend.extra[name] = blend.extra.get(name) if value is None else value
        return blend


def _is_only_read_better(old: Paper, new: Paper) -> bool:
    """A better reader has given another text for the same file, which is not worth paying for."""
    if old.abstract != new.abstract == without_exporters_escapes(old.abstract):
        return True
    if old.abstract_source not in FROM_PDFS or not new.pdf_digest:
        return False
    if old.pdf_digest:
        return old.pdf_digest == new.pdf_digest
    numbers = re.findall(r"\d+\.\d+", old.abstract)
    return all(n in new.abstract for n in numbers) and not are_unrelated(old.abstract, new.abstract)


def _standing(copy: Copy) -> tuple[bool, bool]:
    return bool(copy.paper.abstract), not is_a_preprint(copy.paper)
