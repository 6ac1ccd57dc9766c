"""The page of debates that are going on."""

from typing import Any

from aiohttp import web

from bot.eventlog.snapshot import Snapshot
from bot.runs import listing
from handlers.web.pages import transcript
from handlers.web.pages.page import Page, render
from handlers.web.site import runtime_of

SHOWN, LAST_LINES, RECENT = 30, 3, 5


async def show(request: web.Request) -> web.Response:
    """Show each live debate with its last lines, and the few that ended last."""
    return await render(request, "active", **await runtime_of(request).log.read(_gather))


def _gather(snapshot: Snapshot) -> dict[str, Any]:
    live = listing.page(snapshot, listing.Filters(status="active", limit=SHOWN))
    cards = []
    for run in live["runs"]:
        state = snapshot.load(run["id"])
        cards.append(
            {
                "run": run,
                "lines": transcript.lines(state)[-LAST_LINES:],
                "thinking": transcript.thinking(state),
                "progress": transcript.progress(state),
                "stopping": state.stop is not None,
            }
        )
    latest = listing.page(snapshot, listing.Filters(limit=len(cards) + RECENT))["runs"]
    ended = [run for run in latest if run["ended_at"]][:RECENT]
    return {"cards": cards, "more": live["next"], "ended": ended, "channels": listing.channel_names(snapshot)}


PAGES = (Page("GET", "/active", show, "Active", "M3 12h4l3-8 4 16 3-8h4"),)
