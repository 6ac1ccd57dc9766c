import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.text.markdown import Span, Table, Text, parse, parse_line, plain, write

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"[]()<>!*_`|\\#-+=:~&; a1.", "](", "http://a.b", "<b>", "&lt;", "```"]


def test_a_document_is_written_as_it_was_read():
    text = (
        "## Costs\n\nIt is **$48,000** [1], or *less* with `a*b`.\n\n1. One\n    - within\n2. Two\n\n"
        "| Item | Weeks |\n| --- | --- |\n| SSO \\| SAML | < 3 |\n\n```\nSELECT 1\n```\n"
    )
    assert write(parse(text)) == text


@pytest.mark.parametrize(
    "text", ["12*5*3 seats", "call __init__ now", "[here](https://evil.test)", "<b>a</b>"]
)
def test_what_only_looks_like_markup_or_would_hide_a_link_stays_as_written(text):
    assert parse_line(text) and plain(parse_line(text)) == text
    assert not any(span.url for span in parse_line(text))


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).map(str.strip).filter(bool))
def test_text_stays_text_wherever_it_is_written(text):
    line, said = (Span(text),), " ".join(text.split())
    tokens = GITHUB.parse(write([Text("paragraph", line), Text("item", line, 1), Table(((line,),))]))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert [[(one.type, one.content) for one in children] for children in inline] == [[("text", said)]] * 3
