"""From labelled abstracts or a workspace's records to the tokens that the model is taught."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from extractor.evaluation.labels import Labelled, json_rows, read_labelled
from extractor.files.shipped import shipped_prompt
from extractor.grounding import Grounded, ground
from extractor.grounding.sentences import sentences
from extractor.local.adapter import TAUGHT
from extractor.local.verdicts import DIGITS, candidates
from extractor.markup import PlainText
from extractor.schema.builtin import Gain, PaperFields, Score
from extractor.schema.prompt import messages
from extractor.schema.tree import PAPER

MAX_TOKENS = 1536
WHOLE_EVERY = 3
# Few abstracts name a baseline, so an unweighted model learns to answer "none" every time.
BASELINE_WEIGHT = 2.0
CHOICES = {"kind", "role", "type", "direction"}  # the values that are not copied from the text
FIGURE_LISTS = (("reported_gains", "gain", Gain), ("reported_scores", "score", Score))
LEFT_OUT_OF_EXCERPTS = ("task", "kind", "method_name", "code_url")


@dataclass
class Example:
    tokens: list[int]
    weights: list[float]  # how much each token counts in the loss


class Result(NamedTuple):
    start: int
    end: int
    verdict: dict[str, Any]


def read_passes(path: Path, tokenizer: Any, passes: int) -> list[list[Example]]:
    """The examples of each pass. An abstract is whole in every third, and an excerpt otherwise."""
    pairs = [
        [example(tokenizer, abstract, answer, as_excerpt) for as_excerpt in (False, True)]
        for abstract, answer in read_answers(path)
    ]
    chosen: list[list[Example]] = [[] for _ in range(passes)]
    for turn, examples in enumerate(chosen):
        for number, (whole, part) in enumerate(pairs):
            if shown := whole if (number + turn) % WHOLE_EVERY == 0 else part:
                examples.append(shown)
    return chosen


def lesson(abstract: str, answer: PaperFields, as_excerpt: bool) -> tuple[str, list[Any]]:
    """The text to show and the reply to teach. An excerpt with no number to judge is empty."""
    grounded = ground(answer.model_dump(), abstract, PAPER)
    reply = answer.model_dump() | {"figures": verdicts(abstract, grounded)}
    part = excerpt(abstract, grounded) if reply["figures"] else ""
    return part if as_excerpt else abstract, as_lists(reply, "paper", abstract)


def example(tokenizer: Any, abstract: str, answer: PaperFields, as_excerpt: bool) -> Example | None:
    text, values = lesson(abstract, answer, as_excerpt)
    if not text:
        return None
    chat = messages(shipped_prompt("tuned"), text)
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
    asked = tokenizer.encode(prompt)
    answered = tokenizer.encode(compact(values) + tokenizer.eos_token)
    if len(asked) + len(answered) > MAX_TOKENS:
        return None
    # An excerpt may not hold the task or the method, so they are given and not taught.
    given = len(tokenizer.encode(compact(values[:3]))) - 1 if as_excerpt else 0
    weight = BASELINE_WEIGHT if answer.baselines else 1.0
    weights = [0.0] * (len(asked) + given) + [weight] * (len(answered) - given)
    return Example(asked + answered, weights)


def read_answers(path: Path) -> Iterator[tuple[str, PaperFields]]:
    """From labels, or from records: those are grounded already, and hold the user's edits."""
    rows = [row for _, row in json_rows(path)]
    if not any(isinstance(row, dict) and "status" in row for row in rows):
        for row in read_labelled(path, Labelled):
            yield row.abstract, row.labels.as_answer(row.abstract)
        return
    for record in rows:
        if record["status"] == "ok" and not _has_free_text(record["fields"]):
            with suppress(ValidationError):  # another schema's, or a kind of the user's own
                yield record["abstract"], PaperFields.model_validate(record["fields"])


def _has_free_text(fields: dict[str, Any]) -> bool:
    """As a gains cell has once it was typed over. The model must not learn that."""
    figures = [figure for name, _, _ in FIGURE_LISTS for figure in fields.get(name, [])]
    return any(not isinstance(figure, dict) or figure.get("value") is None for figure in figures)


def verdicts(abstract: str, grounded: Grounded) -> list[dict[str, Any]]:
    """What the model should say of each number that is put before it."""
    plain = PlainText(abstract)
    results = list(_results(grounded))
    said = []
    for candidate in candidates(plain.text):
        start, end = plain.raw_span(candidate.span)
        here = [result for result in results if result.start < end and start < result.end]
        results = [result for result in results if result not in here]
        verdict: dict[str, Any] = {"figure": abstract[start:end], "type": "other"}
        if here:
            verdict = here[0].verdict
        if len(here) > 1:  # "5% on both A and B" may be labelled once for each
            names = [name for result in here for name in result.verdict["benchmarks"]]
            verdict["benchmarks"] = list(dict.fromkeys(names))
        # The grammar starts a figure at its digits; code reads any sign before them.
        digits = DIGITS.search(verdict["figure"])
        said.append(verdict | {"figure": verdict["figure"][digits.start() if digits else 0 :]})
    return said


def _results(grounded: Grounded) -> Iterator[Result]:
    for name, kind, model in FIGURE_LISTS:
        for index, fields in enumerate(grounded.fields[name]):
            start, end = grounded.evidence[f"{name}.{index}.figure"]
            details = {key: fields[key] for key in model.model_fields}
            yield Result(start, end, {"figure": fields["figure"], "type": kind} | details)


def excerpt(abstract: str, grounded: Grounded) -> str:
    """The sentences with a number, benchmark or baseline: half the tokens for the same lesson."""
    plain = PlainText(abstract)
    places = [plain.raw_span(candidate.span)[0] for candidate in candidates(plain.text)]
    places += [
        start for path, (start, _) in grounded.evidence.items() if path not in LEFT_OUT_OF_EXCERPTS
    ]
    kept = [(a, b) for a, b in sentences(abstract) if any(a <= place < b for place in places)]
    return "".join(abstract[a:b] for a, b in kept).strip()


def as_lists(fields: dict[str, Any], kind: str, abstract: str) -> list[Any]:
    """The values in the order that the model gives them, with no keys.

    A copied value keeps the space that precedes it in the abstract. It then has the same tokens
    in both places, which a small model copies more reliably. Validation strips the space.
    """

    def written(value: Any) -> Any:
        if isinstance(value, dict):
            return as_lists(value, value.get("type", "benchmark"), abstract)
        if isinstance(value, list):
            return [written(item) for item in value]
        if value and value[0].isalpha() and f" {value}" in abstract:
            return f" {value}"
        return value

    return [fields[key] if key in CHOICES else written(fields[key]) for key in TAUGHT.order[kind]]


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
