"""Grounding is much of a refresh, so an unedited paper with the same answers is not done again."""

from typing import Any

from extractor.files.shipped import code_digest
from extractor.files.stored import file_digest, load_lines
from extractor.paper import digest
from extractor.records.keys import TABLE_RESULTS
from extractor.workspace.answers import Standing
from extractor.workspace.folder import Workspace, Written
from extractor.workspace.settings import Settings


class Reuse:
    def __init__(
        self, workspace: Workspace, written: Written, settings: Settings, edited: set[str]
    ) -> None:
        self.edited, self.earlier = edited, written.groundings
        self.groundings: dict[str, str] = {}  # by paper id, a digest of all that went into each
        self.basis = digest(repr([code_digest(), settings.digest, settings.columns]))
        self.parts: dict[str, dict[str, Any]] = {}
        if written.records == file_digest(workspace.records):
            for line in load_lines(workspace.records, dict):
                self.parts[line["id"]] = _from_grounding(line)

    def grounded(self, paper: str, standings: list[Standing]) -> dict[str, Any] | None:
        """Those keys of its record, if they are still right."""
        if paper in self.edited:
            return None
        answers = [(each.question.key, each.shown) for each in standings]
        self.groundings[paper] = digest(repr([self.basis, answers]))
        return self.parts.get(paper) if self.groundings[paper] == self.earlier.get(paper) else None


def _from_grounding(record: dict[str, Any]) -> dict[str, Any]:
    """What is said of a PDF's tables has a store of its own."""

    def of_the_abstract(by_path: dict[str, Any]) -> dict[str, Any]:
        return {path: item for path, item in by_path.items() if not path.startswith(TABLE_RESULTS)}

    return {
        "fields": record["fields"],
        "evidence": of_the_abstract(record["evidence"]),
        "doubts": of_the_abstract(record["doubts"]),
        "dropped": [entry for entry in record["dropped"] if entry["field"] != TABLE_RESULTS],
    }
