"""Asks the judge whether talk after a verdict earns another round."""

from collections.abc import Sequence

from bot.agents import transcript
from bot.agents.answer import json_object, listed, one_of, record
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.state import Call, State
from bot.models.call import Meter, ModelError, Prompt
from bot.models.client import Models

ATTEMPTS = 2

_TOKENS = 40
_PROMPT, _SMALL_PROMPT = 6000, 1300
_SCHEMA = record({"substantial": {"type": "boolean"}})
_KINDS = dict.fromkeys(("thanks", "praise", "small talk"), False)
_KINDS |= dict.fromkeys(("objection", "question", "problem", "information"), True)
_SMALL_SCHEMA = record({"kind": one_of(list(_KINDS))})
"""The built-in model can name what a message is, but not weigh it."""
_WORDS = {"true": True, "yes": True, "false": False, "no": False, **_KINDS}


async def is_substantial(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> bool:
    """Tell whether the unanswered replies bring anything new."""
    replies = [transcript.as_part(state.replies[key], Priority.REPLY) for key in state.unanswered]
    if not replies:
        return False
    provider, model = call.speaker.provider, call.speaker.model
    small = models.is_small(provider, model)
    template = Templates("triage", short=small)
    earlier = transcript.thread_parts(state, history, [], transcript.as_part)
    setting = [
        PromptPart("topic", state.spec.topic, Priority.VITAL),
        *(part for part in earlier if part.tag == "verdict"),
    ]
    parts: list[str | PromptPart] = [
        *([] if small else setting),
        *replies,
        template("task", kinds=listed([*_KINDS])),
    ]

    def build(budget: int) -> Prompt:
        room = min(budget, _SMALL_PROMPT if small else _PROMPT) - len(template("system"))
        return Prompt(
            template("system"), compose(parts, room), _TOKENS, _SMALL_SCHEMA if small else _SCHEMA, "triage"
        )

    for _ in range(ATTEMPTS):
        answer = await models.ask(build, meter, provider=provider, model=model)
        said = (json_object(answer.text) or {}).get("kind" if small else "substantial", answer.text)
        if (word := str(said).strip(' \n.*`"').lower()) in _WORDS:
            return _WORDS[word]
    raise ModelError(
        f"{models.name(provider, model)} did not say whether the replies need another round. "
        "Mention the bot to ask for one."
    )
