"""The flags of `/debate`, on the command line. Values stay text: one parser checks them for every way in."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar

import typer

from bot.flags import FLAGS, Flag, Kind

C = TypeVar("C", bound=Callable[..., None])

_METAVARS: dict[Kind, str] = {
    "yes_or_no": "yes|no",
    "number": "N",
    "time": "TIME",
    "person": "ID",
    "panel": "A,B,C",
    "options": "X,Y",
    "people": "IDS",
    "transitions": "A:B,B:C",
}


def with_debate_flags(but: Collection[str] = ()) -> Callable[[C], C]:
    """Show Typer one option for each flag, in place of the command's `**debate`."""
    return lambda command: _with_flags(command, but)


def _with_flags(command: C, but: Collection[str]) -> C:
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(flag.field, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_option(flag))
        for flag in FLAGS.values()
        if flag.name not in but
    ]
    command.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
    command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
    return command


def _option(flag: Flag) -> Any:
    if flag.kind == "switch":
        return Annotated[bool | None, typer.Option(f"--{flag.name}/--no-{flag.name}", help=flag.help)]
    metavar = _METAVARS.get(flag.kind, "NAME")
    return Annotated[str | None, typer.Option(f"--{flag.name}", metavar=metavar, help=flag.help)]


def given(**values: str | bool | None) -> dict[str, str]:
    """Return the flags that were typed, by name. A switch is `yes` or `no`."""
    return {
        name.replace("_", "-"): value if isinstance(value, str) else "yes" if value else "no"
        for name, value in values.items()
        if value is not None
    }
