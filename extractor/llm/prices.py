"""What tokens cost."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

FEWEST_BYTES_A_TOKEN = 2
# Nobody can run these themselves, so any server that has one passes on its maker's bill.
_CLOSED_MODEL = re.compile(
    r"(?:[\w.-]+[/.])?(?:(?:chat)?gpt-(?:[3-9]|\d\d)|o\d|claude|gemini|grok|muse-)", re.IGNORECASE
)


class Usage(NamedTuple):
    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Price:
    """USD a token, in the order of Usage."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    @classmethod
    def for_a_million(cls, input: float, output: float) -> "Price":
        """With no discount for caching, which we cannot know."""
        return cls(input / 1e6, output / 1e6, input / 1e6, input / 1e6)

    def of(self, usage: Usage) -> float:
        uncached = max(0, usage.input - usage.cache_read - usage.cache_write)
        return (
            uncached * self.input
            + usage.output * self.output
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
        )

    def most(self, request: bytes, token_limit: int) -> float:
        """The most that a request can cost."""
        return most_tokens(request) * max(self.input, self.cache_write) + token_limit * self.output


FREE = Price(0, 0, 0, 0)


def most_tokens(text: bytes) -> int:
    return len(text) // FEWEST_BYTES_A_TOKEN


@cache
def listed_price(model: str, url: str, batch: bool) -> Price | None:
    """Looked up once a run, as the library takes longer than the rest of a request."""
    at_this_seller = _look_up(model, batch, provider_api_url=url)
    if at_this_seller or not _CLOSED_MODEL.match(model):
        return at_this_seller
    return _look_up(model, batch, provider_id="openrouter" if "/" in model else None)


def _look_up(model: str, batch: bool, **seller: Any) -> Price | None:
    import genai_prices

    size = 1000  # under the sizes at which long prompts cost more

    def rate(**tokens: int) -> float:
        context = {"processing": "batch"} if batch else None
        usage = genai_prices.Usage(**tokens)
        price = genai_prices.calc_price(usage, model, price_context=context, **seller)
        return float(price.total_price) / size

    try:
        return Price(
            rate(input_tokens=size),
            rate(output_tokens=size),
            rate(input_tokens=size, cache_read_tokens=size),
            rate(input_tokens=size, cache_write_tokens=size),
        )
    except LookupError:
        return None
