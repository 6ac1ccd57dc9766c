"""A remote run's JSON as a State: enough for the terminal and the exit code, and for nothing else."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from bot.discussion import events as e
from bot.discussion.persona import Persona
from bot.discussion.spec import Origin, Person, Spec
from bot.discussion.state import ActionItem, Call, HistoryEntry, Reply, State, Turn, VerdictRecord
from bot.discussion.usage import Usage
from bot.discussion.verdict import Verdict

Json = Mapping[str, Any]


def likeness(run: Json) -> State:
    spec = Spec(
        topic=run["topic"], panelists=tuple(map(_persona, run["panelists"])), judge=_persona(run["judge"])
    )
    origin = Origin(channel=run["channel"], follows=run["follows"])
    state = State(run["id"], spec, origin, _time(run["created_at"]), options=run["options"])
    state.started = run["status"] != "queued"
    state.floor = "open" if run["status"] == "waiting" else "unopened"
    cost = run["usage"]["cost_usd"]
    state.usage = Usage.model_validate(run["usage"] | {"priced_usd": cost or 0, "unpriced": cost is None})
    for seq, turn in enumerate(run["turns"], 1):
        if turn["kind"] == "agent":
            call = Call(seq, "turn", _persona(turn["speaker"], turn["name"]), turn["round"])
            state.turns.append(Turn(seq, call, turn["text"], turn["ballot"], None, False))
        else:
            said = e.Message(
                key=str(seq), author=Person(id=turn["speaker"], name=turn["name"]), text=turn["text"]
            )
            state.replies[said.key] = Reply(seq, 0, turn["round"], said)
    state.votes = {
        vote["by"]: (Person(id=vote["by"], name=vote["name"]), vote["option"]) for vote in run["votes"]
    }
    state.history = [_act(act) for act in run["history"]]
    if verdict := run["verdict"] or run["advice"]:
        state.verdicts.append(_ruling(verdict, state, advisory=not run["verdict"]))
    if run["ended_at"]:
        state.end, state.ended_at = e.Ended(type=run["status"], error=run["error"]), _time(run["ended_at"])
    return state


def _ruling(given: Json, state: State, advisory: bool) -> VerdictRecord:
    who = given["accepted_by"] or (given["decided_by"] if given["source"] != "judge" else None)
    known = (act.by for act in state.history if act.by and act.by.id == who)
    return VerdictRecord(
        Verdict.model_validate({**given, "actions": (), "relies_on": None, "contradicts": None}),
        state.created_at,
        next(known, Person(id=who, name=who)) if who else None,
        advisory=advisory,
        superseded=given["standing"] == "superseded",
        steps=tuple(ActionItem(step["text"], step["owner"]) for step in given["actions"]),
    )


def _act(act: Json) -> HistoryEntry:
    by = Person(id=act["by"], name=act["name"]) if act["by"] else None
    replaced = Verdict.model_validate(act["replaced"]) if act["replaced"] else None
    return HistoryEntry(act["action"], _time(act["at"]), by, act["detail"], replaced)


def _persona(persona_id: str, name: str = "") -> Persona:
    return Persona(id=persona_id, name=name or persona_id.capitalize(), lens="")


def _time(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
