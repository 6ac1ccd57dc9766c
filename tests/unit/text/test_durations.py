from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import Refusal
from bot.text.durations import parse_duration, spoken

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("180s", 180),
        (" 180 ", 180),
        ("0", 0),
        ("10m", 600),
        ("10\xa0Min", 600),
        ("1h30m", 5400),
        ("1.5h", 5400),
        ("1,5h", 5400),
        ("1 hour and 30 minutes", 5400),
        ("2 days", 172_800),
        ("500ms", 0.5),
    ],
)
def test_durations_as_typed(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "soon", "-5m", "1h30", "1,500s", "5m5m", "nan", "1e9", "2 months", "9" * 400]
)
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(Refusal, match="`10m`"):
        parse_duration(text)


def test_spoken():
    assert [spoken(s) for s in (0, 1, 600, 5400)] == [
        "0 seconds",
        "1 second",
        "10 minutes",
        "1 hour 30 minutes",
    ]


@seeded
@given(st.integers(0, 10**9))
def test_what_is_spoken_reads_back(seconds):
    assert parse_duration(spoken(seconds)) == seconds


@seeded
@given(st.text("0123456789.,-smhd and٣", max_size=12))
def test_any_text_is_a_length_or_a_refusal(text):
    with suppress(Refusal):
        assert 0 <= parse_duration(text) < float("inf")
