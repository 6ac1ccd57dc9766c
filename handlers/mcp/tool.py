"""A tool, and what it is given to work with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from bot.engine.runtime import Runtime
from handlers.web.client import Client, Json

Backend = Runtime | Client
"""This machine's database, or the server in MOOT_URL."""
Report = Callable[[str], Awaitable[None]]
"""Tells the agent of progress."""


@dataclass(frozen=True)
class Tool:
    """The function's name is the tool's, and its docstring is what the agent reads."""

    function: Callable[[Backend, Any, Report], Awaitable[Json]]
    arguments: type[BaseModel]
    read_only: bool = False
    failed: Callable[[Json], bool] = lambda answer: False
