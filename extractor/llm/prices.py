"""What tokens cost."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from pydantic_core import to_json

FEWEST_BYTES_A_TOKEN = 2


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

    def of(self, usage: Usage) -> float:
        uncached = max(0, usage.input - usage.cache_read - usage.cache_write)
        return (
            uncached * self.input
            + usage.output * self.output
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
        )

    def most(self, body: dict[str, Any], token_limit: int) -> float:
        """The most that a request can cost."""
        size = len(to_json(body)) // FEWEST_BYTES_A_TOKEN
        return size * max(self.input, self.cache_write) + token_limit * self.output


FREE = Price(0, 0, 0, 0)


@cache
def listed_price(model: str, batch: bool) -> Price | None:
    """Looked up once a run, as the library takes longer than the rest of a request."""
    import genai_prices

    size = 1000  # under the sizes at which long prompts cost more

    def rate(**tokens: int) -> float:
        price = genai_prices.calc_price(
            genai_prices.Usage(**tokens),
            model,
            provider_id="openrouter" if "/" in model else None,
            price_context={"processing": "batch"} if batch else None,
        )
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
