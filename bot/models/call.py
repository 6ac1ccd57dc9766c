"""The inputs and outputs of a model call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bot.discussion.usage import Usage

Progress = Callable[[str, int, int | None], None]
"""Told a label, how much is done, and the total if that is known."""


@dataclass(frozen=True)
class ToolSpec:
    """A function that the model may ask to have called."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class SharedStart:
    """The start of a user message that other calls have too, which a server may cache."""

    length: int
    schema: dict[str, Any] | None
    """One that suits all those calls, since a server caches the schema along with the text."""


@dataclass(frozen=True)
class Prompt:
    """A system message and a user message, with the limits and tools for the answer."""

    system: str
    user: str
    max_tokens: int
    """For the answer alone. Room for reasoning is added for models that need it."""
    schema: dict[str, Any] | None = None
    """Servers may ignore it, so describe it in the text too, and validate the answer."""
    schema_name: str = "answer"
    tools: tuple[ToolSpec, ...] = ()
    image: str | None = None
    """As a `data:` address."""
    shared: SharedStart | None = None
    turn: str = ""
    """The same for the prompts between which a turn's tools run."""
    results: tuple[tuple[str, ...], ...] = ()
    """For each tool call of that turn so far, the pieces of `user` that hold its result."""

    @property
    def text(self) -> str:
        return self.system + self.user


@dataclass(frozen=True)
class Answer:
    """The text that a model gave, or the tool calls that it asked for."""

    text: str
    """Without the model's reasoning, and never blank unless there are requests."""
    truncated: bool = False
    requests: tuple[tuple[str, str], ...] = ()
    """Each a function's name and its arguments, which may not be valid JSON."""
    toolless: bool = False
    """Tools were offered, but this model cannot call any."""


@dataclass
class Meter:
    """A running total of usage. It is passed in, so that a failed or cancelled call still counts."""

    usage: Usage = field(default_factory=Usage)


class ModelError(Exception):
    """A model call failed. The message names the cause and the fix."""

    def __init__(self, message: str, permanent: bool = False, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing
        """The fault was the server's or the network's, so the same call may succeed later."""
        self.permanent = permanent
        """No call to this model will succeed until a person changes something."""


class Outage(ModelError):
    """The model answers nobody just now. `wait` is the seconds that its server asked for, or 0."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message, passing=True)
        self.wait = wait
