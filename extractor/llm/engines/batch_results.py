"""From the lines of a batch's result files to outcomes."""

import json
from typing import Any

from pydantic import ValidationError

from extractor.errors import fit_to_show
from extractor.llm.conversation import why_invalid
from extractor.llm.faults import PaperError
from extractor.llm.job import Job, Outcome
from extractor.llm.ledger import Submission
from extractor.llm.money import charge, usage_in
from extractor.llm.prices import Usage
from extractor.llm.refusals import classify
from extractor.llm.replies import answer_text
from extractor.llm.transport import first_choice


def outcome_in(line: bytes, job: Job, entry: Submission) -> Outcome | None:
    """None for a line that is damaged, or about none of these papers."""
    try:
        result = json.loads(line)
        key = result["custom_id"]
        text, paper = entry.papers[key]
        outcome = Outcome(key, text, paper, entry.model, batch=entry.batch_id, job=entry.job)
        _read_result(result, job, outcome)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    outcome.error = outcome.error and fit_to_show(outcome.error, job.endpoint.key)
    return outcome


def _read_result(result: dict[str, Any], job: Job, outcome: Outcome) -> None:
    response = result.get("response") or {}
    reply = response.get("body") or result.get("error")
    charge(outcome, usage_in(reply, Usage(0, 0)), job.endpoint.price(batch=True))
    choice = first_choice(reply)
    if not choice:
        error = classify(response.get("status_code", 500), reply, {}, job.endpoint)
        outcome.error = str(error) if response else f"not run: {(reply or {}).get('code')}"
        return
    try:
        answer = job.endpoint.form(job.schema).read(answer_text(choice))
        outcome.status, outcome.answer = "ok", answer.model_dump(mode="json")
    except ValidationError as error:
        outcome.status, outcome.error = "failed", f"no valid answer ({why_invalid(error)})"
    except PaperError as error:
        outcome.status, outcome.error = "failed", str(error)
