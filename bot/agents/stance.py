"""Asks a model which options a typed answer chooses, so that code can count it."""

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
"""For each field."""
_PROMPT = 6000
_NONE = "undecided"
_FOR = "for"


async def read_stance(models: Models, state: State, call: Call, meter: Meter) -> StanceRead:
    """Return the options that the answer backs. A new option must be in the writer's own words."""
    assert state.gathering
    template, is_fixed, options = Templates("answers"), bool(state.spec.options), listed(state.options)
    text = "\n".join(part.text for part in state.gathering.written_by(call.user))
    # Asked for a list or a ranking, a weak model makes up choices. So of a ranking it reads only the first.
    if takes_several := is_fixed and state.spec.vote == "multiple":
        task = template("several", options=options)
        fields = dict.fromkeys(state.options, one_of([_FOR, "against", "not said"]))
    else:
        task = template(
            "stance", choices=template("listed" if is_fixed else "open", options=options), none=_NONE
        )
        fields = {"choice": one_of([*state.options, _NONE]) if is_fixed else text_of(MAX_OPTION)}
    parts: list[str | PromptPart] = [
        transcript.topic_part(state),
        PromptPart("reply", text, Priority.REPLY),
        task,
    ]

    def build(budget: int) -> Prompt:
        room = min(budget, _PROMPT) - len(template("system"))
        return Prompt(
            template("system"), compose(parts, room), _TOKENS * len(fields), record(fields), "stance"
        )

    answer = await models.ask(build, meter, provider=call.speaker.provider, model=call.speaker.model)
    found = json_object(answer.text) or {}
    if takes_several:
        return StanceRead(call=call.id, choices=tuple(one for one in fields if found.get(one) == _FOR))
    given = one_line(str(found.get("choice", "")))
    is_own = not is_fixed and given != _NONE and len(given) <= MAX_OPTION and given.lower() in text.lower()
    choice = match_option(given, state.options) or (given if is_own else "")
    return StanceRead(call=call.id, choices=(choice,) if choice else ())
