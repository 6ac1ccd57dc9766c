"""The debate that every contestant holds. The peers' environments import this, so it needs no package."""

from collections.abc import Awaitable, Callable
from typing import Literal

Style = Literal["panel", "fixed", "picked"]
"""Each round at once, one speaker at a time in a fixed order, or a model picks each speaker."""

Debate = Callable[[], Awaitable[str]]
"""Holds one debate, and returns the verdict's text."""

MODEL = "gpt-4o-mini"
KEY = "mock"
TOPIC = "Should we move to Postgres this quarter?"
PANEL = {
    "strategist": "You look at where this leads in a year, and what it makes possible.",
    "operator": "You look at what it takes to build and run this, and who will do it.",
    "skeptic": "You look for the weakest assumption, and what happens if it is wrong.",
}
JUDGE = "You are the judge. Weigh the debate and give a verdict."
ROUNDS = 2
TURNS = ROUNDS * len(PANEL)
REPLY_LENGTH = 600

PICK_CUE = "Only return the role."
"""AutoGen's and AG2's own prompts for picking a speaker end with this."""
