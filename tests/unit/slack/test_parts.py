from copy import deepcopy

import pytest

from bot.slack.render.blocks import Draft, actions, button, context, plain, section, sections
from bot.slack.render.parts import Form, in_order, with_continuations, without_cause
from handlers.playground.content import content
from handlers.playground.text import visible

STOP = actions(button("Stop", "stop", "run|"))
BODIES = {
    "lines": sections("\n".join(f"• <@U0SAM> wrote ¤{n} &amp; “more”" for n in range(900))),
    "wide characters": sections(" ".join(f"¤{n} {'加班😀' * 30}" for n in range(300))),
    "links": sections(" ".join(f"<https://example.com/{'a' * 300}|see ¤{n} here>" for n in range(90))),
    "many blocks": [section(f"¤{n} ") for n in range(140)],
    "small print": [context(*(f"¤{n} {'word ' * 550}" for n in range(8)))],
    "plain text": [{"type": "section", "text": plain(f"¤{n} {'a<b ' * 700}")} for n in range(6)],
}


def marks(text):
    return [word for word in text.split() if word.startswith("¤")]


@pytest.mark.parametrize("form", Form)
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("split", [in_order, lambda *given: with_continuations(*given, is_root=True)])
def test_every_part_is_one_that_slack_takes_and_together_they_say_it_all(split, body, form):
    whole = Draft("Title", [section("Title"), *BODIES[body], STOP], broadcast=True, decision="yes")
    parts = split(whole, form)
    shown = [visible(content({"text": part.text, "blocks": deepcopy(part.blocks)})) for part in parts]
    assert marks("\n".join(shown)) == marks(visible({"blocks": whole.blocks}))
    assert sum("Stop" in text for text in shown) == 1
    assert all(len(part.text.encode()) <= 4000 for part in parts)
    assert body == "plain text" or all(text.count("<") == text.count(">") for text in shown)
    assert [part for part in parts if part.broadcast or part.decision] == parts[:1]


def test_a_short_message_stays_as_it_is():
    draft = Draft("Hi", [section("Hi"), STOP])
    assert in_order(draft) == with_continuations(draft, Form.USUAL, is_root=False) == [draft]


def test_text_that_had_no_markup_gets_none_as_a_plain_message():
    draft = Draft("Hi", [{"type": "section", "text": plain("<!channel>")}])
    assert in_order(draft, Form.PLAIN)[0].text == "&lt;!channel&gt;"


def test_links_that_slack_blocks_leave_their_labels():
    draft = Draft("Read", [context("<https://a.slack.com/files/U/F|plan.pdf>, from <@U0SAM>"), STOP])
    simpler = without_cause(draft, "slack_connect_file_link_sharing_blocked")
    assert simpler.blocks == [context("plan.pdf, from <@U0SAM>"), STOP]
