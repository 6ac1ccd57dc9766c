"""`moot mcp`"""

from handlers.cli import shell


def mcp() -> None:
    """Offer Moot to a coding agent, as an MCP server on standard input and output."""
    shell.run(_serve(), stopped=0)


async def _serve() -> None:
    import asyncio
    import os
    from importlib.util import find_spec

    from bot.config.settings import load_settings
    from bot.errors import Refusal

    if find_spec("mcp") is None:
        raise Refusal("`moot mcp` needs the `mcp` extra. In Moot's folder, run: pip install '.[mcp]'")
    from handlers.mcp.server import serve
    from handlers.web.client import Client

    settings = load_settings()
    async with Client.open(settings) if settings.url else shell.open_runtime() as backend:
        serving = asyncio.create_task(serve(backend))
        try:
            return await asyncio.shield(serving)
        except asyncio.CancelledError:
            serving.cancel()
            await asyncio.wait([serving], timeout=1)
    # The SDK reads standard input in a thread that no signal ends, and an ordinary exit would wait for it.
    os._exit(0)
