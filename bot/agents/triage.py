"""Asks the judge's model what each of people's replies is. Code says what that earns."""

from collections.abc import Sequence
from dataclasses import replace

from bot.agents import transcript
from bot.agents.answer import json_object, listed, one_of, record
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.events import Meaning, RepliesRead
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.talk.replies import MAX_THANKS
from bot.models.call import Meter, Prompt
from bot.models.client import Models

ATTEMPTS = 2
EARLIER = 3
"""So many of the thread's last messages are shown too, since "yes" may be an answer or a nod."""

_TOKENS = 20
"""For each field."""
_PROMPT = 12_000
_NOBODY = "nobody"
_KINDS: tuple[Meaning, ...] = ("update", "fact", "objection", "question", "thanks", "chatter")


async def triage(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter
) -> RepliesRead:
    """Read the call's replies. What the model gives no kind is unclear, and so stays a fact."""
    replies = {f"M{n}": state.replies[key] for n, key in enumerate(call.answers, 1) if key in state.replies}
    if not replies:
        return RepliesRead(call=call.id, meanings={})
    template, may_be_update = Templates("triage"), any(one.message.update for one in replies.values())
    kinds = [kind for kind in _KINDS if kind != "update" or may_be_update]
    fields, lines = (
        dict.fromkeys(replies, one_of(kinds)),
        [template("task"), *map(template, kinds), template("answer", ids=listed([*replies]))],
    )
    for name, reply in replies.items():
        if named := _named(state, reply):
            fields[f"{name}_to"] = one_of([_NOBODY, *named])
            lines.append(template("to", field=f"{name}_to", id=name, nobody=_NOBODY))
    topic = transcript.standup_part(state) if may_be_update else transcript.topic_part(state)
    parts: list[str | PromptPart] = [topic, *_quoted(state, history, replies), "\n".join(lines)]

    def build(budget: int) -> Prompt:
        user = compose(parts, min(budget, _PROMPT) - len(template("system")))
        return Prompt(template("system"), user, _TOKENS * (1 + len(fields)), record(fields), "triage")

    for _ in range(ATTEMPTS):
        answer = await models.complete(build, meter, provider=call.speaker.provider, model=call.speaker.model)
        found = json_object(answer.text) or {}
        if all(found.get(name) in kinds for name in replies):
            break
    return RepliesRead(
        call=call.id,
        meanings={one.message.key: _meaning(one, found.get(name)) for name, one in replies.items()},
        addressees={
            one.message.key: persona
            for name, one in replies.items()
            if (persona := _named(state, one).get(str(found.get(f"{name}_to"))))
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
            if source.content and source.message in keys
            for one in source.content.excerpts
        ),
    ]


def _named(state: State, reply: Reply) -> dict[str, str]:
    """Map the panelists that a reply names to their ids, unless it is known whom it is for."""
    said = reply.message
    text = said.text.casefold() if said.wants_answer and not said.to else ""
    return {one.name: one.id for one in state.spec.panelists if one.name.casefold() in text}


def _meaning(reply: Reply, given: object) -> Meaning:
    meaning: Meaning = next((kind for kind in _KINDS if kind == given), "unclear")
    return "chatter" if meaning == "thanks" and len(reply.message.text) > MAX_THANKS else meaning
