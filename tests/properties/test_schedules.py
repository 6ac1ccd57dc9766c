from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from bot.calendar.days import DAY_NAMES, find_zone, normalize, parse_dates, spoken_dates
from bot.calendar.when import When, parse_when, spoken_when
from tests.properties.parsers import TODAY
from tests.properties.texts import any_of, cases, gaps, seeded

hours, minutes = st.integers(0, 23), st.integers(0, 59)
clocks = any_of("{0}:{1:02}", "{0:02}.{1:02}", "{0}h{1:02}", "{2}:{1:02}{3}m", "{2}:{1:02} {3}.m.")
coming = st.integers(0, 364).map(lambda days: TODAY + timedelta(days))


@seeded
@given(
    st.lists(st.integers(0, 6), min_size=1, unique=True),
    st.tuples(any_of(3, 9), any_of(", ", "/", " & ", " and ", " ")),
    st.tuples(hours, minutes, clocks),
    st.tuples(any_of("{} {}", "every {} at {}.", "{1} on {0}", "“{} @ {}”"), cases, gaps),
)
def test_an_untidy_schedule_is_the_cron_line_that_was_meant(days, naming, time, style):
    (length, joiner), (hour, minute, clock), (form, case, gap) = naming, time, style
    named = joiner.join(DAY_NAMES[day][:length] for day in days)
    typed = form.format(named, clock.format(hour, minute, hour % 12 or 12, "ap"[hour // 12]))
    numbers = ",".join(sorted(str((day + 1) % 7) for day in days))
    assert parse_when(case(typed).replace(" ", gap)) == When(f"{minute} {hour} * * {numbers}")


@seeded
@given(hours, minutes, st.integers(0, 6), st.integers(1, 52))
def test_any_time_and_interval_is_said_in_words_that_read_back(hour, minute, day, weeks):
    when = When(f"{minute} {hour} * * {day}", weeks)
    assert parse_when(spoken_when(when)) == when


@seeded
@given(coming, any_of("%Y-%m-%d", "%d %b", "%B %d", "%b %d, %Y", "%d. %B %Y", "%dth of %B"), cases, gaps)
def test_any_day_of_the_coming_year_reads_however_written(day, form, case, gap):
    assert parse_dates(case(day.strftime(form)).replace(" ", gap), TODAY) == [day]


@seeded
@given(coming, st.integers(0, 60), any_of("%Y-%m-%d", "%d %b %Y"), any_of("..", "…", " – ", " to ", "—"))
def test_a_range_holds_both_its_ends_and_reads_back(first, length, form, joiner):
    days = [first + timedelta(n) for n in range(length + 1)]
    assert parse_dates(f"{first:{form}}{joiner}{days[-1]:{form}}", TODAY) == days
    assert parse_dates(spoken_dates(days[::2] + days[:3]), TODAY) == sorted({*days[::2], *days[:3]})


@seeded
@given(any_of("America/New_York", "America/Port-au-Prince", "Asia/Ho_Chi_Minh"), cases, gaps, st.booleans())
def test_a_zone_is_found_however_it_is_spaced(zone, case, gap, city_only):
    typed = zone.rpartition("/")[2] if city_only else zone
    assert find_zone(case(typed).replace("_", gap)) == zone


def test_a_pile_of_marks_is_cut_before_it_is_sorted():
    assert len(normalize("x" + "\u0301\u0316" * 900)) == 33
