"""A workspace's folder: which file holds what, and loading and saving them."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from extractor.edits.events import Edit, Event, Undo
from extractor.edits.log import Log
from extractor.errors import ExtractorError
from extractor.files.shipped import code_digest
from extractor.files.stored import (
    DamagedError,
    append_lines,
    file_digest,
    load,
    load_lines,
    replacing,
    typed,
    write_json,
    write_lines,
)
from extractor.library.library import Library, entry_from
from extractor.llm.ledger import Ledger
from extractor.options import DEFAULT_WORKSPACE
from extractor.paper import digest
from extractor.records.keys import CITATION_KEY
from extractor.workspace.answers import Answers
from extractor.workspace.cache import Cache
from extractor.workspace.consent import Consent
from extractor.workspace.settings import Settings, after_a_move
from extractor.workspace.stamps import Stamped, Stamps
from extractor.workspace.table_store import TableStore


@dataclass
class Written:
    """What we last wrote. It only saves work, so the file is safe to lose."""

    state: str | None = None  # the digest of all the workspace's files together
    workbook: str | None = None  # its digest
    records: str | None = None  # the digest of records.jsonl
    groundings: dict[str, str] = field(default_factory=dict)  # see pipeline/reuse.py
    snapshot: str = ""  # the id of the one in the workbook
    events: int | None = None  # how much of the log the records have
    reported: list[str] = field(default_factory=list)  # the ids of conflicts and waiting edits
    is_theirs: bool = False  # whether a person has ever saved the workbook


@dataclass
class Exported:
    """The files that `export` wrote, and so may replace."""

    exports: dict[str, str | None] = field(default_factory=dict)  # each one's digest, by path

    def unchanged(self) -> list[str]:
        return [path for path, digest in self.exports.items() if file_digest(Path(path)) == digest]


@dataclass
class Contents:
    """What a workspace holds, in memory."""

    settings: Settings
    library: Library
    log: Log
    cache: Cache
    ledger: Ledger
    exported: Exported
    consent: Consent
    tables: TableStore

    def answers(self) -> Answers:
        settings = self.settings
        return Answers(
            self.cache, self.ledger.awaited(), settings.digests(), settings.former_jobs()
        )

    def citation_keys(self) -> dict[str, str]:
        """Before any edit. None is made that a person has typed for another paper."""
        edits = (edit for paper in self.log.papers for edit in self.log.edits_to(paper))
        return self.library.citation_keys(
            str(e.value) for e in edits if e.place.key == CITATION_KEY
        )

    def follow_a_move(self, home: str) -> None:
        if self.settings.home not in (None, home):
            moved = after_a_move(self.settings.home or "", home)
            self.library.rename_sources(moved)
            self.settings = self.settings.with_paths(moved)
            # Here, a file that differs may be one that was never ours.
            files = Exported({moved(file): mark for file, mark in self.exported.exports.items()})
            self.exported = Exported({file: files.exports[file] for file in files.unchanged()})
        self.settings = replace(self.settings, home=home)


class Workspace:
    REWRITTEN_FILES = ("settings.json", "records.jsonl", "papers.csv", "papers.xlsx", "report.html")
    KEPT_FILES = (
        *("library.jsonl", "cache.jsonl", "corrections.jsonl", "aliases.txt"),
        *("batches.json", "changes.jsonl", "exports.json", "ours.csv"),
    )
    OWN_FILES = REWRITTEN_FILES + KEPT_FILES

    def __init__(self, path: str | PathLike[str], has_tables: bool = True) -> None:
        self.path, self.has_tables = Path(path).expanduser(), has_tables
        self.settings = self.path / "settings.json"
        self.library = self.path / "library.jsonl"
        self.log = self.path / "corrections.jsonl"
        self.records = self.path / "records.jsonl"
        self.csv = self.path / "papers.csv"
        self.report = self.path / "report.html"
        self.workbook = self.path / "papers.xlsx"
        self.changes = self.path / "changes.jsonl"
        self.tables = self.path / "tables"
        self.aliases = self.path / "aliases.txt"
        self.own_figures = self.path / "ours.csv"

    @classmethod
    @contextmanager
    def temporary(cls) -> Iterator["Workspace"]:
        """For a caller who wants records and nothing kept."""
        with tempfile.TemporaryDirectory() as folder:
            yield cls(folder, has_tables=False)

    @property
    def home(self) -> str:
        return str(self.path.resolve().parent)

    def command(self, *words: str) -> str:
        """For the user to type."""
        is_default = self.path.resolve() == Path.cwd() / DEFAULT_WORKSPACE
        words = ("extractor", *words, *(() if is_default else ("-w", str(self.path))))
        if os.name == "nt":
            return " ".join(f'"{word}"' if shlex.quote(word) != word else word for word in words)
        return shlex.join(words)

    def owns(self, path: Path) -> bool:
        own = [self.path, *(self.path / name for name in self.OWN_FILES)]
        return path.resolve() in [file.resolve() for file in own]

    def exists(self) -> bool:
        return self.library.exists()

    def require(self) -> None:
        if not self.exists():
            raise ExtractorError(
                f"No workspace at {self.path}. Make one with `extractor run FILE`, "
                "or name yours with -w."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.is_file():
            raise ExtractorError(f"{self.path} is a file; -w takes a folder.")
        for name in self.REWRITTEN_FILES:
            if not self.exists() and (self.path / name).exists():
                raise ExtractorError(
                    f"{self.path} is not a workspace, and its {name} would be overwritten. "
                    "Choose another folder with -w."
                )
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise ExtractorError(
                f"{self.path} is busy: another run is using it. Wait for it, or use another -w."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def may_follow_its_links(self, consent: Consent) -> bool:
        """A copy of a project must not write into the original's shared folder."""
        files = [self.path.resolve() / name for name in (*self.OWN_FILES, "backups", "tables")]
        refused = [file for file in files if not consent.may_use(str(file))]
        return not refused

    def back_up(self, file: Path) -> Path:
        name = f"{file.stem}-{datetime.now():%Y%m%d-%H%M%S}-{(file_digest(file) or '')[:6]}"
        backup = self.path / "backups" / (name + file.suffix)
        backup.parent.mkdir(exist_ok=True)
        with replacing(backup) as part:
            shutil.copyfile(file, part)
        return backup

    def load(self) -> Contents:
        """Of a workspace in the present format. `migrate.folder` loads any."""
        library = Library(load_lines(self.library, entry_from))
        log = Log(load_lines(self.log, event_from, may_be_torn=True))
        return self.contents_with(load(self.settings, Settings), library, log)

    def contents_with(self, settings: Settings, library: Library, log: Log) -> Contents:
        consent = Consent(self.path, settings.id)
        if not self.exists():
            consent.allow_paths(str(self.path.resolve()))
        cache, ledger = Cache(self.path / "cache.jsonl"), load(self.path / "batches.json", Ledger)
        exported = load(self.path / "exports.json", Exported)
        return Contents(
            settings, library, log, cache, ledger, exported, consent, TableStore(self.tables)
        )

    def save(self, contents: Contents) -> None:
        """Answers, batches and edits are not among these: they are saved as they come."""
        self.save_library(contents)
        self.save_settings(contents)

    def save_library(self, contents: Contents) -> None:
        contents.citation_keys()
        write_lines(self.library, contents.library.lines())

    def save_settings(self, contents: Contents) -> None:
        if self.has_tables:
            self.save_exported(contents)
        write_json(self.settings, asdict(contents.settings))

    def save_exported(self, contents: Contents) -> None:
        contents.consent.save()
        write_json(self.path / "exports.json", asdict(contents.exported))

    def save_ledger(self, ledger: Ledger) -> None:
        write_json(self.path / "batches.json", asdict(ledger))

    def append_events(self, events: list[Event]) -> None:
        append_lines(self.log, (event.as_line() for event in events))

    def written(self) -> Written:
        with suppress(DamagedError):
            return load(self.path / ".written.json", Written)
        return Written()

    def save_written(self, written: Written) -> None:
        write_json(self.path / ".written.json", asdict(written))

    def state(self, settings: Settings) -> str | None:
        """Changes with any file that goes into the tables or comes out, and with our own code."""
        files = [self.path / name for name in self.OWN_FILES]
        files += [Path(export.file) for export in settings.exports]
        try:
            stored = sorted((file.name, file.stat().st_size) for file in self.tables.glob("[!.]*"))
            return digest(str([code_digest(), self.home, stored, *map(file_digest, files)]))
        except OSError:  # as on Windows, for a table that is open
            return None

    def stamps(self) -> dict[str, Stamped]:
        with suppress(DamagedError):
            stamps = load(self.path / ".read.json", Stamps)
            if stamps.basis == self._basis_of_stamps():
                return stamps.files
        return {}

    def save_stamps(self, files: dict[str, Stamped]) -> None:
        """Once the library is saved."""
        write_json(self.path / ".read.json", asdict(Stamps(self._basis_of_stamps(), files)))

    def _basis_of_stamps(self) -> str:
        return f"{file_digest(self.library)} {code_digest()}"


def event_from(line: dict[str, Any]) -> Event:
    return typed(line, Undo) if "undoes" in line else typed(line, Edit)
