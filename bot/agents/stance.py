"""Asks a model which option a typed answer chooses, so that code can count it."""

from bot.agents import transcript
from bot.agents.answer import json_object, listed, one_of, record, text_of
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.events import StanceRead
from bot.discussion.results import match_option
from bot.discussion.spec import MAX_OPTION
from bot.discussion.state import State
from bot.discussion.talk import Call
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.sentences import one_line

_TOKENS = 40
_PROMPT = 6000
_NONE = "undecided"


async def read_stance(models: Models, state: State, call: Call, meter: Meter) -> StanceRead:
    """Return the option that the answer backs. A new option must be in the writer's own words."""
    assert state.gathering
    template, is_fixed = Templates("answers"), bool(state.spec.options)
    text = "\n".join(part.text for part in state.gathering.written_by(call.user))
    choices = template("listed" if is_fixed else "open", options=listed(state.options))
    parts: list[str | PromptPart] = [
        transcript.topic_part(state),
        PromptPart("reply", text, Priority.REPLY),
        template("stance", choices=choices, none=_NONE),
    ]
    schema = record({"choice": one_of([*state.options, _NONE]) if is_fixed else text_of(MAX_OPTION)})

    def build(budget: int) -> Prompt:
        room = min(budget, _PROMPT) - len(template("system"))
        return Prompt(template("system"), compose(parts, room), _TOKENS, schema, "stance")

    answer = await models.ask(build, meter, provider=call.speaker.provider, model=call.speaker.model)
    given = one_line(str((json_object(answer.text) or {}).get("choice", "")))
    is_own = not is_fixed and given != _NONE and len(given) <= MAX_OPTION and given.lower() in text.lower()
    choice = match_option(given, state.options) or (given if is_own else "")
    return StanceRead(call=call.id, choices=(choice,) if choice else ())
