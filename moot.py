"""Moot's public Python API. The packages `bot`, `handlers` and `storage` are private."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

if TYPE_CHECKING:
    from handlers.python.agent import Agent, Group, initiate_swarm_chat
    from handlers.python.debate import discuss
    from handlers.python.decisions import ask, record
    from handlers.python.results import ChatResult, MootError, Run

__all__ = [
    "Agent",
    "ChatResult",
    "Group",
    "MootError",
    "Run",
    "ask",
    "discuss",
    "initiate_swarm_chat",
    "record",
    "tool",
]

_HOMES = {
    "agent": ("Agent", "Group", "initiate_swarm_chat"),
    "debate": ("discuss",),
    "log": ("ask", "record"),
    "results": ("ChatResult", "MootError", "Run"),
}
_F = TypeVar("_F", bound=Callable[..., Any])


@overload
def tool(function: _F, /, *, read_only: bool = False) -> _F: ...
@overload
def tool(*, read_only: bool = False) -> Callable[[_F], _F]: ...
def tool(function: Any = None, /, *, read_only: bool = False) -> Any:
    """Marks whether a function changes anything. Unless it is marked read-only, each call needs approval."""
    if function is None:
        return lambda function: tool(function, read_only=read_only)
    function.__moot_read_only__ = read_only is True
    return function


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("moot")
    for module, names in _HOMES.items():
        if name in names:
            _check_not_hidden()
            return getattr(import_module(f"handlers.python.{module}"), name)
    raise AttributeError(f"module 'moot' has no attribute {name!r}")


def _check_not_hidden() -> None:
    for package in ("bot", "handlers", "storage"):
        spec = (
            getattr(sys.modules[package], "__spec__", None) if package in sys.modules else find_spec(package)
        )
        found = Path(spec.origin).resolve() if spec and spec.origin else None
        if found != Path(__file__).resolve().parent / package / "__init__.py":
            raise ImportError(
                f"{found or f'Another `{package}`'} hides Moot's own package `{package}`. "
                "Rename it, or move it into a package of your own."
            )
