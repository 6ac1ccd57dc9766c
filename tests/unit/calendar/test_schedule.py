from datetime import date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import holidays
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.calendar.schedule import Schedule, make_schedule
from bot.errors import Refusal

START = date(2026, 12, 16)


def at(text):
    return datetime.fromisoformat(text).timestamp()


def runs(schedule, since, count):
    return [slot.isoformat(timespec="minutes") for slot in schedule.upcoming(at(since), count)]


def berlin(when, **options):
    return make_schedule(when, "Europe/Berlin", start=START, **options)


def test_the_wall_time_does_not_drift_and_friday_stays_friday_at_a_clock_change():
    assert runs(berlin("weekdays 0:30"), "2027-03-25T12:00Z", 2) == [
        "2027-03-26T00:30+01:00",
        "2027-03-29T00:30+02:00",
    ]
    assert runs(berlin("weekdays 0:30"), "2027-10-28T12:00Z", 2) == [
        "2027-10-29T00:30+02:00",
        "2027-11-01T00:30+01:00",
    ]


@pytest.mark.parametrize(
    ("when", "zone", "slots"),
    [
        ("daily 2:30", "Berlin", "2027-03-27T02:30+01:00 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00"),
        ("daily 2:30", "Berlin", "2027-10-31T02:30+02:00 2027-11-01T02:30+01:00"),
        ("30 * * * *", "Berlin", "2027-03-28T01:30+01:00 2027-03-28T03:00+02:00 2027-03-28T03:30+02:00"),
        ("*/30 * * * *", "Berlin", "2027-03-28T01:30+01:00 2027-03-28T03:00+02:00 2027-03-28T03:30+02:00"),
        ("30 * * * *", "Berlin", "2027-10-31T02:30+02:00 2027-10-31T03:30+01:00"),
        ("daily 2:15", "Lord Howe", "2024-10-05T02:15+10:30 2024-10-06T02:30+11:00 2024-10-07T02:15+11:00"),
        ("daily 1:45", "Lord Howe", "2024-04-07T01:45+11:00 2024-04-08T01:45+10:30"),
        ("sun 0:30", "Santiago", "2024-09-01T00:30-04:00 2024-09-08T01:00-03:00"),
        ("sat 23:30", "Santiago", "2024-04-06T23:30-03:00 2024-04-13T23:30-04:00"),
        ("daily 9:30", "Apia", "2011-12-29T09:30-10:00 2011-12-31T00:00+14:00 2011-12-31T09:30+14:00"),
        ("daily 0:00", "Apia", "2011-12-29T00:00-10:00 2011-12-31T00:00+14:00 2012-01-01T00:00+14:00"),
    ],
)
def test_a_repeated_time_fires_once_and_a_missing_one_as_the_gap_ends(when, zone, slots):
    slots = slots.split()
    assert runs(make_schedule(when, zone, start=START), slots[0], len(slots)) == slots


def test_a_restart_in_the_repeated_hour_does_not_fire_again():
    assert berlin("daily 2:30").next_after(at("2027-10-31T02:10+01:00")) == at("2027-11-01T02:30+01:00")


def test_a_gap_does_not_push_a_slot_into_a_skipped_day():
    schedule = make_schedule("daily 9:30", "Apia", start=START, skip=[date(2011, 12, 31)])
    assert runs(schedule, "2011-12-29T12:00-10:00", 1) == ["2012-01-01T09:30+14:00"]


def test_nobody_is_pinged_on_a_regions_holiday():
    since = "2027-03-08T00:00+01:00"
    assert runs(berlin("weekdays 9:30", holidays="de-be"), since, 1) == ["2027-03-09T09:30+01:00"]
    assert runs(berlin("weekdays 9:30", holidays="de"), since, 1) == ["2027-03-08T09:30+01:00"]


def test_weekdays_and_holidays_are_the_zones_own():
    schedule = make_schedule("weekdays 9am", "Auckland", start=START, holidays="NZ")
    assert runs(schedule, "2026-12-24T00:00+13:00", 2) == ["2026-12-24T09:00+13:00", "2026-12-29T09:00+13:00"]


def test_every_other_week_holds_across_a_year_of_53_weeks():
    slots = runs(berlin("every other Tuesday 2 pm"), "2026-12-16T00:00Z", 3)
    assert [slot[:10] for slot in slots] == ["2026-12-22", "2027-01-05", "2027-01-19"]
    assert runs(berlin("every other Wednesday 2 pm"), "2026-12-16T00:00Z", 1) == ["2026-12-16T14:00+01:00"]


def test_edits_do_not_move_the_fortnight():
    schedule = berlin("every other Tuesday 2 pm", holidays="DE")
    edited = schedule.with_zone("tokyo").with_holidays(None).with_skip([date(2027, 1, 5)])
    assert runs(edited, "2026-12-25T00:00Z", 1) == ["2027-01-19T14:00+09:00"]
    assert edited.describe() == "every other Tuesday at 14:00 (Asia/Tokyo)"
    with pytest.raises(Refusal):
        schedule.with_zone("EST")


def test_next_after_is_strict_and_upcoming_is_inclusive():
    schedule, slot = berlin("daily 9:30"), at("2027-01-04T09:30+01:00")
    assert schedule.next_after(slot - 3e-7) == slot
    assert schedule.next_after(slot) == slot + 86_400
    assert schedule.upcoming(slot, 1)[0].timestamp() == slot
    assert schedule.upcoming(slot + 0.5, 1)[0].timestamp() == slot + 86_400


def test_rare_slots_are_found_and_none_is_invented():
    assert runs(berlin("0 9 29 2 *"), "2028-03-01T00:00Z", 1) == ["2032-02-29T09:00+01:00"]
    assert berlin("0 9 25 12 *", holidays="DE").next_after(at("2027-01-01T00:00Z")) is None
    assert runs(berlin("daily 9:30"), "9999-12-31T00:00Z", 3) == ["9999-12-31T09:30+01:00"]


def test_what_is_stored():
    schedule = berlin("weekdays 9:30", holidays="de-be", skip=[date(2027, 1, 4)] * 2)
    stored = (
        '{"cron":"30 9 * * 1,2,3,4,5","zone":"Europe/Berlin","start":"2026-12-16",'
        '"every_weeks":1,"holidays":"DE-BE","skip":["2027-01-04"],"local":false}'
    )
    assert schedule.model_dump_json() == stored
    assert Schedule.model_validate_json(stored) == schedule
    assert schedule.describe() == "weekdays at 9:30 (Europe/Berlin), except holidays in DE-BE"


@cache
def clock_readings(zone, year):
    """Watches the zone's clock for a year: each quarter hour on its face, and when it was first reached."""
    readings, reached = {}, None
    for epoch in range(int(at(f"{year}-01-02T00:00Z")), int(at(f"{year + 1}-01-02T00:00Z")), 900):
        face = datetime.fromtimestamp(epoch, ZoneInfo(zone)).replace(tzinfo=None)
        reached = reached or face
        while reached < face:
            reached += timedelta(minutes=15)
            readings.setdefault((reached.hour, reached.minute), []).append(
                (reached.date(), face.date(), epoch)
            )
    return readings


@pytest.mark.parametrize(
    ("zone", "year", "country"),
    [
        ("Europe/Berlin", 2027, "DE"),
        ("America/New_York", 2027, "US"),
        ("Australia/Lord_Howe", 2027, "AU"),
        ("America/Santiago", 2027, "CL"),
        ("Asia/Kathmandu", 2027, "NP"),
        ("Pacific/Apia", 2011, "WS"),
    ],
)
@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    days=st.sets(st.integers(0, 6), max_size=3),
    hours=st.sets(st.sampled_from([0, 1, 2, 3, 9, 23]), min_size=1, max_size=3),
    minute=st.sampled_from([0, 15, 30, 45]),
    skipped=st.sets(st.integers(0, 364), max_size=10),
)
def test_a_year_of_slots_agrees_with_watching_the_clock(zone, year, country, days, hours, minute, skipped):
    # Clocks change on Sundays.
    days = days | {0}
    skip = {date(year, 1, 1) + timedelta(n) for n in skipped}
    off = skip | set(holidays.country_holidays(country, years=[year, year + 1]))
    expected = {
        epoch
        for hour in hours
        for due, reached, epoch in clock_readings(zone, year)[hour, minute]
        if due.isoweekday() % 7 in days and not {due, reached} & off
    }
    cron = f"{minute} {','.join(map(str, hours))} * * {','.join(map(str, days))}"
    schedule = make_schedule(cron, zone, start=START, holidays=country, skip=skip)
    slots, now = [], at(f"{year}-01-02T00:00Z")
    while (now := schedule.next_after(now)) < at(f"{year + 1}-01-02T00:00Z"):
        slots.append(now)
    assert slots == sorted(expected)
