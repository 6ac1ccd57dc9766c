"""Asks a model what the people who were asked agree on, and what they split over.

It sees only their answers. A judge that has read the panel reports the panel's view, or its own, as theirs.
"""

from typing import Annotated

from bot.agents import transcript
from bot.agents.output import Choice, Form, Many, Output
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.results import match_option
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.limit import Limit, Sentences
from bot.text.masking import mask
from bot.text.sentences import one_line, whole

WIDTH = 200

_TOKENS = 200


class Agreement(Output):
    agreed: Annotated[str, Sentences(WIDTH)] = ""
    given_in: Annotated[Many[Choice], Limit(items=2)] = ()
    split: Annotated[str, Sentences(WIDTH)] = ""


async def read_agreement(models: Models, state: State, call: Call, meter: Meter) -> dict[str, str]:
    """Return the verdict's `agreed` and `split`. Both need two people who chose, and said why."""
    answers = _reasoned_answers(state)
    if len(answers) < 2:
        return {}
    template = Templates("answers")
    ids = [str(answer.about["id"]) for answer in answers]
    form = Form("agreement", Agreement, {"given_in": ids, "split": votes.is_split(state)})
    quoted = [transcript.topic_part(state), *answers]
    lines = map(template, ("agreement", *form.schema["properties"]))
    task = Task(template("system"), [*quoted, *lines], _TOKENS, transcript.allowance(state))
    try:
        found = await task.fill(models, call.speaker, meter, form) or Agreement()
    except ModelError:
        # The verdict is whole without it, and shows the votes.
        return {}
    # A weak model passes one person's reason off as everyone's, but can then point only to that one.
    texts = {"agreed": found.agreed if len(set(found.given_in)) > 1 else "", "split": found.split}
    # An id means nothing to a reader, unless it is also the name of something that people wrote of.
    unknown = [one for one in ids if not any(one in part.text for part in quoted)]
    return {
        name: whole(one_line(mask(text)), WIDTH)
        for name, text in texts.items()
        if not any(one in text for one in unknown)
    }


def _reasoned_answers(state: State) -> list[PromptPart]:
    """Return each answer that has a choice and a reason. Neither a name nor their order says whose."""
    gathering = state.gathering if state.asks_people and state.is_released else None
    written = {user: gathering.answer(user).parts for user in state.votes} if gathering else {}
    texts = {user: "\n".join(part.text for part in parts) for user, parts in written.items()}
    found = sorted(
        (", ".join(state.votes[user].choices), text)
        for user, text in texts.items()
        if text and not match_option(text, state.options)
    )
    return [
        PromptPart("reply", text, Priority.REPLY, {"id": f"R{n}", "chose": chosen})
        for n, (chosen, text) in enumerate(found, 1)
    ]
