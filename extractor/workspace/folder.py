"""A workspace's folder: which file holds what, and loading them."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from extractor.errors import ExtractorError
from extractor.files.shipped import code_digest
from extractor.files.stored import (
    FORMAT,
    DamagedError,
    append_lines,
    file_digest,
    load,
    load_lines,
    parse,
    replacing,
    typed,
    write_json,
    write_lines,
)
from extractor.llm.ledger import Ledger
from extractor.records.corrections import Correction
from extractor.tables.old_corrections import OldCorrection, migrated
from extractor.workspace import migrate
from extractor.workspace.answers import Answers
from extractor.workspace.cache import Cache
from extractor.workspace.consent import Consent
from extractor.workspace.library import Library
from extractor.workspace.settings import Settings, after_a_move
from extractor.workspace.stamps import Stamped, Stamps
from extractor.workspace.wishes import request


@dataclass
class Written:
    """Digests of what we last wrote. They only save work, so the file is safe to lose."""

    state: str | None = None  # of all the workspace's files together
    workbook: str | None = None
    last_save: int | None = None  # of the corrections that the records have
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
    cache: Cache
    ledger: Ledger
    corrections: list[Correction]
    exported: Exported
    consent: Consent

    def answers(self) -> Answers:
        settings = self.settings
        return Answers(self.cache, self.ledger.awaited(), settings.digests(), settings.former_jobs)


class Workspace:
    REWRITTEN_FILES = ("settings.json", "records.jsonl", "papers.csv", "papers.xlsx", "report.html")
    KEPT_FILES = (
        "library.jsonl",
        "cache.jsonl",
        "corrections.jsonl",
        "aliases.txt",
        "batches.json",
        "changes.jsonl",
        "exports.json",
    )
    OWN_FILES = REWRITTEN_FILES + KEPT_FILES

    def __init__(self, path: str | PathLike[str], has_tables: bool = True) -> None:
        self.path, self.has_tables = Path(path).expanduser(), has_tables
        self.records = self.path / "records.jsonl"
        self.csv = self.path / "papers.csv"
        self.report = self.path / "report.html"
        self.workbook = self.path / "papers.xlsx"
        self.changes = self.path / "changes.jsonl"
        self.aliases = self.path / "aliases.txt"

    @classmethod
    @contextmanager
    def temporary(cls) -> Iterator["Workspace"]:
        """For a caller who wants records and nothing kept."""
        with tempfile.TemporaryDirectory() as folder:
            yield cls(folder, has_tables=False)

    def owns(self, path: Path) -> bool:
        own = [self.path, *(self.path / name for name in self.OWN_FILES)]
        return path.resolve() in [file.resolve() for file in own]

    def exists(self) -> bool:
        return (self.path / "library.jsonl").exists()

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

    def locked_unless(self, is_only_read: bool) -> AbstractContextManager[None]:
        return nullcontext() if is_only_read else self.locked()

    def back_up(self, file: Path) -> Path:
        name = f"{file.stem}-{datetime.now():%Y%m%d-%H%M%S}-{(file_digest(file) or '')[:6]}"
        backup = self.path / "backups" / (name + file.suffix)
        backup.parent.mkdir(exist_ok=True)
        with replacing(backup) as part:
            shutil.copyfile(file, part)
        return backup

    def settings(self) -> Settings:
        return load(self.path / "settings.json", Settings)

    def may_follow_its_links(self, consent: Consent) -> bool:
        """A copy of a project must not write into the original's shared folder."""
        files = [self.path.resolve() / name for name in (*self.OWN_FILES, "backups")]
        return all([consent.may_use(str(file)) for file in files])  # noqa: C419 - to note them all

    def load(self) -> Contents:
        path = self.path / "settings.json"
        try:
            line = parse(path.read_bytes(), path) if path.exists() else {"format": FORMAT}
            is_old = line.get("format", 1) < FORMAT
            settings = typed(migrate.settings_line(line) if is_old else line, Settings)
        except ValueError:
            raise DamagedError(str(path)) from None
        library = Library(self.path / "library.jsonl")
        exported = load(self.path / "exports.json", Exported)
        if is_old and not exported.exports:
            with suppress(DamagedError):
                exported = load(self.path / ".written.json", Exported)
            exported.exports = {e.file: None for e in settings.exports} | exported.exports
        home = str(self.path.resolve().parent)
        was_moved = settings.home not in (None, home)
        if was_moved:
            moved = after_a_move(settings.home or "", home)
            library.rename_sources(moved)
            settings = settings.with_paths(moved)
            # Here, a file that differs may be one that was never ours.
            exported.exports = {moved(file): mark for file, mark in exported.exports.items()}
            exported.exports = {file: exported.exports[file] for file in exported.unchanged()}
        cache = Cache(self.path / "cache.jsonl")
        ledger = load(self.path / "batches.json", Ledger)
        corrections = self._load_corrections(settings)
        consent = Consent(self.path, settings.id)
        if not self.exists():
            consent.allow_paths(str(self.path.resolve()))
        contents = Contents(
            replace(settings, home=home), library, cache, ledger, corrections, exported, consent
        )
        if is_old:
            migrate.adopt(self, contents, was_moved or not settings.home)
        return contents

    def save(self, contents: Contents) -> None:
        """Answers and batches are not among these: they are saved as they come."""
        if not self.may_follow_its_links(contents.consent):
            raise ExtractorError(request(self, contents))
        if self.has_tables:
            contents.consent.save()
        contents.library.save()
        self.save_corrections(contents.corrections)  # old ones, before their schema can change
        self.save_exported(contents.exported)
        self.save_settings(contents.settings)

    def save_exported(self, exported: Exported) -> None:
        write_json(self.path / "exports.json", asdict(exported))

    def save_settings(self, settings: Settings) -> None:
        write_json(self.path / "settings.json", asdict(settings))

    def save_ledger(self, ledger: Ledger) -> None:
        write_json(self.path / "batches.json", asdict(ledger))

    def written(self) -> Written:
        with suppress(DamagedError):
            return load(self.path / ".written.json", Written)
        return Written()

    def save_written(self, written: Written) -> None:
        write_json(self.path / ".written.json", asdict(written))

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
        return f"{file_digest(self.path / 'library.jsonl')} {code_digest()}"

    def _load_corrections(self, settings: Settings) -> list[Correction]:
        lines = list(load_lines(self.path / "corrections.jsonl", _correction_from))
        old = [line for line in lines if isinstance(line, OldCorrection)]
        current = [line for line in lines if isinstance(line, Correction)]
        return [*migrated(old, settings.loaded_schema()), *current] if old else current

    def save_corrections(self, log: list[Correction]) -> None:
        write_lines(self.path / "corrections.jsonl", map(_line_for, log))

    def append_corrections(self, corrections: list[Correction]) -> None:
        append_lines(self.path / "corrections.jsonl", map(_line_for, corrections))


def _correction_from(line: dict[str, Any]) -> Correction | OldCorrection:
    return typed(line, OldCorrection) if line.get("format", 1) == 1 else typed(line, Correction)


def _line_for(correction: Correction) -> dict[str, Any]:
    """Without the keys that say nothing, so that a person can read the file."""
    defaults = {item.name: item.default for item in fields(Correction)}
    line = vars(correction) | {"anchor": correction.anchor and vars(correction.anchor)}
    return {key: value for key, value in line.items() if value != defaults[key]}
