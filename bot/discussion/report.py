"""A run as JSON. This is public: fields may be added, never renamed or removed."""

from datetime import UTC, datetime
from typing import Any

from bot.discussion import digest
from bot.discussion.state import HistoryEntry, Reply, State, Turn, VerdictRecord
from bot.discussion.usage import Usage
from bot.discussion.verdict import Verdict


def report(state: State) -> dict[str, Any]:
    """Everything but the turns, as in a list."""
    spec, place = state.spec, state.place
    return {
        "id": state.id,
        "status": state.status,
        "topic": spec.topic,
        "pattern": spec.pattern,
        "panelists": [persona.id for persona in spec.panelists],
        "judge": spec.judge.id,
        "rounds": spec.rounds,
        "options": list(state.options),
        "starter": state.origin.starter,
        "decider": spec.decider,
        "channel": place.channel if place else state.origin.channel,
        "thread_ts": state.thread_ts,
        "link": state.link,
        "follows": state.origin.follows,
        "parent": state.origin.parent,
        "created_at": moment(state.created_at),
        "ended_at": moment(state.ended_at) if state.ended_at else None,
        "error": state.end.error if state.end else None,
        "verdict": _ruling(state, state.current_verdict) if state.current_verdict else None,
        "advice": _ruling(state, state.advice) if state.advice else None,
        "votes": _votes(state),
        "history": [_act(act) for act in state.history],
        "usage": usage_report(state.usage),
        "standup": spec.standup.name if spec.standup else None,
    }


def full_report(state: State) -> dict[str, Any]:
    whole = {**report(state), "turns": [_said(state, entry) for entry in state.talk()]}
    whole |= {"variables": state.variables} if state.variables else {}
    return whole | ({"digest": _digest(state)} if state.collects else {})


def usage_report(usage: Usage) -> dict[str, Any]:
    return {
        "calls": usage.calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost_usd": usage.cost_usd,
        "estimated": usage.estimated,
    }


def moment(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def standing(ruling: VerdictRecord) -> str:
    return "superseded" if ruling.superseded else "decided" if ruling.by else "recommended"


def _digest(state: State) -> dict[str, Any]:
    flagged = next((ruling.verdict.blockers for ruling in state.verdicts), ())
    return {
        "updates": [
            {
                "by": u.person.id,
                "name": u.person.name,
                "text": u.text,
                "late": u.late,
                "blockers": [*u.blockers],
            }
            for u in digest.updates(state, flagged)
        ],
        "absent": [person.id for person in digest.absent(state)],
        "away": [person.id for person in digest.away(state)],
    }


def _said(state: State, entry: Turn | Reply) -> dict[str, Any]:
    if isinstance(entry, Turn):
        speaker = entry.call.speaker
        who = {"round": entry.call.round, "speaker": speaker.id, "name": speaker.name, "kind": "agent"}
        tools = [
            {"name": u.name, "outcome": u.status, "run": u.child} for u in state.tool_calls_in(entry.call.id)
        ]
        more = {
            "approves": entry.approves,
            "handoff": entry.handoff and entry.handoff.lstrip(","),
            "tools": tools or None,
        }
        given = {name: value for name, value in more.items() if value is not None}
        return {**who, "text": entry.text, "ballot": entry.ballot, **given}
    author = entry.message.author
    who = {"round": entry.round, "speaker": author.id, "name": author.name, "kind": author.kind}
    return {**who, "text": entry.message.text, "ballot": None}


def _ruling(state: State, ruling: VerdictRecord) -> dict[str, Any]:
    verdict = ruling.verdict
    return {
        **_verdict(verdict),
        "summary": verdict.summary,
        "conditions": list(verdict.conditions),
        "caveats": list(verdict.caveats),
        "dissent": list(verdict.dissent),
        "people_dissent": [vote for vote in _votes(state) if vote["option"] != verdict.decision],
        "tally": verdict.tally,
        "against_tally": verdict.against_tally,
        "missing": list(verdict.missing),
        "actions": [{"text": step.text, "owner": step.owner, "done": step.done} for step in ruling.steps],
        "accepted_by": ruling.by.id if ruling.by and ruling.accepted else None,
        "standing": standing(ruling),
        "review_date": state.review_date,
        "relies_on": verdict.relies_on.run if verdict.relies_on else None,
        "contradicts": verdict.contradicts.run if verdict.contradicts else None,
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return verdict.model_dump(include={"decision", "recommendation", "reasoning", "source", "decided_by"})


def _votes(state: State) -> list[dict[str, str]]:
    return [
        {"by": person.id, "name": person.name, "option": option} for person, option in state.votes.values()
    ]


def _act(act: HistoryEntry) -> dict[str, Any]:
    return {
        "action": act.action,
        "at": moment(act.at),
        "by": act.by.id if act.by else None,
        "name": act.by.name if act.by else None,
        "detail": act.detail,
        "replaced": _verdict(act.replaced) if act.replaced else None,
    }
