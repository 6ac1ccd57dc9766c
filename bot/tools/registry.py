"""Keeps all the tools and functions that one process has."""

import asyncio
from collections.abc import Iterable, Mapping
from itertools import count

from bot.discussion.persona import Persona
from bot.discussion.state import State
from bot.tools.functions import Function, function_tool
from bot.tools.sandbox import SANDBOX
from bot.tools.servers import McpConnection, McpServer
from bot.tools.tool import CONVENE, LOOP, Tool, ToolError

MAX_DEPTH = 2
"""A panel may convene one, which may convene another, which may not."""


class ToolRegistry:
    """Finds a tool by name among built-in tools, MCP servers and the operator's functions."""

    def __init__(
        self, functions: Mapping[str, Function], servers: Mapping[str, McpServer], built_in: Iterable[Tool]
    ) -> None:
        self._functions = dict(functions)
        self._tools = {tool.name: tool for tool in built_in}
        self._servers = {name: McpConnection(name, server) for name, server in servers.items()}

    def add(self, function: Function) -> str:
        """Register a function and return its name, which is numbered if another has it."""
        own = getattr(function, "__name__", "function").strip("<>")
        names = (own if number == 1 else f"{own}_{number}" for number in count(1))
        name = next(name for name in names if self._functions.get(name, function) == function)
        self._functions[name] = function
        return name

    def offer(self, tool: Tool) -> None:
        """Add a built-in tool that only a server has."""
        self._tools[tool.name] = tool

    def function(self, name: str) -> Function:
        """Return a function by name. One that a stored persona names may have gone since."""
        if name not in self._functions:
            raise ToolError(f"The function {name} is not loaded. Check `plugins` in moot.yml.")
        return self._functions[name]

    async def tools(self, persona: Persona, state: State | None = None) -> dict[str, Tool]:
        """Return the tools that `persona` may call in this run, by name."""
        found = [SANDBOX] if persona.code else []
        for name in persona.tools:
            too_deep = name in (CONVENE, LOOP) and state and state.origin.depth >= MAX_DEPTH
            if not (too_deep or (name == LOOP and name not in self._tools)):
                found += await self._named(name)
        return {tool.name: tool for tool in found}

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers.values()))

    async def _named(self, name: str) -> list[Tool]:
        server = name.partition(".")[0]
        if name not in self._tools and server in self._servers:
            offered = await self._servers[server].tools()
            if chosen := [tool for tool in offered if name in (server, tool.name)]:
                return chosen
            names = ", ".join(tool.name for tool in offered[:20])
            raise ToolError(f"The MCP server {server} has no tool {name}. It has: {names or 'none'}.")
        if name not in self._tools:
            self._tools[name] = function_tool(name, self.function(name))
        return [self._tools[name]]
