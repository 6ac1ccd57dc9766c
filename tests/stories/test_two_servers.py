import pytest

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
    gaps = office.process.server.gaps
    async with office.running() as second:
        await office.until(lambda: second.server.runtime.connected)
        await eventually(lambda: office.runtime.log.view(lambda view: not runs.next_behind(view.db, ())))
        with monkeypatch.context() as patch:
            patch.setattr(office.slack.slack.delivery, "emit", lambda *_, **__: [])
            await thread.say(SAM, "The licence ends in May.")
    await eventually(gaps.others, is_true=False)
    office.release()
    await thread.verdict()
    assert "ends in May" in office.prompts("judge")[-1]


@on_postgresql
async def test_a_lost_connection_costs_no_call_and_no_message(office):
    wire = Wire(cluster().socket)
    office.database_url = await wire.start(office.database_url)
    await office.restart()
    office.hold("skeptic")
    thread = await office.debate(f"{TOPIC} --round-timeout 1h")
    await office.until(lambda: len(thread.speakers) == 2)
    office.clock.short = 0
    wire.cut()
    await office.until(lambda: not office.runtime.locate)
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
    await office.until(lambda: office.runtime.locate and len(office.prompts("skeptic")) == 2)
    wire.is_down = False
    office.release()
    await check_whole(office, thread)
    await office.until(lambda: first.connected)
    assert not first.locate
    await office.stop()
    wire.stop()
