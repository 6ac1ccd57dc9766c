"""Asks a model what a direct message means for the request that it may answer, so that code can count it."""

from bot.agents import transcript
from bot.agents.answer import json_object, list_of, listed, one_of, record, text_of
from bot.agents.prompt_parts import Priority, PromptPart, compose
from bot.agents.templates import Templates
from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.asking.collection import Answer, AnswerRead, Collection, Meaning
from bot.discussion.run import Call
from bot.discussion.spec import MAX_OPTION
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.sentences import one_line

_TOKENS = 40
"""For the kind, and for each choice."""
_PROMPT = 12_000
_MEANINGS: dict[str, Meaning] = {
    "answer": "answer",
    "retraction": "answer",
    "pass": "pass",
    "away": "away",
    "question": "question",
    "other": "other",
}


async def read_stance(models: Models, state: State, call: Call, meter: Meter) -> e.Event:
    """Read a person's next unread message: what it is and, for an opinion, all that they choose now."""
    if (collection := unread.answers(state).get(call.user)) is None:
        return e.StanceRead(call=call.id)
    template, answer = Templates("answers"), collection.answer(call.user)
    part, before, has_choice = answer.unread, answer.chosen_before, collection.purpose == "opinion"
    assert part
    kinds = [kind for kind in _MEANINGS if kind != "retraction" or before]
    most = 1 if state.spec.vote == "single" else len(state.options)
    fields = {"kind": one_of(kinds)}
    # What every call shares comes first, where a server can reuse it.
    rules = [template(collection.purpose), *(template(f"kind_{kind}") for kind in kinds)]
    about: list[str | PromptPart] = [_request(state, collection)]
    if has_choice:
        is_fixed = bool(state.spec.options)
        fields["choices"] = list_of(one_of(state.options) if is_fixed else text_of(MAX_OPTION), most)
        rules.append(template(state.spec.vote))
        about.append(template("listed" if is_fixed else "open", options=listed(state.options)))
        about += [template("before", choices=listed(before))] * bool(before)
    reply = PromptPart("reply", part.text, Priority.REPLY)
    parts = ["\n".join(rules), *about, reply, template("fields", fields=listed([*fields]))]

    def build(budget: int) -> Prompt:
        user = compose(parts, min(budget, _PROMPT) - len(template("system")))
        return Prompt(template("system"), user, _TOKENS * (1 + most), record(fields), "stance")

    given = await models.complete(build, meter, provider=call.speaker.provider, model=call.speaker.model)
    found = json_object(given.text) or {}
    if (kind := found.get("kind")) not in kinds:
        return unread.unclear(state, call.user, call.id)
    meaning = _meaning(state, collection, answer, _MEANINGS[kind])
    choices = _choices(state, found.get("choices"), part.text, before)[:most]
    takes_back = kind in ("retraction", "pass", "away") and not choices
    is_counted = has_choice and meaning == "answer"
    return AnswerRead(
        collection=collection.id,
        key=part.key,
        meaning=meaning,
        choices=choices if is_counted and (choices or takes_back) else None,
        before=before if is_counted else None,
        call=call.id,
    )


def _request(state: State, collection: Collection) -> PromptPart:
    if collection.purpose == "question":
        return PromptPart("topic", state.verdicts[0].verdict.question, Priority.VITAL)
    return transcript.standup_part(state) if state.spec.standup else transcript.topic_part(state)


def _meaning(state: State, collection: Collection, answer: Answer, read: Meaning) -> Meaning:
    """What is known outweighs what a model makes of it."""
    assert answer.unread
    if read in ("pass", "away") and collection.purpose == "opinion":
        # Words that are out stay out. Only the choice goes.
        return "answer" if state.is_released else read
    if read in ("pass", "away"):
        if all(one is answer.unread for one in answer.parts):
            return read
        # After two answers, "skip" is for the third question.
        return "answer" if collection.is_open or answer.unread in answer.parts else "other"
    return "answer" if answer.unread in answer.parts else read


def _choices(state: State, given: object, text: str, before: tuple[str, ...]) -> tuple[str, ...]:
    """An option that the debate lacks must be in the writer's own words."""
    found = []
    for name in (one_line(one) for one in (given if isinstance(given, list) else ()) if isinstance(one, str)):
        is_own = not state.spec.options and len(name) <= MAX_OPTION and name.casefold() in text.casefold()
        found.append(match_option(name, [*state.options, *before]) or (name if is_own else ""))
    return tuple(dict.fromkeys(filter(None, found)))
