"""Sorts people's replies: whom each is for, whether it needs an answer, and who gives it."""

import re
from collections.abc import Iterable, Sequence

from bot.discussion.events import Message, TurnStarted
from bot.discussion.persona import Persona
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.text.keyboard import COLONS, COMMAS

MAX_EXTRA_TURNS = 8
MAX_CALLED_TURNS = 30
"""Past the first cap, only a reply that names a persona or the bot is answered."""
MAX_THANKS = 200
"""A longer message is a fact, whatever a model makes of it."""

_EMOJI = re.compile(r":[a-z0-9_+'-]{1,60}:")
_WORD = re.compile(r"[^\W_]+")
_ASKS = re.compile("[?？؟]")


def is_no_fact(message: Message, topic: str) -> bool:
    """Tell whether a message is left off the fact sheet: thanks, a request to Moot, a file or the topic.

    A thread often opens with the very question that is debated, and no answer can rest on that.
    """
    is_topic = message.text == topic and message.meaning in ("question", "chatter")
    return is_topic or message.is_wordless or message.is_for_moot or message.meaning in ("thanks", "command")


def is_wordless(text: str) -> bool:
    return len(text) <= 200 and not _WORD.search(_EMOJI.sub(" ", text.lower()))


def addressee(text: str, panel: Sequence[Persona], others: Iterable[Persona]) -> Persona | None:
    """The persona in "Skeptic, why?", "@skeptic why" or "Why is that, Skeptic?".

    One that is not on the panel must be asked a question or written with an @, since
    "Security, cost and speed all matter" calls nobody. Other ways to address a panelist are for a model.
    """
    head, tail = text[:200].lstrip("*_ "), text[-200:].rstrip("*_ ")
    asks = bool(_ASKS.search(text))
    for persona in [*panel, *others]:
        name = f"(?:{re.escape(persona.name)}|{re.escape(persona.id)})"
        if re.search(rf"(?<!\w)@{name}(?!\w)", text, re.I):
            return persona
        opens = re.match(rf"{name}[*_]?(?:\s?[{COMMAS}{COLONS}?？—–]|\s-\s)", head, re.I)
        closes = re.search(rf"[{COMMAS}]\s?{name}\s?[?？؟]$", tail, re.I)
        if (opens or closes) and (asks or persona in panel):
            return persona
    return None


def is_asked(state: State, call: Call) -> bool:
    """Tell whether a turn answers someone who asked a question, or named a persona or the bot."""
    messages = (state.replies[key].message for key in call.answers if key in state.replies)
    return any(
        message.calls or message.meaning == "question" or _ASKS.search(message.text) for message in messages
    )


def scheduled_turns(state: State, speakers: Sequence[Persona]) -> list[TurnStarted]:
    """Start the turns that the pattern called for. They answer waiting replies too, at no extra call."""
    answers = _share(state, speakers)
    return [TurnStarted(speaker=p.id, answers=tuple(answers.get(p.id, ()))) for p in speakers]


def extra_turns(state: State, upcoming: Sequence[Persona]) -> list[TurnStarted]:
    """Start turns for the replies that the `upcoming` speakers will not answer."""
    called = any(state.replies[key].message.calls for key in state.unanswered)
    room = (MAX_CALLED_TURNS if called else MAX_EXTRA_TURNS) - state.extra_turns
    if room <= 0 or not state.unanswered:
        return []
    covered = {persona.id for persona in upcoming}
    answers = _share(state, upcoming or state.usable_panelists)
    owed = [(speaker, keys) for speaker, keys in answers.items() if speaker not in covered]
    return [TurnStarted(speaker=speaker, extra=True, answers=tuple(keys)) for speaker, keys in owed[:room]]


def _share(state: State, speakers: Sequence[Persona]) -> dict[str, list[str]]:
    """A reply goes to the persona that it names, or else the speakers take it in turns."""
    if not speakers:
        return {}
    failed = {(skip.call.speaker.id, key) for skip in state.skips for key in skip.call.answers}
    broken = {skip.call.speaker.id for skip in state.skips if skip.why == "unusable"}
    offset = sum(bool(turn.call.answers) for turn in state.turns) + len(state.skips)
    answers: dict[str, list[str]] = {}
    for key in state.unanswered:
        to = state.replies[key].message.to
        if to is None or to.id in broken or (to.id, key) in failed:
            to = speakers[offset % len(speakers)]
        answers.setdefault(to.id, []).append(key)
    return answers
