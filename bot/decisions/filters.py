"""The one filter on the record, which questions, lists and searches share."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from functools import partial
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone_name

from bot.calendar.days import find_zone
from bot.discussion.run_json import Standing
from bot.discussion.spec import Person
from bot.errors import BadField, Refusal, refusal_as
from bot.eventlog.snapshot import Snapshot
from bot.runs.listing import spellings
from bot.text.durations import leading_duration
from bot.text.sentences import name_words
from storage import decisions, preferences
from storage.scope import Scope

Kind = Literal["decision", "debate", "step", "blocker", "update"]
EntryStanding = Literal[Standing, "open", "done"]
ME = "me"

_USER = re.compile(r"<?@?([UW][A-Z0-9]{2,})>?")


@dataclass(frozen=True)
class Someone:
    """Whoever a filter's name or id may mean."""

    ids: frozenset[str]
    name: str
    is_exact: bool
    """`name` is the whole name of one person, and not what somebody typed."""

    def is_called(self, name: str) -> bool:
        """`Sam` is also Sam Ortiz."""
        if self.is_exact:
            return name == self.name
        return bool(words := name_words(self.name)) and words <= name_words(name)

    def includes(self, user: str | None, name: str | None) -> bool:
        return user in self.ids or (not self.is_exact and self.is_called(name or ""))


@dataclass(frozen=True)
class Filter:
    """The conditions that an entry of the record must all meet. An empty one is always met."""

    words: str = ""
    since: date | None = None
    until: date | None = None
    channel: str = ""
    """An id or a name."""
    person: str = ""
    """Who decided, started or wrote it: a name, a Slack id, or `ME`."""
    owner: str = ""
    """Who has a next step in it, is to decide it, or is held up by it."""
    standing: EntryStanding | None = None
    zone: tzinfo = UTC
    """The one whose days are meant."""
    asker: Person | None = None

    @property
    def start(self) -> float | None:
        return datetime.combine(self.since, time.min, self.zone).timestamp() if self.since else None

    @property
    def end(self) -> float | None:
        return datetime.combine(self.until, time.max, self.zone).timestamp() if self.until else None

    def covers(self, day: date) -> bool:
        return (self.since or day) <= day <= (self.until or day)

    def day_of(self, moment: str) -> date:
        return datetime.fromisoformat(moment).astimezone(self.zone).date()

    def channels(self, snapshot: Snapshot, readable: Collection[str] | None) -> Collection[str] | None:
        """Narrow the channels that may be read. None is all of them."""
        if not (named := spellings(snapshot, self.channel.strip())):
            return readable
        return [one for one in named if one.isprintable() and (readable is None or one in readable)]

    def scope(self, snapshot: Snapshot, readable: Collection[str] | None) -> Scope:
        """Return the conditions on decisions, but for the words. An open one is only recommended."""
        person, owner = self.who(snapshot, self.person), self.who(snapshot, self.owner)
        standing = "recommended" if self.standing == "open" else self.standing
        return Scope(
            self.channels(snapshot, readable),
            self.start,
            self.end,
            standings=[str(standing)] if standing in get_args(Standing) else None,
            deciders=[*filter(person.is_called, decisions.deciders(snapshot.db))] if person else None,
            owners=owner.ids if owner else None,
        )

    def who(self, snapshot: Snapshot, given: str) -> Someone | None:
        """Work out whom `person` or `owner` means. None if it is empty."""
        if not (given := given.strip()):
            return None
        if self.asker and given.lower() in (ME, self.asker.id.lower()):
            return Someone(frozenset([self.asker.id]), self.asker.name, is_exact=True)
        names, user = known_names(snapshot), _USER.fullmatch(given)
        if user and user[1] in names:
            return Someone(frozenset([user[1]]), names[user[1]], is_exact=True)
        typed = Someone(frozenset([user[1]] if user else []), given, is_exact=False)
        ids = typed.ids | {one for one, name in names.items() if typed.is_called(name)}
        return Someone(ids, given, is_exact=False)


def known_names(snapshot: Snapshot) -> dict[str, str]:
    """Return by id the names of those who own steps, or start or decide debates, as Slack last gave them."""
    return preferences.every(snapshot.db, "person")


def zone_named(name: str | None) -> tzinfo:
    """Return the zone that a caller named in `tz`, or else UTC."""
    with refusal_as(partial(BadField, "tz")):
        return ZoneInfo(find_zone(name)) if name else UTC


def machine_zone() -> str | None:
    """Return the name of this machine's time zone, if it has one."""
    with suppress(Refusal, ZoneInfoNotFoundError):
        return find_zone(get_localzone_name() or "")
    return None


def parse_day(field: str, text: str, now: float, zone: tzinfo) -> date | None:
    """Read `2027-01-31`, or `7d` for the day that long ago."""
    if not (text := text.strip()):
        return None
    seconds, end = leading_duration(text)
    with suppress(ValueError, OverflowError, OSError):
        is_ago = end == len(text)
        return datetime.fromtimestamp(now - seconds, zone).date() if is_ago else date.fromisoformat(text)
    raise BadField(field, f"`{text[:40]}` is not a day. Write it like `2027-01-31`, or `7d` for a week ago.")
