"""What drivers and the built-in tools need of the process that they work in."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from bot.clock import Clock
from bot.config.config import Config
from bot.discussion import events as e
from bot.discussion.spec import Place
from bot.discussion.state import State
from bot.eventlog.log import EventLog
from bot.eventlog.transaction import Transaction
from bot.models.client import Models
from bot.sources.reader import SourceReader
from bot.tools.registry import ToolRegistry

PAUSE_SECONDS = 2
"""A process that has not run for so long may have events waiting that are older than a deadline."""


@dataclass
class SlackLink:
    """What a server gives the engine, which otherwise knows nothing of Slack."""

    other_channels: Callable[[Place], Awaitable[list[str]]]
    """Finds the other channels whose decisions may be told in a place."""
    connected: bool = False
    """Slack's events are reaching this process."""
    prepare: Callable[[State], Awaitable[e.Located | e.Ended]] | None = None
    """Checks a run's channel before its first word. Set while this server leads."""
    awake_at: float = field(default_factory=time.time)
    """When the process was last seen running, in real time."""

    @property
    def was_paused(self) -> bool:
        return time.time() - self.awake_at > PAUSE_SECONDS

    @property
    def hears(self) -> bool:
        """No event that Slack has sent is known to be missing. After a pause this is false at once."""
        return not self.was_paused and self.connected


class Create(Protocol):
    """Stores a run for its owner."""

    def __call__(self, tx: Transaction, *, owner: str | None) -> State: ...


class Host(Protocol):
    """A `Runtime`, as its parts see it."""

    id: str
    log: EventLog
    config: Config
    models: Models
    tools: ToolRegistry
    sources: SourceReader
    clock: Clock
    slack: SlackLink | None

    @property
    def leads(self) -> bool: ...

    async def launch(self, create: Create, *, served: bool) -> State: ...

    def follow(self, run_id: str) -> AsyncGenerator[State, None]: ...
