"""Calls Slack's Web API within its rate limits, and sorts failures into refused and unclear."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.clock import Clock
from bot.slack.errors import Refused, Unclear
from bot.slack.pacing import RateLimiter

Json = dict[str, Any]

TIMEOUT = 20
PAGE = 999
"""The most that every method takes. Slack advises 200, but its limits count calls and not items."""
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_THROTTLED = frozenset({"ratelimited", "rate_limited"})
_MAY_HAVE_HAPPENED = frozenset({"internal_error", "fatal_error", "service_unavailable", "request_timeout"})
_PASSING = frozenset(
    {
        *("team_added_to_org", "org_login_required", "external_channel_migrating"),
        *("update_failed", "fetch_members_failed", "list_record_comment_fetch_failed", "invalid_cursor"),
    }
)
"""A migration or a fault of Slack's. These say nothing of the channel or the request, so it is made again."""


@dataclass(frozen=True)
class Identity:
    """The bot and its workspace, as `auth.test` reports them."""

    team: str
    team_name: str
    url: str
    user: str
    bot: str
    enterprise: str | None
    scopes: frozenset[str] | None
    """None when Slack did not list them."""


class _Client(AsyncWebClient):
    async def blocks_validate(self, **given: Any) -> AsyncSlackResponse:
        """Send it as a form. The SDK puts it in the URL, which a large view makes too long for a server."""
        return await self.api_call("blocks.validate", data={key: json.dumps(given[key]) for key in given})


class SlackApi:
    """The client for every call to Slack. `me` is set by `identify`."""

    me: Identity

    def __init__(self, token: str, base_url: str | None, clock: Clock) -> None:
        self.limiter = RateLimiter(clock)
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT))
        # The SDK's own retry would send a post twice when a connection drops.
        self.client = _Client(
            token, base_url or AsyncWebClient.BASE_URL, TIMEOUT, session=self._session, retry_handlers=[]
        )
        # The SDK takes a proxy from the environment, but not the exceptions to it.
        host = urlsplit(self.client.base_url).hostname or ""
        if host in _LOOPBACK or proxy_bypass(host):
            self.client.proxy = None

    async def identify(self) -> Identity:
        found = await self.call("auth.test")
        scopes = found["scopes"]
        self.me = Identity(
            team=found["team_id"],
            team_name=found.get("team", ""),
            url=found.get("url", ""),
            user=found["user_id"],
            bot=found.get("bot_id", ""),
            enterprise=found.get("enterprise_id"),
            scopes=None if scopes is None else frozenset(scope.strip() for scope in scopes.split(",")),
        )
        return self.me

    async def call(
        self, method: str, *, paced: bool = False, check: Callable[[], None] | None = None, **args: Any
    ) -> Json:
        """Call a method, waiting out rate limits. `paced` says that the caller has taken this call's turn.

        The SDK's method of that name builds the request from `args`, since only it knows where each one goes.
        `check` is called before each try, and may raise.
        """
        send = getattr(self.client, method.replace(".", "_"))
        channel = args.get("channel") or args.get("channel_id") or ""
        while True:
            if not paced:
                await self.limiter.take(method, channel)
            paced = False
            if check:
                check()
            try:
                response = await send(**args)
            except SlackApiError as error:
                self.limiter.back_off(method, channel, _retry_after(method, error))
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                raise Unclear(f"No answer from Slack to {method}: {type(error).__name__}") from error
            else:
                assert isinstance(response.data, dict)
                return {**response.data, "scopes": _header(response.headers, "x-oauth-scopes")}

    async def pages(self, method: str, key: str, **args: Any) -> AsyncIterator[Any]:
        cursor = None
        while True:
            page = await self.call(method, limit=PAGE, cursor=cursor, **args)
            for item in page.get(key, ()):
                yield item
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def respond(self, url: str, message: Json) -> bool:
        """Answers a command or a click in private, which works even where the bot is not a member."""
        return await self._post(url, {**message, "response_type": "ephemeral", "replace_original": False})

    async def remove_clicked(self, url: str) -> bool:
        """Takes away the message whose button was pressed. Nothing else can remove an ephemeral one."""
        return await self._post(url, {"delete_original": True})

    async def _post(self, url: str, body: Json) -> bool:
        try:
            async with self._session.post(url, json=body, proxy=self.client.proxy) as response:
                return response.status == 200
        except (aiohttp.ClientError, TimeoutError):
            return False

    async def upload(self, url: str, content: bytes) -> None:
        """Send a file's bytes to the address that `files.getUploadURLExternal` gave."""
        try:
            async with self._session.post(url, data=content, proxy=self.client.proxy, raise_for_status=True):
                pass
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unclear(f"Slack did not take a file: {type(error).__name__}") from error

    def get(self, url: str, *, with_token: bool) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        """Request a file from one of Slack's hosts, following no redirect."""
        headers = {"Authorization": f"Bearer {self.client.token}"} if with_token else {}
        return self._session.get(
            url, headers=headers, allow_redirects=False, proxy=self.client.proxy, max_field_size=2**18
        )

    async def close(self) -> None:
        await self._session.close()


def _retry_after(method: str, error: SlackApiError) -> float:
    """Return the seconds that Slack asks to wait. Any other error is raised."""
    response = error.response
    data = getattr(response, "data", None)
    data = data if isinstance(data, dict) else {}
    status = getattr(response, "status_code", None) or getattr(response, "status", 500)
    code = data.get("error")
    if status == 429 or code in _THROTTLED:
        seconds = _header(response.headers, "retry-after") or ""
        return max(1.0, float(seconds)) if seconds.isdecimal() else 1.0
    if status >= 500 or not code or code in _MAY_HAVE_HAPPENED | _PASSING:
        raise Unclear(f"Slack failed on {method}: {code or status}") from None
    raise Refused(method, code, data.get("needed"), _reasons(data)) from None


def _reasons(data: Json) -> list[str]:
    """`blocks.validate` points at each fault. Other methods put theirs into words."""
    faults = [fault for fault in data.get("errors") or () if isinstance(fault, dict)]
    pointed = [f"{fault.get('message')} at {fault.get('pointer')}" for fault in faults]
    return pointed or [*(data.get("response_metadata") or {}).get("messages", ())]


def _header(headers: Any, name: str) -> str | None:
    return next((str(value) for key, value in headers.items() if key.lower() == name), None)
