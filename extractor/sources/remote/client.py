"""Asking a public service: at its pace, again after a transient fault, and with a plain error."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import httpx2
import tenacity

from extractor.errors import ExtractorError
from extractor.sources.common import Notice

TRIES = 5
TIMEOUT_SECONDS, LONGEST_PAUSE_SECONDS = 120, 300
PAUSE_AFTER_A_FAULT = 3.0  # seconds, doubled each time

T = TypeVar("T")


class TemporaryError(ExtractorError):
    """Worth another try. If it is still there after the last, the user hears of it."""


def long_read(total: int, page_size: int) -> Notice:
    pages = math.ceil(total / page_size)
    advice = "Ctrl-C keeps the newest, and --since narrows it"
    return Notice(f"{total:,} matches were found ({pages:,} pages); {advice}", is_problem=False)


@dataclass
class Client:
    """One for each service, as its limit holds across all queries."""

    name: str
    seconds_between_requests: float
    _next_request_at: float = 0

    def get(
        self,
        url: str,
        parameters: dict[str, str],
        read: Callable[[httpx2.Response], T],
        headers: dict[str, str] | None = None,
    ) -> T:
        """`read` gets every reply, and raises TemporaryError for one that is worth a retry."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TemporaryError),
            stop=tenacity.stop_after_attempt(TRIES),
            wait=tenacity.wait_exponential(PAUSE_AFTER_A_FAULT),
            reraise=True,
        )
        return retrying(lambda: read(self._fetch(url, parameters, headers or {})))

    def unavailable(self, response: httpx2.Response) -> TemporaryError:
        """For `read` to raise. The next request waits as long as this reply asks."""
        asked = response.headers.get("Retry-After", "")
        if asked.isdecimal():
            self._next_request_at = time.monotonic() + min(int(asked), LONGEST_PAUSE_SECONDS)
        return TemporaryError(f"{self.name} answered HTTP {response.status_code}; try again later")

    def _fetch(
        self, url: str, parameters: dict[str, str], headers: dict[str, str]
    ) -> httpx2.Response:
        time.sleep(max(0.0, self._next_request_at - time.monotonic()))
        try:
            return httpx2.get(
                url,
                params=parameters,
                headers={"User-Agent": "extractor"} | headers,
                timeout=TIMEOUT_SECONDS,
                follow_redirects=True,
            )
        except httpx2.HTTPError as error:
            raise TemporaryError(f"{self.name} cannot be reached ({error})") from error
        finally:
            self._next_request_at = time.monotonic() + self.seconds_between_requests
