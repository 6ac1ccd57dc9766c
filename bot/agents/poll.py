"""One call that answers a question alone, with no panel."""

from collections.abc import Sequence
from typing import Annotated

from bot.agents.answer import listed
from bot.agents.output import Form, Loose, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter
from bot.models.client import Models
from bot.text.limit import Limit

_TOKENS = 600


class PollOutput(Output):
    reasoning: Annotated[str, Limit(1500)] = ""
    answer: Loose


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
    form = Form("answer", PollOutput, {"answer": options})
    text = (await Task(template("system"), parts, _TOKENS).send(models, voter, meter, form)).text
    said = (found.answer if (found := form.read(text)) else text).strip(' \n.*`"').casefold()
    return next((option for option in options if option.casefold() == said), None)
