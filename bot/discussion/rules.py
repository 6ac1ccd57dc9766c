"""Reads and checks the flags that tune a pattern."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, get_args

from bot.discussion.persona import Persona
from bot.discussion.spec import MAX_PANELISTS, MAX_TURNS, AfterWork, Rules
from bot.errors import BadField, Refusal
from bot.text.flags import split_list, unquote

_ONE_AT_A_TIME = ("manager", "random", "manual", "swarm", "function")
APPLIES_TO = {
    "max-turns": (*_ONE_AT_A_TIME, "pair", "round_robin"),
    "lookahead": ("manager", "swarm"),
    "transitions": _ONE_AT_A_TIME,
    "repeat": _ONE_AT_A_TIME,
    "seed": ("random",),
    "after-work": ("swarm",),
}
_ARROW = re.compile(r"-?>|→|:")


def read_rule(flag: str, value: str) -> object:
    word = unquote(value).strip().lower()
    match flag:
        case "max-turns":
            return whole_number(flag, word, 1, MAX_TURNS)
        case "lookahead":
            return whole_number(flag, word, 1, MAX_PANELISTS)
        case "seed":
            return whole_number(flag, word, 0, 2**32)
        case "repeat":
            return yes_or_no(flag, value)
        case "after-work" if word in get_args(AfterWork):
            return word
        case "after-work":
            raise Refusal(f"`--after-work` takes one of {', '.join(get_args(AfterWork))}, not `{word[:40]}`.")
    return _transitions(word)


def yes_or_no(flag: str, value: str) -> bool:
    word = unquote(value).strip().lower()
    if word not in ("yes", "true", "on", "no", "false", "off"):
        raise Refusal(f"`--{flag}` takes `yes` or `no`, not `{word[:40]}`.")
    return word in ("yes", "true", "on")


def whole_number(flag: str, value: str, least: int, most: int) -> int:
    if not (value.isdecimal() and len(value) < 12 and least <= int(value) <= most):
        raise Refusal(f"`--{flag}` takes a whole number from {least} to {most}, not `{value[:40]}`.")
    return int(value)


def check_applies(flags: Mapping[str, str], pattern: str) -> None:
    """Refuse a typed flag that the pattern ignores. A channel's defaults may be meant for another."""
    if pattern == "review" and "judge" in flags:
        raise BadField(
            "judge", "A review has no judge: its result is what the critic approves. Leave that out."
        )
    for flag in APPLIES_TO.keys() & flags.keys():
        if pattern not in APPLIES_TO[flag]:
            wanted = " or ".join(name for name in APPLIES_TO[flag] if name != "function")
            raise BadField(
                flag, f"`--{flag}` does nothing in the pattern {pattern}. Add `--pattern` {wanted}."
            )


def rules_for(pattern: str, values: Mapping[str, Any], panel: Sequence[Persona]) -> Rules:
    rules = Rules(**{flag.replace("-", "_"): values[flag] for flag in values if pattern in APPLIES_TO[flag]})
    ids = [persona.id for persona in panel]
    for speaker, targets in rules.transitions.items():
        if stranger := next((name for name in (speaker, *targets) if name not in ids), None):
            raise BadField(
                "transitions", f"`{stranger[:40]}` is not on the panel, which is {', '.join(ids)}."
            )
    return rules


def _transitions(value: str) -> dict[str, tuple[str, ...]]:
    allowed: dict[str, list[str]] = {}
    for item in split_list(value[:2000]):
        chain = [name.strip() for name in _ARROW.split(item)]
        if len(chain) < 2 or not all(chain):
            raise Refusal("Write `--transitions` as who may follow whom: `proposer:critic,critic:proposer`.")
        for speaker, target in pairwise(chain):
            allowed.setdefault(speaker, []).append(target)
    return {speaker: tuple(targets) for speaker, targets in allowed.items()}
