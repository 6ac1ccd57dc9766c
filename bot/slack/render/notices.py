"""Messages that only one person sees."""

import re

from bot.slack.markup import clip, escape, fallback
from bot.slack.render.blocks import Draft, actions, button, sections

MAX_NOTE = 6000

_ESCAPED_MENTION = re.compile(r"&lt;(@[UW][A-Z0-9_]+|!subteam\^S[A-Z0-9_]+)&gt;")
_BOT_MENTION = re.compile(r"<@(B[A-Z0-9_]+)>")


def note(text: str, reopen: str | None = None) -> Draft:
    """`text` is plain, with code in backticks. Its mentions stay live: a private message pings nobody."""
    text = _BOT_MENTION.sub(r"the bot `\1`", clip(text, MAX_NOTE))
    blocks = sections(_ESCAPED_MENTION.sub(r"<\1>", escape(text)))
    if reopen:
        blocks.append(actions(button("Reopen", "reopen", reopen)))
    shown = fallback(text)
    return Draft(_ESCAPED_MENTION.sub(r"<\1>", shown), blocks)
