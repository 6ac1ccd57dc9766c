"""Tokens and cost."""

from bot.discussion.stored import Stored


class Usage(Stored):
    """The tokens and cost of one or more model calls."""

    calls: int = 0
    input_tokens: int = 0
    input_characters: int = 0
    """What those tokens were counted for."""
    output_tokens: int = 0
    priced_usd: float = 0.0
    """The cost of those calls whose price is known."""
    unpriced: bool = False
    """Some call went to a model with no known price."""
    estimated: bool = False
    """Some server reported no usage, so tokens were estimated from the text's length."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced else round(self.priced_usd, 6)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            input_characters=self.input_characters + other.input_characters,
            output_tokens=self.output_tokens + other.output_tokens,
            priced_usd=self.priced_usd + other.priced_usd,
            unpriced=self.unpriced or other.unpriced,
            estimated=self.estimated or other.estimated,
        )
