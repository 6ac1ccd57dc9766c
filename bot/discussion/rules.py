"""Checks the flags that tune a pattern."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from bot.discussion.persona import Persona
from bot.discussion.spec import Rules
from bot.errors import BadField, Refusal
from bot.flags import FLAGS
from bot.text.flags import split_list

_ARROW = re.compile(r"-?>|→|:")


def check_applies(flags: Mapping[str, str], pattern: str) -> None:
    """Refuse a typed flag that the pattern ignores. A channel's defaults may be meant for another."""
    if pattern == "review" and "judge" in flags:
        raise BadField(
            "judge", "A review has no judge: its result is what the critic approves. Leave that out."
        )
    for flag in flags:
        if not FLAGS[flag].applies_to(pattern):
            wanted = " or ".join(name for name in FLAGS[flag].patterns if name != "function")
            raise BadField(
                flag, f"`--{flag}` does nothing in the pattern {pattern}. Add `--pattern` {wanted}."
            )


def rules_for(fields: Mapping[str, Any], panel: Sequence[Persona]) -> Rules:
    rules = Rules(**fields)
    ids = [persona.id for persona in panel]
    for speaker, targets in rules.transitions.items():
        if stranger := next((name for name in (speaker, *targets) if name not in ids), None):
            raise BadField(
                "transitions", f"`{stranger[:40]}` is not on the panel, which is {', '.join(ids)}."
            )
    return rules


def read_transitions(value: str) -> dict[str, tuple[str, ...]]:
    allowed: dict[str, list[str]] = {}
    for item in split_list(value[:2000]):
        chain = [name.strip() for name in _ARROW.split(item)]
        if len(chain) < 2 or not all(chain):
            raise Refusal("Write `--transitions` as who may follow whom: `proposer:critic,critic:proposer`.")
        for speaker, target in pairwise(chain):
            allowed.setdefault(speaker, []).append(target)
    return {speaker: tuple(targets) for speaker, targets in allowed.items()}
