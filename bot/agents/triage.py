"""Asks the judge what talk after a verdict earns: another round, one answer, or nothing."""

from collections.abc import Sequence

from bot.agents import transcript
from bot.agents.answer import json_object, one_of, record
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion.events import Triaged
from bot.discussion.replies import may_be_news
from bot.discussion.state import State
from bot.discussion.talk import Call
from bot.models.call import Meter, ModelError, Prompt
from bot.models.client import Models

ATTEMPTS = 2

_TOKENS = 40
_PROMPT = 6000
_IS_SUBSTANTIAL = {
    "new fact": True,
    "objection": True,
    "question": True,
    "agreement": False,
    "chatter": False,
}
_SCHEMA = record({"kind": one_of(list(_IS_SUBSTANTIAL))})


async def triage(models: Models, state: State, call: Call, history: Sequence[State], meter: Meter) -> Triaged:
    """Sort the unanswered replies. A model names their kind, and code says what it earns."""
    waiting = (state.replies[key] for key in state.unanswered)
    replies = [transcript.as_part(reply, Priority.REPLY) for reply in waiting if may_be_news(reply.message)]
    if not replies:
        return Triaged(call=call.id, substantial=False)
    provider, model, template = call.speaker.provider, call.speaker.model, Templates("triage")
    earlier = transcript.thread_parts(state, history, [], transcript.as_part)
    parts: list[str | PromptPart] = [
        transcript.topic_part(state),
        *(part for part in earlier if part.tag == "verdict"),
        *replies,
        *(
            PromptPart("fact", one.text, Priority.PASSAGE, {"by": source.ref.name}, one.weight)
            for source in state.sources.values()
            if source.content and source.message in state.unanswered
            for one in source.content.excerpts
        ),
        template("task"),
    ]

    def build(budget: int) -> Prompt:
        room = min(budget, _PROMPT) - len(template("system"))
        return Prompt(template("system"), compose(parts, room), _TOKENS, _SCHEMA, "triage")

    for _ in range(ATTEMPTS):
        answer = await models.ask(build, meter, provider=provider, model=model)
        kind = str((json_object(answer.text) or {}).get("kind", answer.text)).strip(' \n.*`"').lower()
        if kind in _IS_SUBSTANTIAL:
            return Triaged(call=call.id, substantial=_IS_SUBSTANTIAL[kind], only_asks=kind == "question")
    raise ModelError(
        f"{models.name(provider, model)} did not say whether the replies need another round. "
        "Mention the bot to ask for one."
    )
