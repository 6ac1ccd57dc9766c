import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.discussion.verdicts.votes import by_count, in_words, schulze


def cast(**times):
    return [ranking for ranking, count in times.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("rankings", "places"),
    [
        # The figures are those of the worked examples in Wikipedia's and Electowiki's articles on the method.
        (cast(ACBED=5, ADECB=5, BEDAC=8, CABED=3, CAEBD=7, CBADE=2, DCEBA=7, EBADC=8), "E A C B D"),
        (cast(ACBD=5, ACDB=2, ADCB=3, BACD=4, CBDA=3, CDBA=3, DACB=1, DBAC=5, DCBA=4), "D A C B"),
        (cast(ABCD=3, DABC=2, DBCA=2, CBDA=2), "BD AC"),
    ],
)
def test_published_examples(rankings, places):
    assert schulze(rankings) == [list(place) for place in places.split()]


def test_an_even_circle_is_a_tie():
    assert schulze(["ABC", "BCA", "CAB"]) == [["A", "B", "C"]]


def test_what_a_ranking_leaves_out_comes_last_in_no_order():
    assert schulze(["A", "A", "BC"]) == [["A"], ["B"], ["C"]]
    assert schulze([]) == []


@given(st.lists(st.permutations("ABCD"), min_size=1, max_size=9))
def test_an_option_that_beats_each_other_wins_alone_and_order_does_not_matter(rankings):
    places = schulze(rankings)
    assert sorted(option for place in places for option in place) == list("ABCD")
    assert places == schulze(rankings[::-1])
    for one in "ABCD":
        wins = [sum(r.index(one) < r.index(other) for r in rankings) for other in "ABCD" if other != one]
        if 2 * min(wins) > len(rankings):
            assert places[0] == [one]


def test_a_tie_shares_a_place_and_the_next_is_skipped():
    assert in_words(by_count("CBABA")) == ["1. A = B (tie)", "3. C"]
