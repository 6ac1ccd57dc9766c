"""Sorts people's replies: whom each is for, whether it needs an answer, and who gives it."""

import re
from collections.abc import Iterable, Sequence

from bot.discussion.events import TurnStarted
from bot.discussion.persona import Persona
from bot.discussion.state import State

MAX_EXTRA_TURNS = 8
MAX_CALLED_TURNS = 30
"""Past the first cap, only a reply that names a persona or the bot is answered."""

_EMOJI = re.compile(r":[a-z0-9_+'-]{1,60}:")
_WORD = re.compile(r"[^\W_]+")
_COURTESY = re.compile(
    r"thanks?|you|thx|ty|cheers|ok|okay|cool|nice|great|good|perfect|awesome|lol|haha|lgtm|sgtm|noted|"
    r"agreed?|sounds|makes|sense|got|it|all|team|everyone|folks|very|so|much|a|lot|helpful|this|that|is|was|"
    r"work|job|moot|danke|merci|gracias|grazie|obrigad[oa]|谢谢|ありがとう|спасибо"
)
_ASKS = re.compile("[?？؟]")
_OBJECTION = re.compile(
    r"[?？؟]|\b(?:disagree|object|don['’]t (?:think|agree)|should(?:n['’]t| not))\b", re.I
)
_GREETING = r"(?:(?:hey|hi|ok|okay|so|but|and)[,\s]{1,3})?"


def is_courtesy(text: str) -> bool:
    """Tell whether a text is only thanks, emoji or "+1", which no panelist could answer."""
    if len(text) > 200:
        return False
    bare = _EMOJI.sub(" ", text.lower()).replace("+1", " ")
    return not _ASKS.search(bare) and all(_COURTESY.fullmatch(word) for word in _WORD.findall(bare))


def is_wordless(text: str) -> bool:
    return len(text) <= 200 and not _WORD.search(_EMOJI.sub(" ", text.lower()))


def is_objection(text: str) -> bool:
    """Tell whether a text asks or objects.

    Roughly: it only has to tell a standup's late update from an answer to its verdict.
    """
    return bool(_OBJECTION.search(text[:500]))


def addressee(text: str, panel: Sequence[Persona], others: Iterable[Persona]) -> Persona | None:
    """The persona in "Skeptic, why?", "@skeptic why" or "Why is that, Skeptic?".

    One that is not on the panel must be asked a question or written with an @, since
    "Security, cost and speed all matter" calls nobody.
    """
    head, tail = text[:200].lstrip("*_ "), text[-200:].rstrip("*_ ")
    asks = bool(_ASKS.search(text))
    for persona in [*panel, *others]:
        name = f"(?:{re.escape(persona.name)}|{re.escape(persona.id)})"
        if re.search(rf"(?<!\w)@{name}(?!\w)", text, re.I):
            return persona
        opens = re.match(rf"{_GREETING}{name}[*_]?(?:\s?[,:，：、?—–]|\s-\s)", head, re.I)
        asked = re.match(rf"{_GREETING}{name}\s(?:why|what|how|can|could|do|are|would)\b", head, re.I)
        closes = re.search(rf"[,，]\s?{name}\s?[?？؟]$", tail, re.I)
        if (opens or closes or (asked and asks)) and (asks or persona in panel):
            return persona
    return None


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
