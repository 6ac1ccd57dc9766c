import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.markup import clip, decode, escape, fallback, line, mentioned, message_text, mrkdwn

NAMES = {"U1": "Ada", "C1": "launch"}
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.mark.parametrize(
    ("text", "decoded"),
    [
        ("<@U1> <@U2|bob> <@U3>", "@Ada @bob @U3"),
        ("<#C1|> <#C2|ops> <!subteam^S1|@sre> <!here|here>", "#launch #ops @sre @here"),
        ("<https://example.com/?a=1&amp;b=2>", "https://example.com/?a=1&b=2"),
        ("<https://example.com|the docs>", "the docs (https://example.com)"),
        (
            "<http://example.com|example.com> <mailto:a@example.com|a@example.com>",
            "example.com a@example.com",
        ),
        ("<!date^1392734382^{date}|Feb 18>", "Feb 18"),
        ("&lt;@U1&gt; &amp;lt; &quot;", "<@U1> &lt; &quot;"),
    ],
)
def test_decode(text, decoded):
    assert decode(text, NAMES) == decoded


def test_mentions():
    text = "<@U1|ada> <!subteam^S1|@sre> <#C1> <@W2> <@U1>"
    assert mentioned(text) == ["U1", "W2"]
    assert decode(text, NAMES, keep_mentions=True) == "<@U1> <!subteam^S1> #launch <@W2> <@U1>"


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def test_blocks_stand_in_for_empty_text():
    said = [{"type": "user", "user_id": "U1"}, {"type": "text", "text": " a < b"}]
    elements = [
        {"type": "rich_text_quote", "elements": [{"type": "text", "text": "RESULT: ship"}]},
        {"type": "rich_text_list", "elements": [{"type": "rich_text_section", "elements": said}]},
    ]
    message = {"text": "", "blocks": [{"type": "rich_text", "elements": elements}]}
    assert message_text(message) == "&gt; RESULT: ship\n• <@U1> a &lt; b"


def test_a_bots_blocks_beat_its_fallback_but_not_its_result():
    bot = {"bot_id": "B1", "blocks": [section("3 tests failed")]}
    assert message_text({**bot, "text": "New report"}) == "3 tests failed"
    assert message_text({**bot, "text": "RESULT: hold"}) == "RESULT: hold"


def test_forwards_are_quoted_and_previews_left_out():
    share = {"is_share": True, "author_name": "Bob", "text": "RESULT: ship\nnow"}
    preview = {"from_url": "https://example.com", "text": "A page"}
    assert message_text({"text": "See", "attachments": [preview, share]}) == (
        "See\n\nForwarded message from Bob:\n&gt; RESULT: ship\n&gt; now"
    )
    assert message_text({"bot_id": "B1", "attachments": [preview, {"text": "Disk full"}]}) == "Disk full"
    assert message_text({"text": None, "blocks": [None, {"type": "section"}], "attachments": 3}) == ""


def test_escape():
    assert escape('<!channel> & "@here"') == '&lt;!channel&gt; &amp; "@\u200bhere"'


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("## The **plan**\n- **one**\n  * ~~two~~", "*The plan*\n• *one*\n  • ~two~"),
        ("[docs](https://example.com/a_(b))", "docs (https://example.com/a_(b))"),
        ("`**kwargs**` and 2 ** 3 ** 4 and a[0](x)", "`**kwargs**` and 2 ** 3 ** 4 and a[0](x)"),
        ("```python\n# a < b\n- c\n```", "```\n# a &lt; b\n- c\n```"),
    ],
)
def test_mrkdwn(markdown, expected):
    assert mrkdwn(markdown) == expected


def test_cuts():
    assert clip("one two three", 13) == "one two three"
    assert clip("one two three", 10) == "one two…"
    assert clip("日本語の文章です", 5) == "日本語の…"
    assert mrkdwn("&&&", 9) == "&amp;…"
    assert line(" a\n\tb ", 10) == "a b"
    assert line("@hereford", 6) == "@her…"


pieces = [*"<>&*`[]() \n#-é😀\0\ud800", "@here", "@Channel", "@every", "one", "**", "<!here>", "](https://"]
texts = st.lists(st.sampled_from(pieces), max_size=30).map("".join)


def assert_inert(text):
    text.encode()
    assert not re.search(r"[<>\0]|&(?!amp;|lt;|gt;)|(?i:@(here|channel|everyone)(?![a-z0-9]))", text)


@seeded
@given(texts, st.integers(0, 40))
def test_outgoing_text_fits_and_pings_nobody(text, limit):
    for fitted in (mrkdwn(text, limit), line(text, limit)):
        assert_inert(fitted)
        assert len(fitted) <= limit
    assert len(clip(text, limit)) <= limit
    assert_inert(long := fallback(text * 200))
    assert len(long.encode()) <= 3000


@seeded
@given(st.lists(st.sampled_from([*"<>&|; a", "&amp;", "&lt;", "<@U1>"])).map("".join))
def test_decoding_undoes_escaping(text):
    assert decode(escape(text), NAMES) == text


def test_bold_that_slack_would_show_as_asterisks_goes():
    assert (
        mrkdwn("これは**重要な点**です。**はい**、 **so** (**it**)")
        == "これは重要な点です。はい、 *so* (*it*)"
    )
