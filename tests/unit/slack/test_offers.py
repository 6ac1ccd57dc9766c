from bot.slack.render import inputs
from bot.slack.render.blocks import MAX_TEXT


def test_a_field_says_when_it_cannot_hold_its_whole_text():
    assert "was left out" in inputs.field("why", "Why", inputs.text("x" * (MAX_TEXT + 1)))["hint"]["text"]
    assert "hint" not in inputs.field("why", "Why", inputs.text("x"))
