"""One abstract to one validated answer. instructor builds the request, validates, and re-asks."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import Any

import instructor
from instructor import Mode
from instructor.core import InstructorRetryException
from openai.types.chat import ChatCompletion
from pydantic import ValidationError

from extractor.llm.dialect import Dialect
from extractor.llm.faults import CutOffError, PaperError, RejectedError, TooLongError, without_key
from extractor.llm.job import Job, Outcome
from extractor.llm.money import charge
from extractor.llm.replies import answer_text
from extractor.llm.transport import Transport
from extractor.local.models import bounded
from extractor.schema.prompt import messages

# It logs every failed call, which we report ourselves.
logging.getLogger("instructor").setLevel(logging.CRITICAL)

MOST_REPLIES = 4
INSTRUCTOR_MODES = {
    "schema": Mode.JSON_SCHEMA,
    "tools": Mode.TOOLS,
    "json": Mode.JSON,
    "text": Mode.MD_JSON,
}


def response_model(job: Job) -> Any:
    """The schema's model as instructor sees it.

    Given the model itself, instructor would regenerate its JSON schema and scan every nested
    class for validators on each call, which takes longer than all the rest of a request.
    """
    model = job.schema.model
    json_schema = bounded(model.model_json_schema()) if job.local else model.model_json_schema()

    class Answer(instructor.ResponseSchema):
        """What the abstract says."""

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return json_schema

        @classmethod
        def model_validate_json(cls, json_data: Any, **_: Any) -> Any:
            return model.model_validate_json(json_data, strict=True)

    return Answer


def why_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'reply'}: {first['msg']}"


@dataclass
class _Conversation:
    outcome: Outcome
    dialect: Dialect
    room: int
    replies: int = 0


class Asker:
    def __init__(self, job: Job, transport: Transport) -> None:
        self.job, self.transport = job, transport
        self.dialect = Dialect.first_guess(job)
        self.is_proven = False  # whether the server has accepted a request in this dialect
        self.response_model = response_model(job)
        self.create = {
            name: instructor.patch(create=self._send, mode=mode)
            for name, mode in INSTRUCTOR_MODES.items()
        }

    async def ask(self, abstract: str, outcome: Outcome) -> dict[str, Any]:
        """The answer. What it cost is added to `outcome`, whatever happens."""
        talk = _Conversation(outcome, self.dialect, self.dialect.room)
        while True:
            try:
                return await self._ask_in_dialect(abstract, talk)
            except RejectedError as error:
                may_change_mode = not (self.is_proven or self.job.mode)
                dialect = talk.dialect.after(error, may_change_mode)
                if self.is_proven and talk.dialect != self.dialect and not talk.replies:
                    dialect = self.dialect  # another paper found the way meanwhile
                if dialect is None or talk.replies:
                    raise
                talk.dialect, talk.room = dialect, dialect.room

    async def _ask_in_dialect(self, abstract: str, talk: _Conversation) -> dict[str, Any]:
        try:
            # No `context=`: it would make instructor render the abstract as a Jinja template.
            answer = await self.create[talk.dialect.mode](
                response_model=self.response_model,
                model=self.job.model,
                messages=messages(self.job.prompt, abstract),
                max_retries=MOST_REPLIES - 1,
                talk=talk,
            )
        except InstructorRetryException as wrapper:
            cause = wrapper.__cause__ or wrapper
            attempts = wrapper.failed_attempts or []
            last = attempts[-1].exception if attempts else cause
            is_spent = cause is last or isinstance(cause, _NoRepliesLeftError)
            if is_spent and isinstance(last, ValidationError):
                reason = without_key(why_invalid(last), self.job)
                raise PaperError(f"no valid answer in {talk.replies} tries ({reason})") from None
            raise cause from None
        return dict(answer.model_dump(mode="json"))

    async def _send(self, *, talk: _Conversation, **request: Any) -> ChatCompletion:
        """Re-asks and cut-off answers draw on one allowance, so that they cannot multiply."""
        pay = partial(charge, talk.outcome, price=self.transport.price)
        while talk.replies < MOST_REPLIES:
            body = talk.dialect.body(request, talk.room)
            choice = await self.transport.complete(body, talk.room, pay)
            talk.replies += 1
            self.dialect, self.is_proven = talk.dialect, True
            try:
                return _as_completion(answer_text(choice), talk.dialect.mode)
            except CutOffError as error:
                if self.job.local:  # its room is all that the context has left
                    raise TooLongError(f"{error}: too long for the model's context") from None
                if talk.replies == MOST_REPLIES:
                    raise
                talk.room *= 2 if talk.replies > 1 else 4
        raise _NoRepliesLeftError("no valid answer")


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
