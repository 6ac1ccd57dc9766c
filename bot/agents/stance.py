"""Asks a model what a direct message means for the request that it may answer, so that code can count it."""

from typing import Annotated

from bot.agents import transcript
from bot.agents.answer import listed
from bot.agents.output import Choice, Form, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion import events as e
from bot.discussion import unread
from bot.discussion.asking import consent
from bot.discussion.asking.collection import Answer, AnswerRead, Collection, Meaning
from bot.discussion.run import Call
from bot.discussion.spec import MAX_OPTION
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.models.call import Meter
from bot.models.client import Models
from bot.text.limit import Limit
from bot.text.sentences import one_line

_TOKENS = 40
"""For the kind, and for each choice."""
_PROMPT = 12_000
_MEANINGS: dict[str, Meaning] = {
    "answer": "answer",
    "retraction": "answer",
    "pass": "pass",
    "away": "away",
    "request": "request",
    "question": "question",
    "other": "other",
}


class Stance(Output):
    kind: Choice
    choices: Annotated[Many[str], Limit(MAX_OPTION)] = ()


async def read_stance(models: Models, state: State, call: Call, meter: Meter) -> e.Event:
    """Read a person's next unread message: what it is and, for an opinion, all that they choose now."""
    if (collection := unread.answers(state).get(call.user)) is None:
        return e.StanceRead(call=call.id)
    template, answer = Templates("answers"), collection.answer(call.user)
    part, before, has_choice = answer.unread, answer.chosen_before, collection.traits.has_choice
    assert part
    kinds = [kind for kind in _MEANINGS if kind != "retraction" or before]
    most = 1 if state.method_in(collection) == "single" else len(state.options)
    options = state.options_in(collection) if state.spec.options or collection.traits.options else True
    form = Form("stance", Stance, {"kind": kinds, "choices": has_choice and options}, most)
    # What every call shares comes first, where a server can reuse it.
    rules = [template(collection.purpose), *(template(f"kind_{kind}") for kind in kinds)]
    about: list[str | PromptPart] = [_request(state, collection)]
    if collection.purpose == "consent":
        rules.append(template("consenting"))
    elif has_choice:
        rules.append(template(state.spec.vote))
        about.append(template("listed" if state.spec.options else "open", options=listed(state.options)))
    about += [template("before", choices=listed(before))] * bool(before)
    reply = PromptPart("reply", part.text, Priority.REPLY)
    parts = ["\n".join(rules), *about, reply, template("fields", fields=listed([*form.schema["properties"]]))]
    task = Task(template("system"), parts, _TOKENS * (1 + most), _PROMPT)
    if (found := await task.fill(models, call.speaker, meter, form)) is None:
        return unread.unclear(state, call.user, call.id)
    meaning = _meaning(state, collection, answer, _MEANINGS[found.kind])
    choices = _choices(state, collection, found.choices, part.text, before)[:most]
    takes_back = found.kind in ("retraction", "pass", "away") and not choices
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
    if collection.traits.follows_verdict:
        return PromptPart("topic", state.question_in(collection), Priority.VITAL)
    if collection.purpose == "consent" and (asked := consent.proposal(state, collection)):
        lines = state.spec.topic, f"The proposal: {asked.decision}. {asked.recommendation}", *asked.conditions
        return PromptPart("topic", "\n".join(lines), Priority.VITAL)
    return transcript.standup_part(state) if state.spec.standup else transcript.topic_part(state)


def _meaning(state: State, collection: Collection, answer: Answer, read: Meaning) -> Meaning:
    """What is known outweighs what a model makes of it."""
    assert answer.unread
    if read in ("pass", "away") and collection.traits.has_choice:
        # Words that are out stay out. Only the choice goes.
        return "answer" if state.is_out(collection) else read
    if read in ("pass", "away"):
        if all(one is answer.unread for one in answer.parts):
            return read
        # After two answers, "skip" is for the third question.
        return "answer" if collection.is_open or answer.unread in answer.parts else "other"
    return "answer" if answer.unread in answer.parts else read


def _choices(
    state: State, collection: Collection, given: tuple[str, ...], text: str, before: tuple[str, ...]
) -> tuple[str, ...]:
    """An option that the debate lacks must be in the writer's own words."""
    if own := collection.traits.options:
        return tuple(filter(None, (match_option(name, own) for name in given)))
    found = []
    for name in map(one_line, given):
        is_own = not state.spec.options and len(name) <= MAX_OPTION and name.casefold() in text.casefold()
        found.append(match_option(name, [*state.options, *before]) or (name if is_own else ""))
    return tuple(dict.fromkeys(filter(None, found)))
