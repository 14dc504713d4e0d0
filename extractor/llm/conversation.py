"""One abstract to one validated answer. Only this file knows instructor."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import instructor
from instructor import Mode
from instructor.core import InstructorRetryException
from instructor.processing.response import handle_response_model
from openai.types.chat import ChatCompletion
from pydantic import ValidationError

from extractor.llm.confidence import Logs, confidence, log_probabilities
from extractor.llm.dialect import Dialect
from extractor.llm.faults import CutOffError, LimitTooHighError, PaperError, RejectedError
from extractor.llm.job import Job, Outcome, Question
from extractor.llm.money import charge
from extractor.llm.replies import answer_text
from extractor.llm.transport import Transport
from extractor.schema.form import Form
from extractor.schema.prompt import messages

# It logs every failed call, which we report ourselves.
logging.getLogger("instructor").setLevel(logging.CRITICAL)

MOST_REPLIES = 4
TOO_FEW_TOKENS, MOST_TOKENS = 256, 32_768  # for an answer
INSTRUCTOR_MODES = {
    "schema": Mode.JSON_SCHEMA,
    "tools": Mode.TOOLS,
    "json": Mode.JSON,
    "text": Mode.MD_JSON,
}


def _response_model(form: Form) -> Any:
    """The form as instructor sees it.

    Given the model itself, instructor would regenerate its JSON schema and scan every nested
    class for validators on each call, which takes longer than all the rest of a request.
    """
    json_schema = form.model.model_json_schema()

    class Answer(instructor.ResponseSchema):
        """What the abstract says."""

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return json_schema

        @classmethod
        def model_validate_json(cls, json_data: Any, **_: Any) -> Any:
            return form.read(json_data)

    return Answer


def first_requests(
    job: Job, dialect: Dialect, questions: Iterable[Question]
) -> Iterator[tuple[Question, dict[str, Any]]]:
    """The body with which each conversation would start, for an engine that sends it later."""
    response_model = _response_model(job.endpoint.form(job.schema))
    for question in questions:
        _, request = handle_response_model(
            response_model,
            mode=INSTRUCTOR_MODES[dialect.mode],
            model=job.endpoint.model,
            messages=messages(job.prompt, question.abstract),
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
    replies: int = 0
    logs: Logs = field(default_factory=dict)  # of the latest reply
    text: str = ""
    tried: list[Dialect] = field(default_factory=list)  # and refused


class Asker:
    def __init__(self, job: Job, transport: Transport) -> None:
        self.job, self.transport, self.endpoint = job, transport, transport.endpoint
        self.dialect = Dialect.first_guess(self.endpoint)
        self.is_proven = self.endpoint.is_dialect_known  # until then, it may still be refused
        self.form = self.endpoint.form(job.schema)
        self.response_model = _response_model(self.form)
        self.create = {
            name: instructor.patch(create=self._send, mode=mode)
            for name, mode in INSTRUCTOR_MODES.items()
        }

    async def ask(self, abstract: str, outcome: Outcome) -> dict[str, Any]:
        """The answer. `outcome` gets what it cost, whatever happens, and how sure the model was."""
        talk = _Conversation(abstract, outcome, self.dialect, self.dialect.token_limit)
        while True:
            try:
                answer = await self._ask_in_dialect(talk)
                if talk.logs:
                    outcome.confidence = confidence(talk.logs, self.form.answer_paths(talk.text))
                return answer
            except RejectedError as error:
                dialect = self._dialect_after(error, talk)
                if dialect is None or talk.replies:
                    raise
                talk.dialect = dialect

    def _dialect_after(self, error: RejectedError, talk: _Conversation) -> Dialect | None:
        tried = talk.dialect
        talk.tried.append(tried)
        if mended := tried.without_the_cause_of(error):
            return mended
        if self.is_proven:  # perhaps meanwhile, by another paper
            return None if self.dialect in talk.tried else self.dialect
        return tried.next_guess(error, may_change_mode=not self.endpoint.mode)

    async def _ask_in_dialect(self, talk: _Conversation) -> dict[str, Any]:
        try:
            # No `context=`: it would make instructor render the abstract as a Jinja template.
            answer = await self.create[talk.dialect.mode](
                response_model=self.response_model,
                model=self.endpoint.model,
                messages=messages(self.job.prompt, talk.abstract),
                max_retries=MOST_REPLIES - 1,
                talk=talk,
            )
        except InstructorRetryException as wrapper:
            cause = wrapper.__cause__ or wrapper
            attempts = wrapper.failed_attempts or []
            last = attempts[-1].exception if attempts else cause
            is_spent = cause is last or isinstance(cause, _NoRepliesLeftError)
            if is_spent and isinstance(last, ValidationError):
                reason = why_invalid(last)
                raise PaperError(f"no valid answer in {talk.replies} tries ({reason})") from None
            raise cause from None
        return dict(answer.model_dump(mode="json"))

    async def _send(self, *, talk: _Conversation, **request: Any) -> ChatCompletion:
        """Re-asks and cut-off answers draw on one allowance, so that they cannot multiply."""
        pay = partial(charge, talk.outcome, price=self.transport.price)
        request = self.form.adapted(request, talk.abstract)
        while talk.replies < MOST_REPLIES:
            body = talk.dialect.body(request, talk.token_limit)
            try:
                choice = await self.transport.complete(body, talk.token_limit, pay)
                self._note_acceptance(talk)
                text = answer_text(choice)
                talk.logs = log_probabilities(choice)
            except LimitTooHighError:
                talk.token_limit //= 2
                if talk.token_limit <= talk.too_few_tokens:
                    raise
            except CutOffError as error:
                talk.replies += 1
                if self.endpoint.has_fixed_context:
                    raise PaperError(f"{error}: too long for the model's context") from None
                if talk.replies == MOST_REPLIES or talk.token_limit >= MOST_TOKENS:
                    raise
                talk.too_few_tokens = talk.token_limit
                factor = 4 if talk.replies == 1 else 2
                talk.token_limit = min(factor * talk.token_limit, MOST_TOKENS)
            else:
                talk.replies += 1
                talk.text = text
                return _as_completion(text, talk.dialect.mode)
        raise _NoRepliesLeftError("no valid answer")

    def _note_acceptance(self, talk: _Conversation) -> None:
        if not self.is_proven and talk.token_limit < talk.dialect.token_limit:
            talk.dialect = replace(talk.dialect, token_limit=talk.token_limit)
        self.dialect, self.is_proven = talk.dialect, True


class _NoRepliesLeftError(PaperError):
    pass


def _as_completion(text: str, mode: str) -> ChatCompletion:
    """The tidied answer, in the place where instructor looks for it."""
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if mode == "tools":
        call = {
            "id": "answer",
            "type": "function",
            "function": {"name": "Answer", "arguments": text},
        }
        message = {"role": "assistant", "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return ChatCompletion.model_validate(
        {"id": "", "object": "chat.completion", "created": 0, "model": "", "choices": [choice]}
    )
