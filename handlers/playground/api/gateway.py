"""Serve the Web API: arguments, tokens, rate limits, planned failures and the log of calls."""

import asyncio
import json
from collections import defaultdict, deque
from typing import NamedTuple

from aiohttp import web

from handlers.playground.api.arguments import check_arguments
from handlers.playground.api.directory import shared_file
from handlers.playground.api.methods import METHODS, Buckets, Method
from handlers.playground.api.request import ApiRequest
from handlers.playground.errors import ApiError
from handlers.playground.slack import Slack
from handlers.playground.workspace import Json

_CALLS_KEPT = 10_000
_MISPLACED = "a token that is refused for where it was sent"
_SIGN_IN_PAGE = "<!DOCTYPE html><title>Slack</title><h1>Sign in to your workspace</h1>"


class LoggedCall(NamedTuple):
    """A Web API call that the app made, with its error if it failed."""

    method: str
    args: Json
    error: str | None


class Gateway:
    """The HTTP handler that checks, runs and logs each Web API call."""

    def __init__(self, slack: Slack) -> None:
        self.calls: list[LoggedCall] = []
        self.failures: defaultdict[str, deque[str]] = defaultdict(deque)
        self.rate_limits = True
        self.is_grid = False
        """As in Enterprise Grid, a download is redirected to an address that needs the token too."""
        self.latency = 0.0
        """Seconds that each call takes."""
        self._slack = slack
        self._buckets = Buckets(slack.workspace.now)

    async def serve(self, http: web.Request) -> web.Response:
        name = http.match_info["method"]
        try:
            args = await _arguments(http)
        except (TypeError, ValueError):
            return self._refuse(name, {}, ApiError("invalid_json"))
        if self.latency:
            await asyncio.sleep(self.latency)
        token = _token(name, http, args.pop("token", None))
        failure = self.failures[name].popleft() if self.failures.get(name) else None
        if failure in ("500", "drop_before", "hang"):
            self._log(name, args, failure)
            if failure == "hang":
                await asyncio.Event().wait()
            return web.Response(status=500, text="Server error") if failure == "500" else _cut(http)
        try:
            if failure == "429":
                raise ApiError("ratelimited")
            if failure and failure != "drop_after":
                raise ApiError(failure)
            # Methods store and complete what they are given; the log keeps what was sent.
            answer = await self._run(name, json.loads(json.dumps(args)), token)
        except ApiError as error:
            response = self._refuse(name, args, error)
        else:
            self._log(name, args, None)
            response = self._answer({"ok": True, **answer})
        return _cut(http) if failure == "drop_after" else response

    async def download(self, http: web.Request) -> web.Response:
        if _bearer(http) != self._slack.bot_token or "files:read" not in self._slack.manifest.scopes:
            # Slack answers with its sign-in page, and no error.
            return web.Response(text=_SIGN_IN_PAGE, content_type="text/html")
        if self.is_grid and "origin" not in http.query:
            raise web.HTTPFound(http.rel_url.with_query(origin="1"))
        try:
            file = shared_file(self._slack, http.match_info["id"])
        except ApiError:
            raise web.HTTPNotFound from None
        return web.Response(body=file.content, content_type=file.info["mimetype"])

    async def _run(self, name: str, args: Json, token: str) -> Json:
        if name not in METHODS:
            raise ApiError("unknown_method", req_method=name)
        method, request = METHODS[name], ApiRequest(self._slack, args)
        self._authenticate(method, token)
        if method.scope:
            request.need(method.scope)
        check_arguments(name, args)
        channel = str(args.get("channel") or args.get("channel_id"))
        if self.rate_limits and (wait := self._buckets.take(name, method.rate, channel)):
            raise ApiError("ratelimited", retry_after=str(wait))
        answer = method.run(request)
        return answer if isinstance(answer, dict) else await answer

    def _authenticate(self, method: Method, token: str) -> None:
        tokens = {"bot": self._slack.bot_token, "app": self._slack.app_token}
        if method.token is None or token == tokens[method.token]:
            return
        if not token:
            raise ApiError("not_authed")
        raise ApiError("not_allowed_token_type" if token in tokens.values() else "invalid_auth")

    def _refuse(self, name: str, args: Json, error: ApiError) -> web.Response:
        self._log(name, args, error.code)
        body: Json = {"ok": False, "error": error.code}
        if error.code == "ratelimited":
            wait = error.fields.get("retry_after", "1")
            return web.json_response(body, status=429, headers={"Retry-After": wait})
        if error.messages:
            body["response_metadata"] = {"messages": error.messages}
        return self._answer(body | error.fields)

    def _answer(self, body: Json) -> web.Response:
        return web.json_response(body, headers={"x-oauth-scopes": ",".join(self._slack.manifest.scopes)})

    def _log(self, name: str, args: Json, error: str | None) -> None:
        self.calls.append(LoggedCall(name, args, error))
        del self.calls[:-_CALLS_KEPT]
        self._slack.workspace.changed()


async def _arguments(http: web.Request) -> Json:
    """The SDK uses the query string, a form or JSON, depending on the method."""
    if http.content_type == "application/json":
        return {**http.query, **json.loads(await http.text() or "{}")}
    return {**http.query, **{key: str(value) for key, value in (await http.post()).items()}}


def _token(method: str, http: web.Request, argument: str | None) -> str:
    """Return the token that Slack would read. Only a form may stand in for the header."""
    if argument is None:
        return _bearer(http)
    if method == "apps.connections.open" or "token" in http.query:
        return _MISPLACED
    return _bearer(http) if http.content_type == "application/json" else argument


def _bearer(http: web.Request) -> str:
    return http.headers.get("Authorization", "").removeprefix("Bearer ")


def _cut(http: web.Request) -> web.Response:
    if http.transport:
        http.transport.abort()
    return web.Response()
