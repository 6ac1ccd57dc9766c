"""Turns the judge's verdict into the payload that a loop demands."""

import json
from functools import partial
from typing import Any

from bot.agents import transcript
from bot.agents.answer import json_object
from bot.agents.prompt_parts import Priority, PromptPart, compose, inert
from bot.agents.templates import Templates
from bot.discussion.kinds import loop_question
from bot.discussion.run import Call
from bot.discussion.spec import NO_CONSENSUS
from bot.discussion.state import State
from bot.discussion.verdicts.result_schema import ResultSchema
from bot.discussion.verdicts.results import NearMiss
from bot.discussion.verdicts.verdict import Verdict
from bot.models.call import Meter, Prompt
from bot.models.client import Models
from bot.models.schemas import Schema, object_of

ATTEMPTS = 2

_TOKENS = 1000
_PROMPT = 12_000
_SIMPLE = ("string", "number", "integer", "boolean")


async def with_loop_payload(
    models: Models, state: State, call: Call, verdict: Verdict, meter: Meter
) -> Verdict:
    """Add the loop's payload to a verdict. It has none, and is no result, if the panel is split or nothing
    fits.
    """
    kind = loop_question.LoopQuestionKind(state)
    demand = kind.question.demand
    if verdict.decision == NO_CONSENSUS and NO_CONSENSUS not in demand.options:
        return verdict
    found = kind.check_result(kind.chosen(verdict.decision, verdict.reasoning))
    if isinstance(found, dict) and found.keys() >= (demand.produces or {}).get("properties", {}).keys():
        return verdict.model_copy(update={"payload": found})
    # A word that a rule looks for is a sign of consent, so the judge is not told to put it in.
    attempts = 0 if loop_question.takes_text(demand) else ATTEMPTS
    provider, model, fault = call.speaker.provider, call.speaker.model, ""
    for _ in range(attempts):
        build = partial(_prompt, state, demand, verdict, fault)
        answer = await models.complete(build, meter, provider=provider, model=model)
        fuller = kind.check_result(json_object(answer.text))
        if isinstance(fuller, NearMiss):
            fault = fuller.reason
        elif demand.options and fuller.get("decision") != verdict.decision:
            fault = f"`decision` must be `{verdict.decision}`."
        else:
            return verdict.model_copy(update={"payload": fuller})
    return verdict.model_copy(update={"payload": found if isinstance(found, dict) else None})


def _prompt(state: State, demand: ResultSchema, verdict: Verdict, fault: str, budget: int) -> Prompt:
    template = Templates("loop")
    said = f"{verdict.recommendation} {verdict.reasoning} {' '.join(verdict.caveats)}"
    parts: list[str | PromptPart] = [
        PromptPart("topic", state.spec.topic, Priority.VITAL),
        *(transcript.as_part(reply, Priority.REPLY) for reply in state.replies.values()),
        PromptPart("verdict", said, Priority.VITAL, {"decision": verdict.decision}),
        template(
            "shape", schema=inert(json.dumps(demand.produces or {"type": "object"}, ensure_ascii=False))
        ),
        template("rule", rule=inert(demand.rule)) if demand.rule.startswith("json_path") else "",
        template("again", fault=inert(fault)) if fault else "",
    ]
    user = compose(parts, min(budget, _PROMPT) - len(template("shape_system")))
    schema = _strict(demand.produces)
    if schema and demand.options:
        schema["properties"]["decision"] = {"type": "string", "enum": [verdict.decision]}
    return Prompt(template("shape_system"), user, _TOKENS, schema, "result")


def _strict(schema: Any) -> Schema | None:
    """As much of a schema as every server takes, or None if that would lose its shape."""
    if not isinstance(schema, dict):
        return None
    if (listed := schema.get("enum")) and all(isinstance(value, str) for value in listed):
        return {"type": "string", "enum": listed}
    if schema.get("type") in _SIMPLE:
        return {"type": schema["type"]}
    if schema.get("type") == "array":
        return (items := _strict(schema.get("items"))) and {"type": "array", "items": items}
    fields = {name: _strict(field) for name, field in schema.get("properties", {}).items()}
    kept = {name: field for name, field in fields.items() if field}
    return object_of(kept) if kept and len(kept) == len(fields) else None
