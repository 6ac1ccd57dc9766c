"""The flags of `/debate`, on the command line. Values stay text: one parser checks them for every way in."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar

import typer

C = TypeVar("C", bound=Callable[..., None])

# A flag with no shape is a switch.
_FLAGS = {
    "panelists": ("A,B,C", "2 to 8 personas; 'legal=cares about GDPR' is a one-off."),
    "judge": ("NAME", "The persona that rules."),
    "rounds": ("N", "1 to 10; 2 by default."),
    "pattern": ("NAME", "Who speaks when; panel by default."),
    "options": ("X,Y", "What there is to choose from."),
    "round_timeout": ("TIME", "For each turn; 180s by default."),
    "wait": ("TIME", "Keep the Slack thread open for people."),
    "decider": ("ID", "The Slack member who decides, or anyone."),
    "quiet": (None, "Show only the verdict, and not the turns."),
    "vote": ("HOW", "How people vote in Slack: single, multiple or ranked."),
    "ask": ("IDS", "Slack members or user groups to ask in private first."),
    "anonymous": (None, "Tie no name to an answer or a vote."),
    "max_turns": ("N", "A cap on turns, in place of rounds; for pair, on exchanges."),
    "lookahead": ("N", "How many speakers the manager names at once."),
    "transitions": ("A:B,B:C", "Who may follow whom."),
    "repeat": ("yes|no", "Whether one may speak twice in a row."),
    "seed": ("N", "For the pattern random."),
    "after_work": ("RULE", "In a swarm, with no handoff: next, terminate, stay, person or manager."),
}


def with_debate_flags(but: Collection[str] = ()) -> Callable[[C], C]:
    """Show Typer one option for each flag, in place of the command's `**debate`."""
    return lambda command: _with_flags(command, but)


def _with_flags(command: C, but: Collection[str]) -> C:
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_option(name))
        for name in _FLAGS
        if name not in but
    ]
    command.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
    command.__annotations__ |= {parameter.name: parameter.annotation for parameter in added}
    return command


def _option(name: str) -> Any:
    flag, (shape, about) = name.replace("_", "-"), _FLAGS[name]
    if shape is None:
        return Annotated[bool | None, typer.Option(f"--{flag}/--no-{flag}", help=about)]
    return Annotated[str | None, typer.Option(f"--{flag}", metavar=shape, help=about)]


def given(**values: str | bool | None) -> dict[str, str]:
    """Return the flags that were typed, by name. A switch is `yes` or `no`."""
    return {
        name.replace("_", "-"): value if isinstance(value, str) else "yes" if value else "no"
        for name, value in values.items()
        if value is not None
    }
