import stat

import aiohttp
import pytest

from bot.errors import Refusal
from bot.loops.steps import next_move
from handlers.web.local import socket_path
from tests.support.loops import ROUTE, SHIP, ask, begin, definition, ended, latest, publish, reaches, start
from tests.support.model_server import calling
from tests.support.office import ALEX, GENERAL, SAM
from tests.support.panel import amended
from tests.support.shell import Shell
from tests.support.site import Api, remotely

RUNS = "/api/loops/release/runs"


async def test_from_slack_with_a_form(office):
    assert "no loops" in await office.command("/moot loop list")
    await publish(office, ask(panel=False))
    assert "/moot loop run release" in await office.command("/moot loop list")
    assert "Did you mean" in await office.command("/moot loop run relase")
    await office.command("/moot loop run release", SAM)
    refused = await office.slack.submit(SAM, {"input:channel": "leads"})
    assert "not in" in str(refused.body["errors"])
    await office.slack.submit(SAM, {"input:channel": "general", "input:question": "Ship 2.0?"})
    thread = await office.new_thread()
    assert "Ship 2.0?" in thread.root
    [run] = await latest(office)
    assert "running already" in await office.command("/moot loop run release question=“It's time?”")
    assert "Only whoever" in await office.command(f"/moot loop cancel {run['id']}")
    assert "cancelled" in await office.command(f"/moot loop cancel {run['id']}", SAM)
    await thread.shows("ended: cancelled")


async def test_a_queue_is_first_in_first_out_and_a_run_keeps_its_version(office):
    await publish(office, ask(panel=False), concurrency="queue")
    first, second = await start(office), await start(office, question="And then?")
    thread = await office.new_thread()
    assert (await publish(office, ask(panel=False), concurrency="queue")).version == 1
    assert (await publish(office, ask(panel=False), SHIP, start=[{"kind": "cli"}])).version == 2
    with pytest.raises(Refusal, match="cannot be started by `manual`"):
        await start(office)
    assert (await reaches(office, second, bool))["status"] == "queued"
    await thread.say(ALEX, "RESULT: ship")
    await (await office.new_thread(before={thread.ts})).say(ALEX, "RESULT: hold")
    runs = [await ended(office, run) for run in (first, second)]
    assert [(run["decision"], [*run["nodes"]]) for run in runs] == [("ship", ["ask"]), ("hold", ["ask"])]


async def test_a_run_is_not_stepped_for_what_happens_to_another(office, monkeypatch):
    _, thread = await begin(office, ask(panel=False), concurrency="allow")
    others = [(await begin(office, ask(panel=False), concurrency="allow"))[0] for _ in range(2)]
    await office.idle()
    stepped = []

    def counted(run, world):
        stepped.append(run.id)
        return next_move(run, world)

    monkeypatch.setattr("bot.loops.runner.next_move", counted)
    await thread.say(ALEX, "RESULT: ship")
    await thread.shows("ended: done")
    await office.idle()
    assert stepped and not set(stepped) & set(others)


async def test_a_queue_closes_up_when_a_run_in_it_is_cancelled(office):
    _, thread = await begin(office, ask(panel=False), concurrency="queue")
    second, third = await start(office), await start(office)
    await office.command(f"/moot loop cancel {second}")
    await office.idle()
    await thread.say(ALEX, "RESULT: ship")
    await reaches(office, third, lambda run: run["status"] == "running")


async def test_on_a_schedule(office):
    timed = {"kind": "schedule", "when": "daily 9:30", "tz": "UTC", "inputs": {"question": "Ship today?"}}
    await publish(office, ask(panel=False), start=[timed])
    office.clock.advance((9.5 * 3600 - office.clock.now()) % 86_400 + 1)
    assert "Ship today?" in (await office.new_thread()).root
    await office.restart()
    assert [run["start"] for run in await latest(office)] == ["schedule"]


async def test_from_a_personas_tool_once_approved(office):
    personas = dict(office.config.personas)
    personas["architect"] = personas["architect"].model_copy(update={"tools": ("loop.run",)})
    await office.restart(personas=personas)
    wish = calling("loop_run", name="release", inputs={"question": "And the next one?"})
    office.script = amended(lambda name, request: None if "<lookup tool" in request.user else wish)
    await publish(office, ask(panel=False), SHIP, concurrency="allow")
    run_id, thread = await start(office), await office.new_thread()
    await thread.say(ALEX, "RESULT: ship")
    await thread.click(ALEX, "Approve")
    assert (await ended(office, run_id))["nodes"]["ship"]["output"]["tools"] == ["loop.run"]
    assert "And the next one?" in (await office.new_thread(before={thread.ts})).root
    assert [run["start"] for run in await latest(office)] == ["native_tool", "manual"]


async def test_over_http_and_the_socket(office):
    api = Api(office)
    async with api.http:
        await api.call("POST", RUNS, 404, json={})
        assert "source:" in (await api.call("POST", "/api/loops", 422, json={"source": "a: b"}))["error"]
        await api.call("POST", "/api/loops", 201, json={"source": definition(ask(), ROUTE, SHIP)})
        for inputs in ({"nope": 1}, {"workspace_id": "T0OTHER"}):
            await api.call("POST", RUNS, 422, json={"inputs": inputs})
        how = {"params": {"block": 60}, "headers": {"Idempotency-Key": "one"}}
        run = await api.call("POST", RUNS, 201, json={}, **how)
        assert run["status"] == "done" and await api.call("POST", RUNS, 200, json={}, **how) == run
        await api.call("POST", RUNS, 409, json={"inputs": {"question": "Other?"}}, **how)
        assert await api.get(f"/api/loop-runs/{run['id'][:6]}") == run
        await api.get(f"/api/discussions/runs/{run['id']}", 404)
        assert run["id"] in await api.get("/loops")
        page = await api.get(f"/loops/runs/{run['id']}")
        assert "branch · done" in page and "Skeptic speaks" in page

    path = socket_path(office.runtime.log.db.path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    async with aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(path))) as local:
        answer = await local.post(f"http://moot{RUNS}")
        assert (answer.status, (await answer.json())["start"]) == (201, "uds")


async def test_the_three_commands_in_real_processes(office):
    moot = Shell(office.folder, forks=True)
    (office.folder / "release.yaml").write_text(definition())
    where, run = ("--workspace", "ws-1"), ("loop", "run", "--name", "release", "--json")
    assert (await moot.run("loop", "validate", *where, "--file", "release.yaml")).code == 0
    assert "version 1" in (await moot.run("loop", "create", *where, "--file", "release.yaml")).out
    inputs = ('workspace_id="ws-1"', 'channel="general"', 'thread_id="t-1"', "question=Ship it?")
    done = await moot.run(*run, *where, *(word for pair in inputs for word in ("--input", pair)))
    assert (done.code, done.json["status"], done.json["nodes"]["ship"]["status"]) == (0, "done", "done")
    assert "the result is ship" in done.err
    remote = await moot.run(*run, "--expect", "hold", **remotely(office))
    assert (remote.code, remote.json["start"]) == (3, "http")
    await office.stop()
    refused = await moot.run(*run)
    assert refused.code == 2 and "moot serve" in refused.err
    assert len(office.slack.messages(GENERAL)) == 2
