"""The web server: a health check, and Slack's endpoint in HTTP mode."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp

from bot.discussion.errors import Refusal
from bot.runtime.server import Server
from storage import runs
from storage.errors import StorageError

MAX_BODY = 1_000_000


def web_app(server: Server, bolt: AsyncApp | None) -> web.Application:
    """`bolt` is given only when it checks signatures."""

    async def health(_: web.Request) -> web.Response:
        runtime = server.runtime
        slack = "connected" if runtime.connected else "connecting" if runtime.locate else "standby"
        try:
            await runtime.log.db.read(runs.next_wake)
        except StorageError:
            return web.json_response({"status": "database unavailable", "slack": slack}, status=503)
        return web.json_response({"status": "ok", "slack": slack})

    async def slack_events(request: web.Request) -> web.Response:
        assert bolt
        try:
            return await to_aiohttp_response(await bolt.async_dispatch(await to_bolt_request(request)))
        except ValueError:
            raise web.HTTPBadRequest(text="This is not a request from Slack.") from None

    app = web.Application(client_max_size=MAX_BODY)
    app.router.add_get("/healthz", health)
    if bolt:
        app.router.add_post("/slack/events", slack_events)
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Gives the address."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise Refusal(
                f"Moot cannot listen on {host}:{port}: {error.strerror or error}. "
                "Stop what is using that port, or set MOOT_PORT or MOOT_HOST to another."
            ) from None
        yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
