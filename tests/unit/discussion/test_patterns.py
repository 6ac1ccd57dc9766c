"""Every pattern ends within its caps, whatever models, tools and people do."""

import random

import pytest
from pydantic import TypeAdapter

from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.fold import begin, fold
from bot.discussion.patterns import FUNCTION, PATTERNS
from bot.discussion.request import build_spec
from bot.discussion.spec import END, PERSON, Person
from bot.discussion.state import World
from bot.discussion.steps import next_deadline, next_events
from bot.discussion.talk.replies import MAX_CALLED_TURNS
from bot.discussion.verdicts.harvest import judged
from bot.discussion.verdicts.verdict import Verdict

NAMES = [name for name in BUILT_IN if name != "judge"]
SAM = Person(id="U0SAM", name="Sam")
EVENT = TypeAdapter(e.TaggedEvent)


def some_spec(chance, pattern):
    panel = chance.sample(NAMES, chance.randint(2, 5))
    flags = {"panelists": ",".join(panel), "rounds": str(chance.randint(1, 4))}
    flags |= {"pattern": "manual" if pattern == FUNCTION else pattern}
    optional = {
        "lookahead": str(chance.randint(1, 4)),
        "repeat": chance.choice(["yes", "no"]),
        "max-turns": str(chance.randint(1, 9)),
        "transitions": f"{panel[0]}:{chance.choice(panel[:2])}",
        "after-work": chance.choice(["next", "terminate", "stay", "person", "manager"]),
    }
    spec = build_spec("Ship?", flags | {k: v for k, v in optional.items() if chance.random() < 0.4}, BUILT_IN)
    modes = ["never"] * 6 + ["always", "terminate"]
    panelists = tuple(p.model_copy(update={"human_input": chance.choice(modes)}) for p in spec.panelists)
    return spec.model_copy(update={"pattern": pattern, "panelists": panelists})


def outcome(chance, state, call):
    ids = [persona.id for persona in state.spec.panelists]
    match call.kind:
        case "judge":
            return judged(state, call, Verdict(decision="yes", source="judge", decided_by="judge"))
        case "pick":
            speakers = tuple(chance.choices([*ids, "nobody"], k=chance.randint(0, 3)))
            return [e.Picked(call=call.id, speakers=speakers, done=chance.random() < 0.1)]
        case "tool":
            return [
                chance.choice([e.ToolFinished(call=call.id, outcome="done"), e.ToolInterrupted(call=call.id)])
            ]
    if chance.random() < 0.15:
        return [e.TurnSkipped(call=call.id, why=chance.choice(["timeout", "error", "unusable", "passed"]))]
    if chance.random() < 0.15:
        return [e.ToolRequested(call=call.id, name="tool", read_only=chance.random() < 0.5)]
    said = {"ballot": chance.choice(["yes", "no", None]), "approves": chance.random() < 0.2}
    return [
        e.TurnCompleted(call=call.id, text="So.", handoff=chance.choice([*ids, PERSON, END, None]), **said)
    ]


def interruption(chance, state):
    if chance.random() < 0.1:
        return [e.DecideNow(by=SAM)]
    if state.open_questions and chance.random() < 0.7:
        ask = chance.choice(state.open_questions)
        return [e.Answered(ask=ask.id, by=SAM, answer=chance.choice(ask.choices))]
    to = chance.choice([None, *state.spec.panelists])
    return [e.Message(key=f"m{state.seq}", author=SAM, text="Why?", to=to, wants_answer=True)]


@pytest.mark.parametrize("pattern", [*PATTERNS, FUNCTION])
def test_it_always_ends_within_its_caps_and_its_log_rebuilds_it(pattern):
    ends = set()
    for seed in range(300):
        chance = random.Random(seed)
        queued = e.Queued(spec=some_spec(chance, pattern))
        state, log, now = begin("run", queued, 0), [], 0
        while not state.end:
            assert len(log) < 2000, seed
            if not (events := next_events(state, World(now))):
                if chance.random() < 0.2:
                    events = interruption(chance, state)
                elif state.calls:
                    events = outcome(chance, state, chance.choice(list(state.calls.values())))
                else:
                    now = next_deadline(state, now)
                    assert now, f"seed {seed} waits for nothing"
            for event in events:
                fold(state, event, now)
                log.append((event.model_dump_json(), now))

        spec, size = state.spec, len(state.spec.panelists)
        cap = spec.rules.max_turns or spec.rounds * size
        cap *= 2 if pattern == "pair" and spec.rules.max_turns else 1
        # Past the cap, only those who have not spoken are called on, and only to give the judge two voices.
        assert all(state.spoken.count(speaker) == 1 for speaker in state.spoken[cap:]), seed
        assert state.extra_turns <= MAX_CALLED_TURNS
        resumed = begin("run", queued, 0)
        for stored, at in log:
            fold(resumed, EVENT.validate_json(stored), at)
        assert resumed == state
        ends.add(state.status)
    assert ends == {"completed", "failed"}
