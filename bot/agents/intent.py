"""Asks a model what a message to Moot is, when it is no command and belongs to no run."""

from collections.abc import Sequence
from typing import Literal, TypeVar, get_args

from bot.agents.answer import json_object, one_of, record
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter, Prompt
from bot.models.client import Models

Intent = Literal["question", "greeting", "thanks", "other"]
Kind = TypeVar("Kind", bound=str)

_TOKENS = 40
_PROMPT = 6000


async def read_intent(text: str, models: Models, judge: Persona, meter: Meter) -> Intent | None:
    """Return what the writer wants, or None if the model did not say."""
    intents: Sequence[Intent] = get_args(Intent)
    return await _sort("intent", intents, text, models, judge, meter)


async def points_at_thread(text: str, models: Models, judge: Persona, meter: Meter) -> bool:
    """Tell whether the words after `@Moot debate` only mean the thread that they are in."""
    return await _sort("subject", ("pointer", "subject"), text, models, judge, meter) == "pointer"


async def _sort(
    task: str, kinds: Sequence[Kind], text: str, models: Models, judge: Persona, meter: Meter
) -> Kind | None:
    template = Templates("intent")

    def build(budget: int) -> Prompt:
        parts: list[str | PromptPart] = [PromptPart("reply", text, Priority.REPLY), template(task)]
        user = compose(parts, min(budget, _PROMPT) - len(template("system")))
        return Prompt(template("system"), user, _TOKENS, record({"kind": one_of(kinds)}), task)

    answer = await models.complete(build, meter, provider=judge.provider, model=judge.model)
    given = (json_object(answer.text) or {}).get("kind")
    return next((kind for kind in kinds if kind == given), None)
