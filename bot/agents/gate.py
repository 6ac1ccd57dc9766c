"""A gate's judge. Only a whole, readable answer that passes with evidence is an approval."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from bot.agents import transcript
from bot.agents.answer import json_object, list_of, one_of, record, text_of
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert, label
from bot.agents.templates import Templates
from bot.agents.turn import Outcome
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import TurnCompleted
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip, one_line

MAX_ISSUES = 8
MAX_EVIDENCE, MAX_NOTE = 600, 300

_TOKENS = 1000
_ISSUE = record({"id": text_of(60), "note": text_of(MAX_NOTE)})
_SCHEMA = record(
    {
        "evidence": text_of(MAX_EVIDENCE),
        "blocking_issues": list_of(_ISSUE, MAX_ISSUES),
        "verdict": one_of(["pass", "revise"]),
    }
)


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

    def build(budget: int) -> Prompt:
        room = min(budget, transcript.allowance(state)) - len(template("system"))
        return tools.added_to(Prompt(template("system"), compose(parts, room), _TOKENS, _SCHEMA, "gate"))

    answer = await models.complete(build, meter, provider=speaker.provider, model=speaker.model)
    if requests := tools.requests(answer):
        return requests
    evidence, issues = _read(None if answer.truncated else json_object(answer.text))
    return TurnCompleted(call=call.id, text=evidence or "No evidence.", approves=not issues, variables=issues)


def _read(found: dict[str, Any] | None) -> tuple[str, dict[str, JsonValue]]:
    template = Templates("loop")
    listed = (found or {}).get("blocking_issues", [])
    if found is None or found.get("verdict") not in ("pass", "revise") or not isinstance(listed, list):
        return "", {"malformed": template("malformed")}
    evidence = _tidy(found.get("evidence"), MAX_EVIDENCE)
    issues: dict[str, JsonValue] = {}
    for issue in listed[:MAX_ISSUES]:
        fields = issue if isinstance(issue, dict) else {"id": issue}
        name = re.sub(r"[\W_]+", "_", _tidy(fields.get("id"), 60).lower()).strip("_") or "unnamed"
        issues[name] = _tidy(fields.get("note"), MAX_NOTE) or name.replace("_", " ")
    if issues:
        return evidence, issues
    if found["verdict"] == "revise":
        return evidence, {"unnamed": template("unnamed")}
    return evidence, {} if evidence else {"no_evidence": template("no_evidence")}


def _tidy(text: object, width: int) -> str:
    return clip(one_line(mask(text)), width).strip() if isinstance(text, str) else ""
