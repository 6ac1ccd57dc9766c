import pytest

from bot.slack.render import inputs
from bot.slack.render.blocks import MAX_TEXT, Draft
from bot.slack.render.records import MAX_OFFERED, with_offers


@pytest.mark.parametrize("answer", [None, Draft("Nothing is on record.", [])])
def test_an_offer_says_when_it_cannot_carry_the_whole_message(answer):
    assert "Paste the rest" in str(with_offers(answer, "x" * (MAX_OFFERED + 1)).blocks)
    assert "Paste the rest" not in str(with_offers(answer, "x" * MAX_OFFERED).blocks)


def test_a_field_says_when_it_cannot_hold_its_whole_text():
    assert "was left out" in inputs.field("why", "Why", inputs.text("x" * (MAX_TEXT + 1)))["hint"]["text"]
    assert "hint" not in inputs.field("why", "Why", inputs.text("x"))
