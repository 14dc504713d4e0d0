"""The form of request that a server accepts, learned from what it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any

from extractor.llm.endpoint import MODES, Endpoint
from extractor.llm.faults import RejectedError, TooLongError
from extractor.llm.job import TEMPERATURE

LOWEST_TOKEN_LIMIT = 1024

# Each is sent until a server names it in a refusal.
_OPTIONS: dict[str, dict[str, Any]] = {
    "temperature": {"temperature": TEMPERATURE},
    "reasoning_effort": {"reasoning_effort": "none"},
    "prompt_cache": {"prompt_cache_options": {"mode": "explicit"}},
    "provider": {"provider": {"require_parameters": True}},
}


@dataclass(frozen=True)
class Dialect:
    mode: str
    limit_name: str
    options: tuple[str, ...]
    token_limit: int = 2048  # for an answer, at the first try
    limit_was_renamed: bool = False

    @classmethod
    def first_guess(cls, endpoint: Endpoint) -> "Dialect":
        mode = endpoint.mode or MODES[0]
        if endpoint.host == "api.openai.com":
            options = ("temperature", "reasoning_effort", "prompt_cache")
            return cls(mode, "max_completion_tokens", options)
        # Some servers silently ignore the newer name, while those that dislike the older say so.
        if endpoint.host == "openrouter.ai":
            return cls(mode, "max_tokens", ("temperature", "provider"))
        return cls(mode, "max_tokens", ("temperature",))

    def body(self, request: dict[str, Any], token_limit: int) -> dict[str, Any]:
        body: dict[str, Any] = {**request, self.limit_name: token_limit}
        for option in self.options:
            body |= _OPTIONS[option]
        if "prompt_cache" in self.options:
            # Left alone, OpenAI would cache each abstract too, and bill for writing it.
            system, *rest = body["messages"]
            part = {"type": "text", "text": system["content"]}
            part["prompt_cache_breakpoint"] = {"mode": "explicit"}
            body["messages"] = [system | {"content": [part]}, *rest]
        return body

    def after(self, error: RejectedError, may_change_mode: bool) -> "Dialect | None":
        """What to try next; None when nothing is left."""
        said = str(error).lower()
        names_limit = re.search(r"max_(?:completion_|new_)?tokens|in the completion", said)
        if names_limit and (isinstance(error, TooLongError) or "too large" in said):
            can_lower = self.token_limit > LOWEST_TOKEN_LIMIT
            return replace(self, token_limit=LOWEST_TOKEN_LIMIT) if can_lower else None
        if isinstance(error, TooLongError):
            return None
        if self.limit_name in said and not self.limit_was_renamed:
            other = "max_tokens" if self.limit_name != "max_tokens" else "max_completion_tokens"
            return replace(self, limit_name=other, limit_was_renamed=True)
        for option in self.options:
            if option in said and option != "provider":
                return replace(self, options=tuple(o for o in self.options if o != option))
        if may_change_mode and self.mode != MODES[-1]:
            return replace(self, mode=MODES[MODES.index(self.mode) + 1])
        return None
