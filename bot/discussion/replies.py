"""Sorts people's replies: whom each is for, whether it needs an answer, and who gives it."""

import re
from collections.abc import Iterable, Sequence

from bot.discussion.events import Message, TurnStarted
from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.discussion.talk import Call
from bot.text.keyboard import COLONS, COMMAS
from bot.text.sentences import is_question

MAX_EXTRA_TURNS = 8
MAX_CALLED_TURNS = 30
"""Past the first cap, only a reply that names a persona or the bot is answered."""

_EMOJI = re.compile(r":[a-z0-9_+'-]{1,60}:")
_WORD = re.compile(r"[^\W_]+")
_COURTESY = re.compile(
    r"thanks?|thx|ty|cheers|ok|okay|cool|nice|great|good|perfect|awesome|lol|haha|lgtm|sgtm|noted|agreed?|"
    r"sounds|sense|got|helpful|exactly|indeed|right|fair|said|same|appreciated?|"
    r"understood|helps|helped|useful|"
    r"danke|merci|gracias|grazie|obrigad[oa]|谢谢|ありがとう|спасибо"
)
_FILLER = re.compile(
    r"i|we|you|me|it|all|team|everyone|folks|moot|this|that|is|was|are|s|re|makes|very|so|much|many|a|lot|too|"
    r"the|with|to|for|here|totally|fully|completely|enough|well|point|work|job|call|verdict|answer|"
    r"yep|yeah|yup|your|help|explaining|explanation|clarifying|summary|again|both"
)
"""Words that come with thanks or agreement, and are neither without them."""
_ASKS = re.compile("[?？؟]")
_OBJECTION = re.compile(
    r"[?？؟]|\b(?:disagree|object|don['’]t (?:think|agree)|should(?:n['’]t| not))\b", re.I
)
_BARE_COMMAND = re.compile(
    r"@Moot[\s:,]*+/?debate(?: this)?+(?:\s++(?:--|—)[^\n]*+)?+[\s.!]*+", re.IGNORECASE
)
_STATES_MORE = re.compile(r"[\d,;:(—–，、]")
_QUESTION_WORD = re.compile(r"\W*+(?:why|what|who|when|where|which|how|did|do|does|have|is|are)\b", re.I)
_HELLO = re.compile(r"(?:(?:hi|hey|hello|hallo|hola|yo|help|good morning)(?:,? (?:there|@?moot))?)?")
_GREETING = r"(?:(?:hey|hi|ok|okay|so|but|and)[,\s]{1,3})?"


def is_courtesy(text: str, personas: Iterable[Persona] = ()) -> bool:
    """Tell whether a text is only thanks, agreement or emoji. It may name `personas`."""
    if len(text) > 200:
        return False
    bare = _EMOJI.sub(" ", text.lower()).replace("+1", " ")
    words = set(_WORD.findall(bare))
    unnamed = words - {word for persona in personas for word in _WORD.findall(persona.name.lower())}
    if _ASKS.search(bare) or (words and not any(map(_COURTESY.fullmatch, unnamed))):
        return False
    return all(_COURTESY.fullmatch(word) or _FILLER.fullmatch(word) for word in unnamed)


def is_no_fact(message: Message, topic: str) -> bool:
    """Tell whether a message is left off the fact sheet: a courtesy, or only a command, a file or the topic.

    A thread often opens with the very question that is debated, and no answer can rest on that.
    """
    if (
        (message.text == topic and only_asks(topic))
        or _BARE_COMMAND.fullmatch(message.text)
        or message.is_wordless
    ):
        return True
    return (
        not (message.update or message.private or message.is_quoted)
        and len(message.text.split(maxsplit=3)) <= 3
        and is_courtesy(message.text)
    )


def is_wordless(text: str) -> bool:
    return len(text) <= 200 and not _WORD.search(_EMOJI.sub(" ", text.lower()))


def is_greeting(text: str) -> bool:
    """Tell whether a text only says hello, or asks for help with the bot."""
    return bool(_HELLO.fullmatch(_EMOJI.sub("", text[:200].lower()).strip(" .!?,")))


def only_asks(text: str) -> bool:
    """Tell whether a text is a bare question. One with a figure or a second clause may state something."""
    return is_question(text) and not _STATES_MORE.search(text)


def seems_to_ask(text: str) -> bool:
    """Tell whether a text has a question mark, or opens as an English question does."""
    return bool(_ASKS.search(text) or _QUESTION_WORD.match(text))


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
        opens = re.match(rf"{_GREETING}{name}[*_]?(?:\s?[{COMMAS}{COLONS}?？—–]|\s-\s)", head, re.I)
        asked = re.match(rf"{_GREETING}{name}\s(?:why|what|how|can|could|do|are|would)\b", head, re.I)
        closes = re.search(rf"[{COMMAS}]\s?{name}\s?[?？؟]$", tail, re.I)
        if (opens or closes or (asked and asks)) and (asks or persona in panel):
            return persona
    return None


def is_asked(state: State, call: Call) -> bool:
    """Tell whether a turn answers someone who asked a question, or named a persona or the bot."""
    messages = (state.replies[key].message for key in call.answers if key in state.replies)
    return any(message.calls or _ASKS.search(message.text) for message in messages)


def may_be_news(message: Message) -> bool:
    """Tell whether a reply has to be sorted by a model. A summons, or a question to a persona, does not."""
    return not _ASKS.search(message.text) if message.to else not message.summons


def needs_triage(state: State) -> bool:
    """Tell whether some unanswered reply has yet to be sorted into news, a question or chatter."""
    unsorted = any(may_be_news(state.replies[key].message) for key in state.unanswered)
    return unsorted and state.input_count > state.triaged_inputs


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
