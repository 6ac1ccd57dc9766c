"""Asks the judge for a first reading: what the facts alone show, before any opinion can sway it."""

import re
from collections.abc import Sequence

from bot.agents import transcript
from bot.agents.answer import listed
from bot.agents.evidence import Evidence
from bot.agents.prompt_parts import PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.events import ReadingCompleted
from bot.discussion.state import State
from bot.discussion.talk import Call
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip

WIDTH = 4000

_TOKENS = 700
_OPEN = "open"
"""What the prompt asks for when the facts cannot settle the question."""


async def first_reading(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> ReadingCompleted:
    """Return the reading. It is never posted: only the judge's verdict call reads it."""
    template, facts = Templates("reading"), Evidence(state, history).fact_parts()
    if not facts:
        return ReadingCompleted(call=call.id)
    options = f" {template('options', options=listed(state.spec.options))}" if state.spec.options else ""
    parts: list[str | PromptPart] = [*facts, transcript.topic_part(state), template("task", options=options)]

    def build(budget: int) -> Prompt:
        room = min(budget, transcript.allowance(state)) - len(template("system"))
        return Prompt(template("system"), compose(parts, room), _TOKENS)

    answer = await models.ask(build, meter, provider=call.speaker.provider, model=call.speaker.model)
    # One that was cut ends in an ellipsis, so that a step on the way is not taken for its answer.
    return ReadingCompleted(call=call.id, text=clip(mask(answer.text) + " …" * answer.truncated, WIDTH))


def answer_of(reading: str, options: Sequence[str]) -> str | None:
    """Return the option that a reading ends on. None if it ends on anything else, or on a choice of two."""
    ending = reading[-200:].rpartition("\n")[2].rstrip(" .!。*_`\"'”").casefold()
    for option in sorted((one for one in options if one.casefold() != _OPEN), key=len, reverse=True):
        if found := re.search(rf"(?:^|[:：?？>*\"“`]|\bis)\s*{re.escape(option.casefold())}$", ending):
            return None if re.search(r"(?:\bor|/)\W*$", ending[: found.start()]) else option
    return None
