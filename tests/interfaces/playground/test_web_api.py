import asyncio

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from handlers.playground.api.arguments import ARGUMENTS
from handlers.playground.api.methods import METHODS
from handlers.playground.manifest import Manifest
from handlers.playground.text import visible

GENERAL = "C0GENERAL"


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response["error"]


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def button(label, **options):
    return {"type": "button", "text": {"type": "plain_text", "text": label}, **options}


async def test_each_method_wants_its_own_token(pg, client):
    me = await client.auth_test()
    assert (me["user_id"], me["bot_id"]) == (pg.bot_user_id, pg.bot_id)
    assert "chat:write" in me.headers["x-oauth-scopes"].split(",")
    assert await refusal(client.auth_test(token="xoxb-wrong")) == "invalid_auth"
    assert await refusal(client.apps_connections_open(app_token=pg.bot_token)) == "not_allowed_token_type"
    assert await refusal(client.api_call("chat.shout")) == "unknown_method"
    anonymous = AsyncWebClient(base_url=pg.api_url)
    assert await refusal(anonymous.auth_test()) == "not_authed"
    assert (await anonymous.blocks_validate(blocks=[section("fine")]))["ok"]


@pytest.mark.parametrize("place", ["data", "json", "params"])
async def test_a_socket_is_opened_only_with_the_app_token_in_the_header(pg, place):
    async def answer(bearer, **request):
        headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
        async with aiohttp.request("POST", url, headers=headers, **request) as response:
            return await response.json()

    url = f"{pg.api_url}apps.connections.open"
    assert (await answer(pg.app_token))["ok"]
    for bearer in (None, pg.bot_token, pg.app_token):
        assert (await answer(bearer, **{place: {"token": pg.app_token}}))["error"] == "invalid_auth"


async def test_history_counts_the_replies_that_it_leaves_out(pg, client):
    root = await pg.say("U0ALEX", GENERAL, "root")
    stamps = [await pg.say("U0SAM", GENERAL, str(number), root) for number in range(2)]
    [found] = (await client.conversations_history(channel=GENERAL))["messages"]
    assert (found["thread_ts"], found["reply_count"], found["latest_reply"]) == (root, 2, stamps[-1])


@pytest.mark.parametrize("manifest", [Manifest(scopes=("chat:write",))])
async def test_a_missing_scope_refuses_a_method_but_only_ignores_a_persona(pg, client):
    assert await refusal(client.users_info(user="U0SAM")) == "missing_scope"
    assert await refusal(client.conversations_history(channel=GENERAL)) == "missing_scope"
    posted = await client.chat_postMessage(channel=GENERAL, text="Hm", username="Skeptic")
    assert "username" not in posted["message"]


async def test_the_bot_posts_only_where_it_is_a_member(pg, client):
    pg.add_dm("D0PEOPLE", ["U0ALEX", "U0SAM"])
    assert await refusal(client.chat_postMessage(channel="D0PEOPLE", text="Hi")) == "channel_not_found"
    assert await refusal(client.chat_postMessage(channel="C0LAUNCH", text="Hi")) == "not_in_channel"
    await client.conversations_join(channel="C0LAUNCH")
    await client.chat_postMessage(channel="C0LAUNCH", text="Hi")
    pg.archive("C0LAUNCH")
    assert await refusal(client.chat_postMessage(channel="C0LAUNCH", text="Hi")) == "is_archived"
    whisper = client.chat_postEphemeral(channel="C0LEADS", user="U0SAM", text="Hi")
    assert await refusal(whisper) == "user_not_in_channel"
    await client.chat_postMessage(channel="U0SAM", text="Psst")
    assert [visible(message) for message in pg.dms("U0SAM")] == ["Psst"]


async def test_an_edit_drops_the_persona_and_the_blocks_but_keeps_the_metadata(pg, client):
    label = {"event_type": "turn", "event_payload": {"id": 1}}
    posted = await client.chat_postMessage(
        channel=GENERAL, text="a", blocks=[section("b")], username="Skeptic", metadata=label
    )
    assert "user" not in posted["message"]
    await client.chat_update(channel=GENERAL, ts=posted["ts"], text="c")
    [message] = pg.messages(GENERAL)
    assert not {"username", "blocks"} & message.keys()
    assert message["metadata"] == label
    assert (
        await refusal(client.chat_update(channel=GENERAL, ts=posted["ts"], text="x" * 4001)) == "msg_too_long"
    )


@pytest.mark.parametrize(
    "blocks",
    [
        [section("")],
        [section("x" * 3001)],
        [section("x")] * 51,
        [section("x", emoji=True)],
        [{"type": "carousel"}],
        [{"type": "context", "elements": []}],
        [{"type": "actions", "elements": [button("x" * 76)]}],
        [{"type": "actions", "elements": [button("a", action_id="same"), button("b", action_id="same")]}],
        [{"type": "markdown", "text": "x" * 7000}] * 2,
        [{"type": "markdown", "text": "# Heading\nProse\n" * 26}],
    ],
)
async def test_blocks_that_slack_refuses(client, blocks):
    assert (
        await refusal(client.chat_postMessage(channel=GENERAL, text="x", blocks=blocks)) == "invalid_blocks"
    )


async def test_a_channel_takes_a_burst_and_then_one_post_a_second(client, now):
    for _ in range(4):
        await client.chat_postMessage(channel=GENERAL, text="x")
    with pytest.raises(SlackApiError) as caught:
        await client.chat_postMessage(channel=GENERAL, text="x")
    assert (caught.value.response.status_code, caught.value.response.headers["Retry-After"]) == (429, "1")
    await client.chat_postMessage(channel="C0LEADS", text="x")
    now.seconds += 1
    await client.chat_postMessage(channel=GENERAL, text="x")


async def test_every_page_of_replies_starts_with_the_root(pg, client):
    root = await pg.say("U0ALEX", GENERAL, "root")
    stamps = [await pg.say("U0SAM", GENERAL, str(number), root) for number in range(4)]
    pg.page_size = 2
    pages = await client.conversations_replies(channel=GENERAL, ts=root, oldest=stamps[0])
    texts = [[message["text"] for message in page["messages"]] async for page in pages]
    assert texts == [["root", "1", "2"], ["root", "3"]]


async def test_metadata_needs_a_plain_type_and_is_read_back_only_on_request(pg, client):
    for kind in ("moot.turn", "moot_turn"):
        label = {"event_type": kind, "event_payload": {"id": "1"}}
        await client.chat_postMessage(channel=GENERAL, text="x", metadata=label)
    plain, dotted = (await client.conversations_history(channel=GENERAL))["messages"]
    assert plain["metadata"] == {"event_type": "moot_turn"}
    assert "metadata" not in dotted
    full = await client.conversations_history(channel=GENERAL, include_all_metadata=True)
    assert full["messages"][0]["metadata"] == label


async def test_a_reply_to_a_vanished_root_lands_in_the_channel(pg, client):
    root = await pg.say("U0ALEX", GENERAL, "root")
    await pg.delete(GENERAL, root)
    assert await refusal(client.chat_getPermalink(channel=GENERAL, message_ts=root)) == "message_not_found"
    await client.chat_postMessage(channel=GENERAL, thread_ts=root, text="stray")
    assert [message["text"] for message in pg.messages(GENERAL)] == ["stray"]


async def test_only_live_mentions_count_as_pings(pg, client):
    inert = [section("@everyone &lt;!channel&gt;", verbatim=True)]
    await client.chat_postMessage(channel=GENERAL, text="@here", blocks=inert)
    assert pg.pings == []
    live = [section("@here"), {"type": "markdown", "text": "<!subteam^S0TEAM> @channel"}]
    await client.chat_postMessage(channel=GENERAL, text="<@U0SAM>", blocks=live)
    assert [ping.target for ping in pg.pings] == ["U0SAM", "here", "S0TEAM", "channel"]


async def test_a_dropped_connection_may_or_may_not_have_posted(pg, client):
    for how in ("drop_before", "drop_after"):
        pg.fail("chat.postMessage", how)
        with pytest.raises(aiohttp.ClientError):
            await client.chat_postMessage(channel=GENERAL, text=how)
    assert [message["text"] for message in pg.messages(GENERAL)] == ["drop_after"]
    pg.fail("auth.test", "token_revoked")
    assert await refusal(client.auth_test()) == "token_revoked"
    assert pg.calls[-1].error == "token_revoked"


async def test_a_hung_call_posts_nothing_and_ends_with_the_playground(pg, client):
    pg.fail("chat.postMessage", "hang")
    call = asyncio.create_task(client.chat_postMessage(channel=GENERAL, text="x"))
    await pg.until(lambda: pg.calls)
    await pg.stop()
    with pytest.raises(aiohttp.ClientError):
        await call
    assert pg.messages(GENERAL) == []


@pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")
async def test_a_status_lasts_until_the_bot_replies(pg, client):
    root = await pg.say("U0ALEX", GENERAL, "root")
    await client.assistant_threads_setStatus(
        channel_id=GENERAL, thread_ts=root, status="is thinking…", username="Skeptic"
    )
    assert pg.status(GENERAL, root) == "Skeptic is thinking…"
    await client.chat_postMessage(channel=GENERAL, thread_ts=root, text="No.")
    assert pg.status(GENERAL, root) is None


async def test_the_directory(pg, client):
    pg.add_user("U0OUT", "Olu", team_id="T0OTHER")
    assert (await client.users_info(user="U0OUT"))["user"]["is_stranger"]
    assert (await client.users_info(user="U0ALEX"))["user"]["tz"] == "Europe/Berlin"
    assert (await client.usergroups_users_list(usergroup="S0TEAM"))["users"] == ["U0ALEX", "U0SAM", "U0KIM"]
    sams = await client.users_conversations(user="U0SAM", types="public_channel,private_channel")
    assert [channel["name"] for channel in sams["channels"]] == ["general", "launch"]


async def test_a_file_is_downloaded_with_the_bot_token(pg, client):
    await pg.say("U0ALEX", GENERAL, "", files={"notes.txt": b"p99 is 42 ms"})
    [shared] = pg.messages(GENERAL)[0]["files"]
    url = (await client.files_info(file=shared["id"]))["file"]["url_private"]
    async with aiohttp.ClientSession() as session:
        assert "Sign in" in await (await session.get(url)).text()
        download = await session.get(url, headers={"Authorization": f"Bearer {pg.bot_token}"})
        assert await download.read() == b"p99 is 42 ms"


async def test_arguments_are_those_that_slack_documents(client):
    assert ARGUMENTS.keys() == METHODS.keys()
    assert await refusal(client.conversations_history(channel=GENERAL, ts="1.2")) == "invalid_arguments"
    assert await refusal(client.api_call("views.publish", json={"user_id": "U0SAM"})) == "invalid_arguments"
    assert await refusal(client.conversations_history(channel=GENERAL, oldest="May")) == "invalid_ts_oldest"
    assert await refusal(client.conversations_list(limit=1000)) == "invalid_limit"


async def test_answers_have_no_more_than_slacks_do(pg, client):
    assert (await client.conversations_open(users="U0SAM"))["channel"].keys() == {"id"}
    assert "is_member" not in (await client.users_conversations())["channels"][0]
    assert "num_members" not in (await client.conversations_info(channel=GENERAL))["channel"]
    assert (await client.conversations_history(channel=GENERAL)).data.keys() == {"ok", "messages", "has_more"}
    assert "has_more" not in (await client.users_list(limit=1)).data


async def test_each_method_has_its_own_word_for_a_refusal(pg, client):
    where = {"channel": GENERAL, "ts": (await client.chat_postMessage(channel=GENERAL, text="x"))["ts"]}
    long = {"text": "x", "blocks": [section("x" * 2900) for _ in range(4)]}
    assert await refusal(client.chat_postMessage(channel=GENERAL, **long)) == "msg_blocks_too_long"
    assert await refusal(client.chat_update(**where, **long)) == "msg_too_long"
    assert await refusal(client.chat_postEphemeral(channel=GENERAL, user="U0SAM", **long)) == "msg_too_long"
    wide = {"type": "home", "blocks": [section("加" * 2900) for _ in range(30)]}
    assert await refusal(client.views_publish(user_id="U0SAM", view=wide)) == "view_too_large"
    pg.slack.workspace.users["U0SAM"].deactivated = True
    assert await refusal(client.conversations_open(users="U0SAM")) == "user_disabled"
    pg.archive(GENERAL)
    assert await refusal(client.chat_update(**where, text="y")) == "is_inactive"
    assert await refusal(client.chat_delete(**where)) == "cant_delete_message"


async def test_blocks_count_towards_the_length_with_their_markup(client):
    rows = [{"type": "actions", "elements": [button("Go", value="x" * 1900)]} for _ in range(7)]
    posting = client.chat_postMessage(channel=GENERAL, text="x", blocks=rows)
    assert await refusal(posting) == "msg_blocks_too_long"


async def test_validation_takes_one_thing_and_points_at_its_fault(client):
    both = client.blocks_validate(blocks=[section("x")], message={"text": "x"})
    assert await refusal(both) == "invalid_arguments"
    with pytest.raises(SlackApiError) as caught:
        await client.blocks_validate(message={"blocks": [section("")]})
    [fault] = caught.value.response["errors"]
    assert (caught.value.response["error"], fault["pointer"]) == ("invalid_message", "/blocks/0/text/text")


async def test_a_private_message_shows_in_a_thread_only_once_that_has_replies(pg, client):
    root = await pg.say("U0ALEX", GENERAL, "root")
    await client.chat_postEphemeral(channel=GENERAL, user="U0SAM", thread_ts=root, text="unseen")
    await pg.say("U0ALEX", GENERAL, "reply", root)
    await client.chat_postEphemeral(channel=GENERAL, user="U0SAM", thread_ts=root, text="seen")
    assert [message["text"] for message in pg.ephemerals("U0SAM")] == ["seen"]
