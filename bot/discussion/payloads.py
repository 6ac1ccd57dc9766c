"""A result as a run takes it: one of its options or, for a loop's question, whatever the loop demands."""

import json
import re
from typing import Any

from bot.discussion.events import Message
from bot.discussion.result_schema import ResultSchema, unmet
from bot.discussion.results import MARKER, NearMiss, carrier, check_payload, match_option, read_result
from bot.discussion.spec import MAX_OPTION
from bot.discussion.state import State
from bot.text.json_text import JSON_START, check_values, load_json
from bot.text.masking import mask

Payload = dict[str, Any]

_REASON = re.compile(r"\s[-—–]+\s|[—–\n]|[,.;:!](?=\s|\Z)|\s(?=because\b)", re.IGNORECASE)


def read(state: State, text: str, *, from_bot: bool) -> Payload | NearMiss | None:
    """The payload that a message carries, or None for ordinary talk."""
    if state.spec.asking is None:
        return read_result(text, state.decisions, from_bot=from_bot)
    demand, marker = state.spec.asking.demand, MARKER.match(text)
    if not (marker or from_bot):
        return None
    start = marker.end() if marker else 0
    rest = text[start:].strip()
    if body := JSON_START.match(text, start):
        try:
            found = load_json(text, body.end())
        except ValueError as error:
            if not (marker and takes_text(demand)):
                return marker and NearMiss(
                    f"The JSON cannot be used: {error}. Correct it, and send it again."
                )
        else:
            if from_bot and (fields := carrier(found)):
                return check(state, fields["result"])
            return marker and check(state, found, rest)
    if marker is None:
        return None
    if takes_text(demand):
        return check(state, {"text": rest}, rest)
    typed = read_result(text, demand.options) if demand.options else _split(rest)
    return check(state, plain(demand, **typed), rest) if isinstance(typed, dict) else typed


def check(state: State, payload: object, text: str = "") -> Payload | NearMiss:
    """`text` is what followed the `RESULT:` marker, if there was one."""
    if state.spec.asking is None:
        return check_payload(payload, state.decisions)
    demand = state.spec.asking.demand
    if not isinstance(payload, dict):
        return NearMiss('The result must be a JSON object. Write it like `RESULT: {"decision": "…"}`.')
    try:
        check_values(payload)
    except ValueError as error:
        return NearMiss(f"The JSON cannot be used: {error}. Correct it, and send it again.")
    found: Payload = _masked(payload)
    if isinstance(decision := found.get("decision"), str):
        found["decision"] = match_option(decision, demand.options) or decision
    if why := unmet(demand, found, text):
        return NearMiss(why)
    return {"text": text or _json(found), **found} if takes_text(demand) else found


def chosen(state: State, decision: str, reason: str) -> Payload:
    """The payload for an option that was picked rather than typed. It is yet to be checked."""
    if state.spec.asking is None:
        return {"decision": decision, "rationale": reason}
    if takes_text(state.spec.asking.demand):
        return {"text": f"{decision} — {reason}" if reason else decision}
    return plain(state.spec.asking.demand, decision, reason)


def plain(demand: ResultSchema, decision: str, rationale: str) -> Payload:
    """A rationale that `produces` forbids is left out, and so is a blank one that it requires."""
    schema = demand.produces or {}
    unwanted = schema.get("additionalProperties") is False and "rationale" not in schema.get("properties", {})
    if unwanted or (not rationale and "rationale" in schema.get("required", ())):
        return {"decision": decision}
    return {"decision": decision, "rationale": rationale}


def takes_text(demand: ResultSchema) -> bool:
    if demand.produces is None:
        return not demand.rule.startswith("json")
    return list(demand.produces.get("properties", ())) == ["text"]


def headline(payload: Payload) -> str:
    """What stands for the decision in a payload, which need not have one."""
    for name in ("decision", "text"):
        if isinstance(value := payload.get(name), str) and value.strip():
            first = value.strip().partition("\n")[0]
            break
    else:
        first = _json(payload)
    return first if len(first) <= MAX_OPTION else first[: MAX_OPTION - 1] + "…"


def _split(text: str) -> Payload | NearMiss:
    gap = _REASON.search(text)
    decision, reason = (text[: gap.start()], text[gap.end() :]) if gap else (text, "")
    if not (decision := decision.strip(" *_`\"'“”")) or decision.endswith("?"):
        return NearMiss("It names no decision. Write it like `RESULT: your decision — your reason`.")
    return {"decision": decision, "rationale": re.sub(r"(?i)\Abecause\b", "", reason.strip()).strip()}


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {mask(key): _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _json(payload: Payload) -> str:
    return json.dumps(payload, ensure_ascii=False)


def proposed(state: State, message: Message) -> dict[str, Any] | None:
    """What a proposal would decide, unless its message has been edited to say something else."""
    typed = read(state, message.text.removeprefix("@Moot"), from_bot=True)
    if not isinstance(typed, dict) and message.author.kind == "bot":
        # It may have come as metadata.
        typed = check(state, {"decision": message.proposal})
    return typed if isinstance(typed, dict) and headline(typed) == message.proposal else None
