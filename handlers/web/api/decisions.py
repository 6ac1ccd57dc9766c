"""The route that searches the decision log: `/api/decisions`."""

from aiohttp import web

from bot.debates.listing import DecisionsJson, Search, decisions_page
from handlers.web.api.operation import Operation
from handlers.web.inputs import read_query
from handlers.web.site import runtime_of

DECISIONS = "/api/decisions"


async def list_decisions(request: web.Request) -> web.Response:
    """Search the decision log, the best match first, or list it, the newest first."""
    wanted = read_query(request, Search)
    return web.json_response(
        await runtime_of(request).log.read(lambda snapshot: decisions_page(snapshot, wanted))
    )


OPERATIONS = (Operation("GET", DECISIONS, list_decisions, DecisionsJson, Search),)
