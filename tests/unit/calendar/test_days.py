import subprocess
import sys
from datetime import date
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.calendar.days import check_holidays, find_zone, holidays_in, parse_dates, spoken_dates
from bot.errors import Refusal

seeded = settings(derandomize=True, deadline=None, max_examples=100)
FRIDAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        (" europe/BERLIN ", "Europe/Berlin"),
        ("america/new york", "America/New_York"),
        ("Berlin", "Europe/Berlin"),
        ("“São\xa0Paulo”", "America/Sao_Paulo"),
        ("buenos aires", "America/Argentina/Buenos_Aires"),
        ("Singapore", "Asia/Singapore"),
        ("Asia/Calcutta", "Asia/Calcutta"),
        ("utc", "UTC"),
    ],
)
def test_zones_as_typed(text, zone):
    assert find_zone(text) == zone


def test_every_full_zone_name_finds_itself():
    names = [name for name in (files("tzdata") / "zones").read_text().split() if "/" in name]
    assert [find_zone(name) for name in names] == names


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("", "missing"),
        ("EST", "America/New_York"),
        ("IST", "Asia/Kolkata` or `Europe/Dublin"),
        ("Europe/Berln", "Did you mean `Europe/Berlin"),
        ("Asia/Sydney", "Australia/Sydney"),
        ("Calcutta", "Did you mean `Asia/Calcutta"),
        ("GMT+2", "offset"),
        ("-05:00", "offset"),
        ("West", "not a time zone"),
        ("localtime", "not a time zone"),
        ("Europe", "not a time zone"),
    ],
)
def test_unclear_zones_are_refused(text, fix):
    with pytest.raises(Refusal, match=fix):
        find_zone(text)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("DE-BE", "DE-BE"),
        ("de", "DE"),
        ("us_ca", "US-CA"),
        ("GB–ENG", "GB-ENG"),
        ("uk", "GB"),
        ("United States", "US"),
        ("de berlin", "DE-BE"),
        ("de-augsburg", "DE-Augsburg"),
    ],
)
def test_holiday_codes_as_typed(text, code):
    assert check_holidays(text) == check_holidays(code) == code
    assert date(2027, 1, 1) in holidays_in(code, 2027)


@pytest.mark.parametrize(
    ("text", "choices"),
    [("", "missing"), ("XX", "DE, DJ"), ("NYSE", "countries"), ("DE-XX", "`DE-BY`"), ("DK-1", "no regions")],
)
def test_unknown_holiday_codes_are_refused_with_the_choices(text, choices):
    with pytest.raises(Refusal, match=choices):
        check_holidays(text)


def test_the_holiday_library_is_not_loaded_until_it_is_needed():
    code = "import sys, bot.calendar.schedule; print('holidays' in sys.modules)"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).strip() == "False"


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("2027-02-01, 2027-01-04,2027-02-01", "2027-01-04, 2027-02-01"),
        ("2027-02-01,\n2027-01-04.\n", "2027-01-04, 2027-02-01"),
        ("2027-01-04..2027-01-08", "2027-01-04 to 2027-01-08"),
        ("from 2027-01-04 to 2027-01-08", "2027-01-04 to 2027-01-08"),
        ("2027-01-04–2027-01-08", "2027-01-04 to 2027-01-08"),
        ("2028-01-01…2028-12-31", "2028-01-01 to 2028-12-31"),
        ("Today and tomorrow", "2026-12-25 to 2026-12-26"),
        ("Monday", "2026-12-28"),
        ("Friday", "2027-01-01"),
        ("thu-tue", "2026-12-31 to 2027-01-05"),
        ("today to Monday", "2026-12-25 to 2026-12-28"),
        ("25 Dec", "2026-12-25"),
        ("Dec 24", "2027-12-24"),
        ("March 3rd, 2028, 1. Sept", "2027-09-01, 2028-03-03"),
        ("24 Dec..2 Jan", "2026-12-24 to 2027-01-02"),
        ("30 Dec - 2 Jan 2029", "2028-12-30 to 2029-01-02"),
        ("4-8 Jan", "2027-01-04 to 2027-01-08"),
        ("Jan 4-8, 2028", "2028-01-04 to 2028-01-08"),
    ],
)
def test_dates_as_typed(text, days):
    assert spoken_dates(parse_dates(text, FRIDAY)) == days


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" , ", "missing"),
        ("03/04", "day or the month"),
        ("03-04-2027", "day or the month"),
        ("3.4.2027", "day or the month"),
        ("next Friday", "sure of"),
        ("2027-01-04..", "sure of"),
        ("2027-02-30", "not in the calendar"),
        ("31 Apr", "not in the calendar"),
        ("2027-01-08..2027-01-04", "ends before"),
        ("8 Jan..4 Jan", "ends before"),
        ("28-2 Jan", "ends before"),
        ("2027-01-01..2028-01-02", "367 days"),
        ("today," * 400, "2,000 characters"),
    ],
)
def test_unclear_dates_are_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_dates(text, FRIDAY)


PIECES = "2027-01-04|9999-12-31|0001-01-01|29 Feb|Dec 31|4|fri|today|..|-| to |,| 2028| "


@seeded
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES.split("|")), max_size=5).map("".join))
def test_any_dates_are_read_or_refused(text):
    try:
        days = parse_dates(text, FRIDAY)
    except Refusal as refusal:
        assert str(refusal).endswith(".")
    else:
        assert days == parse_dates(spoken_dates(days), FRIDAY)
