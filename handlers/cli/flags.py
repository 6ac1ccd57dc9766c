"""The tables of flags, on the command line. Values stay text: one parser checks them for every way in."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, TypeVar

import typer

from bot.flags import FLAGS, STANDUP_FLAGS, Flag, Kind, StandupFlag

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
    """Show Typer one option for each flag of `/debate`, in place of the command's `**` parameter."""
    options = {flag.field: _option(flag) for flag in FLAGS.values() if flag.name not in but}
    return lambda command: _with_options(command, options)


def with_standup_flags(command: C) -> C:
    """Show Typer one option for each of a standup's own flags, after the command's `--tz`."""
    options = {flag.field: _standup_option(flag) for flag in STANDUP_FLAGS.values()}
    return _with_options(command, options, after="tz")


def _with_options(command: C, options: Mapping[str, Any], after: str | None = None) -> C:
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=option)
        for name, option in options.items()
    ]
    at = [*signature.parameters].index(after) + 1 if after else len(own)
    command.__signature__ = signature.replace(parameters=[*own[:at], *added, *own[at:]])  # type: ignore[attr-defined]
    command.__annotations__ |= options
    return command


def _standup_option(flag: StandupFlag) -> Any:
    if flag.is_switch:
        return Annotated[bool | None, typer.Option(help=flag.help, show_default=False)]
    return Annotated[str | None, typer.Option(metavar=flag.metavar, help=flag.help)]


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
