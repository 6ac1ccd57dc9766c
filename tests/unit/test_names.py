import pytest

from bot.intents.names import matching


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("Plattform", ["S1"]),
        ("the platform team", ["S1"]),
        ("team", ["S2"]),
        ("the legal team", []),
        ("jose", ["U3"]),
        ("Sam", ["U1"]),
        ("Sam Roy", ["U2"]),
        ("Lee", ["U1", "U3"]),
    ],
)
def test_a_name_in_words_is_matched_or_left_open(name, found):
    directory = {"S1": ["platform", "Platform Eng"], "S2": ["team"], "U1": ["sl", "Sam Lee"]}
    directory |= {"U2": ["Sam", "Sam Roy"], "U3": ["José Lee"]}
    assert matching(name, directory, members={"U1", "U3"}) == found
