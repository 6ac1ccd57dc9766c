"""What a call costs, from the price list that ships with genai-prices."""

import re
from functools import lru_cache

from bot.models.reply import Tokens

# Nobody can run these on their own machine, so an unknown server that offers one is a gateway to its maker.
_CLOSED = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-")


def load() -> None:
    """Slow the first time, so call it off the event loop."""
    from genai_prices import Usage, calc_price

    calc_price(Usage(input_tokens=1), "gpt-4.1", provider_id="openai")


def price(url: str, model: str, tokens: Tokens) -> float | None:
    """In US dollars, or None if unknown."""
    from genai_prices import Usage, calc_price

    if (seller := _seller(url, model)) is None:
        return None
    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=min(tokens.cached, tokens.input),
    )
    try:
        return float(calc_price(usage, model, provider_id=seller).total_price)
    except (LookupError, ValueError):
        return None


@lru_cache(maxsize=256)
def _seller(url: str, model: str) -> str | None:
    from genai_prices import Usage, calc_price

    for where in (url, None) if _CLOSED.match(model) else (url,):
        try:
            return calc_price(Usage(), model, provider_api_url=where).provider.id
        except (LookupError, ValueError):
            continue
    return None
