"""The playground's payloads have the fields that recorded ones from Slack have, and no others."""

import pytest
from slack_sdk.webhook.async_client import AsyncWebhookClient

from tests.interfaces.playground.test_interactions import ALEX, FORM, GENERAL, STOP

INTERACTION = {
    "type",
    "token",
    "api_app_id",
    "team",
    "user",
    "trigger_id",
    "enterprise",
    "is_enterprise_install",
}
SAID = {"type", "user", "team", "ts", "client_msg_id", "text", "blocks", "channel", "event_ts"}


@pytest.fixture
def received(app):
    bodies = []

    async def keep(ack, body):
        bodies.append(body)
        await ack()

    for listen in (app.command("/debate"), app.action("stop"), app.view("form"), app.shortcut("debate_this")):
        listen(keep)
    return bodies


async def test_events(pg, app, heard):
    root = await pg.say(ALEX, GENERAL, "@Moot see #launch")
    await pg.say(ALEX, GENERAL, "A reply", root)
    message, mention, reply = (body["event"] for body in heard[:3])
    assert heard[0].keys() == {
        *("type", "token", "team_id", "api_app_id", "context_team_id", "context_enterprise_id"),
        *("event", "event_id", "event_time", "event_context", "authorizations", "is_ext_shared_channel"),
    }
    [installation] = heard[0]["authorizations"]
    assert installation.keys() == {"enterprise_id", "team_id", "user_id", "is_bot", "is_enterprise_install"}
    assert (mention.keys(), message.keys()) == (SAID, SAID | {"channel_type"})
    assert reply.keys() == SAID | {"channel_type", "thread_ts", "parent_user_id"}
    assert message["text"] == "<@U0MOOT> see <#C0LAUNCH>"


async def test_a_command(pg, received):
    await pg.command(ALEX, GENERAL, "/debate")
    assert received[0].keys() == {
        *("token", "team_id", "team_domain", "api_app_id", "is_enterprise_install", "channel_id"),
        *("channel_name", "user_id", "user_name", "command", "text", "response_url", "trigger_id"),
    }
    assert all(isinstance(value, str) for value in received[0].values())


async def test_clicks_on_a_reply_and_on_a_private_message(pg, client, received):
    post = {
        "channel": GENERAL,
        "thread_ts": await pg.say(ALEX, GENERAL, "root"),
        "text": "x",
        "blocks": [STOP],
    }
    await pg.click(ALEX, GENERAL, (await client.chat_postMessage(**post))["ts"], "Stop")
    await pg.click(ALEX, GENERAL, (await client.chat_postEphemeral(user=ALEX, **post))["message_ts"], "Stop")
    public, private = received
    assert private.keys() == INTERACTION | {"container", "channel", "state", "response_url", "actions"}
    assert public.keys() == private.keys() | {"message"}
    for click in received:
        assert click["container"].keys() == {"type", "message_ts", "channel_id", "is_ephemeral", "thread_ts"}
        assert click["user"].keys() == {"id", "username", "name", "team_id"}
        assert click["actions"][0].keys() == {"type", "block_id", "action_id", "text", "action_ts"}


async def test_a_submitted_form(pg, client, received):
    await pg.command(ALEX, GENERAL, "/debate")
    await client.views_open(trigger_id=received[0]["trigger_id"], view=FORM)
    await pg.submit(ALEX, {"topic": "Ship?"})
    assert received[1].keys() == INTERACTION | {"view", "response_urls"}
    assert received[1]["view"].keys() == {
        *("id", "root_view_id", "previous_view_id", "external_id", "callback_id", "hash", "private_metadata"),
        *("team_id", "app_id", "app_installed_team_id", "bot_id"),
        *("type", "title", "submit", "close", "clear_on_close", "notify_on_close", "blocks", "state"),
    }


async def test_the_response_url_of_a_shortcut_on_a_reply_answers_in_the_channel(pg, received):
    root = await pg.say(ALEX, GENERAL, "root")
    await pg.shortcut(ALEX, "debate_this", GENERAL, await pg.say(ALEX, GENERAL, "reply", root))
    await AsyncWebhookClient(received[0]["response_url"]).send_dict({"text": "Hi", "thread_ts": root})
    assert "thread_ts" not in pg.ephemerals(ALEX)[0]
