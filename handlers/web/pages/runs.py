"""The page that lists all runs."""

from functools import cache
from typing import Any, get_args
from zoneinfo import ZoneInfo, available_timezones

from aiohttp import web

from bot.discussion.run_json import Status
from bot.eventlog.snapshot import Snapshot
from bot.runs import listing
from bot.team import team_settings
from handlers.web.inputs import read_query
from handlers.web.pages.page import Page, paging, render
from handlers.web.site import runtime_of

_zones = cache(available_timezones)


async def show(request: web.Request) -> web.Response:
    """List the runs that match the filters."""
    runtime, filters = runtime_of(request), read_query(request, listing.Filters, but=("back", "tz"))
    zone = ZoneInfo(name if (name := request.query.get("tz", "")) in _zones() else "UTC")

    def gather(snapshot: Snapshot) -> dict[str, Any]:
        known = {
            "channels": listing.channel_names(snapshot),
            "judges": sorted(team_settings.personas(snapshot, runtime.config)),
        }
        return listing.page(snapshot, filters, zone) | known

    found = await runtime.log.read(gather)
    return await render(
        request,
        "runs",
        **found,
        filters=filters,
        narrowed=filters.model_fields_set - {"limit", "cursor"},
        statuses=["active", *get_args(Status)],
        pages=paging(request, found["next"]),
    )


PAGES = (Page("GET", "/runs", show, "Runs", "M9 6h11M9 12h11M9 18h11M4 6h.01M4 12h.01M4 18h.01"),)
