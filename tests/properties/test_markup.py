import re

from hypothesis import given
from hypothesis import strategies as st

from bot.slack.markup import decode, escape, line, mentioned, message_text, mrkdwn
from handlers.playground.markup import encode, rich_text
from tests.properties.parsers import WORKSPACE
from tests.properties.texts import any_of, made_of, phrases, seeded

LIVE = ("<@U1>", "<!here>", "<!subteam^S1>", "<#C1>", "<https://example.com|safe>", "&lt;@U1&gt;", "@here")
typed = made_of(*"<>&|. a\n", "&amp;", "@Moot", "@here", "<@U1>", "https://example.com/?a&b", "a@example.com")


@seeded
@given(made_of(*LIVE, *"*`[]()~\0 <>@", "**", "```", "@he", "re", "[a](https://"), st.integers(1, 200))
def test_slacks_client_finds_no_mention_or_link_in_what_is_sent(text, limit):
    for sent in (escape(text), mrkdwn(text, limit), line(text, limit)):
        assert mentioned(sent) == []
        assert set(re.findall(r"'type': '(?!rich_text)(\w+)'", str(rich_text(sent, "b")))) <= {"text"}


@seeded
@given(phrases, any_of("[{}]({})", "![{}]({})", "**[{}]({})**", "# [{}]({})", "- [{}]({})"))
def test_a_link_shows_its_target(label, form):
    assert f"{label} (https://example.com/a)" in mrkdwn(form.format(label, "https://example.com/a"))


@seeded
@given(made_of("**a**", "~~a~~", "\n# a", "\n- a", "[a](https://b)", " ", "`a` "))
def test_code_is_never_converted(code):
    assert mrkdwn(f"```\n{code}\n```") == f"```\n{code}\n```"


@seeded
@given(typed)
def test_what_a_person_types_is_what_is_read(text):
    assert decode(encode(text, WORKSPACE), {"U0MOOT": "Moot"}) == text


@seeded
@given(typed.map(lambda text: f"a{text}a"))
def test_a_message_says_the_same_in_its_blocks_as_in_its_text(text):
    encoded = encode(text, WORKSPACE)
    assert message_text({"blocks": [rich_text(encoded, "b")]}) == encoded


@seeded
@given(phrases, st.lists(any_of(*"*_~"), min_size=1, unique=True), made_of("*a ", "_a ", "~a ", most=5))
def test_nested_marks_style_their_words_whatever_an_earlier_line_left_open(words, marks, unclosed):
    styles = {"*": "bold", "_": "italic", "~": "strike"}
    text = f"x {unclosed}\n{''.join(marks)}{words}{''.join(reversed(marks))}"
    assert rich_text(text, "b")["elements"][0]["elements"] == [
        {"type": "text", "text": f"x {unclosed}\n"},
        {"type": "text", "text": words, "style": {styles[mark]: True for mark in marks}},
    ]
