"""What can go wrong with a request, sorted by what should happen next."""

from extractor.errors import ExtractorError


class TransientError(Exception):
    """Wait, and try again."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


class CrowdedError(TransientError):
    """Too much is in flight: send fewer at once."""

    was_alone = False  # so that sending fewer cannot help


class ContextFullError(CrowdedError):
    """If it happens to a request alone, and again, the paper is too long."""


class LostReplyError(TransientError):
    """The server may have done the work, and billed it."""


class PaperError(Exception):
    """This paper fails; the run goes on."""


class CutOffError(PaperError):
    """Ask again with a higher token limit."""


class LimitTooHighError(PaperError):
    """Ask again with a lower token limit."""


class RejectedError(PaperError):
    """The server does not take this request, but may take one in another form."""


class ModeRejectedError(RejectedError):
    """It is our way of asking for JSON that the server does not take."""


class FatalError(ExtractorError):
    """No paper can succeed: stop the run."""


class NotFoundError(FatalError):
    """The server has no such model, or no such address."""
