"""Shares out a run's cap, so that enough is always left for the judge."""

from collections.abc import Sequence

from bot.discussion.facts.sheet import fact_sheet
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
_JUDGES_PROMPT = 2 / 3
"""Of what is left for the judge. The rest is for its answer."""
_TAG = 45
"""Characters around a fact in a prompt, beside the name of its source."""
_BESIDE_SHEET = 3000
"""Tokens of a call that are not facts: the instructions, the talk and a turn's answer."""


def run_cap(state: State) -> str | None:
    """Say which of the run's own caps it has reached, if any."""
    spec, usage = state.spec, state.usage
    if usage.tokens >= _token_cap(state):
        return f"This run reached its cap of {spec.max_tokens:,} tokens (`limits.run_tokens` in moot.yml)."
    if usage.priced_usd >= spec.max_usd:
        return f"This run reached its cap of ${spec.max_usd:g} (`limits.run_usd` in moot.yml)."
    return None


def is_near_cap(state: State) -> bool:
    """Tell whether all that is left is the judge's, or more talk would cut a document that goes whole."""
    if not _reviews_whole(state):
        return _spare_tokens(state) <= 0
    speaking, panel = _turns_under_way(state), state.usable_panelists
    have_opened = all(persona.id in state.have_spoken for persona in panel)
    has_next_round = have_opened and state.round < state.spec.rounds and not state.is_cut_short
    # A lookup, like a round, sends it to each panelist again. One more call is the first reading.
    calls = speaking + len(panel) + 1 if speaking or has_next_round else 0
    return _spare_tokens(state) <= calls * _call_tokens(state, sheet_size(state))


def source_tokens(state: State, price: float) -> int:
    """Return how many tokens may now go to reading long sources, at `price` dollars each if that is known."""
    spare_usd = state.spec.max_usd * (1 - JUDGE_SHARE) - state.usage.priced_usd
    spare = min(_spare_tokens(state), spare_usd / price) if price else _spare_tokens(state)
    return int(max(spare, 0) * SOURCES_SHARE)


def fact_size(text: str, source: str) -> int:
    """Return the characters that a fact takes in a prompt."""
    return len(text) + len(source) + _TAG


def sheet_size(state: State, history: Sequence[State] = ()) -> int:
    return sum(fact_size(fact.text, fact.source) for fact in fact_sheet(state, history))


def affords_whole(state: State, size: int, reading_tokens: int) -> bool:
    """Tell whether a sheet of `size` characters can go to every opening, the first reading and the judge."""
    call, judges = _call_tokens(state, size), _affordable(state) * JUDGE_SHARE * _JUDGES_PROMPT
    before_judge = call * (len(state.spec.panelists) + 1) + reading_tokens
    return before_judge <= _spare_tokens(state) and call + reading_tokens <= judges


def allowance(state: State) -> int:
    """Return the most characters for one prompt. A debate has fewer rounds before it has shorter prompts."""
    if state.judging:
        tokens = (_affordable(state) - state.usage.tokens) * _JUDGES_PROMPT
    else:
        # One more share is the first reading's.
        turns = _turns_under_way(state) if _reviews_whole(state) else len(state.spec.panelists)
        tokens = _spare_tokens(state) / (turns + 1)
    return max(int(tokens * _characters_per_token(state)), LEAST_PROMPT)


def _reviews_whole(state: State) -> bool:
    reviewed = (source for source in state.sources.values() if source.is_under_review)
    return any(state.picked.issuperset(state.fact_numbers.get(f"source:{one.id}", ())) for one in reviewed)


def _turns_under_way(state: State) -> int:
    return sum(call.kind == "turn" for call in state.calls.values())


def _call_tokens(state: State, size: int) -> float:
    return size / _characters_per_token(state) + _BESIDE_SHEET


def _characters_per_token(state: State) -> float:
    usage = state.usage
    # Some servers leave what they had cached out of their count.
    counted = usage.input_tokens and min(usage.input_characters / usage.input_tokens, 5)
    return counted or _CHARACTERS_PER_TOKEN


def _token_cap(state: State) -> int:
    return state.spec.max_tokens + TOKENS_PER_PERSON * len(state.participants)


def _affordable(state: State) -> float:
    """The cap in tokens, or fewer if at the prices so far the cap in dollars comes first."""
    usage, cap = state.usage, _token_cap(state)
    return min(cap, state.spec.max_usd * usage.tokens / usage.priced_usd) if usage.priced_usd else cap


def _spare_tokens(state: State) -> float:
    return _affordable(state) * (1 - JUDGE_SHARE) - state.usage.tokens
