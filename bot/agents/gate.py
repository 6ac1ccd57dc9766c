"""A gate's judge. Only a whole, readable answer that passes with evidence is an approval."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import JsonValue

from bot.agents import transcript
from bot.agents.output import Form, Output, or_bare
from bot.agents.prompt_parts import Priority, PromptPart, inert, label
from bot.agents.task import Task
from bot.agents.templates import Templates
from bot.agents.turn import Outcome
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import TurnCompleted
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.limit import Limit
from bot.text.masking import masked_line

MAX_ISSUES = 8
MAX_EVIDENCE, MAX_ID, MAX_NOTE = 600, 60, 300

_TOKENS = 1000


class Issue(Output):
    id: Annotated[str, Limit(MAX_ID)] = ""
    note: Annotated[str, Limit(MAX_NOTE)] = ""


class GateOutput(Output):
    evidence: Annotated[str, Limit(MAX_EVIDENCE)] = ""
    blocking_issues: Annotated[tuple[Annotated[Issue, or_bare("id")], ...], Limit(items=MAX_ISSUES)] = ()
    verdict: Literal["pass", "revise"]


_FORM = Form("gate", GateOutput)


async def check(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter, tools: TurnTools
) -> Outcome:
    """Apply a gate's rubric.

    The turn's text is the evidence, and its variables are the blocking issues by id.
    """
    speaker = call.speaker
    template = Templates("loop")
    parts: list[str | PromptPart] = [
        *transcript.background_parts(state, history),
        *transcript.thread_parts(state, history, state.talk(), transcript.as_part),
        *([PromptPart("briefing", speaker.briefing, Priority.VITAL)] if speaker.briefing else []),
        *tools.parts(),
        transcript.topic_part(state),
        template("persona", name=label(speaker.name), lens=inert(speaker.lens)),
        template("form"),
    ]
    task = Task(template("system"), parts, _TOKENS, transcript.allowance(state))

    def build(budget: int) -> Prompt:
        return tools.added_to(task.prompt(budget, _FORM))

    answer = await models.complete(build, meter, provider=speaker.provider, model=speaker.model)
    if requests := tools.requests(answer):
        return requests
    evidence, issues = _read(None if answer.truncated else _FORM.read(answer.text))
    return TurnCompleted(call=call.id, text=evidence or "No evidence.", approves=not issues, variables=issues)


def _read(found: GateOutput | None) -> tuple[str, dict[str, JsonValue]]:
    template = Templates("loop")
    if found is None or "blocking_issues" in found.wrong:
        return "", {"malformed": template("malformed")}
    evidence = _tidy(found.evidence, MAX_EVIDENCE)
    issues: dict[str, JsonValue] = {}
    for issue in found.blocking_issues[:MAX_ISSUES]:
        name = re.sub(r"[\W_]+", "_", _tidy(issue.id, MAX_ID).lower()).strip("_") or "unnamed"
        issues[name] = _tidy(issue.note, MAX_NOTE) or name.replace("_", " ")
    if issues:
        return evidence, issues
    if found.verdict == "revise":
        return evidence, {"unnamed": template("unnamed")}
    return evidence, {} if evidence else {"no_evidence": template("no_evidence")}


def _tidy(text: str, width: int) -> str:
    return masked_line(text, width).strip()
