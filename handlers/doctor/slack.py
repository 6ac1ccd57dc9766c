"""Checks the Slack app: its tokens and scopes, and in a channel, each behaviour that Moot relies on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from bot.clock import Clock
from bot.config.config import Config
from bot.config.settings import Settings
from bot.discussion.spec import Place
from bot.errors import Refusal
from bot.slack.errors import UPDATE_THE_APP
from bot.slack.pacing import Priority, priority
from bot.slack.workspace import Workspace
from handlers.app import identify
from handlers.doctor.checks import REPORT_IT, Check, Finding, Report, tried
from handlers.doctor.layouts import validated
from handlers.doctor.listener import Listener
from handlers.doctor.samples import samples
from handlers.doctor.thread import TrialThread
from handlers.slack.manifest import optional_scope_notice, scope_problem
from handlers.slack.socket import CONNECT_SECONDS, socket_url

STEP_SECONDS = 12.0
EVENT_SECONDS = 8.0
POSTING_ENDS, DELETING_ENDS, ALL_ENDS = 35, 47, 55
"""Seconds from the start. However slow Slack is, there is time to delete, and all takes under a minute."""
_LAYOUTS = {"message": "messages", "modal": "forms", "home": "Home tab"}
_TRY_A_COMMAND = "To see that Slack reaches the server, type `/moot help` there."


async def check_slack(
    settings: Settings, config: Config, report: Report, channel: str | None, *, served: bool | None
) -> None:
    """Add the checks to `report`. `served` says whether a server is running, and is None if unknown."""
    if problem := settings.slack_problem():
        report.add(Check("slack", "failed", problem))
    if not settings.slack_bot_token:
        return
    workspace = Workspace(settings.slack_bot_token, settings.slack_api_url, Clock(), config)
    try:
        with priority(Priority.PERSON):
            await _SlackChecks(settings, config, workspace, report, served).run(channel)
    finally:
        await workspace.close()


class _SlackChecks:
    def __init__(
        self, settings: Settings, config: Config, workspace: Workspace, report: Report, served: bool | None
    ) -> None:
        self._settings, self._config, self._report, self._served = settings, config, report, served
        self._workspace, self._api = workspace, workspace.api
        self._now = asyncio.get_running_loop().time
        self._began = self._now()
        self._place: Place | None = None
        self._socket_url = ""
        self._listener: Listener | None = None

    async def run(self, channel: str | None) -> None:
        if is_known := await self._step("bot token", self._bot_token):
            await self._step("scopes", self._scopes)
        if self._settings.slack_app_token:
            await self._step("app token", self._app_token)
        elif self._settings.slack_signing_secret:
            said = "set; only a request from Slack can show that it is right"
            self._report.add(Check("signing secret", "skipped", said))
        if channel is None or not is_known:
            return
        await self._step("channel", lambda: self._enter(channel))
        if self._place:
            await self._step("members", self._members)
            await self._in_a_thread(TrialThread(self._workspace, self._place))
        await self._layouts()

    async def _step(self, name: str, attempt: Callable[[], Awaitable[Finding]]) -> bool:
        until = min(self._now() + STEP_SECONDS, self._began + POSTING_ENDS)
        if until <= self._now():
            return self._report.add(Check(name, "failed", "No time was left for it. Try again in a minute."))
        return self._report.add(await tried(name, attempt(), until))

    async def _bot_token(self) -> Finding:
        await identify(self._api, Clock(), attempts=1)
        return f"installed in {self._api.me.team_name}"

    async def _scopes(self) -> Finding:
        if (scopes := self._api.me.scopes) is None:
            return "skipped", "Slack did not list them, so they were not checked"
        if problem := scope_problem(scopes):
            raise Refusal(problem)
        return ("note", notice) if (notice := optional_scope_notice(scopes)) else "all there"

    async def _app_token(self) -> Finding:
        self._socket_url = await socket_url(self._api, self._settings.slack_app_token or "")
        return "Socket Mode is on"

    async def _enter(self, channel: str) -> Finding:
        place = await self._workspace.channels.enter(channel)
        if not place.name:
            raise Refusal("That is a direct message. Give a channel's name, as in `--channel general`.")
        self._place = place
        return f"Moot is in #{place.name}"

    async def _members(self) -> Finding:
        """Who may see a decision is worked out from these three look-ups."""
        assert self._place
        me, channels = self._api.me.user, self._workspace.channels
        members = await channels.members(self._place.channel)
        if me not in members or self._place.channel not in await channels.own(0):
            raise Refusal(f"Slack does not list Moot in #{self._place.name}. Type `/invite @Moot` there.")
        if (await self._workspace.people.named(me)).outsider:
            raise Refusal(f"Moot would take this workspace's own members for outsiders. {REPORT_IT}")
        return "Moot can look up who is in it"

    async def _in_a_thread(self, thread: TrialThread) -> None:
        try:
            async with AsyncExitStack() as socket:
                await self._step("socket", lambda: self._connect(socket))
                if not await self._step("post", thread.post):
                    return
                await self._step("event", lambda: self._event(thread.root))
            await self._step("persona", thread.post_as_persona)
            await self._step("read back", thread.read_back)
            await self._step("metadata", thread.metadata)
            await self._step("edit", thread.edit)
            await self._step("permalink", thread.permalink)
        finally:
            # After Ctrl-C too.
            await self._clean_up(thread)

    async def _clean_up(self, thread: TrialThread) -> None:
        async def delete() -> Finding:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(min(self._now() + STEP_SECONDS, self._began + DELETING_ENDS)):
                    await thread.delete()
            return thread.deleted()

        self._report.add(await tried("delete", delete()))

    def _why_no_socket(self) -> str | None:
        if not self._settings.slack_app_token:
            return "HTTP mode has none." if self._settings.slack_signing_secret else "There is no app token."
        if self._served is None:
            return (
                "It cannot be told from here whether a server is running, and a socket would take its events."
            )
        if self._served:
            return "A server is running, and a second socket would take its events."
        return None if self._socket_url else "It needs an app token that works."

    async def _connect(self, socket: AsyncExitStack) -> Finding:
        if why := self._why_no_socket():
            return "skipped", why
        listener = Listener(self._api, self._settings.slack_app_token or "")
        socket.push_async_callback(_close, listener)
        try:
            others = await asyncio.wait_for(listener.open(self._socket_url), CONNECT_SECONDS)
        except TimeoutError:
            raise Refusal(
                "It did not open. Let the firewall and any proxy pass WebSockets to *.slack.com."
            ) from None
        if others:
            await socket.aclose()
            return "note", (
                "Another program is connected with this app, so this socket was closed at once. Unless that "
                "is your Moot server, stop it: it would take some of Moot's events."
            )
        self._listener = listener
        return "connected"

    async def _event(self, ts: str) -> Finding:
        assert self._place
        if self._listener is None:
            return "skipped", f"No socket is open. {_TRY_A_COMMAND}"
        try:
            await asyncio.wait_for(self._listener.wait_for(self._place.channel, ts), EVENT_SECONDS)
        except TimeoutError:
            event = "message.channels" if self._place.public else "message.groups"
            raise Refusal(
                f"Slack sent no `{event}` event for the post, so Moot would hear no replies. "
                f"{UPDATE_THE_APP} Check that Socket Mode is on, and that both tokens are that app's."
            ) from None
        return "the post came back over the socket"

    async def _layouts(self) -> None:
        drawn, until = samples(self._config.personas), self._began + ALL_ENDS
        checks = (
            tried(name, validated(self._api, [one for one in drawn if one.kind == kind], until))
            for kind, name in _LAYOUTS.items()
        )
        for check in await asyncio.gather(*checks):
            self._report.add(check)


async def _close(listener: Listener) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(listener.disconnect(), 2)  # type: ignore[no-untyped-call]
    await listener.close()  # type: ignore[no-untyped-call]
