"""`moot setup`: asks for each token, checks it, and keeps it in `.env`."""

import getpass
import os
import shlex
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from dotenv import set_key

from bot.clock import Clock
from bot.config.file import load_config
from bot.config.settings import Settings, is_web_address, load_settings
from bot.errors import Refusal
from bot.slack.api import SlackApi
from bot.slack.errors import SlackError
from bot.text.files import read_text
from handlers.app import identify
from handlers.cli import shell
from handlers.cli.doctor import check_install, check_models, printed_report
from handlers.cli.terminal import Terminal
from handlers.slack.manifest import creation_link, scope_problem
from handlers.slack.socket import socket_url

DOTENV = Path(".env")
Values = dict[str, str]
Check = Callable[[Settings], Awaitable[str]]


async def run_setup(url: str | None) -> int:
    """Walk through the settings. One that is there already and works is not asked for."""
    terminal = Terminal()
    if not load_settings().slack_bot_token:
        terminal.line(("Create the app", "bold"), " at this link, and install it in your workspace:")
        print(f"\n{creation_link(url)}\n", flush=True)
    bot = "Bot User OAuth Token (xoxb-…), under OAuth & Permissions"
    await _settle(terminal, _bot_token, lambda: {"SLACK_BOT_TOKEN": _ask(bot)})
    if url:
        secret = "Signing Secret, under Basic Information"
        await _settle(terminal, _signing_secret, lambda: {"SLACK_SIGNING_SECRET": _ask(secret)})
    else:
        app = "App-Level Token (xapp-…). Under Basic Information, generate one with connections:write"
        await _settle(terminal, _app_token, lambda: {"SLACK_APP_TOKEN": _ask(app)})
    await _settle(terminal, _model, _ask_for_model)
    if DOTENV.is_file():  # noqa: ASYNC240
        DOTENV.chmod(0o600)  # noqa: ASYNC240
    if not await _offer_trial(terminal):
        return 1
    terminal.line("\nMoot is set up. In this folder, run: ", ("moot serve", "bold"))
    terminal.line("Then type in any Slack channel: ", ("/debate Should we ship on Friday?", "bold"))
    return 0


async def _offer_trial(terminal: Terminal) -> bool:
    """Offer what `moot doctor --channel` does in Slack. Return False if it was tried and failed."""
    terminal.line("\nMoot can now test itself in a channel: it joins, posts a short thread and deletes it.")
    try:
        channel = _ask("The channel's name, or nothing to skip", hidden=False).lstrip("#")
    except Refusal:
        channel = ""
    command = (f"moot doctor --channel {shlex.quote(channel or 'CHANNEL')}", "bold")
    if not channel:
        terminal.line("To do it later, run: ", command)
        return True
    settings, report = load_settings(), printed_report()
    await check_install(settings, load_config(settings), report, channel)
    if not report.ok:
        terminal.line("\nThe settings are saved. Put right what failed, then run: ", command)
    return report.ok


async def _settle(terminal: Terminal, check: Check, ask: Callable[[], Values]) -> None:
    """Ask until the check passes, and then save the answer, so that stopping loses nothing."""
    values: Values = {}
    while True:
        try:
            result = await check(settings := _settings_with(values))
        except (Refusal, SlackError) as problem:
            if said := str(problem).removeprefix("In the environment, "):
                terminal.line(("FAIL  ", "bold red"), said)
            values = ask()
        else:
            # As they were read, without the quotes and spaces that came with pasting.
            _save({name: settings.variables.get(name, "") for name in values})
            terminal.line(("ok    ", "green"), result)
            for name in filter(os.environ.get, values):
                terminal.line(f"{name} is set in this shell too, and that wins over .env. Unset it.")
            return


def _settings_with(values: Values) -> Settings:
    """With no file given, an empty value cannot fall back to the one in `.env`."""
    return load_settings({**load_settings().variables, **values}, Path(os.devnull))


def _ask(what: str, *, hidden: bool = True) -> str:
    try:
        with shell.interruptible():
            answer = (getpass.getpass if hidden and sys.stdin.isatty() else input)(f"{what}: ")
    except EOFError:
        raise Refusal("The input ended. What passed is in `.env`; run `moot setup` to go on.") from None
    return answer.strip()


def _ask_for_model() -> Values:
    answer = _ask("A model: an OpenAI key, another server's address, or `local` for the built-in one")
    # An answer replaces all three, so that no key is sent to another server than its own.
    none = dict.fromkeys(("OPENAI_BASE_URL", "MOOT_MODEL", "OPENAI_API_KEY"), "")
    if answer.lower().strip("`") == "local":
        return none | {"MOOT_MODEL": "local"}
    if not is_web_address(answer):
        return none | {"OPENAI_API_KEY": answer}
    model, key = _ask("The model's name there", hidden=False), _ask("Its key, or nothing")
    return {"OPENAI_BASE_URL": answer, "MOOT_MODEL": model, "OPENAI_API_KEY": key}


def _save(values: Values) -> None:
    if not values:
        return
    try:
        DOTENV.touch(0o600)
        DOTENV.chmod(0o600)
        # An editor may have saved it in another encoding.
        DOTENV.write_text(read_text(DOTENV), encoding="utf-8")
        for name, value in values.items():
            set_key(
                DOTENV, name, value, quote_mode="never" if value.isascii() and "#" not in value else "auto"
            )
    except OSError as error:
        raise Refusal(f"`.env` cannot be written here: {error.strerror}. Use another folder.") from None


async def _with_slack(
    settings: Settings, token: str | None, use: Callable[[SlackApi], Awaitable[str]]
) -> str:
    if not (token and settings.slack_bot_token):
        raise Refusal
    api = SlackApi(settings.slack_bot_token, settings.slack_api_url, Clock())
    try:
        return await use(api)
    finally:
        await api.close()


async def _bot_token(settings: Settings) -> str:
    async def use(api: SlackApi) -> str:
        await identify(api, Clock(), attempts=1)
        if problem := scope_problem(api.me.scopes):
            raise Refusal(problem)
        return f"The app is installed in {api.me.team_name}."

    return await _with_slack(settings, settings.slack_bot_token, use)


async def _app_token(settings: Settings) -> str:
    async def use(api: SlackApi) -> str:
        await socket_url(api, settings.slack_app_token or "")
        return "Socket Mode is on."

    return await _with_slack(settings, settings.slack_app_token, use)


async def _signing_secret(settings: Settings) -> str:
    if not settings.slack_signing_secret:
        raise Refusal
    return "The signing secret is set. Only a request from Slack can show that it is right."


async def _model(settings: Settings) -> str:
    if not (settings.openai_api_key or settings.openai_base_url or settings.model):
        raise Refusal
    checks = [check async for check in check_models(load_config(settings))]
    if failed := next((check for check in checks if not check.ok), None):
        raise Refusal(failed.detail)
    return f"The {checks[0].name} {checks[0].detail}."
