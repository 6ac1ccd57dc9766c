"""Describes a standup as JSON, which is public, and in words."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from bot.calendar.days import holiday_regions, spoken_dates
from bot.discussion.report import moment
from bot.eventlog.snapshot import Snapshot
from bot.standups.plan import today_in
from bot.standups.registry import StoredStandup
from bot.text.durations import spoken
from storage import schedules

RECENT = 10


def standup_report(snapshot: Snapshot, entry: StoredStandup) -> dict[str, Any]:
    """Describe a standup as JSON, with its next and recent runs."""
    row, plan, schedule = entry.row, entry.plan, entry.schedule
    today = today_in(schedule.zone, snapshot.now)
    return {
        "name": entry.name,
        "channel": row.channel,
        "owner": row.owner,
        "when": schedule.describe(),
        "tz": schedule.zone,
        "holidays": schedule.holidays,
        "skip": [day.isoformat() for day in schedule.skip if day >= today],
        "idle_skips": [day.isoformat() for day in schedule.idle_skips() if day >= today],
        **plan.model_dump(mode="json"),
        "paused": row.paused is not None,
        "paused_because": row.paused,
        "next": [run.isoformat() for run in entry.upcoming(snapshot.now)],
        "recent": [
            {
                "at": moment(slot.slot or slot.at),
                "outcome": slot.outcome,
                "run": slot.run_id,
                "error": slot.detail,
            }
            for slot in schedules.history(snapshot.db, row.number, RECENT)
        ],
    }


def in_words(standup: Mapping[str, Any]) -> list[str]:
    """Turn that JSON into plain lines, with people written as Slack's mentions."""

    def local(iso: str) -> str:
        at = datetime.fromisoformat(iso).astimezone(ZoneInfo(standup["tz"]))
        return f"{at:%a} {at.day} {at:%b %Y, %H:%M}"

    people = ", ".join(f"<@{p}>" if p[0] != "S" else f"<!subteam^{p}>" for p in standup["participants"])
    purpose = (
        "It posts a digest, with no debate."
        if standup.get("digest_only")
        else f"Question: {standup['question']}"
    )
    lines = [f"`{standup['name']}` runs {standup['when']}.", purpose]
    if standup["collect"]:
        lines.append(
            f"It collects updates for {spoken(standup['collect'])} from {people or 'whoever replies'}."
        )
    if standup["collect"] and people:
        lines[-1] += " It waits only for those who are in the channel."
    if standup.get("local"):
        lines.append("Each is asked in private, at that time in their own zone. The digest follows the last.")
    elif standup.get("dm"):
        lines.append("Each is asked in private, and the channel gets one digest.")
    if standup["owner"]:
        lines.append(f"Owner: <@{standup['owner']}>")
    idle = standup.get("idle_skips", ())
    if skipped := [day for day in standup["skip"] if day not in idle]:
        lines.append(f"Skips: {spoken_dates(map(date.fromisoformat, skipped))}")
    if idle:
        days = spoken_dates(map(date.fromisoformat, idle))
        lines.append(f"Nothing runs on {days} anyway, so there is nothing to skip.")
    if code := standup["holidays"]:
        lines.append(f"Skips the public holidays of {code}.{_regional_hint(code)}")
    if standup["paused"]:
        lines.append(f"Paused. {standup['paused_because']}")
    else:
        zone = "local time" if standup.get("local") else standup["tz"]
        lines.append(f"Next runs ({zone}): {'; '.join(map(local, standup['next'])) or 'none'}")
    for last in standup["recent"][:1]:
        lines.append(f"Last: {local(last['at'])}, {last['outcome']}. {last['error'] or ''}".strip())
    return lines


def _regional_hint(code: str) -> str:
    if not (regions := holiday_regions(code)):
        return ""
    named = ", ".join(f"`{region}`" for region in regions[:4]) + ", …" * (len(regions) > 4)
    return f" Those are only the nationwide ones. For a region's too, give `--holidays` one of {named}."
