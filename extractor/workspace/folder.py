"""The folder that holds a user's papers, answers, edits and tables."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from extractor.errors import ExtractorError
from extractor.files.stored import (
    damaged,
    file_digest,
    read_json,
    read_lines,
    replacing,
    write_json,
    write_lines,
)
from extractor.llm.ledger import Ledger, Submission
from extractor.paper import Cell
from extractor.sources.inputs import Input
from extractor.workspace.cache import Cache
from extractor.workspace.library import Library

# By paper id, then by column: what a person typed.
Corrections = dict[str, dict[str, Cell]]


@dataclass
class Settings:
    """What a workspace remembers. A schema or prompt is kept whole, in case its file goes."""

    model: str | None = None
    base_url: str | None = None
    mode: str | None = None
    schema_file: str | None = None
    schema: dict[str, Any] | None = None
    prompt_file: str | None = None
    prompt: str | None = None
    digest: str = ""  # of the job that these made, at the last run
    home: str | None = None  # the folder that held the workspace then
    inputs: list[Input] = field(default_factory=list)
    forgotten_files: list[str] = field(default_factory=list)


class Workspace:
    REWRITTEN_FILES = ("settings.json", "records.jsonl", "papers.csv", "papers.xlsx", "report.html")
    KEPT_FILES = (
        "library.jsonl",
        "cache.jsonl",
        "corrections.jsonl",
        "aliases.txt",
        "batches.json",
    )
    OWN_FILES = REWRITTEN_FILES + KEPT_FILES

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.workbook = self.path / "papers.xlsx"
        self.aliases = self.path / "aliases.txt"
        self.written = self.path / ".written.json"  # what we last wrote; safe to lose
        self.exported = self.path / ".exported.json"  # the same, for `export`
        self.ledger_file = self.path / "batches.json"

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

    def back_up(self, file: Path) -> Path:
        name = f"{file.stem}-{datetime.now():%Y%m%d-%H%M%S}-{(file_digest(file) or '')[:6]}"
        backup = self.path / "backups" / (name + file.suffix)
        backup.parent.mkdir(exist_ok=True)
        with replacing(backup) as part:
            shutil.copyfile(file, part)
        return backup

    def settings(self) -> Settings:
        path = self.path / "settings.json"
        stored = read_json(path)
        try:
            inputs = [Input(**entry) for entry in stored.pop("inputs", [])]
            return Settings(**stored, inputs=inputs)
        except TypeError:
            raise damaged(str(path)) from None

    def save_settings(self, settings: Settings) -> None:
        write_json(self.path / "settings.json", asdict(settings))

    def library(self) -> Library:
        return Library(self.path / "library.jsonl")

    def cache(self) -> Cache:
        return Cache(self.path / "cache.jsonl")

    def ledger(self) -> Ledger:
        stored = read_json(self.ledger_file)
        try:
            submissions = [Submission(**entry) for entry in stored.pop("submissions", [])]
            return Ledger(submissions, **stored)
        except TypeError:
            raise damaged(str(self.ledger_file)) from None

    def save_ledger(self, ledger: Ledger) -> None:
        write_json(self.ledger_file, asdict(ledger))

    def corrections(self) -> Corrections:
        corrections: Corrections = {}
        for line in read_lines(self.path / "corrections.jsonl", {"id", "column", "value"}):
            corrections.setdefault(str(line["id"]), {})[str(line["column"])] = line["value"]
        return corrections

    def save_corrections(self, corrections: Corrections) -> None:
        lines = (
            {"id": paper, "column": column, "value": value}
            for paper, cells in corrections.items()
            for column, value in cells.items()
        )
        write_lines(self.path / "corrections.jsonl", lines)
