import asyncio
import signal
import sys
from dataclasses import replace

import aiohttp
import pytest

from handlers.playground.text import visible
from storage import posts
from storage.database import Database
from tests.support import paused
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, SAM, Office
from tests.support.panel import scripted, speaker
from tests.support.shell import eventually, finished


def hold_the_skeptic(model):
    """Until the event is set."""
    panel, back = scripted(), asyncio.Event()

    async def script(request):
        if speaker(request) == "skeptic":
            await back.wait()
        return await panel(request)

    model.script = script
    return back


async def verdict_posted(slack, root):
    """The root says "Recommended" too, and may do so while the replies still wait."""
    await slack.until(
        lambda: any("Recommended" in visible(reply) for reply in slack.thread(GENERAL, root["ts"])[1:]), 90
    )


async def test_missing_settings_are_all_named(moot):
    done = await moot.run("serve", OPENAI_BASE_URL="")
    assert done.code == 2
    assert all(name in done.err for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "OPENAI_API_KEY"))


async def test_a_bad_token_stops_the_start_with_the_fix(moot, slack):
    moot.use_slack(slack)
    for name, wrong in {"SLACK_BOT_TOKEN": "xoxb-wrong", "SLACK_APP_TOKEN": "xapp-wrong"}.items():
        done = await moot.run("serve", **{name: wrong})
        assert done.code == 2 and name in done.err and wrong not in done.err


async def test_after_kill_9_the_next_start_finishes_the_debate(moot, slack, model):
    back = hold_the_skeptic(model)
    moot.use_slack(slack)
    first = await moot.start("serve")
    await slack.connected()
    await slack.command(ALEX, GENERAL, "/debate Ship on Friday?")
    [root] = await slack.until(lambda: slack.messages(GENERAL))
    await slack.until(lambda: len(slack.thread(GENERAL, root["ts"])) == 3)
    first.kill()
    await first.wait()
    await slack.say(SAM, GENERAL, "QA is out on Friday.", root["ts"])
    back.set()

    second = await moot.start("serve")
    await verdict_posted(slack, root)
    second.send_signal(signal.SIGTERM)
    assert (await finished(second)).code == 0
    [row] = (await moot.run("discussion", "list", "--json")).json["runs"]
    turns = (await moot.run("discussion", "describe", row["id"], "--json")).json["turns"]
    posted = [message["text"] for message in slack.thread(GENERAL, root["ts"]) if "username" in message]
    assert posted == [turn["text"] for turn in turns if turn["kind"] == "agent"]
    assert "QA is out" in model.requests[-1].user
    assert len(model.requests) == row["usage"]["calls"] + 1


@pytest.mark.databases
async def test_when_one_of_two_servers_is_killed_the_other_finishes_its_debate(moot, slack, model):
    back = hold_the_skeptic(model)
    moot.use_slack(slack)
    first = await moot.start("serve")
    await slack.connected()
    await slack.command(ALEX, GENERAL, "/debate Ship on Friday? --rounds 1")
    second = await moot.start("serve")
    while b"leads once no other does" not in await second.stderr.readline():
        assert second.returncode is None
    [root] = await slack.until(lambda: slack.messages(GENERAL))
    first.kill()
    await first.wait()
    back.set()
    await verdict_posted(slack, root)
    speakers = [message.get("username") for message in slack.thread(GENERAL, root["ts"])[1:-1]]
    assert sorted(speakers) == ["Operator", "Skeptic", "Strategist"] and len(slack.messages(GENERAL)) == 1


async def test_a_result_that_came_in_time_while_the_process_was_paused_counts(moot, slack):
    moot.use_slack(slack)
    usual, moot.command = moot.command, (sys.executable, "-m", paused.__name__)
    server = await moot.start("serve")
    moot.command = usual
    await slack.connected()
    await slack.command(ALEX, GENERAL, "/debate Ship? --rounds 1 --quiet --decider @Sam --wait 1m")
    await slack.until(lambda: slack.dms(SAM))
    server.send_signal(signal.SIGSTOP)
    slack.slack.delivery.ack_seconds = 0.1
    await slack.say(SAM, GENERAL, "RESULT: no", slack.messages(GENERAL)[0]["ts"])
    server.send_signal(signal.SIGCONT)
    await slack.until(lambda: "Decided by Sam" in visible(slack.messages(GENERAL)[0]))
    assert [run["status"] for run in (await moot.run("discussion", "list", "--json")).json["runs"]] == [
        "completed"
    ]


@pytest.mark.databases
@pytest.mark.slow
async def test_a_leader_that_is_frozen_is_replaced_and_posts_nothing_when_it_thaws(moot, slack, model):
    back = hold_the_skeptic(model)
    moot.use_slack(slack)
    first = await moot.start("serve")
    await slack.connected()
    await slack.command(ALEX, GENERAL, "/debate Ship on Friday? --rounds 1")
    second = await moot.start("serve")
    while b"leads once no other does" not in await second.stderr.readline():
        assert second.returncode is None
    [root] = await slack.until(lambda: slack.messages(GENERAL))
    await slack.until(lambda: len(slack.thread(GENERAL, root["ts"])) == 3)
    db = await Database.open(moot.env["MOOT_DATABASE_URL"])
    await eventually(lambda: db.read(posts.lanes), is_true=False)
    # Frozen in the middle of a write, it would hold the whole database. So it is frozen during another's.
    await db.write(lambda _: first.send_signal(signal.SIGSTOP))
    await db.close()
    back.set()
    await verdict_posted(slack, root)
    first.send_signal(signal.SIGCONT)
    while b"posts nothing until it leads again" not in await first.stderr.readline():
        assert first.returncode is None
    assert len(slack.thread(GENERAL, root["ts"])) == 5


async def test_the_command_line_debates_in_a_channel_through_the_server(moot):
    office = await Office(moot.folder).open()
    try:
        done = await moot.run("discussion", "start", "--topic", "Ship?", "--channel", "#launch", "--json")
        await office.idle()
        assert (done.code, done.json["channel"]) == (0, "C0LAUNCH")
        assert len(office.slack.thread("C0LAUNCH", office.slack.messages("C0LAUNCH")[0]["ts"])) == 8
    finally:
        await office.close()


async def test_health_is_open_and_slacks_endpoint_needs_a_signature(tmp_path):
    office = await Office(tmp_path, "http").open()
    try:
        async with aiohttp.ClientSession(office.process.url) as http:
            assert await (await http.get("/healthz")).json() == {
                "status": "ok",
                "slack": "connected",
                "leads": True,
            }
            forged = {"command": "/debate", "text": "Ship?", "user_id": ALEX, "channel_id": GENERAL}
            assert (await http.post("/slack/events", data=forged)).status == 401
            assert (await http.post("/slack/events", data=b"{\xff")).status == 400
        assert not await office.runs()
    finally:
        await office.close()


async def test_doctor_passes_a_sound_install_with_real_calls(moot, slack, model):
    moot.use_slack(slack)
    model.script = lambda request: "Hello."
    done = await moot.run("doctor", "--json")
    names = [check["name"] for check in done.json["checks"]]
    assert names == ["settings", "database", "bot token", "scopes", "app token", "model gpt-4o-mini"]
    assert done.code == 0 and ["tools" in request.body for request in model.requests] == [False, True]


async def test_doctor_fails_a_model_that_cannot_call_the_tools_that_a_persona_has(moot, slack, model):
    moot.use_slack(slack)
    model.script = lambda request: error(400, "No tools here.") if "tools" in request.body else "Hello."
    assert (await moot.run("doctor")).code == 0
    (moot.folder / "moot.yml").write_text(
        "personas:\n  clerk: {lens: Looks it up., tools: [decisions.search]}"
    )
    done = await moot.run("doctor")
    assert done.code == 1 and "cannot call tools, which Clerk has" in done.out


@pytest.mark.databases("sqlite")
async def test_doctor_prints_a_fix_for_each_failure(moot, slack):
    moot.use_slack(slack)
    slack.slack.manifest = replace(slack.slack.manifest, scopes=("commands", "chat:write"))
    (moot.folder / "moot.db").write_text("Not a database. " * 20)
    done = await moot.run("doctor", SLACK_APP_TOKEN="xapp-wrong", OPENAI_BASE_URL="")
    assert done.code == 1 and done.out.count("FAIL") == 4
    for fix in ("MOOT_DATABASE_URL", "chat:write.customize", "connections:write", "OPENAI_API_KEY"):
        assert fix in done.out


async def test_the_demo_knows_its_people_by_name(moot):
    done = await moot.run("demo", "--once", "--topic", "Ship? --rounds 1 --ask @Sam --wait 1s")
    assert done.code == 0 and "Recommended: yes" in done.out


async def test_the_demo_takes_a_topic_to_a_verdict_and_keeps_its_data_apart(moot):
    done = await moot.run("demo", "--once", "--topic", "Ship? --rounds 1", SLACK_BOT_TOKEN="xoxb-real")
    assert done.code == 0 and "Skeptic speaks" in done.out and "Recommended: yes" in done.out
    assert not (moot.folder / "moot.db").exists()
