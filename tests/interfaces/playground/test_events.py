from dataclasses import replace

import pytest
from aiohttp.test_utils import TestServer
from slack_bolt import BoltResponse

from tests.interfaces.playground.conftest import MANIFEST

GENERAL = "C0GENERAL"


def kinds(heard):
    return [body["event"].get("subtype", body["event"]["type"]) for body in heard]


async def test_typed_text_arrives_encoded_and_a_mention_arrives_twice(pg, app, heard):
    await pg.say("U0SAM", GENERAL, "@Moot is a < b & c? See https://example.com/?a=1&b=2, #launch")
    assert sorted(kinds(heard)) == ["app_mention", "message"]
    assert heard[0]["event_id"] != heard[1]["event_id"]
    assert heard[0]["event"]["text"] == (
        "<@U0MOOT> is a &lt; b &amp; c? See <https://example.com/?a=1&amp;b=2>, <#C0LAUNCH>"
    )


async def test_a_mention_can_come_before_its_message(pg, app, heard):
    pg.slack.timeline.mention_first = True
    await pg.say("U0SAM", GENERAL, "@Moot hello")
    assert kinds(heard) == ["app_mention", "message"]
    assert "channel_type" not in heard[0]["event"]


@pytest.mark.parametrize(
    "manifest",
    [replace(MANIFEST, scopes=("channels:history",)), replace(MANIFEST, events=("message.channels",))],
)
async def test_a_mention_needs_its_event_and_its_scope(pg, app, heard):
    await pg.say("U0SAM", GENERAL, "@Moot hello")
    assert kinds(heard) == ["message"]


async def test_a_direct_message_is_no_mention(pg, app, heard):
    await pg.say("U0SAM", pg.slack.workspace.dm("U0SAM").id, "@Moot hello")
    assert kinds(heard) == ["message"]


async def test_an_edit_that_names_the_bot_is_a_mention(pg, app, heard):
    ts = await pg.say("U0SAM", GENERAL, "hello")
    await pg.edit(GENERAL, ts, "@Moot hello")
    assert kinds(heard) == ["message", "message_changed", "app_mention"]
    assert (heard[2]["event"]["ts"], heard[2]["event"]["edited"]["user"]) == (ts, "U0SAM")


async def test_a_mention_that_invites_the_bot_comes_without_its_message(pg, app, client, heard):
    await pg.say("U0SAM", "C0LAUNCH", "@Moot unheard")
    ts = await pg.say("U0KIM", "C0LAUNCH", "@Moot hello", invites=True)
    assert [(body["event"]["type"], body["event"]["ts"]) for body in heard] == [("app_mention", ts)]
    assert (await client.conversations_info(channel="C0LAUNCH"))["channel"]["is_member"]
    assert pg.ephemerals("U0KIM") == []


async def test_a_system_notice_looks_like_a_message_from_a_person(pg, app, heard):
    await pg.system_notice(pg.slack.workspace.dm("U0SAM").id, "You were removed from #launch.")
    assert heard[0]["event"]["user"] == "USLACK"
    assert not {"subtype", "bot_id"} & heard[0]["event"].keys()


async def test_the_bot_hears_itself_but_not_a_channel_that_it_is_not_in(pg, app, client, heard):
    await pg.say("U0SAM", "C0LAUNCH", "unheard")
    await client.chat_postMessage(channel=GENERAL, text="echo")
    await pg.until(lambda: heard)
    assert [body["event"]["text"] for body in heard] == ["echo"]


async def test_deleting_a_root_with_replies_leaves_a_tombstone(pg, app, heard):
    root = await pg.say("U0ALEX", GENERAL, "root")
    await pg.say("U0SAM", GENERAL, "reply", root, broadcast=True)
    await pg.delete(GENERAL, root)
    assert kinds(heard) == ["message", "thread_broadcast", "message_changed", "message_changed"]
    assert heard[2]["event"]["message"]["reply_count"] == 1
    assert heard[3]["event"]["message"]["subtype"] == "tombstone"


async def test_an_unacknowledged_event_is_sent_again(pg, app, heard):
    attempts = []

    @app.middleware
    async def fail_once(request, next_):
        attempts.append(request.headers.get("x-slack-retry-num"))
        return BoltResponse(status=500) if len(attempts) == 1 else await next_()

    pg.slack.delivery.ack_seconds = 0.2
    await pg.say("U0SAM", GENERAL, "hello")
    await pg.until(lambda: heard)
    assert attempts[1] == ["1"]


async def test_an_event_can_be_repeated(pg, app, heard):
    await pg.say("U0SAM", GENERAL, "hello")
    await pg.redeliver()
    await pg.redeliver(new_id=True)
    first, again, renamed = (body["event_id"] for body in heard)
    assert first == again != renamed


async def test_what_is_said_during_an_outage_is_never_delivered(pg, app, heard):
    await pg.disconnect(refuse=True)
    await pg.say("U0SAM", GENERAL, "lost")
    pg.accept_connections()
    await pg.connected()
    await pg.say("U0SAM", GENERAL, "heard")
    assert [body["event"]["text"] for body in heard] == ["heard"]


async def test_deliveries_over_http_are_signed(pg, bolt, heard):
    @bolt.command("/debate")
    async def debate(ack, command):
        await ack(f"Got {command['text']}")

    async with TestServer(bolt.web_app()) as server:
        pg.request_url = str(server.make_url("/slack/events"))
        await pg.say("U0SAM", GENERAL, "héllo")
        await pg.command("U0SAM", GENERAL, "/debate ask @Kim")
    assert heard[0]["event"]["text"] == "héllo"
    assert pg.ephemerals("U0SAM")[0]["text"] == "Got ask <@U0KIM|kim>"


async def test_a_wait_that_fails_shows_the_workspace(pg):
    await pg.say("U0SAM", GENERAL, "all there is")
    with pytest.raises(AssertionError, match="Sam: all there is"):
        await pg.until(lambda: False, seconds=0)
