"""The types and limits that all tools share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from bot.discussion.state import State
from bot.discussion.talk.state import ToolCall
from bot.discussion.usage import Usage

SEARCH, CONVENE, LOOP, PYTHON = "decisions.search", "discussion.run", "loop.run", "python"
BUILT_IN_TOOLS = (SEARCH, CONVENE, LOOP)

SECONDS = 30
MAX_USES = 5
"""In one turn."""
MAX_ARGUMENTS = 10_000
MAX_SHOWN_ARGUMENTS = 2000
"""For a tool that needs approval, since the approver has to see all of them."""
MAX_RESULT = 8000


class ToolError(Exception):
    """A tool's failure. Its text goes to the model, which may try again."""


@dataclass
class ToolContext:
    """The call that a tool is running for, and what the tool reports besides its text."""

    state: State
    use: ToolCall
    child: str | None = None
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Tool:
    """A function that a model can call. One that is not `read_only` needs a person's approval."""

    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool
    run: Callable[[dict[str, Any], ToolContext], Awaitable[str]]
