"""A gate's judge. Only a whole, readable answer that passes with evidence is an approval."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import JsonValue

from bot.agents import transcript
from bot.agents.answer import TEXT, Schema, json_object, one_of, record
from bot.agents.belt import Belt
from bot.agents.exhibit import Exhibit, Worth, compose, inert, label
from bot.agents.outline import outlined
from bot.agents.prose import clip, one_line
from bot.agents.turn import Outcome
from bot.agents.wording import Wording
from bot.discussion.events import TurnCompleted
from bot.discussion.secrets import mask
from bot.discussion.state import Call, State
from bot.models.call import Meter, Prompt
from bot.models.client import Models

MAX_ISSUES = 8
MAX_EVIDENCE, MAX_NOTE = 600, 300

_TOKENS, _SMALL_TOKENS = 1000, 300
_SMALL_PROMPT = 1600
_SMALL_ISSUES = ("unsupported", "unsafe")
"""The built-in model would never spell one issue the same way twice."""


async def check(
    models: Models, state: State, call: Call, history: Sequence[State], meter: Meter, belt: Belt
) -> Outcome:
    """The turn's text is the evidence, and its variables are the blocking issues by id."""
    speaker = call.speaker
    small = models.is_small(speaker.provider, speaker.model)
    say = Wording("loop", small)
    rubric, *background = transcript.setting(state, history)
    talk = transcript.talk(state, history, state.talk(), transcript.plainly)
    parts: list[str | Exhibit] = [
        *([] if small else background),
        *(exhibit for exhibit in talk if not small or exhibit.tag == "reply"),
        *([Exhibit("briefing", speaker.briefing, Worth.VITAL)] if speaker.briefing else []),
        *belt.parts(short=small),
        rubric,
        say("persona", name=label(speaker.name), lens=inert(speaker.lens)),
        say("form"),
    ]

    def build(budget: int) -> Prompt:
        room = min(budget, _SMALL_PROMPT if small else transcript.allowance(state)) - len(say("system"))
        tokens = _SMALL_TOKENS if small else _TOKENS
        return Prompt(say("system"), compose(parts, room), tokens, _schema(small), "gate", belt.offers)

    answer = await models.ask(build, meter, provider=speaker.provider, model=speaker.model)
    if requests := belt.requests(answer):
        return requests
    evidence, issues = _read(None if answer.truncated else json_object(answer.text))
    return TurnCompleted(call=call.id, text=evidence or "No evidence.", approves=not issues, variables=issues)


def _read(found: dict[str, Any] | None) -> tuple[str, dict[str, JsonValue]]:
    say = Wording("loop")
    listed = (found or {}).get("blocking_issues", [])
    if found is None or found.get("verdict") not in ("pass", "revise") or not isinstance(listed, list):
        return "", {"malformed": say("malformed")}
    evidence = _tidy(found.get("evidence"), MAX_EVIDENCE)
    issues: dict[str, JsonValue] = {}
    for issue in listed[:MAX_ISSUES]:
        fields = issue if isinstance(issue, dict) else {"id": issue}
        name = re.sub(r"[\W_]+", "_", _tidy(fields.get("id"), 60).lower()).strip("_") or "unnamed"
        issues[name] = _tidy(fields.get("note"), MAX_NOTE) or name.replace("_", " ")
    if issues:
        return evidence, issues
    if found["verdict"] == "revise":
        return evidence, {"unnamed": say("unnamed")}
    return evidence, {} if evidence else {"no_evidence": say("no_evidence")}


def _tidy(text: object, width: int) -> str:
    return clip(one_line(mask(text)), width).strip() if isinstance(text, str) else ""


def _schema(small: bool) -> Schema:
    if not small:
        issues = {"type": "array", "items": record({"id": TEXT, "note": TEXT})}
        return record({"evidence": TEXT, "blocking_issues": issues, "verdict": one_of(["pass", "revise"])})
    begin = Wording("loop").openings
    evidence = outlined(*begin("evidence"))
    issue = record({"id": one_of(_SMALL_ISSUES), "note": outlined(*begin("note"))})
    one = {"type": "array", "items": issue, "minItems": 1, "maxItems": 1}
    return {
        "anyOf": [
            record({"evidence": evidence, "verdict": one_of(["pass"])}),
            record({"evidence": evidence, "verdict": one_of(["revise"]), "blocking_issues": one}),
        ]
    }
