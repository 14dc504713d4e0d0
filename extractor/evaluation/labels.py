"""Labelled abstracts, in the format that docs/accuracy.md describes."""

from pathlib import Path
from typing import Any, NamedTuple

from extractor.errors import ExtractorError
from extractor.evaluation.scoring import Scores
from extractor.files.decoding import as_text
from extractor.schema.builtin import PaperFields
from extractor.sources.common import Notice, clean
from extractor.sources.json_stream import json_values


class Labelled(NamedTuple):
    id: str
    abstract: str
    labels: dict[str, Any]


def json_rows(path: Path) -> list[tuple[int, Any]]:
    """Every value in a JSON Lines file, with its line; an error for a file that has a bad one."""
    try:
        with path.open("rb") as file, as_text(file) as stream:
            rows = list(json_values(stream))
        if notices := [row.message for row in rows if isinstance(row, Notice)]:
            raise ExtractorError(notices[0])
        if not rows:
            raise ExtractorError("the file is empty")
    except ExtractorError as error:
        raise ExtractorError(f"{path}: {error}") from None
    return [row for row in rows if not isinstance(row, Notice)]


def read_labelled(path: Path) -> list[Labelled]:
    labelled = []
    for line, row in json_rows(path):
        try:
            item = Labelled(str(row.get("id", line)), clean(row["abstract"]), row["labels"])
            # Using the labels both ways shows any mistake now, before a request is paid for.
            answer_from_labels(item.labels)
            Scores().add(item.id, item.labels, {})
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else "a value of the wrong kind"
            raise ExtractorError(
                f"{path}, line {line}: not a labelled abstract ({cause}). See docs/accuracy.md."
            ) from None
        labelled.append(item)
    return labelled


def answer_from_labels(labels: dict[str, Any]) -> PaperFields:
    """The answer a perfect model would give: the first of each set of accepted wordings."""
    unstated: dict[str, Any] = {"metric": None, "benchmarks": [], "baseline": None}
    unstated["direction"] = "better"
    return PaperFields.model_validate(
        {
            "task": next(iter(labels["task"]), None),
            "kind": labels["kind"][0],
            "method_name": next(iter(labels.get("method") or []), None),
            "benchmarks": [
                {"name": entry["names"][0], "role": entry["role"]}
                for entry in labels.get("benchmarks", [])
            ],
            "baselines": labels.get("baselines", []),
            "reported_gains": [unstated | gain for gain in labels.get("gains", [])],
            "reported_scores": [unstated | score for score in labels.get("scores", [])],
        }
    )
