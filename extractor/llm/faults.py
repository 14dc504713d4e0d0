"""What can go wrong with a request, sorted by what should happen next."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from extractor.errors import ExtractorError
from extractor.llm.endpoint import Endpoint


class TransientError(Exception):
    """Wait, and try again."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


class PaperError(Exception):
    """This paper fails; the run goes on."""


class CutOffError(PaperError):
    """Ask again with a higher token limit."""


class RejectedError(PaperError):
    """The server does not take this request, but may take one in another form."""


class TooLongError(RejectedError):
    pass


class FatalError(ExtractorError):
    """No paper can succeed: stop the run."""


LONGEST_MESSAGE = 300
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|usage_limit_exceeded"
    r"|credit balance is too low|billing_hard_limit|billing_not_active"
)
_BAD_KEY = re.compile(r"invalid_api_key|api[ _]key (?:is )?(?:not valid|invalid)")
_NO_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(?:invalid|unknown|no such|not a valid) model"
    r"|model\b.{0,80}\b(?:not found|does not exist)"
)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|prompt is too long|too many tokens")
_FILTERED = re.compile(r"content_filter|content_policy|content management|moderation|flagged")
_UNSUPPORTED = re.compile(r"response_format|json_schema|tool_choice|requested parameters")


def classify(status: int, body: Any, headers: Mapping[str, str], endpoint: Endpoint) -> Exception:
    """For an error status, or for an error inside HTTP 200."""
    details = _error_in(body)
    if status == 200 and str(details.get("code")).isdecimal():
        status = int(details["code"])
    message = str(details.get("message") or details.get("detail") or details)
    message = without_key(" ".join(message.split()), endpoint)[:LONGEST_MESSAGE]
    if details.get("param") and str(details["param"]) not in message:
        message += f" ({details['param']})"
    clues = f"{details.get('type')} {details.get('code')} {message}".lower()
    said = f"HTTP {status}: {message}"

    if status == 402 or _NO_CREDIT.search(clues):
        return FatalError(f"The account has no credit ({said}). Add some, then run again.")
    if status == 429 and "request too large" not in clues:
        return TransientError(said, status, retry_after(headers))
    if _FILTERED.search(clues):
        return PaperError(f"stopped by the content filter ({said})")
    if status in (413, 429) or _TOO_LONG.search(clues):
        return TooLongError(f"too long for the model's context ({said})")
    if status in (401, 403) or _BAD_KEY.search(clues):
        return FatalError(
            f"{endpoint.host} refused the key ({said}). Set a valid one in EXTRACTOR_API_KEY "
            "(or OPENAI_API_KEY for OpenAI), or use --model local."
        )
    if _UNSUPPORTED.search(clues) and status in (200, 400, 404, 422, 500, 501):
        return RejectedError(said)
    if status < 500 and (status in (404, 405) or _NO_MODEL.search(clues)):
        return FatalError(
            f"{endpoint.url} has no model '{endpoint.model}' ({said}). "
            "Check --model, and --base-url, which usually ends in /v1."
        )
    if status in (200, 408, 409) or status >= 500:
        return TransientError(said, status, retry_after(headers))
    return RejectedError(said)


def _error_in(body: Any) -> dict[str, Any]:
    """Servers wrap an error in a list, in an "error" key, or not at all."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error", error)
    return error if isinstance(error, dict) else {"message": error}


def without_key(text: str, endpoint: Endpoint) -> str:
    """Servers and proxies echo the key in their errors, whole or with its middle starred."""
    text = text.replace(endpoint.key, "[key]") if len(endpoint.key) > 3 else text
    return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text)


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d*)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None
