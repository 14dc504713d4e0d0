"""Finding the answer in a reply, however untidy."""

import json
import re
from typing import Any

from extractor.llm.faults import CutOffError, PaperError

_THINKING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.DOTALL)
# JSON's own escapes stay, except where they start a LaTeX command: \times is no tab.
_BACKSLASH = re.compile(
    r'(\\["\\/]|\\u[0-9a-fA-F]{4}|\\[bfrt](?![a-z])|\\n(?!(?:u|abla|eq?|ot)\b))|\\'
)
# An object, or the list of values with which the tuned model's reply begins.
ANSWER_START = r'\{\s*"|\A\[\s*(?:"|null)'
_START = re.compile(ANSWER_START)
_DECODER = json.JSONDecoder(strict=False)


def answer_text(choice: dict[str, Any]) -> str:
    """The JSON in a choice; all of its text where there is none, for validation to reject."""
    message = choice.get("message")
    message = message if isinstance(message, dict) else {}
    finish = str(choice.get("finish_reason"))
    if message.get("refusal"):
        raise PaperError(f"the model refused: {message['refusal']}")
    if finish.startswith("content_filter"):  # Gemini adds why
        raise PaperError(f"stopped by the content filter{finish.removeprefix('content_filter')}")
    if finish == "length":
        raise CutOffError("the answer was cut off")
    calls = message.get("tool_calls")
    content = (calls[0].get("function") or {}).get("arguments") if calls else message.get("content")
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    # Some servers file a thinking model's whole reply under its reasoning.
    content = content or message.get("reasoning_content") or message.get("reasoning") or ""
    return tidy(content if isinstance(content, str) else json.dumps(content))


def tidy(text: str) -> str:
    if not text.lstrip().startswith("{"):
        text = _THINKING.sub("", text)
    text = _BACKSLASH.sub(lambda match: match[1] or r"\\", text)
    best, position = "", 0
    while start := _START.search(text, position):
        try:
            position = _DECODER.raw_decode(text, start.start())[1]
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            best = max(best, text[start.start() :], key=len)  # so the model hears what is broken
        except RecursionError:
            break
        else:
            best = max(best, text[start.start() : position], key=len)
    return (best or text).replace("\n", " ").replace("\t", " ").replace("\r", " ")
