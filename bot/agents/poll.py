"""One call that answers a question alone, with no panel."""

from collections.abc import Sequence

from bot.agents.answer import json_object, listed, one_of, record, text_of
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter, Prompt
from bot.models.client import Models

_TOKENS, _WIDTH = 600, 1500


async def poll(
    models: Models, voter: Persona, topic: str, options: Sequence[str], context: str, meter: Meter
) -> str | None:
    """The option that it backs, or None if its answer names none. The voter's lens plays no part."""
    template = Templates("poll")
    parts: list[str | PromptPart] = [PromptPart("topic", topic, Priority.VITAL)]
    if context:
        parts.append(PromptPart("background", context, Priority.REPLY))
    if voter.briefing:
        parts += [template("briefing"), PromptPart("briefing", voter.briefing, Priority.VITAL)]
    parts.append(template("form", options=listed(options)))
    schema = record({"reasoning": text_of(_WIDTH), "answer": one_of(options)})

    def build(budget: int) -> Prompt:
        return Prompt(template("system"), compose(parts, budget - len(template("system"))), _TOKENS, schema)

    answer = await models.complete(build, meter, provider=voter.provider, model=voter.model)
    said = str((json_object(answer.text) or {}).get("answer", answer.text)).strip(' \n.*`"').casefold()
    return next((option for option in options if option.casefold() == said), None)
