"""Says how much a model is given to read and asked to write. It all follows from the model's context."""

from dataclasses import dataclass

from bot.discussion.persona import Persona
from bot.models.client import Models

SMALL_CONTEXT = 16_000
"""Tokens. A model with less is asked for less, since its answer has to fit beside the facts."""


@dataclass(frozen=True)
class Room:
    """The limits for one size of model."""

    turn_words: int
    """What a panelist is asked to stay within."""
    reading_tokens: int
    """For the judge's first reading."""
    sums: int
    """That the first reading may ask code for. With none, the only sum is one total of a table."""
    lookups: int
    """That a panelist may ask for in one step."""
    lookup_steps: int
    passages: int
    """That may be pointed at in one piece of a source."""
    source_tokens: int | None
    """That are read of the sources in one go. With None, the run's cap alone decides."""
    verdict_tokens: int
    """For the judge's verdict and brief together."""
    whole_brief: bool
    """Otherwise the brief is one small table and a premise, about 200 tokens in all."""


SMALL = Room(
    turn_words=50,
    reading_tokens=700,
    sums=0,
    lookups=1,
    lookup_steps=1,
    passages=6,
    source_tokens=4000,
    verdict_tokens=1200,
    whole_brief=False,
)
LARGE = Room(
    turn_words=150,
    reading_tokens=4000,
    sums=30,
    lookups=8,
    lookup_steps=2,
    passages=60,
    source_tokens=None,
    verdict_tokens=7000,
    whole_brief=True,
)


def room_for(models: Models, persona: Persona) -> Room:
    return SMALL if models.context_tokens(persona.provider, persona.model) < SMALL_CONTEXT else LARGE
