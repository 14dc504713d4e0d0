"""tables/: the grids of each PDF, named by the file's digest, so that none is read twice."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from extractor.files.stored import DamagedError, load, write_lines
from extractor.grid import PaperTables
from extractor.records.table_results import TableReading


@dataclass
class _Readings:
    """Choosing a paper's results takes a while, so they are kept. The file is safe to lose."""

    by_basis: dict[str, TableReading] = field(default_factory=dict)


class TableStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unsaved: dict[str, PaperTables] = {}
        self._in_use = _Readings()

    def _file(self, pdf_digest: str) -> Path:
        # A received library must not be able to name a file elsewhere.
        return self.folder / f"{pdf_digest if pdf_digest.isalnum() else 'none'}.json"

    def has(self, pdf_digest: str) -> bool:
        return pdf_digest in self._unsaved or (bool(pdf_digest) and self._file(pdf_digest).exists())

    def size(self, pdf_digest: str) -> int:
        file = self._file(pdf_digest)
        return file.stat().st_size if file.exists() else 0

    def get(self, pdf_digest: str) -> PaperTables:
        if not self.has(pdf_digest):
            return PaperTables(problem="they are not stored yet; run `extractor refresh`")
        return self._unsaved.get(pdf_digest) or load(self._file(pdf_digest), PaperTables)

    def add(self, pdf_digest: str, tables: PaperTables, is_stored: bool) -> None:
        if is_stored:
            self.folder.mkdir(exist_ok=True)
            write_lines(self._file(pdf_digest), [asdict(tables)])
        else:
            self._unsaved[pdf_digest] = tables

    @cached_property
    def _earlier(self) -> _Readings:
        with suppress(DamagedError):
            return load(self.folder / ".readings.json", _Readings)
        return _Readings()

    def reading(self, basis: str, make: Callable[[], TableReading]) -> TableReading:
        """`basis` is a digest of all that goes into it."""
        known = self._in_use.by_basis
        if basis not in known:
            known[basis] = self._earlier.by_basis.get(basis) or make()
        return known[basis]

    def save_readings(self) -> None:
        if self.folder.exists() and self._in_use != self._earlier:
            write_lines(self.folder / ".readings.json", [asdict(self._in_use)])
