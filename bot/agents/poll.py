"""One call that answers a question alone, with no panel."""

from collections.abc import Sequence

from bot.agents.answer import TEXT, json_object, listed, one_of, record
from bot.agents.exhibit import Exhibit, Worth, compose
from bot.agents.outline import outlined
from bot.agents.wording import Wording
from bot.discussion.persona import Persona
from bot.models.call import Meter, Prompt
from bot.models.client import Models

_TOKENS = 600


async def poll(
    models: Models, voter: Persona, topic: str, options: Sequence[str], context: str, meter: Meter
) -> str | None:
    """The option that it backs, or None if its answer names none. The voter's lens plays no part."""
    small = models.is_small(voter.provider, voter.model)
    say = Wording("poll", short=small)
    parts: list[str | Exhibit] = [Exhibit("topic", topic, Worth.VITAL)]
    if context:
        parts.append(Exhibit("background", context, Worth.REPLY))
    if voter.briefing:
        parts += [say("briefing"), Exhibit("briefing", voter.briefing, Worth.VITAL)]
    parts.append(say("form", options=listed(options)))
    schema = record({"reasoning": outlined("") if small else TEXT, "answer": one_of(options)})

    def build(budget: int) -> Prompt:
        return Prompt(say("system"), compose(parts, budget - len(say("system"))), _TOKENS, schema)

    answer = await models.ask(build, meter, provider=voter.provider, model=voter.model)
    said = str((json_object(answer.text) or {}).get("answer", answer.text)).strip(' \n.*`"').casefold()
    return next((option for option in options if option.casefold() == said), None)
