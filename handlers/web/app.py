"""The web server: the API, the dashboard, metrics, a health check, and Slack's endpoint in HTTP mode."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp

from bot.errors import Refusal
from bot.runs import listing
from bot.server.server import Server
from handlers.web import access, problems, site
from handlers.web.api import decisions as decisions_api
from handlers.web.api import discussions as discussions_api
from handlers.web.api import loops as loops_api
from handlers.web.api import standups as standups_api
from handlers.web.api.operation import openapi
from handlers.web.inputs import MAX_BODY
from handlers.web.metrics import Metrics
from handlers.web.pages import active, decisions, live, loops, new, overview, run, runs, signin, standups
from handlers.web.pages.page import NAVIGATION
from handlers.web.token import Token
from storage.errors import StorageError

HEALTH_SECONDS = 4

OPERATIONS = (
    *discussions_api.OPERATIONS,
    *decisions_api.OPERATIONS,
    *standups_api.OPERATIONS,
    *loops_api.OPERATIONS,
)

# Pages with a label appear in the navigation, in this order.
PAGES = (
    *overview.PAGES,
    *new.PAGES,
    *active.PAGES,
    *runs.PAGES,
    *run.PAGES,
    *decisions.PAGES,
    *standups.PAGES,
    *loops.PAGES,
    *live.PAGES,
    *signin.PAGES,
)


def web_app(server: Server, bolt: AsyncApp | None, token: Token) -> web.Application:
    """Build the aiohttp application. `bolt` is given only when it checks signatures."""

    async def health(_: web.Request) -> web.Response:
        runtime = server.runtime
        about = {"slack": "connected" if runtime.connected else "connecting", "leads": runtime.leads}
        try:
            async with asyncio.timeout(HEALTH_SECONDS):
                await runtime.log.read(listing.ping)
                # It changes nothing, but waits as any write would for one that hangs.
                await runtime.log.write(listing.ping)
        except (StorageError, TimeoutError):
            return web.json_response({"status": "database unavailable", **about}, status=503)
        return web.json_response({"status": "ok", **about})

    async def slack_events(request: web.Request) -> web.Response:
        assert bolt
        try:
            return await to_aiohttp_response(await bolt.async_dispatch(await to_bolt_request(request)))
        except ValueError:
            raise web.HTTPBadRequest(text="This is not a request from Slack.") from None

    async def description(_: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(openapi, OPERATIONS))

    app = web.Application(client_max_size=MAX_BODY, middlewares=[problems.answer_errors, access.guard])
    app[site.SERVER], app[site.TOKEN], app[site.WAITING] = server, token, set()
    app[NAVIGATION] = [page for page in PAGES if page.label]
    metrics = Metrics(server.runtime)
    app.on_startup.append(metrics.begin)
    app.on_response_prepare.append(access.add_headers)
    app.on_shutdown.append(site.cancel_waits)
    app.router.add_get("/healthz", health)
    app.router.add_get("/metrics", metrics.scrape)
    app.router.add_get("/api/openapi.json", description)
    app.router.add_static("/static", Path(__file__).parent / "static")
    for operation in OPERATIONS:
        app.router.add_route(operation.method, operation.path, operation.handler)
    for page in PAGES:
        app.router.add_route(page.method, page.path, page.handler)
    if bolt:
        app.router.add_post("/slack/events", slack_events)
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[tuple[str, web.AppRunner]]:
    """Serve `app` on a port, and yield its URL and its runner."""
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
        yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}", runner
    finally:
        await runner.cleanup()
