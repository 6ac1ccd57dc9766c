"""Works out when a standup or a loop runs."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import groupby, islice
from typing import Self
from zoneinfo import ZoneInfo

from cronsim import CronSim

from bot.calendar.days import check_holidays, find_zone, holidays_in
from bot.calendar.when import When, parse_when, spoken_when
from bot.discussion.stored import Stored

# As far as cronsim looks. A Monday 29 February can be 40 years away.
_HORIZON_YEARS = 50
_FIRST_ZONE = ZoneInfo("Etc/GMT-14")


class Schedule(Stored):
    """Recurring wall times in a zone, less holidays and skipped days."""

    # Words are stored as cron too: its meaning is settled, whatever a later parser makes of them.
    cron: str
    zone: str
    # Weeks are counted from this day, not by their number in the year. It does not hold back earlier slots.
    start: date
    every_weeks: int = 1
    holidays: str | None = None
    skip: tuple[date, ...] = ()
    local: bool = False
    """Each person has the slot's wall time in their own zone, which may come before the slot."""

    def opening(self, slot: float | None) -> float | None:
        """Return when a slot's run starts. If it is local, that is when the first zone reaches its time."""
        if slot is None or not self.local:
            return slot
        return float(_instant(_wall(int(slot), ZoneInfo(self.zone)), _FIRST_ZONE))

    def slot_of(self, opening: float) -> float:
        """Return the slot whose run starts at `opening`."""
        return (
            float(_instant(_wall(int(opening), _FIRST_ZONE), ZoneInfo(self.zone))) if self.local else opening
        )

    def next_after(self, epoch: float) -> float | None:
        """Return the first slot strictly after `epoch`, or None if there will never be one."""
        return next(self._slots(math.floor(epoch)), None)

    def upcoming(self, epoch: float, count: int) -> list[datetime]:
        """Return the next `count` slots in the schedule's zone, one at `epoch` included."""
        slots = islice(self._slots(math.ceil(epoch) - 1), max(0, count))
        return [datetime.fromtimestamp(slot, ZoneInfo(self.zone)) for slot in slots]

    def idle_skips(self) -> list[date]:
        """Return the skipped days that change nothing: those in a row of which none has a slot anyway."""
        usual, zone, idle = self.with_skip(()), ZoneInfo(self.zone), list[date]()
        for _, row in groupby(enumerate(self.skip), lambda one: one[1].toordinal() - one[0]):
            days = [day for _, day in row]
            slot = usual.next_after(_instant(datetime.combine(days[0], time.min), zone) - 1)
            idle += days if slot is None or _wall(int(slot), zone).date() > days[-1] else []
        return idle

    def describe(self) -> str:
        """Put the rule in words, without skipped days: only the caller knows which are past."""
        zone = "each in their own zone" if self.local else self.zone
        words = f"{spoken_when(When(self.cron, self.every_weeks))} ({zone})"
        return f"{words}, except holidays in {self.holidays}" if self.holidays else words

    def with_zone(self, zone: str) -> Self:
        return self.model_copy(update={"zone": find_zone(zone)})

    def with_holidays(self, holidays: str | None) -> Self:
        return self.model_copy(update={"holidays": check_holidays(holidays) if holidays else None})

    def with_skip(self, skip: Iterable[date]) -> Self:
        """The schedule with these skipped days in place of its own."""
        return self.model_copy(update={"skip": tuple(sorted(set(skip)))})

    def _slots(self, after: int) -> Iterator[float]:
        zone = ZoneInfo(self.zone)
        # Python's calendar ends with the year 9999, and the slots end with it.
        with suppress(OverflowError):
            # cronsim gets no zone: with one, it repeats or drops a wildcard hour when the clocks change.
            walls = CronSim(self.cron, _wall(after, zone))
            last_year = walls.dt.year + _HORIZON_YEARS
            while (wall := next(walls, None)) and wall.year <= last_year:
                if (wall.date() - self.start).days // 7 % self.every_weeks or self._is_off(wall.date()):
                    walls = CronSim(self.cron, datetime.combine(wall.date(), time.max))
                    continue
                slot = _instant(wall, zone)
                # A gap can push a slot over midnight, into a day that is off.
                if slot > after and not self._is_off(_wall(slot, zone).date()):
                    yield float(slot)
                    after, last_year = slot, wall.year + _HORIZON_YEARS

    def _is_off(self, day: date) -> bool:
        return day in self.skip or (self.holidays is not None and day in holidays_in(self.holidays, day.year))


def make_schedule(
    when: str, zone: str, *, start: date, holidays: str | None = None, skip: Iterable[date] = ()
) -> Schedule:
    """Build a schedule from what was typed. `every other Tuesday` counts from `start` on."""
    cron, every_weeks = parse_when(when)
    schedule = Schedule(cron=cron, zone=find_zone(zone), start=start, every_weeks=every_weeks)
    return schedule.with_holidays(holidays).with_skip(skip)


def _wall(epoch: int, zone: ZoneInfo) -> datetime:
    try:
        return datetime.fromtimestamp(epoch, zone).replace(tzinfo=None, fold=0)
    except ValueError as error:
        raise OverflowError(epoch) from error


def _instant(wall: datetime, zone: ZoneInfo) -> int:
    """The first moment at which the zone's clocks show this time or a later one."""
    by_old_offset, by_new_offset = (int(wall.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1))
    if by_old_offset <= by_new_offset:
        return by_old_offset
    # The time does not exist, and the clocks jump somewhere between its two readings.
    seconds = range(by_new_offset, by_old_offset + 1)
    return seconds[bisect_left(seconds, wall, key=lambda second: _wall(second, zone))]
