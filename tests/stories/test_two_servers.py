import asyncio

import aiohttp
import pytest

from handlers.web.api.discussions import start_once
from handlers.web.api.start import Start
from handlers.web.problems import Problem
from storage import runs
from storage.schedules import soonest
from tests.support.office import ALEX, GENERAL, SAM, TOPIC
from tests.support.postgres import cluster
from tests.support.shell import eventually
from tests.support.wire import Wire

on_each = pytest.mark.databases
on_postgresql = pytest.mark.databases("postgresql")


async def check_whole(office, thread):
    await thread.verdict()
    await office.idle()
    [run] = await office.runs()
    said = [turn["text"] for turn in run["turns"] if turn["kind"] == "agent"]
    assert [message["text"] for message in thread.messages if "username" in message] == said
    assert len(thread.having("Recommended:")) == len(office.slack.messages(GENERAL)) == 1
    return run


@on_each
async def test_either_server_takes_events_and_each_thing_is_done_once(office):
    second = await office.another()
    heard = []
    second.server.runtime.log.listen(lambda change: change and heard.extend(change.touched))
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    for fact in range(4):
        await thread.say(SAM, f"Fact {fact}.")
    office.release()
    run = await check_whole(office, thread)
    assert [turn["text"] for turn in run["turns"] if turn["kind"] == "person"] == [
        f"Fact {n}." for n in range(4)
    ]
    assert heard and len(office.model.requests) == run["usage"]["calls"]


@on_each
async def test_a_message_deleted_after_the_end_is_gone_from_both_servers(office):
    second = await office.another()
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    said = [await thread.say(SAM, f"Secret {number}.") for number in range(2)]
    office.release()
    run = await check_whole(office, thread)
    for ts in said:
        await office.slack.delete(GENERAL, ts)
    assert not (await second.server.runtime.log.state(run["id"])).replies


@on_each
async def test_a_slot_fires_once_though_two_servers_run(office):
    await office.another()
    await office.command("/moot standup add daily --when daily 9:30 --question Ship today?")
    office.clock.advance(
        await office.runtime.log.db.read(lambda db: soonest(db, "standup")) - office.clock.now()
    )
    await office.new_thread()
    await office.idle()
    assert len(office.slack.messages(GENERAL)) == len(await office.runs()) == 1


@on_each
async def test_what_a_server_that_ended_was_handed_is_read_from_the_thread(office, monkeypatch):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    gaps = office.process.server.connection
    async with office.running() as second:
        await office.until(lambda: second.server.runtime.connected)
        await eventually(
            lambda: office.runtime.log.read(lambda snapshot: not runs.next_behind(snapshot.db, ()))
        )
        with monkeypatch.context() as patch:
            patch.setattr(office.slack.slack.delivery, "emit", lambda *_, **__: [])
            await thread.say(SAM, "The licence ends in May.")
    await eventually(gaps.others, is_true=False)
    office.release()
    await thread.verdict()
    assert "ends in May" in office.prompts("judge")[-1]


@on_postgresql
async def test_a_lost_connection_costs_no_call_and_no_message(office, monkeypatch):
    wire = Wire(cluster().socket)
    office.database_url = await wire.start(office.database_url)
    await office.restart()
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    await office.until(lambda: len(thread.speakers) == 2)
    office.clock.short = 0
    wire.cut()
    await office.until(lambda: not office.runtime.slack.prepare)
    with monkeypatch.context() as patch:
        # What cannot be stored is never acknowledged.
        patch.setattr(office.slack.slack.delivery, "ack_seconds", 0.2)
        await thread.say(SAM, "The licence ends in May.")
    assert "can't reach my database" in await office.command("/debate Lunch?", ALEX)
    office.release()
    wire.is_down, office.clock.short = False, 15
    office.clock.advance(5)
    run = await check_whole(office, thread)
    assert "ends in May" in office.prompts("judge")[0] and len(office.model.requests) == run["usage"]["calls"]
    await office.stop()
    wire.stop()


@on_postgresql
async def test_a_server_that_is_cut_off_gives_way_and_comes_back_as_the_second(office):
    wire, direct = Wire(cluster().socket), office.database_url
    office.database_url = await wire.start(direct)
    await office.restart()
    office.database_url, first = direct, office.runtime
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    office.process = await office.another()
    wire.cut()
    await office.until(lambda: office.runtime.slack.prepare and len(office.prompts("skeptic")) == 2)
    wire.is_down = False
    office.release()
    await check_whole(office, thread)
    await office.until(lambda: first.connected)
    assert not first.slack.prepare
    await office.stop()
    wire.stop()


@on_postgresql
@pytest.mark.slow
async def test_a_postgresql_that_falls_silent_is_given_up_on_and_the_health_check_says_so(
    office, monkeypatch
):
    monkeypatch.setattr("storage.postgres.SILENT_SECONDS", 2)
    monkeypatch.setattr("handlers.web.app.HEALTH_SECONDS", 0.5)
    wire = Wire(cluster().socket)
    office.database_url = await wire.start(office.database_url)
    await office.restart()
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    wire.is_silent = True
    async with aiohttp.ClientSession(office.process.url) as http:
        assert (await http.get("/healthz")).status == 503
    await office.until(lambda: not office.runtime.leads)
    wire.is_silent = False
    office.release()
    await check_whole(office, thread)
    await office.stop()
    wire.stop()


@on_each
async def test_a_leader_that_cannot_hear_slack_gives_way_to_one_that_can(office, monkeypatch):
    monkeypatch.setattr("bot.server.server.DEAF_SECONDS", 0.05)
    await office.restart()
    office.hold("judge")
    thread = await office.debate(f"{TOPIC} --rounds 1 --round-timeout 1h")
    first, office.process = office.process.server, await office.another()
    first.connection.disconnected()
    await office.until(lambda: office.runtime.slack.prepare)
    office.release()
    await check_whole(office, thread)
    assert not first.runtime.slack.prepare


async def test_a_server_that_does_not_lead_takes_no_run_from_the_one_that_does(office):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --rounds 1 --round-timeout 1h")
    second, [run] = (await office.another()).server.runtime, await office.runs()
    second.drive(run["id"])
    await office.until(lambda: not second._drivers)
    office.release()
    await check_whole(office, thread)
    assert len(office.prompts("skeptic")) == 1


async def test_the_leader_takes_back_a_run_that_another_had_meanwhile(office):
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --rounds 1 --round-timeout 1h")
    [run] = await office.runs()
    await office.runtime.log.db.write(lambda db: runs.change(db, run["id"], epoch=9))
    office.release()
    await check_whole(office, thread)


async def test_one_idempotency_key_starts_one_run_on_two_servers(office):
    pair = office.runtime, (await office.another()).server.runtime
    started = await asyncio.gather(*(start_once(runtime, Start(topic="Ship?"), "a") for runtime in pair))
    assert len({state.id for state, _ in started}) == 1 and sorted(new for _, new in started) == [False, True]
    starting = (start_once(runtime, Start(topic=runtime.id), "b") for runtime in pair)
    assert (
        sum(isinstance(one, Problem) for one in await asyncio.gather(*starting, return_exceptions=True)) == 1
    )


@on_postgresql
async def test_a_post_that_is_on_its_way_when_the_connection_drops_is_not_doubled(office, monkeypatch):
    client, sent, lands = office.process.server.workspace.api.client, asyncio.Event(), asyncio.Event()
    call, waiting = client.api_call, []

    async def late(method, **args):
        await lands.wait()
        return await call(method, **args)

    async def slow(method, **args):
        if sent.is_set() or "username" not in args.get("json", ()):
            return await call(method, **args)
        sent.set()
        waiting.append(asyncio.shield(late(method, **args)))
        return await waiting[0]

    monkeypatch.setattr(client, "api_call", slow)
    thread = await office.debate(f"{TOPIC} --rounds 1")
    await sent.wait()
    cluster().drop_connections(office.database_url)
    await office.until(lambda: not office.runtime.slack.prepare)
    await office.until(lambda: office.process.server.outbox._closing)
    # The database is back, but the server may not lead again while it waits for Slack's answer.
    await office.runtime.log.write(lambda tx: None)
    assert not waiting[0].done() and not office.runtime.slack.prepare
    lands.set()
    await check_whole(office, thread)
