"""The line under a thread that says who is thinking. Slack puts the sender's name before it."""

from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.render import words
from bot.slack.render.blocks import Draft


def status(thread: Thread) -> Draft:
    match thinkers(thread.runs[-1]):
        case []:
            return Draft("")
        case [persona]:
            return Draft("is thinking…", identity=words.identity(persona))
        case several:
            return Draft(f"is thinking as {words.listing([words.name(p.name) for p in several], 3)}…")


def thinkers(run: State) -> list[Persona]:
    """Sorting a reply into substance or small talk is not shown, since it often leads to nothing."""
    return list({c.speaker.id: c.speaker for c in run.calls.values() if c.kind != "triage"}.values())
