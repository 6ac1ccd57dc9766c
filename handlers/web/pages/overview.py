"""The front page: spend, time to decision, and how often people overrode the panel."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

from aiohttp import web

from bot.eventlog.snapshot import Snapshot
from bot.runs import ledger, listing
from handlers.web.pages.page import Page, render
from handlers.web.site import runtime_of

DAYS, SAMPLE, RECENT = 30, 1000, 6


async def show(request: web.Request) -> web.Response:
    """Show the last 30 days in figures, and the latest runs."""
    return await render(request, "overview", **await runtime_of(request).log.read(_gather))


def _gather(snapshot: Snapshot) -> dict[str, Any]:
    today = datetime.fromtimestamp(snapshot.now, UTC).date()
    days = [today - timedelta(back) for back in reversed(range(DAYS))]
    by_day = ledger.by_day(snapshot, days)
    sample = listing.page(snapshot, listing.Filters(status="completed", since=days[0], limit=SAMPLE))
    ruled = [run for run in sample["runs"] if run["verdict"] and run["panelists"] and not run["parent"]]
    waits = {run["id"]: wait for run in ruled if (wait := seconds_to_decision(run)) is not None}
    signed = [run for run in ruled if run["id"] in waits]
    return {
        "spend": by_day,
        "tokens": sum(tokens for _, tokens, _ in by_day),
        "usd": sum(usd for _, _, usd in by_day),
        "ruled": len(ruled),
        "is_sample": sample["next"] is not None,
        "to_verdict": median(_seconds_until(run, _ruled_at(run)) for run in ruled) if ruled else None,
        "to_decision": median(waits.values()) if waits else None,
        "signed": len(signed),
        "overridden": sum(map(_was_overridden, signed)),
        "runs": listing.page(snapshot, listing.Filters(limit=RECENT))["runs"],
        "channels": listing.channel_names(snapshot),
    }


def seconds_to_decision(run: Mapping[str, Any]) -> float | None:
    """Return the time from a debate's start until a person first accepted, decided or overrode."""
    acts = (act["at"] for act in run["history"] if act["action"] in ("accepted", "decided", "overridden"))
    return _seconds_until(run, at) if run["panelists"] and (at := next(acts, None)) else None


def _ruled_at(run: Mapping[str, Any]) -> str:
    acts = (act["at"] for act in run["history"] if act["action"] == "recommended")
    return str(next(acts, run["ended_at"]))


def _seconds_until(run: Mapping[str, Any], at: str) -> float:
    return (datetime.fromisoformat(at) - datetime.fromisoformat(run["created_at"])).total_seconds()


def _was_overridden(run: Mapping[str, Any]) -> bool:
    """The decision differs from the judge's or, if the judge never spoke, from the count of ballots."""
    verdict = run["verdict"]
    earlier = (act["replaced"] for act in run["history"] if act["replaced"])
    judged = next((one for one in (*earlier, verdict) if one["source"] == "judge"), None)
    return bool(judged["decision"] != verdict["decision"] if judged else verdict["against_tally"])


PAGES = (Page("GET", "/", show, "Overview", "M5 20v-8M12 20V4M19 20v-5"),)
