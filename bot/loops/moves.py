"""The input of `steps.next_move`, and the moves that it can return besides events."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.discussion.state import State
from bot.loops import events as e
from bot.loops.definition.loop import AskNode


@dataclass(frozen=True)
class LoopWorld:
    """The facts outside a run's own log that its next move depends on."""

    now: float
    discussion: Callable[[str], State]
    tokens: int = 0
    """What the run's children have used."""
    has_turn: bool = True
    missing_secret: str | None = None
    """Says what the run needs and the server does not have."""
    caught_up: bool = True
    """False while a thread may hold an override that the log lacks."""
    question: Literal["pending", "posted", "lost"] = "pending"
    sending: bool = False
    """This process has the run's webhook under way."""


@dataclass(frozen=True)
class Locate:
    """A move: look up a question's channel in Slack."""

    node: AskNode


@dataclass(frozen=True)
class StartDebate:
    """A move: put a question to a channel."""

    node: AskNode
    question: str


@dataclass(frozen=True)
class StartTask:
    """A move: have an agent do a task, or check a result."""

    node: str
    task: Literal["act", "check"]
    agent: str
    text: str


Move = list[e.Event] | Locate | StartDebate | StartTask
