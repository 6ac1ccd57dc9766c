"""A scripted OpenAI-compatible server on loopback."""

import asyncio
import inspect
import json
from dataclasses import dataclass, field
from functools import lru_cache

from aiohttp import web

from tests.support import responses_api
from tests.support.strict_mode import violation

_PATHS = (
    "/v1/chat/completions",
    "/v1/responses",
    "/openai/v1/chat/completions",
    "/openai/v1/responses",
    "/openai/deployments/{deployment}/chat/completions",
)
"""OpenAI's, then Azure's."""


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict = field(default_factory=dict, repr=False)
    """Names are in lower case."""
    query: dict = field(default_factory=dict, repr=False)
    path: str = "/v1/chat/completions"

    @property
    def is_responses(self):
        return self.path.endswith("/responses")

    def _said(self, *roles):
        messages = [m for m in self.body["input" if self.is_responses else "messages"] if "role" in m]
        return "\n\n".join(_text(m["content"]) for m in messages if not roles or m["role"] in roles)

    @property
    def _format(self):
        if self.is_responses:
            return self.body.get("text", {}).get("format", {})
        wanted = self.body.get("response_format", {})
        return wanted | wanted.get("json_schema", {})

    @property
    def system(self):
        return self._said("system")

    @property
    def user(self):
        return self._said("user")

    @property
    def text(self):
        return self._said()

    @property
    def model(self):
        return self.body["model"]

    @property
    def format(self):
        """`json_schema`, `json_object` or None."""
        return self._format.get("type")

    @property
    def schema_name(self):
        return self._format.get("name")

    @property
    def schema(self):
        return self._format.get("schema")

    @property
    def cap(self):
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
        return next(filter(None, map(self.body.get, names)), None)


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text") or str(part) for part in content)


def completion(content, *, finish="stop", usage=(100, 20), **message):
    """A whole answer. `usage` is (input, output) tokens, or None for a server that reports none."""
    if isinstance(content, dict):
        content = json.dumps(content, ensure_ascii=False)
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"object": "chat.completion", "choices": [choice]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return web.json_response(body)


def calling(name, /, **arguments):
    """The model asks for a tool."""
    call = {
        "id": "call_1",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return completion(None, finish="tool_calls", tool_calls=[call])


def error(status, message, code=None, *, headers=None):
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)


def stream(*chunks, done=True):
    lines = [json.dumps(chunk) for chunk in chunks] + ["[DONE]"] * done
    return web.Response(text="".join(f"data: {line}\n\n" for line in lines), content_type="text/event-stream")


def in_turn(*replies):
    """A script that gives these replies, one to each request."""
    remaining = iter(replies)
    return lambda request: next(remaining)


@lru_cache(maxsize=1024)
def _violation(schema):
    """Remembered, since a check takes milliseconds and benchmarks run on this server."""
    return violation(json.loads(schema))


class ModelServer:
    """`script`, sync or async, turns a Request into text, a dict to send as JSON text, or a Response.

    A request that OpenAI would find malformed is refused. Moot may get by without what was refused, so
    `stop` then fails the test.
    """

    def __init__(self, script=lambda request: "Fine."):
        self.script = script
        self.requests = []
        self.malformed = []
        self.usages = []
        """What the Responses API reported for each text that the script gave."""
        self._cache = responses_api.PromptCache()
        self.url = None
        self._runner = None
        self._handlers = set()

    async def start(self):
        app = web.Application(client_max_size=2**24)
        for path in _PATHS:
            app.router.add_post(path, self._complete)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def stop(self):
        for handler in self._handlers:
            handler.cancel()
        if self._runner:
            runner, self._runner = self._runner, None
            await runner.cleanup()
        assert not self.malformed, f"OpenAI would refuse a request that was sent: {self.malformed[0]}"

    async def _complete(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Request(await http.json(), headers, dict(http.query), http.path)
        self.requests.append(request)
        if request.schema is not None and (fault := _violation(json.dumps(request.schema))):
            self.malformed.append(f"Invalid schema for response_format '{request.schema_name}': {fault}.")
            return error(400, self.malformed[-1], "invalid_json_schema")
        if request.is_responses and (fault := responses_api.refusal(request.body)):
            self.malformed.append(fault)
            return error(400, fault, "invalid_request_error")
        handler = asyncio.current_task()
        self._handlers.add(handler)
        try:
            reply = self.script(request)
            if inspect.isawaitable(reply):
                reply = await reply
        finally:
            self._handlers.discard(handler)
        if isinstance(reply, web.StreamResponse):
            return reply
        text = json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply
        if request.is_responses:
            usage = self._cache.usage(request.body, len(text) // 4 + 1)
            self.usages.append(usage)
            return responses_api.response(responses_api.message(text), usage=usage)
        return completion(text, usage=(len(request.text) // 4 + 1, len(text) // 4 + 1))
