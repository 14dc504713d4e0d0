"""What each refusal means. A new server's wording is one more entry."""

import re
import time
from collections.abc import Container, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from extractor.errors import fit_to_show
from extractor.llm import faults
from extractor.llm.endpoint import Endpoint
from extractor.llm.faults import TransientError


class Meaning(NamedTuple):
    fault: type[Exception]
    message: str = "{said}"


NO_CREDIT = Meaning(
    faults.FatalError, "The account has no credit ({said}). Add some, then run again."
)
BAD_KEY = Meaning(
    faults.FatalError,
    "{host} refused the key ({said}). Set a valid one in EXTRACTOR_API_KEY (or OPENAI_API_KEY "
    "for OpenAI). A column on a second server gets a key only with --key-variable NAME.",
)
NO_MODEL = Meaning(
    faults.NotFoundError,
    "{url} has no model '{model}' ({said}). "
    "Check --model, and --base-url, which usually ends in /v1.",
)
TRANSIENT = Meaning(TransientError)
REPLY_LOST = Meaning(faults.LostReplyError)
CROWDED = Meaning(faults.CrowdedError)
CONTEXT_FULL = Meaning(faults.ContextFullError)
FILTERED = Meaning(faults.PaperError, "stopped by the content filter ({said})")
TOO_LONG = Meaning(faults.PaperError, "too long for the model's context ({said})")
LIMIT_TOO_HIGH = Meaning(faults.LimitTooHighError, TOO_LONG.message)
CUT_OFF = Meaning(faults.CutOffError, "the answer was cut off ({said})")
WRONG_MODE = Meaning(faults.ModeRejectedError)
REJECTED = Meaning(faults.RejectedError)

ANY = range(1000)
BELOW_500 = range(500)
OF_A_BAD_REQUEST = (200, 400, 404, 422, 500, 501)
_LIMIT = r"max_(?:completion_|new_)?tokens"
FILE_NOT_READY = "cannot find file"


class Refusal(NamedTuple):
    statuses: Container[int]
    wording: str  # searched in the error's type, code and message, in lower case
    meaning: Meaning


# The first that fits counts.
REFUSALS = [
    Refusal(ANY, r"logprobs", REJECTED),  # OpenAI forbids them with a 403, as it does a bad key
    Refusal(ANY, r"in_flight_budget_exhausted|in-flight request", CROWDED),  # OpenRouter
    Refusal(ANY, r"insufficient_quota|credit_balance_exhausted", NO_CREDIT),  # OpenAI
    Refusal(ANY, r"(?:spend|usage)_limit_exceeded|billing_(?:hard_limit|not_active)", NO_CREDIT),
    Refusal(ANY, r"credit balance is too low", NO_CREDIT),  # Anthropic
    Refusal((402,), "", NO_CREDIT),
    Refusal((429,), r"request too large", TOO_LONG),  # OpenAI: more than a whole minute's tokens
    Refusal((429,), "", TRANSIENT),
    Refusal(ANY, r"content_filter|content management", FILTERED),  # Azure
    Refusal(ANY, r"content_policy|moderation|flagged", FILTERED),  # OpenAI, OpenRouter
    Refusal(ANY, r"exceed_context_size_error", TOO_LONG),  # llama.cpp
    Refusal(ANY, r"context size has been exceeded", CONTEXT_FULL),  # llama.cpp, LM Studio
    Refusal(ANY, r"could not finish the message because", CUT_OFF),  # OpenAI
    # OpenAI, vLLM
    Refusal(ANY, rf"{_LIMIT}\W* (?:is too large|cannot be greater)", LIMIT_TOO_HIGH),
    # vLLM, Anthropic
    Refusal(ANY, rf"{_LIMIT}\W+\d+\W* (?:cannot be greater|> \d)", LIMIT_TOO_HIGH),
    # vLLM
    Refusal(ANY, r"in the (?:completion|output)\b|requested \d+ output tokens", LIMIT_TOO_HIGH),
    Refusal(ANY, rf"(?:context length|must be <=).*{_LIMIT}|{_LIMIT}\W* must be <", LIMIT_TOO_HIGH),
    Refusal(ANY, r"context[ _](?:length|size|window)|too many tokens", TOO_LONG),
    Refusal(ANY, r"prompt is too long", TOO_LONG),  # Anthropic
    Refusal((413,), "", TOO_LONG),
    Refusal(ANY, r"invalid_api_key|api[ _]key (?:is )?(?:not valid|invalid|expired)", BAD_KEY),
    Refusal(ANY, r"pass a valid api key", BAD_KEY),  # Gemini
    Refusal((401, 403), "", BAD_KEY),
    Refusal(BELOW_500, FILE_NOT_READY, TRANSIENT),  # OpenAI's Batch API, just after an upload
    Refusal(OF_A_BAD_REQUEST, r"handle the requested parameters", REJECTED),  # OpenRouter
    Refusal(OF_A_BAD_REQUEST, r"response_format|json_schema|tool_choice", WRONG_MODE),
    # Ollama, OpenRouter
    Refusal(OF_A_BAD_REQUEST, r"support tool|tools are not|tool use", WRONG_MODE),
    Refusal(BELOW_500, r"model_not_found|deploymentnotfound", NO_MODEL),  # OpenAI, Azure
    Refusal(BELOW_500, r"(?:invalid|unknown|no such|not a valid) model", NO_MODEL),
    Refusal(BELOW_500, r"model\b.{0,80}\b(?:not found|does not exist)", NO_MODEL),  # Ollama, vLLM
    Refusal((404, 405), "", NO_MODEL),
    Refusal((504, 524), "", REPLY_LOST),  # a gateway gave up waiting
    Refusal((200, 408, 409, *range(500, 600)), "", TRANSIENT),
    Refusal(ANY, "", REJECTED),
]


def classify(status: int, body: Any, headers: Mapping[str, str], endpoint: Endpoint) -> Exception:
    """For an error status, or for an error inside HTTP 200."""
    details = _error_in(body)
    if status == 200 and re.fullmatch(r"[1-5]\d\d", str(details.get("code"))):
        status = int(details["code"])
    message = fit_to_show(_message_in(details), endpoint.key)
    clues = f"{details.get('type')} {details.get('code')} {message}".lower()
    possible = (refusal for refusal in REFUSALS if status in refusal.statuses)
    fault, wording = next(r.meaning for r in possible if re.search(r.wording, clues))

    said = f"HTTP {status}: {message}"
    if issubclass(fault, TransientError):
        return fault(said, status, retry_after(headers))
    where = {"host": endpoint.host, "url": endpoint.url, "model": endpoint.model}
    return fault(wording.format(said=said, **where))


def _error_in(body: Any) -> dict[str, Any]:
    """Servers wrap an error in a list, in an "error" key, or not at all."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error", error)
    return error if isinstance(error, dict) else {"message": error}


def _message_in(details: dict[str, Any]) -> str:
    """With the parameter at fault, and what a gateway heard from the provider behind it."""
    message = str(details.get("message") or details.get("detail") or details)
    metadata = details.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    for addition in (details.get("param"), metadata.get("reason"), metadata.get("raw")):
        if addition and str(addition) not in message:
            message += f" ({addition})"
    return message


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d*)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
