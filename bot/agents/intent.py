"""Asks a model what a message to Moot is, when it is no command and belongs to no run."""

from typing import Literal

from bot.agents.output import Form, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter
from bot.models.client import Models

Intent = Literal["question", "greeting", "thanks", "other"]

_TOKENS = 40
_PROMPT = 6000


class IntentOutput(Output):
    kind: Intent


class SubjectOutput(Output):
    kind: Literal["pointer", "subject"]


async def read_intent(text: str, models: Models, judge: Persona, meter: Meter) -> Intent | None:
    """Return what the writer wants, or None if the model did not say."""
    found = await _task("intent", text).fill(models, judge, meter, Form("intent", IntentOutput))
    return found.kind if found else None


async def points_at_thread(text: str, models: Models, judge: Persona, meter: Meter) -> bool:
    """Tell whether the words after `@Moot debate` only mean the thread that they are in."""
    found = await _task("subject", text).fill(models, judge, meter, Form("subject", SubjectOutput))
    return found is not None and found.kind == "pointer"


def _task(name: str, text: str) -> Task:
    template, reply = Templates("intent"), PromptPart("reply", text, Priority.REPLY)
    return Task(template("system"), [reply, template(name)], _TOKENS, _PROMPT)
