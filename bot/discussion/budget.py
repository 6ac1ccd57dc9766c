"""Shares out a run's cap, so that enough is always left for the judge."""

from bot.discussion.state import State

TOKENS_PER_PERSON = 1500
"""Added to a run's cap for each person asked, so that reading a large team leaves enough for the debate."""
JUDGE_SHARE = 1 / 4
"""Of the cap. Once no more is left, the talk ends."""
SOURCES_SHARE = 2 / 3
"""Of what is left beside that, for reading long sources."""
LEAST_PROMPT = 12_000
"""Characters that a prompt may always have."""
_CHARACTERS_PER_TOKEN = 3
"""Until the provider has counted some."""


def run_cap(state: State) -> str | None:
    """Say which of the run's own caps it has reached, if any."""
    spec, usage = state.spec, state.usage
    if usage.tokens >= _token_cap(state):
        return f"This run reached its cap of {spec.max_tokens:,} tokens (`limits.run_tokens` in moot.yml)."
    if usage.priced_usd >= spec.max_usd:
        return f"This run reached its cap of ${spec.max_usd:g} (`limits.run_usd` in moot.yml)."
    return None


def is_near_cap(state: State) -> bool:
    """Tell whether all that is left is the judge's."""
    return _spare_tokens(state) <= 0


def source_tokens(state: State, price: float) -> int:
    """Return how many tokens may now go to reading long sources, at `price` dollars each if that is known."""
    spare_usd = state.spec.max_usd * (1 - JUDGE_SHARE) - state.usage.priced_usd
    spare = min(_spare_tokens(state), spare_usd / price) if price else _spare_tokens(state)
    return int(max(spare, 0) * SOURCES_SHARE)


def prompt_tokens(state: State, after: int = 0) -> float:
    """Return a panelist's share of what is left for the talk, once `after` more tokens are spent."""
    return (_spare_tokens(state) - after) / (len(state.spec.panelists) + 1)


def allowance(state: State) -> int:
    """Return the most characters for one prompt. A debate has fewer rounds before it has shorter prompts."""
    usage = state.usage
    # A third of the judge's is for its answer.
    tokens = (_affordable(state) - usage.tokens) * 2 / 3 if state.judging else prompt_tokens(state)
    # Some servers leave what they had cached out of their count.
    counted = usage.input_tokens and min(usage.input_characters / usage.input_tokens, 5)
    return max(int(tokens * (counted or _CHARACTERS_PER_TOKEN)), LEAST_PROMPT)


def _token_cap(state: State) -> int:
    return state.spec.max_tokens + TOKENS_PER_PERSON * len(state.participants)


def _affordable(state: State) -> float:
    """The cap in tokens, or fewer if at the prices so far the cap in dollars comes first."""
    usage, cap = state.usage, _token_cap(state)
    return min(cap, state.spec.max_usd * usage.tokens / usage.priced_usd) if usage.priced_usd else cap


def _spare_tokens(state: State) -> float:
    return _affordable(state) * (1 - JUDGE_SHARE) - state.usage.tokens
