"""`/api/decisions`"""

from typing import Any

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from bot.debates.listing import spellings
from bot.decisions.records import DecisionJson, records
from bot.eventlog.snapshot import Snapshot
from handlers.web.api.operation import Operation
from handlers.web.inputs import read_query
from handlers.web.site import runtime_of
from storage import decisions, search
from storage.listing import newest_decisions
from storage.search.index import WINDOW

DECISIONS = "/api/decisions"


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    query: str = Field("", max_length=500, description="Words that must all match. Without any, the newest.")
    channel: str = Field("", max_length=200, description="A Slack channel's id or name.")
    limit: int = Field(20, ge=1, le=1000)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before.")


class DecisionsJson(TypedDict):
    """A page of the decision log."""

    decisions: list[DecisionJson]
    next: str | None


def matching(snapshot: Snapshot, wanted: Search) -> dict[str, Any]:
    limit, cursor = wanted.limit, int(wanted.cursor) if wanted.cursor else None
    channels = spellings(snapshot, wanted.channel.strip())
    if wanted.query.strip():
        # Matches are in order of rank, so here a cursor counts those already shown.
        skipped = min(cursor or 0, WINDOW)
        most = min(skipped + limit + 1, WINDOW)
        rows = search.find(snapshot.db, wanted.query, most, channels or None)[skipped:]
        following = str(skipped + limit) if len(rows) > limit else None
    else:
        rows = decisions.numbered(snapshot.db, newest_decisions(snapshot.db, limit + 1, cursor, channels))
        following = str(rows[limit - 1].number) if len(rows) > limit else None
    return {"decisions": records(snapshot.db, rows[:limit]), "next": following}


async def list_decisions(request: web.Request) -> web.Response:
    """Search the decision log, the best match first, or list it, the newest first."""
    wanted = read_query(request, Search)
    return web.json_response(await runtime_of(request).log.read(lambda snapshot: matching(snapshot, wanted)))


OPERATIONS = (Operation("GET", DECISIONS, list_decisions, DecisionsJson, Search),)
