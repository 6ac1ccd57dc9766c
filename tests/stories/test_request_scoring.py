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
        found = await attempt(trial, {"text": "@Moot please", **case}, *await trial.scene(place))
    finally:
        await trial.close()
    assert (found["is_right"], found["unwanted"]) == (is_right, unwanted), found
