"""One abstract to one validated answer. Only this file knows instructor."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from typing import Any

import instructor
import tenacity
from instructor import Mode
from instructor.v2.core.errors import InstructorRetryException
from instructor.v2.core.response import handle_response_model
from openai.types.chat import ChatCompletion
from pydantic import BaseModel, ValidationError

from extractor.llm.confidence import Logs, confidence, log_probabilities
from extractor.llm.dialect import LOGPROBS, Dialect
from extractor.llm.endpoint import Embedded
from extractor.llm.faults import (
    CutOffError,
    LimitTooHighError,
    PaperError,
    RejectedError,
    TransientError,
)
from extractor.llm.job import Job, Outcome, Question
from extractor.llm.money import charge
from extractor.llm.replies import answer_text
from extractor.llm.transport import Transport
from extractor.schema.prompt import messages

# It logs every failed call, which we report ourselves.
logging.getLogger("instructor").setLevel(logging.CRITICAL)

MOST_REPLIES = 4
ERRORS_BEFORE_SUSPECTING_LOGPROBS = 3
TOO_FEW_TOKENS, MOST_TOKENS = 256, 32_768  # for the output token limit
INSTRUCTOR_MODES = {
    "schema": Mode.JSON_SCHEMA,
    "tools": Mode.TOOLS,
    "json": Mode.JSON,
    "text": Mode.MD_JSON,
}


def _response_model(model: type[BaseModel]) -> type[BaseModel]:
    """The model with its JSON schema made once, as instructor asks for it on every call."""
    json_schema = model.model_json_schema()

    class Answer(model, instructor.ResponseSchema):  # type: ignore[misc, valid-type]
        """What the abstract says."""

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return json_schema

    return Answer


def first_requests(
    job: Job, dialect: Dialect, questions: Iterable[Question]
) -> Iterator[tuple[Question, dict[str, Any]]]:
    """The body with which each conversation would start, for an engine that sends it later."""
    response_model = _response_model(job.endpoint.form(job.schema).model)
    for question in questions:
        _, request = handle_response_model(
            response_model,
            mode=INSTRUCTOR_MODES[dialect.mode],
            model=job.endpoint.model,
            messages=messages(job.prompt, question.text),
        )
        yield question, dialect.body(request, dialect.token_limit)


def why_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'reply'}: {first['msg']}"


@dataclass
class _Conversation:
    abstract: str
    outcome: Outcome
    dialect: Dialect
    token_limit: int
    too_few_tokens: int = TOO_FEW_TOKENS
    has_reply: bool = False
    logs: Logs = field(default_factory=dict)  # of the latest reply
    text: str = ""
    server_errors: int = 0
    tried: list[Dialect] = field(default_factory=list)  # and refused


class Asker:
    def __init__(self, job: Job, transport: Transport) -> None:
        self.job, self.transport, self.endpoint = job, transport, transport.endpoint
        self.dialect = Dialect.first_guess(self.endpoint)
        self.is_proven = isinstance(self.endpoint, Embedded)  # else it may still be refused
        self.form = self.endpoint.form(job.schema)
        self.response_model = _response_model(self.form.model)
        self.create = {
            name: instructor.patch(create=self._send, mode=mode)
            for name, mode in INSTRUCTOR_MODES.items()
        }

    async def ask(self, abstract: str, outcome: Outcome) -> dict[str, Any]:
        """The answer. `outcome` gets what it cost, whatever happens, and the model's confidence."""
        talk = _Conversation(abstract, outcome, self.dialect, self.dialect.token_limit)
        while True:
            try:
                answer = await self._ask_in_dialect(talk)
                if talk.logs:
                    outcome.confidence = confidence(talk.logs, self.form.answer_paths(talk.text))
                return answer
            except RejectedError as error:
                dialect = self._dialect_after(error, talk)
                if dialect is None or talk.has_reply:
                    raise
                talk.dialect = dialect

    def _dialect_after(self, error: RejectedError, talk: _Conversation) -> Dialect | None:
        tried = talk.dialect
        talk.tried.append(tried)
        if corrected := tried.without_the_cause_of(error):
            return corrected
        if self.is_proven:  # perhaps meanwhile, by another paper
            return None if self.dialect in talk.tried else self.dialect
        return tried.next_guess(error, may_change_mode=not self.endpoint.mode)

    async def _ask_in_dialect(self, talk: _Conversation) -> dict[str, Any]:
        # Invalid and cut-off answers share one count, so that their retries cannot multiply.
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type((ValidationError, CutOffError)),
            stop=tenacity.stop_after_attempt(MOST_REPLIES),
            reraise=True,
        )
        try:
            # No `context=`: it would make instructor render the abstract as a Jinja template.
            reply = await self.create[talk.dialect.mode](
                response_model=self.response_model,
                model=self.endpoint.model,
                messages=messages(self.job.prompt, talk.abstract),
                max_retries=retrying,
                talk=talk,
            )
        except InstructorRetryException as wrapper:
            cause = wrapper.__cause__ or wrapper
            if isinstance(cause, ValidationError):
                reason = why_invalid(cause)
                raise PaperError(f"no valid answer in {MOST_REPLIES} tries ({reason})") from None
            raise cause from None
        return self.form.as_answer(reply).model_dump(mode="json")

    async def _send(self, *, talk: _Conversation, **request: Any) -> ChatCompletion:
        try:
            choice = await self._complete(talk, self.form.adapted(request, talk.abstract))
            talk.text, talk.logs = (
                self.form.with_keys(answer_text(choice)),
                log_probabilities(choice),
            )
        except CutOffError as error:
            if isinstance(self.endpoint, Embedded):  # which has no more tokens to give
                raise PaperError(f"{error}: too long for the model's context") from None
            if talk.token_limit >= MOST_TOKENS:
                raise PaperError(str(error)) from None
            factor = 2 if talk.has_reply else 4
            talk.too_few_tokens, talk.has_reply = talk.token_limit, True
            talk.token_limit = min(factor * talk.token_limit, MOST_TOKENS)
            raise
        talk.has_reply = True
        return _as_completion(talk.text, request)

    async def _attempt(self, talk: _Conversation, body: dict[str, Any], pay: Any) -> dict[str, Any]:
        """Some servers fail on `logprobs` with an error 500 that names no cause."""
        try:
            return await self.transport.complete(body, talk.token_limit, pay)
        except TransientError as error:
            talk.server_errors += error.status == HTTPStatus.INTERNAL_SERVER_ERROR
            may_be_the_cause = LOGPROBS in talk.dialect.optional and not self.is_proven
            if may_be_the_cause and talk.server_errors >= ERRORS_BEFORE_SUSPECTING_LOGPROBS:
                raise RejectedError(f"HTTP 500, perhaps because of {LOGPROBS}") from None
            raise

    async def _complete(self, talk: _Conversation, request: dict[str, Any]) -> dict[str, Any]:
        """Halves the output token limit until the server accepts it."""
        pay = partial(charge, talk.outcome, price=self.transport.price)
        while True:
            body = talk.dialect.body(request, talk.token_limit)
            attempt = partial(self._attempt, talk, body, pay)
            try:
                choice = await self.transport.persist(attempt)
                break
            except LimitTooHighError:
                talk.token_limit //= 2
                if talk.token_limit <= talk.too_few_tokens:
                    raise

        if not self.is_proven and talk.token_limit < talk.dialect.token_limit:
            talk.dialect = replace(talk.dialect, token_limit=talk.token_limit)
        self.dialect, self.is_proven = talk.dialect, True
        return choice


def _as_completion(text: str, request: dict[str, Any]) -> ChatCompletion:
    """The tidied answer, in the place where instructor looks for it."""
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if tool := request.get("tool_choice"):
        call = tool | {"id": "answer", "function": tool["function"] | {"arguments": text}}
        message = {"role": "assistant", "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    # The transport counts tokens, but with no usage instructor tries an import on every call.
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    header = {"id": "", "object": "chat.completion", "created": 0, "model": ""}
    return ChatCompletion.model_validate(header | {"choices": [choice], "usage": usage})
