"""What Moot puts on the wire is what Slack's SDK does."""

from typing import NamedTuple
from urllib.parse import parse_qsl

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.api import SlackApi
from bot.slack.pacing import PER_MINUTE
from bot.slack.render.blocks import section
from handlers.slack.socket import socket_url
from tests.support.clock import SkippingClock

BOT, APP = "xoxb-bot", "xapp-app"
CHANNEL, TS = {"channel": "C1"}, "1700000000.000100"
MESSAGE = {"text": "Größe & more", "blocks": [section("*a* &lt; b")]}
LABEL = {"event_type": "moot_post", "event_payload": {"post": "1"}}
VIEW = {"type": "home", "blocks": MESSAGE["blocks"]}
ARGUMENTS = {
    "apps.connections.open": {"app_token": APP},
    "auth.test": {},
    "blocks.validate": {"view": VIEW},
    "canvases.getContent": {"canvas_id": "F1"},
    "chat.delete": {**CHANNEL, "ts": TS},
    "chat.getPermalink": {**CHANNEL, "message_ts": TS},
    "chat.postEphemeral": {**CHANNEL, **MESSAGE, "user": "U1", "thread_ts": None},
    "chat.postMessage": {
        **CHANNEL,
        **MESSAGE,
        "metadata": LABEL,
        "unfurl_links": False,
        "username": "Critic",
    },
    "chat.update": {**CHANNEL, **MESSAGE, "ts": TS, "metadata": LABEL, "parse": "none"},
    "conversations.history": {**CHANNEL, "oldest": TS, "inclusive": True, "cursor": None},
    "conversations.info": CHANNEL,
    "conversations.join": CHANNEL,
    "conversations.list": {"types": "public_channel,private_channel", "exclude_archived": True},
    "conversations.members": {**CHANNEL, "limit": 999, "cursor": "YQ=="},
    "conversations.open": {"users": "U1"},
    "conversations.replies": {**CHANNEL, "ts": TS, "include_all_metadata": True},
    "files.completeUploadExternal": {"files": [{"id": "F1"}], "channel_id": "C1", "thread_ts": "1.0"},
    "files.delete": {"file": "F1"},
    "files.getUploadURLExternal": {"filename": "brief.md", "length": 9},
    "files.info": {"file": "F1"},
    "usergroups.list": {"include_users": True},
    "users.conversations": {"user": "U1", "types": "im"},
    "users.info": {"user": "U1"},
    "users.list": {"limit": 999},
    "views.open": {"trigger_id": "1.2", "view": VIEW},
    "views.publish": {"user_id": "U1", "view": VIEW},
}


class Request(NamedTuple):
    verb: str
    path: str
    query: dict
    headers: dict
    body: str


@pytest.fixture
def wire():
    return []


@pytest.fixture
async def url(wire):
    async def keep(http):
        headers = {name: http.headers.get(name) for name in ("Authorization", "Content-Type")}
        wire.append(Request(http.method, http.path, dict(http.query), headers, await http.text()))
        return web.json_response({"ok": True, "url": "wss://slack.invalid"})

    app = web.Application()
    app.router.add_route("*", "/api/{method}", keep)
    async with TestServer(app) as server:
        yield str(server.make_url("/api/"))


@pytest.fixture
async def api(url):
    api = SlackApi(BOT, url, SkippingClock())
    yield api
    await api.close()


@pytest.mark.parametrize("method", PER_MINUTE)
async def test_each_request_is_the_sdks(api, url, wire, method):
    await api.call(method, **ARGUMENTS[method])
    await getattr(AsyncWebClient(BOT, url), method.replace(".", "_"))(**ARGUMENTS[method])
    ours, theirs = wire
    if method == "blocks.validate":
        # The same arguments go as a form, since a view is too long for a URL.
        assert (dict(parse_qsl(ours.body)), ours.query) == (theirs.query, {})
        assert (ours.verb, ours.path) == (theirs.verb, theirs.path)
    else:
        assert ours == theirs


async def test_a_socket_is_asked_for_with_the_app_token_in_the_header_and_nowhere_else(api, wire):
    await socket_url(api, APP)
    [sent] = wire
    assert (sent.headers["Authorization"], sent.query, sent.body) == (f"Bearer {APP}", {}, "")
