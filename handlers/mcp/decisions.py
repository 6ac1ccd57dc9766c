"""The tool for the decision log."""

from handlers.mcp.tool import Backend, Report, Tool
from handlers.web.api.decisions import DECISIONS, Search, matching
from handlers.web.client import Client, Json


async def decisions_search(backend: Backend, wanted: Search, _: Report) -> Json:
    """Find what the team has decided before, and why.

    A decision's `standing` is `decided` when a person made or accepted it, `recommended` when only the judge
    did, and `superseded` when it no longer holds.
    """
    if isinstance(backend, Client):
        return await backend.call("GET", DECISIONS, wanted.model_dump(exclude_defaults=True))
    return await backend.log.read(lambda snapshot: matching(snapshot, wanted))


TOOLS = (Tool(decisions_search, Search, read_only=True),)
