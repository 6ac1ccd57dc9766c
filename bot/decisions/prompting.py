"""Asks a model what a thread decided."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from bot.agents.output import Form, Many, Output, OutputT
from bot.agents.prompt_parts import Priority, PromptPart
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.discussion.persona import Persona
from bot.discussion.verdicts.verdict import ThreadDraft
from bot.models.call import Meter, ModelError
from bot.models.client import Models
from bot.text.limit import Limit
from bot.text.masking import masked_line
from bot.text.sentences import is_question

ATTEMPTS = 2
MOST_CITED = 3
_PROMPT = 40_000
_TOPIC, _DECISION, _STEP = 200, 150, 120
"""Widths."""


class Draft(Output):
    question: Annotated[str, Limit(_TOPIC)] = ""
    outcome: Literal["decided", "open"] = "open"
    decision: Annotated[str, Limit(_DECISION)] = ""
    reasons: Annotated[Many[str], Limit(items=MOST_CITED)] = ()
    against: Annotated[Many[str], Limit(items=MOST_CITED)] = ()
    steps: Annotated[Many[str], Limit(_STEP, items=MOST_CITED)] = ()


async def draft_decision(
    models: Models, judge: Persona, passages: Mapping[str, tuple[str, str]], meter: Meter, asked: str = ""
) -> ThreadDraft:
    """Draft a record from passages, given by id with their authors. It may have no decision.

    `asked` is what came with the request for the draft, which may say what was decided.
    """
    ids = {f"P{number}": one for number, one in enumerate(passages, 1)}
    parts = [
        PromptPart("reply", passages[ids[n]][1], Priority.REPLY, {"id": n, "by": passages[ids[n]][0]})
        for n in ids
    ]
    parts += [PromptPart("reply", asked, Priority.REPLY, {"kind": "request to record"})] * bool(asked)
    form = Form("draft", Draft, dict.fromkeys(("reasons", "against"), [*ids] or ["none"]))
    found = await _fill(models, judge, meter, form, parts)
    pointed = [ids[one] for one in dict.fromkeys(found.reasons) if one in ids]
    reasons = tuple(one for one in pointed if not is_question(passages[one][1]))[:MOST_CITED]
    against = [ids[one] for one in dict.fromkeys(found.against) if one in ids and ids[one] not in reasons]
    names = {*ids, *(author for author, _ in passages.values())}
    steps = [step for step in dict.fromkeys(found.steps) if step.strip() and step not in names]
    return ThreadDraft(
        topic=masked_line(found.question, _TOPIC),
        decision=masked_line(found.decision, _DECISION) if found.outcome == "decided" else "",
        reasons=reasons,
        against=tuple(against[:MOST_CITED]),
        steps=tuple(masked_line(step, _STEP) for step in steps[:MOST_CITED]),
    )


async def _fill(
    models: Models, judge: Persona, meter: Meter, form: Form[OutputT], parts: Sequence[PromptPart]
) -> OutputT:
    template = Templates("decisions")
    task = Task(template("system"), [*parts, template(form.name)], 500, _PROMPT)
    if found := await task.fill(models, judge, meter, form, ATTEMPTS):
        return found
    raise ModelError(
        f"{models.name(judge.provider, judge.model)} did not answer in the form that was asked for."
    )
