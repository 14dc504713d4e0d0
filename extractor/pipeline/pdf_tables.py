"""Reading the tables of the PDFs that the library's papers have, each file's content once."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from extractor.errors import ExtractorError
from extractor.grid import PaperTables
from extractor.library.entry import Entry
from extractor.options import Listener
from extractor.paper import Paper, content_digest
from extractor.sources.common import Input
from extractor.sources.inputs import shown
from extractor.workspace.folder import Contents
from extractor.workspace.stamps import Stamped, stamp_of

_ATTACHED = "attached "  # before its path among the stamps, as the file may be an input too


@dataclass
class _Read:
    entry: Entry
    stamp: str
    digest: str = ""  # empty if the file could not be opened
    tables: PaperTables | None = None  # unless they are stored already
    front: Paper | None = None  # for an entry that has no abstract
    problem: str = ""


@dataclass
class TableReader:
    contents: Contents
    stamps: dict[str, Stamped]
    problems: list[str]  # it adds to these
    listener: Listener
    is_stored: bool
    tries_again: bool  # where an earlier try failed

    def read(self) -> bool:
        """Says whether the library or the stamps may have changed."""
        due = list(filter(self._is_due, self.contents.library.shown()))
        if due:
            from extractor.sources.pdf.worker import side_by_side

            self.listener.say(f"PDFs whose tables are to be read: {len(due):,}.")
            for done, read in enumerate(side_by_side(self._read, due), start=1):
                self._take(read)
                self.listener.progress(done, len(due), None)
        return bool(due)

    def _has(self, pdf_digest: str) -> bool:
        store = self.contents.tables
        return store.has(pdf_digest) and not (self.tries_again and store.get(pdf_digest).problem)

    def _is_due(self, entry: Entry) -> bool:
        """A co-author may have the stored tables and not the file."""
        paper = entry.paper
        if not paper.pdf or not os.path.isfile(paper.pdf):
            return False
        known = self.stamps.get(_ATTACHED + paper.pdf)
        is_unchanged = paper.pdf in entry.seen or (known and known.stamp == _stamp(paper.pdf))
        if is_unchanged and self._has(paper.pdf_digest):
            return False
        return self.contents.consent.may_use_attachment(paper.pdf, list(entry.seen))

    def _read(self, entry: Entry) -> _Read:
        """On a thread, so it changes nothing."""
        from extractor.sources.pdf.worker import in_a_worker

        paper, read = entry.paper, _Read(entry, _stamp(entry.paper.pdf))
        try:
            content = Path(paper.pdf).read_bytes()
            read.digest = content_digest(content)
            if not self._has(read.digest):
                read.tables = in_a_worker("tables", content)
            if not paper.abstract and paper.pdf not in entry.seen:
                front = in_a_worker("front_matter", content, "")
                read.front = front if isinstance(front, Paper) else None
        except ExtractorError as error:
            read.problem = str(error)
        except OSError as error:
            read.problem = error.strerror or str(error)
        return read

    def _take(self, read: _Read) -> None:
        entry, store = read.entry, self.contents.tables
        if read.problem:
            self.problems.append(f"{shown(entry.paper.pdf)}: {read.problem}")
            self.listener.warn(self.problems[-1])
        if not read.digest:
            return
        if not self._has(read.digest):  # a failure too, or each refresh would wait for it again
            store.add(read.digest, read.tables or PaperTables(problem=read.problem), self.is_stored)
        if read.front and read.front.abstract:
            entry.fill_in(read.front, read.front.abstract_source)
        entry.note_pdf(read.digest)
        self.stamps[_ATTACHED + entry.paper.pdf] = Stamped(read.stamp, [entry.paper.id])


def _stamp(path: str) -> str:
    return stamp_of(path, Input(path)) or ""


def with_its_pdfs_abstract(paper: Paper) -> Paper:
    """As a run would give it, for an entry that has none of its own."""
    if paper.pdf and not paper.abstract and not paper.pdf_digest:
        from extractor.sources.pdf.worker import in_a_worker

        with suppress(ExtractorError, OSError):  # which a run reports
            front = in_a_worker("front_matter", Path(paper.pdf).read_bytes(), "")
            if isinstance(front, Paper) and front.abstract:
                Entry(paper).fill_in(front, front.abstract_source)
    return paper
