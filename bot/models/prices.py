"""Prices a call from the list that ships with genai-prices."""

import re
import time
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from bot.models.response import Tokens

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_RATE_SECONDS = 900
"""Some prices depend on the time of day."""
# Nobody can run these on their own machine, so an unknown server that offers one is a gateway to its maker.
_CLOSED = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-")


def load() -> None:
    """Load the price list. It is slow the first time, so call it off the event loop."""
    from genai_prices import Usage, calc_price

    calc_price(Usage(input_tokens=1), "gpt-4.1", provider_id="openai")


def price(url: str, model: str, tokens: Tokens) -> float | None:
    """Return a call's cost in US dollars, or None if it is unknown."""
    if (seller := _seller(url, model)) is None:
        return None
    cached = min(tokens.cached, tokens.input)
    stored = min(tokens.cache_writes, tokens.input - cached)
    try:
        if rates := _rates(seller, model, time.time() // _RATE_SECONDS):
            counts = (1, tokens.input - cached - stored, cached, stored, tokens.output)
            return float(sum(rate * count for rate, count in zip(rates, counts, strict=True)))
        return float(_priced(seller, model, tokens.input, cached, stored, tokens.output).total_price)
    except (LookupError, ValueError):
        return None


def _priced(seller: str, model: str, read: int, cached: int, stored: int, written: int) -> "PriceCalculation":
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=read, cache_read_tokens=cached, cache_write_tokens=stored, output_tokens=written
    )
    return calc_price(usage, model, provider_id=seller)


@lru_cache(maxsize=256)
def _rates(seller: str, model: str, period: float) -> tuple[Decimal, ...] | None:
    """For a request, and for a token read plainly, read from the cache, put in it, and written.

    None where the rates rise with the length. The library's own sum would be a tenth of a turn's CPU.
    """
    from genai_prices.types import TieredPrices

    empty = _priced(seller, model, 0, 0, 0, 0)
    if any(isinstance(rate, TieredPrices) for rate in vars(empty.model_price).values()):
        return None
    ones = ((1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (0, 0, 0, 1))
    each = (_priced(seller, model, *one).total_price for one in ones)
    return empty.total_price, *(total - empty.total_price for total in each)


@lru_cache(maxsize=256)
def _seller(url: str, model: str) -> str | None:
    from genai_prices import Usage, calc_price

    for where in (url, None) if _CLOSED.match(model) else (url,):
        try:
            return calc_price(Usage(), model, provider_api_url=where).provider.id
        except (LookupError, ValueError):
            continue
    return None
