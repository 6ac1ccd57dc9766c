"""Builds a server: the runtime, Slack, standups, loops and the web app. Nothing else wires them together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from aiohttp import web
from slack_bolt.async_app import AsyncApp

from bot.clock import Clock
from bot.config.config import Config
from bot.config.settings import Settings
from bot.engine.runtime import Runtime
from bot.errors import Refusal, Unreachable
from bot.intents import door
from bot.loops import runner
from bot.models.call import Progress
from bot.models.local.source import source_of
from bot.models.provider import DEFAULT
from bot.server import briefings
from bot.server.server import Server
from bot.slack.api import SlackApi
from bot.slack.errors import Refused, Unclear, explain
from bot.slack.workspace import Workspace
from bot.standups import firing
from bot.watch import jobs as watch
from handlers.playground.manifest import Manifest
from handlers.slack.app import build_app
from handlers.slack.manifest import COMMANDS, EVENTS, SCOPES, SHORTCUTS, optional_scope_notice, scope_problem
from handlers.slack.socket import listen
from handlers.web.app import listening, web_app
from handlers.web.local import listen_locally, socket_path
from handlers.web.token import Token, load_token

if TYPE_CHECKING:
    from handlers.playground.server import Playground

logger = logging.getLogger(__name__)

IDENTIFY_ATTEMPTS = 4
MANIFEST = Manifest(SCOPES, EVENTS, tuple(COMMANDS), SHORTCUTS, COMMANDS)
"""Moot's Slack app, as the playground installs it."""


@dataclass(frozen=True)
class App:
    """A running server, with its address and its API token."""

    server: Server
    url: str
    work: asyncio.Task[None]
    """Ends only by failing."""
    token: Token

    def sign_in_link(self) -> str:
        """Return a link that signs its holder in to the dashboard."""
        # An address that stands for every interface cannot be opened.
        url = self.url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        return self.token.link(url, self.server.runtime.clock.now())


@asynccontextmanager
async def running(
    settings: Settings,
    config: Config,
    clock: Clock | None = None,
    loading: Callable[[], AbstractContextManager[Progress | None]] = nullcontext,
) -> AsyncIterator[App]:
    """Start a server, and stop it on exit. `loading` shows the progress of fetching the built-in model."""
    assert settings.slack_bot_token
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(Runtime.open(settings.database_url, config, clock))
        workspace = Workspace(settings.slack_bot_token, settings.slack_api_url, runtime.clock, config)
        stack.push_async_callback(workspace.close)
        stack.push_async_callback(runtime.halt)
        await identify(workspace.api, runtime.clock)
        if problem := scope_problem(scopes := workspace.api.me.scopes) or optional_scope_notice(scopes):
            logger.warning("%s", problem)
        with loading() as progress:
            await runtime.models.prepare(config.models, progress)
        server = Server(runtime, workspace)
        stack.push_async_callback(server.intake.inbox.close)
        briefings.register(server)
        firing.register(server)
        door.register(server)
        watch.register(server)
        await runner.register(server, settings.variables)
        over_http = not settings.slack_app_token
        bolt = build_app(server, settings.slack_signing_secret if over_http else None)
        token = await asyncio.to_thread(load_token, settings.api_token, runtime.log.db.path)
        if token.file and runtime.log.db.backend.engine.name != "sqlite" and await server.connection.others():
            logger.warning(
                "Set one MOOT_API_TOKEN for all servers, or each machine accepts only its own token."
            )
        site = listening(web_app(server, bolt if over_http else None, token), settings.host, settings.port)
        url, served = await stack.enter_async_context(site)
        work = asyncio.create_task(_work(server, bolt, served, settings.slack_app_token))
        try:
            yield App(server, url, work, token)
        finally:
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work


def connected_to(playground: "Playground", settings: Settings, folder: str) -> Settings:
    """Return the settings with the playground as Slack, a database in `folder` and any free port."""
    return replace(
        settings,
        slack_bot_token=playground.bot_token,
        slack_app_token=playground.app_token,
        slack_api_url=playground.api_url,
        database_url=f"sqlite:///{folder}/moot.db",
        host="127.0.0.1",
        port=0,
    )


def model_problem(config: Config) -> str | None:
    """Return the reason why the judge could never be asked, and so no debate could end."""
    judge = config.personas["judge"]
    provider = config.providers[judge.provider or DEFAULT]
    is_built_in = source_of(judge.model or provider.model or "", bare_paths=provider.is_openai)
    return None if is_built_in else provider.problem()


async def identify(api: SlackApi, clock: Clock, attempts: int = IDENTIFY_ATTEMPTS) -> None:
    """Ask Slack whose bot token this is, or raise Refusal with the fix."""
    for attempt in range(1, attempts + 1):
        try:
            await api.identify()
            return
        except Refused as refused:
            raise Refusal(explain(refused)) from None
        except Unclear as error:
            if attempt == attempts:
                raise Unreachable(
                    f"{error}. Check the network, any proxy, and SLACK_API_URL if it is set."
                ) from None
            await clock.sleep(attempt)


async def _work(server: Server, bolt: AsyncApp, served: web.AppRunner, app_token: str | None) -> None:
    server.add_leader_task(partial(listen_locally, served, socket_path(server.runtime.log.db.path)))
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(server.run())
            if app_token:
                tasks.create_task(listen(bolt, server, app_token))
            else:
                server.connection.connected()
    except* Refusal as refusals:
        refusal = refusals.exceptions[0]
    else:
        return
    # Before Python 3.11.4, what is raised inside `except*` is put in a group again.
    raise refusal
