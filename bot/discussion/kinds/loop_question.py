"""A loop's question: its window is fixed, and its result is whatever the loop's schema demands."""

import json
from typing import Any

from bot.discussion import events as e
from bot.discussion.kinds.debate import DebateKind, Payload
from bot.discussion.spec import MAX_OPTION, LoopQuestion
from bot.discussion.state import World
from bot.discussion.talk.replies import extra_turns
from bot.discussion.verdicts.result_schema import ResultSchema, unmet
from bot.discussion.verdicts.results import MARKER, NearMiss, any_decision, carrier, match_option, read_result
from bot.discussion.verdicts.verdict import Verdict
from bot.text.json_text import JSON_START, check_values, load_json
from bot.text.masking import mask

ASKED_AGAIN = "\nAsked again, because of these blocking issues:\n"
"""In a topic, this comes between the question and a gate's objections."""


class LoopQuestionKind(DebateKind):
    """A debate whose result a loop acts on."""

    # A follow-up round could put another verdict beside the one that the loop is acting on.
    follows_up = False
    silence = "No result came"

    @property
    def question(self) -> LoopQuestion:
        assert self.state.spec.asking
        return self.state.spec.asking

    def before_talk(self, world: World) -> list[e.Event] | None:
        if self.state.window and world.now >= self.state.window[1]:
            return [self.stall()] if world.caught_up else []
        return None

    def after_advice(self, world: World) -> list[e.Event]:
        """Answer people. If the judge had no result for the loop, their talk may settle it."""
        state = self.state
        unsettled = state.advice and state.advice.verdict.payload is None
        has_news = unsettled and state.turns and state.turns[-1].seq > state.judge_began
        return [*extra_turns(state, ())] or (self.start_judge(world) if has_news else [])

    def start_judge(self, world: World) -> list[e.Event]:
        # A loop must not act on a question that never reached its channel.
        return super().start_judge(world) if self.state.window else []

    def only_advises(self, verdict: Verdict) -> bool:
        return super().only_advises(verdict) or self.question.judge == "advises" or verdict.payload is None

    def window_end(self, start: float) -> float:
        return start + self.question.window

    def result_deadline(self) -> float | None:
        return self.state.window[1] if self.state.window else None

    def invites(self, post: str) -> bool:
        return not self.state.origin.card if post == "card" else super().invites(post)

    def read_result(self, text: str, *, from_bot: bool) -> Payload | NearMiss | None:
        schema, marker = self.question.demand, MARKER.match(text)
        if not (marker or from_bot):
            return None
        start = marker.end() if marker else 0
        rest = text[start:].strip()
        if body := JSON_START.match(text, start):
            try:
                found = load_json(text, body.end())
            except ValueError as error:
                if not (marker and takes_text(schema)):
                    return marker and _bad_json(error)
            else:
                if from_bot and (fields := carrier(found)):
                    return self.check_result(fields["result"])
                return marker and self.check_result(found, rest)
        if marker is None:
            return None
        if takes_text(schema):
            return self.check_result({"text": rest}, rest)
        typed = read_result(text, schema.options) if schema.options else any_decision(rest)
        return self.check_result(plain(schema, **typed), rest) if isinstance(typed, dict) else typed

    def read_own_words(self, text: str) -> Payload | None:
        # The loop says what a result may be, and that may be any text.
        return None

    def read_metadata(self, payload: object, *, from_bot: bool) -> Payload | NearMiss | None:
        result = self.check_result(payload)
        is_for_another = isinstance(result, dict) and result.get("run") not in (
            None,
            self.state.origin.parent,
        )
        return None if from_bot and is_for_another else result

    def check_result(self, payload: object, text: str = "") -> Payload | NearMiss:
        schema = self.question.demand
        if not isinstance(payload, dict):
            return NearMiss('The result must be a JSON object. Write it like `RESULT: {"decision": "…"}`.')
        try:
            check_values(payload)
        except ValueError as error:
            return _bad_json(error)
        found: Payload = _masked(payload)
        if isinstance(decision := found.get("decision"), str):
            found["decision"] = match_option(decision, schema.options) or decision
        if why := unmet(schema, found, text):
            return NearMiss(why)
        return {"text": text or _json(found), **found} if takes_text(schema) else found

    def chosen(self, decision: str, reason: str) -> Payload | NearMiss:
        if takes_text(self.question.demand):
            return self.check_result({"text": f"{decision} — {reason}" if reason else decision})
        return self.check_result(plain(self.question.demand, decision, reason))

    def is_same_result(self, one: Payload, other: Payload) -> bool:
        return {**one, "rationale": ""} == {**other, "rationale": ""}

    def result_text(self, payload: Payload) -> str:
        return _json(payload)

    def result_fields(self, payload: Payload) -> dict[str, Any]:
        return {"decision": headline(payload), "payload": payload}

    def late_notice(self) -> str | None:
        if self.state.end and not self.state.current_verdict:
            return "The loop no longer waits, so your result is only recorded. Run it again to have it act."
        return None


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


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {mask(key): _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _json(payload: Payload) -> str:
    return json.dumps(payload, ensure_ascii=False)


def _bad_json(error: ValueError) -> NearMiss:
    return NearMiss(f"The JSON cannot be used: {error}. Correct it, and send it again.")
