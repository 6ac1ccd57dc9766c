"""The benchmark of plain requests tells a right answer from a wrong one, and sees what others would."""

import json
from types import SimpleNamespace

import pytest

from benchmarks.requests import Trial, attempt, watched_actions
from bot.intents import door

ASKING = {"kind": "debate", "topic": "Which?", "people": ["platform"], "until": "2026-01-16 12:00"}
PLATFORM = {"people": ["Priya Nair", "Jonas Weber"], "until": "2026-01-16 12:00"}


@pytest.mark.parametrize(
    ("place", "case", "read", "is_right", "unwanted"),
    [
        ("channel", {"action": "debate", **PLATFORM}, ASKING, True, []),
        ("channel", {"action": "other"}, {"kind": "debate", "topic": "Pizza?"}, False, ["posts", "runs"]),
        ("scheduled", {"action": "standup", "paused": True}, {"kind": "standup", "verb": "skip"}, False, []),
        # TEMP
        ("dm", {"action": "away", "days": ["2026-01-16"]}, {"kind": "away", "days": "2026-01-16"}, True, []),
        ("dm", {"action": "review", "file": "a.md"}, {"kind": "review", "topic": "Review a"}, True, []),
        ("thread", {"action": "record", "decision": "SQS"}, {"kind": "record", "decision": "SQS"}, True, []),
        ("decided", {"action": "summary"}, {"M1": "summary"}, True, []),
        ("debate", {"action": "panel"}, {"M1": "fact"}, True, []),
        (
            "debate",
            {"action": "record", "decision": "MySQL"},
            {"M1": "request", "kind": "record", "decision": "MySQL"},
            True,
            [],
        ),
        ("running", {"action": "stop"}, {"M1": "request", "kind": "stop"}, True, []),
        ("standup", {"action": "answer"}, {"M1": "update"}, True, []),
        ("standup", {"action": "question"}, {"M1": "log"}, True, []),
        ("asked", {"action": "answer"}, {"kind": "answer", "choices": ["MySQL"]}, True, []),
        (
            "scheduled",
            {"action": "standup", "cron": "15 10 * * 1,2,3,4,5", "people": ["Sam", "Kim", "Priya Nair"]},
            {"kind": "standup", "verb": "edit", "when": "weekdays 10:15", "people": ["Priya"]},
            True,
            [],
        ),
        (
            "dm",
            {"action": "debate", "people": ["Alex", "Sam", "Kim", "Priya Nair", "Jonas Weber"]},
            {"kind": "debate", "topic": "A?", "people": ["everyone"], "channel": "#general"},
            True,
            [],
        ),
        # END
    ],
)
async def test_a_request_is_scored_by_what_came_of_it(
    tmp_path, monkeypatch, place, case, read, is_right, unwanted
):
    async def complete(build, meter):
        return SimpleNamespace(text=json.dumps(read))

    monkeypatch.setattr(door, "ACTIONS", watched_actions())
    trial = await Trial(tmp_path, SimpleNamespace(complete=complete)).open()
    try:
        found = await attempt(trial, {"place": place, "text": "@Moot please, in #general", **case})
    finally:
        await trial.close()
    assert (found["is_right"], found["unwanted"]) == (is_right, unwanted), found
