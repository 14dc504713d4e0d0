"""The form of request that a server accepts, learned from what it refuses."""

from dataclasses import dataclass, field, replace
from typing import Any

from extractor.llm.endpoint import LIMIT_NAMES, MODES, Endpoint
from extractor.llm.faults import ModeRejectedError, RejectedError
from extractor.llm.job import TEMPERATURE

FIRST_TOKEN_LIMIT = 2048
LOGPROBS = "logprobs"
_AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")

# The parameters that we can do without, by the word with which a refusal names them.
_OPTIONAL: dict[str, dict[str, Any]] = {
    LOGPROBS: {"logprobs": True, "top_logprobs": 4},  # llama.cpp would give 20 for each token
    "temperature": {"temperature": TEMPERATURE},
    "reasoning": {"reasoning_effort": "none"},
    "prompt_cache": {"prompt_cache_options": {"mode": "explicit"}},
}


@dataclass(frozen=True)
class Dialect:
    mode: str
    limit_name: str
    optional: tuple[str, ...]
    token_limit: int  # for the output, at the first try
    limit_was_renamed: bool = False
    left_out: tuple[str, ...] = ()  # on suspicion, after a refusal that named nothing
    fixed: dict[str, Any] = field(default_factory=dict)  # sent whatever the server says

    @classmethod
    def first_guess(cls, endpoint: Endpoint) -> "Dialect":
        # Some servers silently ignore the newer name, while those that dislike the older say so.
        limit_name, optional = "max_tokens", [LOGPROBS, "temperature"]
        fixed: dict[str, Any] = {}
        if endpoint.host == "api.openai.com":
            limit_name = "max_completion_tokens"
            optional += ["reasoning", "prompt_cache"]
        elif endpoint.host.endswith(_AZURE):
            limit_name = "max_completion_tokens"
            optional += ["reasoning"]
        elif endpoint.host == "openrouter.ai":  # where logprobs would leave only some providers
            optional = ["temperature", "reasoning"]
            fixed = {"provider": {"require_parameters": True}}

        # The user's parameters replace ours, and a null takes ours out.
        ours = tuple(word for word in optional if word not in " ".join(endpoint.params))
        given = {k: v for k, v in (fixed | endpoint.params).items() if v is not None}
        token_limit = FIRST_TOKEN_LIMIT
        for name in LIMIT_NAMES:
            if name in given:
                limit_name, token_limit = name, given.pop(name)
        return cls(endpoint.mode or MODES[0], limit_name, ours, token_limit, fixed=given)

    def body(self, request: dict[str, Any], token_limit: int) -> dict[str, Any]:
        body: dict[str, Any] = {**request, self.limit_name: token_limit}
        sent = [word for word in self.optional if word not in self.left_out]
        for word in sent:
            body |= _OPTIONAL[word]
        if "prompt_cache" in sent:
            # Left alone, OpenAI would cache each abstract too, and bill for writing it.
            system, *rest = body["messages"]
            part = {"type": "text", "text": system["content"]}
            part["prompt_cache_breakpoint"] = {"mode": "explicit"}
            body["messages"] = [system | {"content": [part]}, *rest]
        return body | self.fixed

    def without_the_cause_of(self, error: RejectedError) -> "Dialect | None":
        """None unless the refusal names a parameter that we can change."""
        said = str(error).lower()
        if self.limit_name in said and not self.limit_was_renamed:
            other = next(name for name in LIMIT_NAMES if name != self.limit_name)
            return replace(self, limit_name=other, limit_was_renamed=True)
        return next((self.without(word) for word in self.optional if word in said), None)

    def without(self, word: str) -> "Dialect":
        optional = tuple(other for other in self.optional if other != word)
        left_out = tuple(other for other in self.left_out if other != word)
        return replace(self, optional=optional, left_out=left_out)

    def next_guess(self, error: RejectedError, may_change_mode: bool) -> "Dialect | None":
        """Without each optional parameter, then without all; then the same in the next mode."""
        singly = [(word,) for word in self.optional]
        omissions = list(dict.fromkeys([(), *singly, self.optional]))
        untried = omissions[omissions.index(self.left_out) + 1 :]
        if untried and not isinstance(error, ModeRejectedError):
            return replace(self, left_out=untried[0])
        if may_change_mode and self.mode != MODES[-1]:
            return replace(self, mode=MODES[MODES.index(self.mode) + 1], left_out=())
        return None
