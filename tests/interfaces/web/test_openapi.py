"""The `api` fixture fails on a field that the document lacks. These reach the rarer fields."""

from pathlib import Path

from tests.support.office import ALEX
from tests.support.site import RUNS

PUBLISHED = """
    Act Action Decision Decisions Error Fact FactSource JsonValue Loop LoopNode LoopRun LoopRunInBrief
    LoopRuns LoopStart Loops Message NewStandup OneOff Removed Run RunSummary Runs Slot Source Standup
    StandupChange Standups Start Turn Usage Verdict VerdictInBrief Vote
"""
RELEASE = (Path(__file__).parents[3] / "examples/loops/release.yaml").read_text()


async def test_components_keep_their_published_names(api):
    schemas = (await api.get("/api/openapi.json"))["components"]["schemas"]
    assert set(PUBLISHED.split()) <= schemas.keys()
    assert all(schema["title"] == name for name, schema in schemas.items())


async def test_an_overridden_run_and_its_decision_are_described(office, api):
    thread = await office.debate("Adopt Postgres? --rounds 1")
    await thread.verdict()
    await thread.say(ALEX, "RESULT: no — the licence is too dear")
    await office.idle()
    [decision] = (await api.get("/api/decisions"))["decisions"]
    run = await api.get(f"{RUNS}/{decision['id']}")
    assert run["history"][-1]["replaced"]["source"] == "judge"


async def test_a_loop_and_its_run_are_described(api):
    name = (await api.call("POST", "/api/loops", 201, json={"source": RELEASE}))["name"]
    run = await api.call("POST", f"/api/loops/{name}/runs", 201, json={"inputs": {"version": "2.10"}})
    await api.call("POST", f"/api/loop-runs/{run['id']}/cancel")
    assert (await api.get("/api/loop-runs"))["runs"]
