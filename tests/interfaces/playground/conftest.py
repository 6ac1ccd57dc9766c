import pytest
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from handlers.playground.manifest import Manifest
from handlers.playground.server import Playground

MANIFEST = Manifest(
    scopes=(
        *("commands", "chat:write", "chat:write.customize", "channels:history", "groups:history"),
        *("channels:read", "groups:read", "channels:join", "im:write", "users:read", "usergroups:read"),
        *("files:read", "reactions:write", "app_mentions:read", "im:history"),
    ),
    events=("message.channels", "message.groups", "message.im", "app_mention", "app_home_opened"),
    commands=("/debate",),
    shortcuts={"debate_this": "Debate this"},
)


class StillClock:
    seconds = 1_800_000_000.0

    def __call__(self):
        return self.seconds


@pytest.fixture
def now():
    return StillClock()


@pytest.fixture
def manifest():
    return MANIFEST


@pytest.fixture
async def pg(manifest, now):
    playground = Playground(manifest, now)
    await playground.start()
    yield playground
    await playground.stop()


@pytest.fixture
def client(pg):
    return AsyncWebClient(pg.bot_token, base_url=pg.api_url, retry_handlers=[])


@pytest.fixture
def heard():
    """The body of every event that reached the app, its own echoes too."""
    return []


@pytest.fixture
def bolt(pg, client, heard):
    app = AsyncApp(
        client=client,
        signing_secret=pg.signing_secret,
        process_before_response=True,
        ignoring_self_events_enabled=False,
    )

    async def hear(body):
        heard.append(body)

    app.event("message")(hear)
    app.event("app_mention")(hear)
    return app


@pytest.fixture
async def app(pg, bolt):
    handler = AsyncSocketModeHandler(bolt, pg.app_token)
    await handler.connect_async()
    await pg.connected()
    yield bolt
    await handler.close_async()
