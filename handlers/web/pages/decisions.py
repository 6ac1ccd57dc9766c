"""The page of the decision log."""

from aiohttp import web

from bot.debates.listing import Search, decisions_page
from handlers.web.inputs import read_query
from handlers.web.pages.page import Page, next_page_url, render
from handlers.web.site import runtime_of


async def show(request: web.Request) -> web.Response:
    """List or search the decisions."""
    wanted = read_query(request, Search)
    found = await runtime_of(request).log.read(lambda snapshot: decisions_page(snapshot, wanted))
    return await render(
        request, "decisions", **found, wanted=wanted, older=next_page_url(request, found["next"])
    )


PAGES = (Page("GET", "/decisions", show, "Decisions", "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M8 12l3 3 5-6"),)
