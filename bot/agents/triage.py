"""Asks the judge's model what each of people's replies is. Code says what that earns."""

from collections.abc import Sequence
from dataclasses import replace

from bot.agents import transcript
from bot.agents.answer import listed
from bot.agents.output import Output, labels
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.events import Meaning, RepliesRead
from bot.discussion.facts.sifting import quoted
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.talk.replies import MAX_THANKS
from bot.models.call import Meter
from bot.models.client import Models

ATTEMPTS = 2
EARLIER = 3
"""So many of the thread's last messages are shown too, since "yes" may be an answer or a nod."""

_TOKENS = 20
"""For each field."""
_PROMPT = 12_000
_NOBODY = "nobody"
_KINDS: tuple[Meaning, ...] = (
    "update",
    "request",
    "fact",
    "objection",
    "summary",
    "table",
    "log",
    "question",
    "thanks",
    "chatter",
)


async def triage(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> RepliesRead:
    """Read the call's replies. What the model gives no kind is unclear, and so stays a fact."""
    replies = {f"M{n}": state.replies[key] for n, key in enumerate(call.answers, 1) if key in state.replies}
    if not replies:
        return RepliesRead(call=call.id, meanings={})
    template, may_be_update = Templates("triage"), any(one.message.update for one in replies.values())
    kinds = [kind for kind in _KINDS if any(kind in _kinds_of(one) for one in replies.values())]
    offers: dict[str, Sequence[str]] = {name: _kinds_of(one) for name, one in replies.items()}
    lines = [template("task"), *map(template, kinds), template("answer", ids=listed([*replies]))]
    for name, reply in replies.items():
        if named := _named(state, reply):
            offers[f"{name}_to"] = [_NOBODY, *named]
            lines.append(template("to", field=f"{name}_to", id=name, nobody=_NOBODY))
    topic = transcript.standup_part(state) if may_be_update else transcript.topic_part(state)
    parts: list[str | PromptPart] = [topic, *_quoted(state, history, replies), "\n".join(lines)]
    task = Task(template("system"), parts, _TOKENS * (1 + len(offers)), _PROMPT)

    def is_whole(output: Output) -> bool:
        return all(getattr(output, name) in offers[name] for name in replies)

    found = dict(
        await task.fill(models, call.speaker, meter, labels("triage", offers), ATTEMPTS, is_whole) or {}
    )
    return RepliesRead(
        call=call.id,
        meanings={one.message.key: _meaning(one, found.get(name)) for name, one in replies.items()},
        addressees={
            one.message.key: persona
            for name, one in replies.items()
            if (persona := _named(state, one).get(found.get(f"{name}_to", "")))
        },
    )


def _quoted(state: State, history: Sequence[State], replies: dict[str, Reply]) -> list[PromptPart]:
    """Quote the verdict, what was said just before, and then the replies with what they shared."""
    first, keys = min(one.seq for one in replies.values()), {one.message.key for one in replies.values()}
    said = [entry for entry in state.talk() if entry.seq < first]
    earlier = transcript.thread_parts(state, history, said, transcript.as_part, keys)
    talk = [replace(part, priority=Priority.OLD_TURN) for part in earlier if part.tag != "verdict"]
    return [
        *talk[-EARLIER:],
        *(part for part in earlier if part.tag == "verdict"),
        *(
            PromptPart("reply", one.message.text, Priority.REPLY, {"id": name, "by": one.message.author.name})
            for name, one in replies.items()
        ),
        *(
            PromptPart("fact", one.text, Priority.PASSAGE, {"by": source.ref.name}, one.weight)
            for source in state.sources.values()
            if source.message in keys
            for one in quoted(state, source, state.picked)
        ),
    ]


def _named(state: State, reply: Reply) -> dict[str, str]:
    """Map the panelists that a reply names to their ids, unless it is known whom it is for."""
    said = reply.message
    text = said.text.casefold() if said.wants_answer and not said.to else ""
    return {one.name: one.id for one in state.spec.panelists if one.name.casefold() in text}


def _kinds_of(reply: Reply) -> list[Meaning]:
    """Moot is asked for things only in Slack, and only in words that are for no persona."""
    said = reply.message
    may_ask = said.wants_answer and not (said.to or said.private or said.author.id.startswith("web:"))
    fits = {"update": said.update, "request": may_ask and said.summons}
    fits |= dict.fromkeys(("summary", "table", "log"), may_ask)
    return [kind for kind in _KINDS if fits.get(kind, True)]


def _meaning(reply: Reply, given: object) -> Meaning:
    meaning: Meaning = next((kind for kind in _kinds_of(reply) if kind == given), "unclear")
    return "chatter" if meaning == "thanks" and len(reply.message.text) > MAX_THANKS else meaning
