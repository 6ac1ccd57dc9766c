"""A gate's judge. Only a whole, readable answer that passes with evidence is an approval."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from bot.agents import transcript
from bot.agents.answer import TEXT, Schema, json_object, one_of, record
from bot.agents.outline import outlined
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert, label
from bot.agents.templates import Templates
from bot.agents.turn import Outcome
from bot.agents.turn_tools import TurnTools
from bot.discussion.events import TurnCompleted
from bot.discussion.state import Call, State
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.text.masking import mask
from bot.text.sentences import clip, one_line

MAX_ISSUES = 8
MAX_EVIDENCE, MAX_NOTE = 600, 300

_TOKENS, _SMALL_TOKENS = 1000, 300
_SMALL_PROMPT = 1600
_SMALL_ISSUES = ("unsupported", "unsafe")
"""The built-in model would never spell one issue the same way twice."""


async def check(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter, tools: TurnTools
) -> Outcome:
    """Apply a gate's rubric.

    The turn's text is the evidence, and its variables are the blocking issues by id.
    """
    speaker = call.speaker
    small = models.is_small(speaker.provider, speaker.model)
    template = Templates("loop", small)
    rubric, *background = transcript.background_parts(state, history)
    talk = transcript.thread_parts(state, history, state.talk(), transcript.as_part)
    parts: list[str | PromptPart] = [
        *([] if small else background),
        *(part for part in talk if not small or part.tag == "reply"),
        *([PromptPart("briefing", speaker.briefing, Priority.VITAL)] if speaker.briefing else []),
        *tools.parts(short=small),
        rubric,
        template("persona", name=label(speaker.name), lens=inert(speaker.lens)),
        template("form"),
    ]

    def build(budget: int) -> Prompt:
        room = min(budget, _SMALL_PROMPT if small else transcript.allowance(state)) - len(template("system"))
        tokens = _SMALL_TOKENS if small else _TOKENS
        return Prompt(template("system"), compose(parts, room), tokens, _schema(small), "gate", tools.offers)

    answer = await models.ask(build, meter, provider=speaker.provider, model=speaker.model)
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


def _schema(small: bool) -> Schema:
    if not small:
        issues = {"type": "array", "items": record({"id": TEXT, "note": TEXT})}
        return record({"evidence": TEXT, "blocking_issues": issues, "verdict": one_of(["pass", "revise"])})
    begin = Templates("loop").openings
    evidence = outlined(*begin("evidence"))
    issue = record({"id": one_of(_SMALL_ISSUES), "note": outlined(*begin("note"))})
    one = {"type": "array", "items": issue, "minItems": 1, "maxItems": 1}
    return {
        "anyOf": [
            record({"evidence": evidence, "verdict": one_of(["pass"])}),
            record({"evidence": evidence, "verdict": one_of(["revise"]), "blocking_issues": one}),
        ]
    }
