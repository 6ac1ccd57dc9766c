"""Asks a model to sum up standup updates in a few lines, each of which cites those that it rests on."""

from collections.abc import Mapping
from typing import Annotated

from bot.agents.output import Choice, Form, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.models.call import Meter
from bot.models.client import Models
from bot.text.limit import Limit
from bot.text.masking import masked_line
from bot.text.sentences import clip

MOST_LINES, MOST_CITED, WIDTH = 4, 3, 200
MAX_UPDATE = 1000
ATTEMPTS = 2


class Point(Output):
    updates: Annotated[Many[Choice], Limit(items=MOST_CITED)] = ()
    text: Annotated[str, Limit(WIDTH)] = ""


class Summary(Output):
    points: Annotated[Many[Point], Limit(items=MOST_LINES)]


async def sum_up(
    updates: Mapping[str, tuple[str, str]], models: Models, judge: Persona, meter: Meter
) -> list[tuple[str, tuple[str, ...]]]:
    """Return each line with the ids that it cites. `updates` has by id who wrote each when, and what."""
    template, ids = Templates("recap"), {f"U{number}": one for number, one in enumerate(updates, 1)}
    parts = [
        PromptPart(
            "reply", clip(updates[one][1], MAX_UPDATE), Priority.REPLY, {"id": n, "by": updates[one][0]}
        )
        for n, one in ids.items()
    ]
    task = Task(template("system"), [*parts, template("recap", lines=MOST_LINES, cited=MOST_CITED)], 500)
    found = await task.fill(models, judge, meter, Form("recap", Summary, {"updates": [*ids]}), ATTEMPTS)
    return [
        (
            masked_line(point.text, WIDTH),
            tuple(ids[n] for n in dict.fromkeys(point.updates))[:MOST_CITED],
        )
        for point in (found.points if found else ())
        if point.updates and point.text.strip()
    ][:MOST_LINES]
