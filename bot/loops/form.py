"""Draws what `/moot loop` shows: the list of loops, and the form for one's inputs."""

import json
from collections.abc import Mapping, Sequence

from bot.loops.definition.loop import InputSpec, Loop
from bot.loops.definition.people import Personas
from bot.slack.render import inputs, words
from bot.slack.render.blocks import Block, Draft, section, small_print

FIELD = "input:"
MAX_LISTED, MAX_FIELDS = 40, 95


def catalog(loops: Sequence[Loop]) -> Draft:
    """Draw the list of published loops."""
    if not loops:
        text = "There are no loops. Whoever runs Moot publishes one with `moot loop create`."
        return Draft(text, [section(text)])
    blocks = []
    for loop in loops[:MAX_LISTED]:
        how = f"`/moot loop run {loop.name}`" if loop.allows("manual") else "It cannot be started from Slack."
        about = words.inline(loop.catalog.use_when or loop.description, 400)
        blocks.append(section("\n".join(filter(None, (f"*{loop.name}*", about, how)))))
    more = f"And {len(loops) - MAX_LISTED} more." if len(loops) > MAX_LISTED else ""
    return Draft(words.count(len(loops), "loop"), [*blocks, *small_print(more)])


def start_form(loop: Loop, personas: Personas, known: Mapping[str, str], channel: str) -> Block:
    """Draw the form that starts a loop. `known` fills in those inputs that have no default."""
    blocks = small_print(words.inline(loop.description, 600))
    for name, wanted in list(loop.inputs.items())[:MAX_FIELDS]:
        element = _element(wanted, personas, known.get(name, ""))
        blocks.append(
            inputs.field(FIELD + name, name, element, hint=wanted.description, optional=not wanted.required)
        )
    return inputs.modal("loop", loop.name, "Run", blocks, name=loop.name, channel=channel)


def _element(wanted: InputSpec, personas: Personas, known: str) -> Block:
    default = wanted.default
    initial = "" if default is None else default if isinstance(default, str) else json.dumps(default)
    if wanted.type == "boolean":
        return inputs.choice({"true": "Yes", "false": "No"}, initial)
    if wanted.type == "agent":
        return inputs.choice({key: persona.name for key, persona in personas.items()}, initial)
    return inputs.text(initial or known)
