"""`moot demo`: a server connected to the playground, and its debates printed as they happen."""

import asyncio
import os
import sys
import webbrowser
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

from bot.config.config import Config
from bot.config.file import load_config
from bot.config.settings import Settings, load_settings
from bot.debates.briefs import show_brief
from bot.discussion.request import build_spec
from bot.errors import Refusal
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS
from bot.models.provider import DEFAULT
from bot.server.server import Server
from bot.text.flags import split_flags
from handlers.app import MANIFEST, App, connected_to, model_problem, running
from handlers.cli import shell
from handlers.cli.terminal import Terminal, exit_code, loading
from handlers.playground.server import Playground
from handlers.playground.text import visible
from handlers.service.local import as_debate

ASKER, CHANNEL = "U0ALEX", "C0GENERAL"
LAST_POST_SECONDS = 15

QUESTION = "Should we book the Lisbon offer for our offsite?"
OFFER = b"Item,Euros\nFlights,4200\nHotel,3900\nMeals,1500\nMeeting room,800\n"
REPLIES = (
    (
        ASKER,
        "We book only if it costs at most 9,000 euros in all, and the hotel has wheelchair access.",
        None,
    ),
    ("U0SAM", "Here is the agency's final offer.", {"offer.csv": OFFER}),
    ("U0KIM", "I called the hotel, and it has wheelchair access everywhere.", None),
)
"""What the team has said and shared by the time that the demo's own question is put to the panel."""


async def run_demo(topic: str | None, port: int, once: bool) -> int:
    """Start the playground and a server, debate `topic`, and print every debate until stopped."""
    settings, config = _settings()
    if topic is not None:
        question, flags = split_flags(topic, FLAGS)
        # Only the playground knows who `@Sam` is.
        unnamed = {flag: value for flag, value in flags.items() if flag not in ("ask", "decider")}
        build_spec(question, unnamed, config.personas)
    terminal, playground = Terminal(), Playground(MANIFEST)
    if config.providers[DEFAULT].model == "local":
        terminal.line(
            ("The built-in model is small and slow: expect a few minutes, and plain arguments.", "dim")
        )
    async with AsyncExitStack() as stack:
        try:
            await playground.start(port)
        except OSError as error:
            raise Refusal(f"Port {port} cannot be used: {error.strerror}. Give `--port` another.") from None
        stack.push_async_callback(playground.stop)
        # The playground forgets its threads when it stops, so their runs are not kept either.
        folder = stack.enter_context(TemporaryDirectory(prefix="moot-demo-"))
        settings = connected_to(playground, settings, folder)
        app = await stack.enter_async_context(running(settings, config, loading=loading))
        runtime = app.server.runtime
        begun: asyncio.Queue[str] = asyncio.Queue()
        runtime.log.listen(partial(_queue_new_runs, begun, set()))
        await playground.connected()
        await _start_debate(playground, topic)
        terminal.line(
            ("Open ", "bold"), (playground.url, "bold underline"), (" and join the thread.", "bold")
        )
        _show_dashboard(app)
        if not once:
            await _open_browser(playground.url)
        while True:
            states = runtime.follow(await begun.get())
            with terminal.live() as show:
                async for state in states:
                    show(debate := as_debate(state))
            if brief := debate.json["brief"]:
                terminal.markdown(brief["text"])
                await runtime.log.write(partial(_show_brief, debate.json["id"]))
            code = exit_code(debate.json, None)
            if once or (state.failed_before_posting and not playground.messages(CHANNEL)):
                await _wait_for_posts(app.server)
                return code
            terminal.line((f"\nStill running at {playground.url}. Ctrl-C stops it.", "dim"))
            _show_dashboard(app)


async def _start_debate(playground: Playground, topic: str | None) -> None:
    if topic is None:
        root = await playground.say(ASKER, CHANNEL, QUESTION)
        for user, text, files in (*REPLIES, (ASKER, "@Moot debate --options book,decline", None)):
            await playground.say(user, CHANNEL, text, thread_ts=root, files=files)
    elif (ack := await playground.command(ASKER, CHANNEL, f"/debate {topic}")).body:
        raise Refusal(visible(ack.body))


def _settings() -> tuple[Settings, Config]:
    """Load the settings, without those that hold only in a real workspace."""
    settings = load_settings()
    config = load_config(settings)
    provider = config.providers[DEFAULT]
    if not (provider.model or provider.key or provider.base_url) and model_problem(config):
        config = replace(config, providers={**config.providers, DEFAULT: replace(provider, model="local")})
    if problem := model_problem(config):
        raise Refusal(problem)
    defaults = {flag: value for flag, value in config.defaults.items() if flag not in ("decider", "wait")}
    if config.providers[DEFAULT].model == "local":
        # On a busy or old machine, the built-in model takes longer than the usual limit.
        defaults = {"round-timeout": "10m", **defaults}
    return settings, replace(config, allowed_channels=(), channels={}, defaults=defaults)


def _show_brief(run_id: str, tx: Transaction) -> None:
    show_brief(tx, tx.load(run_id), ASKER)


def _show_dashboard(app: App) -> None:
    # Printed bare, since a link that is wrapped cannot be clicked.
    print(f"The dashboard: {app.sign_in_link()}\n", flush=True)


def _queue_new_runs(begun: asyncio.Queue[str], seen: set[str], tx: Transaction | None) -> None:
    for state in tx.touched.values() if tx else ():
        if state.listed and state.id not in seen:
            seen.add(state.id)
            begun.put_nowait(state.id)


async def _wait_for_posts(server: Server) -> None:
    for _ in range(LAST_POST_SECONDS * 10):
        if await server.outbox.is_empty():
            return
        await asyncio.sleep(0.1)
    shell.print_error("Some posts had not reached the playground yet.", 0)


async def _open_browser(url: str) -> None:
    # With no desktop, a text browser would take over the terminal.
    has_desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_desktop and sys.stdout.isatty():
        await asyncio.to_thread(webbrowser.open, url)
