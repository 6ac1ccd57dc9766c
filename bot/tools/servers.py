"""Lists and calls the tools of MCP servers."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.text.masking import MASK
from bot.tools.functions import described
from bot.tools.tool import Tool, ToolContext, ToolError

if TYPE_CHECKING:
    from httpx2 import Request
    from mcp import Client

CONNECT_SECONDS = 30
MAX_TOOLS = 100

_CLOSED = -32000
"""MCP's code for a connection that has ended."""


@dataclass(frozen=True)
class McpServer:
    """An MCP server's settings: a command to run, or a URL."""

    command: tuple[str, ...] = ()
    folder: str | None = None
    env: dict[str, str] = field(default_factory=dict, repr=False)
    """All that the process gets, besides such basics as PATH."""
    url: str | None = None
    token: str | None = field(default=None, repr=False)
    """Sent to `url` as a bearer token."""
    read_only: tuple[str, ...] = ()
    """Tools to count as read-only although the server does not mark them."""


class McpConnection:
    """A connection that is made when first needed, and again after it breaks."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self._ready: asyncio.Future[tuple[Client, list[Tool]]] | None = None
        self._holder: asyncio.Task[None] | None = None
        self._done = asyncio.Event()

    async def tools(self) -> list[Tool]:
        return (await self._open())[1]

    async def close(self) -> None:
        self._done.set()
        if holder := self._holder:
            if self._ready and not self._ready.done():
                holder.cancel()
            await asyncio.wait([holder])

    async def _open(self) -> tuple["Client", list[Tool]]:
        if self._ready is None or self._done.is_set():
            self._ready, self._done = asyncio.get_running_loop().create_future(), asyncio.Event()
            self._ready.add_done_callback(lambda ready: ready.exception())
            self._holder = asyncio.create_task(self._hold(self._ready, self._done))
        return await asyncio.shield(self._ready)

    async def _hold(self, ready: "asyncio.Future[tuple[Client, list[Tool]]]", done: asyncio.Event) -> None:
        """The client has to be opened and closed by one task."""
        server, cause = self._server, "it was closed"
        try:
            import httpx2
            from mcp import Client, StdioServerParameters

            target = server.url or StdioServerParameters(
                command=server.command[0], args=[*server.command[1:]], env=server.env, cwd=server.folder
            )
            auth = httpx2.FunctionAuth(self._signed) if server.token else None
            async with asyncio.timeout(CONNECT_SECONDS) as limit, Client(target, auth=auth) as client:
                ready.set_result((client, await self._listed(client)))
                limit.reschedule(None)
                await done.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            cause = described(error, self._hidden)
        finally:
            done.set()
            if not ready.done():
                token = ", and its token (`token_env`)" if server.url else ""
                why = f"The MCP server {self._name} cannot be used ({cause}). Check it in moot.yml{token}."
                ready.set_exception(ToolError(why))

    def _signed(self, request: "Request") -> "Request":
        request.headers["Authorization"] = f"Bearer {self._server.token}"
        return request

    def _hidden(self, text: str) -> str:
        """A server may echo its token, and what it says is stored, posted and sent to a model."""
        return text.replace(self._server.token, MASK) if self._server.token else text

    async def _listed(self, client: "Client") -> list[Tool]:
        tools: list[Tool] = []
        cursor = None
        while len(tools) < MAX_TOOLS:
            page = await client.list_tools(cursor=cursor)
            for found in page.tools:
                marked = bool(found.annotations and found.annotations.read_only_hint)
                read_only = marked or found.name in self._server.read_only
                name, run = f"{self._name}.{found.name}", partial(self._call, found.name)
                tools.append(
                    Tool(name, self._hidden(found.description or ""), found.input_schema, read_only, run)
                )
            if not (cursor := page.next_cursor):
                break
        return tools[:MAX_TOOLS]

    async def _call(self, name: str, arguments: dict[str, Any], _: ToolContext) -> str:
        client, done = (await self._open())[0], self._done
        try:
            result = await client.call_tool(name, arguments)
        except Exception as error:
            if getattr(error, "code", _CLOSED) == _CLOSED:
                done.set()
            raise ToolError(
                f"The server failed ({described(error, self._hidden)}), and may or may not have done it."
            ) from None
        text = "\n".join(getattr(part, "text", f"[{part.type}]") for part in result.content)
        if result.is_error:
            raise ToolError(self._hidden(text))
        return self._hidden(text or json.dumps(result.structured_content, ensure_ascii=False))
