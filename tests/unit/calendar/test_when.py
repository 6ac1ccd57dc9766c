import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.calendar.when import parse_when, spoken_when
from bot.errors import Refusal

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("weekdays 9:30", "weekdays at 9:30"),
        ("Mon, Wed & Fri at 10am", "Mondays, Wednesdays and Fridays at 10:00"),
        ("Mon., Weds., and Fri. @ 10 a.m.", "Mondays, Wednesdays and Fridays at 10:00"),
        ("mon/wed/fri 10AM", "Mondays, Wednesdays and Fridays at 10:00"),
        ("Mon &amp; Thurs 9.15pm", "Mondays and Thursdays at 21:15"),
        ("every day 17.00", "every day at 17:00"),
        ("daily at noon", "every day at 12:00"),
        ("daily at midnight", "every day at 0:00"),
        ("daily 12am", "every day at 0:00"),
        ("daily 12pm", "every day at 12:00"),
        ("daily 12:30 am", "every day at 0:30"),
        ("daily mon-fri 9h", "weekdays at 9:00"),
        ("sun-thu 9am", "Sunday to Thursday at 9:00"),
        ("Monday to Friday 09:30", "weekdays at 9:30"),
        ("from Monday through Thursday, 09:30:00", "Monday to Thursday at 9:30"),
        ("fri-mon 9:00", "Friday to Monday at 9:00"),
        ("Tuesdays and Thursdays 14h30", "Tuesdays and Thursdays at 14:30"),
        ("9:30 on weekdays", "weekdays at 9:30"),
        ("at 9:30 every week day", "weekdays at 9:30"),
        ("weekdays (Mon-Fri) - 9:30", "weekdays at 9:30"),
        ("weekends 12 noon", "weekends at 12:00"),
        ("weekdays and Saturday 8am", "Monday to Saturday at 8:00"),
        ("weekly on Monday’s at 8am", "Mondays at 8:00"),
        ("every other Tuesday 2 pm", "every other Tuesday at 14:00"),
        ("every 2 weeks on Tue at 2pm", "every other Tuesday at 14:00"),
        ("Tuesdays fortnightly 2pm", "every other Tuesday at 14:00"),
        ("every three weeks on Sunday 2pm", "every 3 weeks on Sunday at 14:00"),
        ("weekdays except Friday 9:30", "Monday to Thursday at 9:30"),
        ("every day at 9:30, except on weekends", "weekdays at 9:30"),
        ("“Mon–Fri\xa09:30\u202fAM”.", "weekdays at 9:30"),
        ("weekdays 17.00.", "weekdays at 17:00"),
        ("30 9 * * 1-5", "weekdays at 9:30"),
        ("`30 9 * * mon–fri`", "weekdays at 9:30"),
        ("0 9 * * 0", "Sundays at 9:00"),
        ("0 9 * * 7", "Sundays at 9:00"),
        ("0 9 * * FRI-SUN", "Friday to Sunday at 9:00"),
        ("0 9 1 jan,jul *", "at 09:00 on the first day of January and July"),
        ("30 9 * * MON#1", "at 09:30 on the first Monday of the month"),
        ("* * * * *", "every minute"),
    ],
)
def test_schedules_as_typed(text, meaning):
    assert spoken_when(parse_when(text)) == meaning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "missing"),
        ("weekdays", "no time"),
        ("9:30", "which days"),
        ("weekly 9:30", "which days"),
        ("9:30 except Friday", "which days"),
        ("every other day 9:30", "which days"),
        ("every other weekday 9:30", "which days"),
        ("every other Tue and Thu 9:30", "share a week"),
        ("biweekly Tuesday 9:30", "twice"),
        ("every second Tuesday 9:30", "needs cron"),
        ("hourly", "needs cron"),
        ("weekdays at 5", "am or pm"),
        ("weekdays at 5 o’clock", "am or pm"),
        ("weekdays 13pm", "not a time"),
        ("weekdays 0am", "not a time"),
        ("weekdays 24:00", "not a time"),
        ("weekdays 9:60", "not a time"),
        ("weekdays 9.5", "not a time"),
        ("Friday midnight", "start or the end"),
        ("weekdays 9:30 CET", "--tz"),
        ("weekdays 9:30 Europe/Berlin", "--tz"),
        ("weekdays 9am New York time", "--tz"),
        ("weekdays 9:30+02:00", "--tz"),
        ("30 9 * * 1-5 UTC", "--tz"),
        ("weekdays 9:30 except holidays", "--holidays"),
        ("weekdays 9:30 except Christmas", "understand `christmas`"),
        ("next Monday 9:30", "understand `next`"),
        ("Mon 9:00, Tue 10:00", "more than one time"),
        ("weekdays 9-10am", "can't be sure"),
        ("every 2h on weekdays", "can't be sure"),
        ("weekdays until 9:30", "can't be sure"),
        ("mon-wed-fri 9:30", "can't be sure"),
        ("mon-mon 9:30", "whole week"),
        ("weekdays (sun-thu) 9:30", "given twice"),
        ("Friday except Friday 9:30", "no days"),
        ("0 9 30 2 *", "never fires"),
        ("0 9 */31 2 MON#5", "never fires"),
        ("0 25 * * *", "bad hour"),
        ("0 9 * 13 *", "bad month"),
        ("0 9 * *", "4 fields"),
        ("*/90 * * * *", "cannot step"),
        ("0 9 * * 1#2/2", "cannot step"),
        ("*/10 * * * * *", "once a minute"),
        ("every 30 seconds", "once a minute"),
        ("mon " * 50 + "9:30", "200 characters"),
    ],
)
def test_what_is_unclear_is_refused_with_examples(text, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        parse_when(text)
    assert "`weekdays 9:30`" in str(refusal.value)


WORDS = "mon Fri sun weekdays daily every other except at on to - , & 9:30 12am 5 noon weekly . ’"
TERMS = "* * * 0 1 7 31 1-5 5-1 */2 */0 1/2 L LW 5L L/2 1#2 1#2/2 MON JUL-DEC/2 1,2 1, ? ²"


@seeded
@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(WORDS.split()), max_size=5).map(lambda words: " ".join([*words, "9am"]))
    | st.lists(st.sampled_from(TERMS.split()), min_size=3, max_size=3).map(lambda f: " ".join(["0 9", *f]))
)
def test_anything_is_understood_or_refused(text):
    try:
        when = parse_when(text)
    except Refusal as refusal:
        assert "Write it like" in str(refusal)
    else:
        assert parse_when(when.cron).cron == when.cron
        assert spoken_when(when)


def test_every_set_of_days_is_said_in_words_that_read_back():
    for mask in range(1, 128):
        cron = f"5 14 * * {','.join(str(day) for day in range(7) if mask >> day & 1)}"
        assert parse_when(spoken_when(parse_when(cron))).cron == cron
