"""Gathers what someone has missed. A recap holds ids, and its entries are looked up each time it is shown."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import partial
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from bot.agents.recap import sum_up
from bot.calendar.days import WEEKDAYS, normalize
from bot.decisions import questions
from bot.decisions.answer import ClaimJson
from bot.decisions.entries import Entries, Entry, EntryJson, View
from bot.decisions.filters import Filter, Kind, known_names
from bot.decisions.inquiry import Reader
from bot.decisions.lookups import Found, in_doubt, look_up
from bot.discussion.blockers.events import checksum
from bot.discussion.blockers.updates import updates
from bot.discussion.report import moment
from bot.discussion.run_json import Moment, RunSummaryJson
from bot.discussion.spec import ANYONE
from bot.discussion.stored import Stored
from bot.engine.runtime import Runtime
from bot.errors import BadField
from bot.runs.listing import read_summary
from bot.text.durations import DAY, leading_duration
from storage import runs

USUAL_SECONDS, MOST_SECONDS = 7 * DAY, 90 * DAY
DUE_DAYS, OLD_SECONDS = 7, 2 * DAY
"""A step is due if its day is so near or past, and a blocker is old at that age."""
WAITS_SECONDS = 30 * DAY
"""For so long a verdict counts as waiting to be accepted."""
MOST_FOUND = 200
_LEAD = re.compile(r"^(?:(?:since|for|of) )?+(?:the )?+(?:(?:last|past) )?+")
_LENGTHS = {"day": "1d", "week": "7d", "month": "30d", "1 month": "30d", "2 months": "60d", "3 months": "90d"}

Part = Literal["decided", "waiting", "due", "blockers", "doubts"]
SHOWN: Mapping[Part, int] = {"decided": 5, "waiting": 3, "due": 3, "blockers": 3, "doubts": 2}


class Line(Stored):
    """A model's sentence on the updates, and the ids of those that it cites."""

    text: str
    cites: tuple[str, ...]


class Recap(Stored):
    """What was found at one moment. Its only words are the model's."""

    since: float
    until: float
    shown: dict[Part, tuple[str, ...]]
    more: dict[Part, int]
    read: dict[str, tuple[int, int]] = {}  # noqa: RUF012
    """By update, the length and checksum of the words that a model was given."""
    lines: tuple[Line, ...] = ()
    is_partial: bool = False
    cut: tuple[Part, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [*(one for ids in self.shown.values() for one in ids), *(self.read if self.lines else ())]


class PartJson(TypedDict):
    """The entries that fit, and how many more there are."""

    entries: list[EntryJson]
    more: int


class RecapJson(TypedDict):
    """What happened in a period, and what is open at its end."""

    since: Moment
    until: Moment
    parts: Annotated[dict[Part, PartJson], Field(description="Only those that have entries.")]
    summary: Annotated[list[ClaimJson], Field(description="Of standup updates. Empty with no model.")]
    updates: Annotated[list[EntryJson], Field(description="Those that the summary cites.")]
    update_count: int
    partial: Annotated[bool, Field(description="There were more updates, and only the newest were read.")]
    cut: Annotated[list[Part], Field(description="The parts for which only the newest entries were read.")]


@dataclass(frozen=True)
class Period:
    """What a recap is to cover. With no channel, it is all that its readers may see."""

    since: float
    channel: str = ""
    zone: tzinfo = UTC


def parse_start(text: str, now: float, zone: tzinfo = UTC) -> float:
    """Return when a period such as `3d`, `last week` or `since Monday` began. No text is the usual week."""
    typed, today = normalize(text), datetime.fromtimestamp(now, zone).date()
    words = _LEAD.sub("", typed)
    days_back = {name: (today.weekday() - day) % 7 or 7 for name, day in WEEKDAYS.items()}
    days_back |= {"today": 0, "yesterday": 1, "this week": today.weekday(), "this month": today.day - 1}
    if words in days_back:
        return datetime.combine(today - timedelta(days_back[words]), time.min, zone).timestamp()
    words = _LENGTHS.get(words, words) if typed else f"{USUAL_SECONDS}s"
    seconds, end = leading_duration(words)
    if end < len(words) or not 3600 <= seconds <= MOST_SECONDS:
        raise BadField(
            "period",
            f"A recap covers 1 hour to 90 days, such as `3d` or `since Monday`, not `{text.strip()[:40]}`.",
        )
    return now - seconds


async def compose(runtime: Runtime, read: Reader, period: Period) -> Recap:
    """Gather a recap from what `read` lets be seen, and have a model sum up the updates if one can."""
    recap, written = await read(partial(_gather, period))
    points = await questions.call_alone(runtime, "recap", partial(sum_up, written)) if written else None
    return recap.model_copy(update={"lines": tuple(Line(text=t, cites=cites) for t, cites in points or ())})


def report(recap: Recap, view: View) -> RecapJson:
    """Look a recap's entries up as they are now. What is gone, settled or out of sight is left out.

    A model may draw on an update without citing it, so the summary goes if any that it read has changed.
    """
    found = Entries(view).with_ids(recap.ids)
    is_sound = all(
        one in found and checksum(found[one].text[:n]) == crc for one, (n, crc) in recap.read.items()
    )
    lines, parts = recap.lines if is_sound else (), dict[Part, PartJson]()
    for part, ids in recap.shown.items():
        if entries := [found[one] for one in ids if one in found and _BELONGS[part](found[one])]:
            parts[part] = {
                "entries": [_addressed(view, one).json() for one in entries],
                "more": recap.more[part],
            }
    return {
        "since": moment(recap.since),
        "until": moment(recap.until),
        "parts": parts,
        "summary": [{"text": line.text, "entries": [*line.cites]} for line in lines],
        "updates": [found[one].json() for one in dict.fromkeys(one for line in lines for one in line.cites)],
        "update_count": len(recap.read),
        "partial": recap.is_partial,
        "cut": [*recap.cut],
    }


async def recap_for(runtime: Runtime, read: Reader, period: Period) -> RecapJson:
    """Compose a recap for someone who waits for it. What was withdrawn while the model wrote is left out."""
    return await read(partial(report, await compose(runtime, read, period)))


def is_empty(found: RecapJson) -> bool:
    return not (found["parts"] or found["summary"])


def _gather(period: Period, view: View) -> tuple[Recap, dict[str, tuple[str, str]]]:
    """Return a recap with no summary, and by id, who wrote each update when, and what."""
    now, since, wanted = view.snapshot.now, period.since, Filter(channel=period.channel, zone=period.zone)

    def day(at: float) -> date:
        return datetime.fromtimestamp(at, period.zone).date()

    def find(kind: Kind, conditions: Filter = wanted) -> Found:
        return look_up(view, kind, conditions, MOST_FOUND)

    # A decision is dated by its verdict, which may be much older than its acceptance.
    decided = find("decision", replace(wanted, standing="decided"))
    waits_from = min(since, now - WAITS_SECONDS)
    recommended = find("decision", replace(wanted, since=day(waits_from), standing="recommended"))
    steps = find("step", replace(wanted, until=day(now) + timedelta(days=DUE_DAYS), standing="open"))
    debates, blockers, doubts = find("debate"), find("blocker"), in_doubt(view, wanted, MOST_FOUND)
    is_cut: dict[Part, bool] = {
        "decided": decided.is_cut
        and all(_seconds(one.at) >= since - WAITS_SECONDS for one in decided.entries),
        "waiting": debates.is_cut or recommended.is_cut,
        "due": steps.is_cut,
        "blockers": blockers.is_cut,
        "doubts": doubts.is_cut,
    }
    made = {one.id: _decided_at(view, one) for one in decided.entries}
    parts: dict[Part, list[Entry]] = {
        "decided": sorted(
            (one for one in decided.entries if made[one.id] >= since), key=lambda one: -made[one.id]
        ),
        "waiting": [
            *(one for one in debates.entries if one.standing == "open" or _seconds(one.at) >= since),
            *(one for one in recommended.entries if not _is_routine(_run(view, one))),
        ],
        "due": sorted((one for one in steps.entries if one.due), key=lambda one: str(one.due)),
        "blockers": [one for one in blockers.entries if _seconds(one.at) <= now - OLD_SECONDS],
        "doubts": [*doubts.entries],
    }
    found = find("update", replace(wanted, since=day(since)))
    said = sorted((one for one in found.entries if _seconds(one.at) >= since), key=lambda one: one.at)
    recap = Recap(
        since=since,
        until=now,
        shown={part: tuple(one.id for one in parts[part][:most]) for part, most in SHOWN.items()},
        more={part: len(parts[part][most:]) for part, most in SHOWN.items()},
        read={one.id: (len(one.text), checksum(one.text)) for one in said},
        is_partial=found.is_cut,
        cut=tuple(part for part in SHOWN if is_cut[part]),
    )
    standups = map(view.snapshot.load, {one.run for one in said})
    texts = {(run.id, one.person.id): one.with_questions for run in standups for one in updates(run)}
    return recap, {
        one.id: (f"{one.by_name}, {day(_seconds(one.at)):%a %d %b}", texts[one.run, str(one.by_id)])
        for one in said
    }


def _run(view: View, entry: Entry) -> RunSummaryJson:
    return read_summary(runs.summary(view.snapshot.db, entry.run))


def _seconds(at: str) -> float:
    return datetime.fromisoformat(at).timestamp()


def _decided_at(view: View, entry: Entry) -> float:
    accepted = (act["at"] for act in _run(view, entry)["history"] if act["action"] == "accepted")
    return _seconds(max([entry.at, *accepted]))


def _is_routine(run: RunSummaryJson) -> bool:
    """Nobody is expected to accept the verdict of a standup, a loop's step or a command line."""
    return bool(run["standup"] or run["parent"] or not run["link"])


def _addressed(view: View, entry: Entry) -> Entry:
    """Give what waits for a decision the name of whoever may make it."""
    if not _BELONGS["waiting"](entry) or entry.kind not in ("decision", "debate"):
        return entry
    run = _run(view, entry)
    user = None if run["decider"] == ANYONE else run["decider"] or run["starter"]
    return replace(entry, owner=known_names(view.snapshot).get(user, user) if user else None)


_BELONGS: Mapping[Part, Callable[[Entry], bool]] = {
    "decided": lambda entry: True,
    "waiting": lambda entry: entry.standing in ("open", "stalled", "recommended"),
    "due": lambda entry: entry.standing == "open" and bool(entry.due),
    "blockers": lambda entry: True,
    "doubts": lambda entry: bool(entry.doubts),
}
