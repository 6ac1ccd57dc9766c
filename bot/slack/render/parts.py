"""Splits a long message into several, and finds a form that Slack takes for one that it has refused."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import TypeVar

from bot.slack.errors import LINKS_BLOCKED, MALFORMED, TOO_LONG
from bot.slack.markup import escape
from bot.slack.render.blocks import CHART, TABLE, Block, Draft, context, pieces

T = TypeVar("T")


class Form(IntEnum):
    """How a message is divided. Each form is the fallback for the one before."""

    USUAL = 0
    SMALL = 1
    PLAIN = 2
    """Text without blocks, and the buttons in a message of their own."""


ROOM = {Form.USUAL: 9000, Form.SMALL: 4000}
"""Characters of blocks, as JSON. Slack documents no cap, and is reported to refuse from about 13,000."""
LABEL_ROOM = 150
MOST_BLOCKS = 48
"""Slack takes 50, and a part gets a label."""
PLAIN_BYTES = 3900
"""Slack refuses an edit with over 4,000, and splits such a post by itself."""

_LINK = re.compile(r"<https?://[^<>|]*(?:\|([^<>]*))?>")


def size(blocks: Sequence[Block]) -> int:
    return len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))


def in_order(draft: Draft, form: Form = Form.USUAL) -> list[Draft]:
    """Split a message whose parts will be shown one right after the other."""
    if form is Form.PLAIN:
        return _plain(draft)
    if _fits(draft.blocks, ROOM[form]):
        return [draft]
    first, *rest = _packed(_cut(draft.blocks, ROOM[form]), lambda blocks: _fits(blocks, ROOM[form]))
    return [replace(draft, blocks=first), *(Draft("Continued", blocks, draft.identity) for blocks in rest)]


def with_continuations(draft: Draft, form: Form, *, is_root: bool) -> list[Draft]:
    """Split a post. It keeps its start, and its foot with its state and buttons. Its middle moves."""
    if form is Form.PLAIN or draft.is_read_in_order or _fits(draft.blocks, ROOM[form]):
        return in_order(draft, form)
    room, blocks = ROOM[form] - LABEL_ROOM, _cut(draft.blocks, ROOM[form])
    # A foot must not begin in the middle of a list.
    kinds = [block["type"] for block in blocks]
    starts = (at for at in range(1, len(blocks)) if kinds[at] not in ("section", kinds[at - 1]))
    at = next((at for at in starts if _fits([blocks[0], *blocks[at:]], room, share=0.6)), len(blocks))
    foot = blocks[at:]
    head = _packed(blocks[:at], lambda some: _fits([*some, *foot], room))[0]
    rest = _packed(blocks[len(head) : at], lambda some: _fits(some, room))
    label = [context("_Continued in the thread._" if is_root else "_Continued below._")] if rest else []
    return [
        replace(draft, blocks=[*head, *label, *foot]),
        *(Draft("Continued", [context("_Continued_"), *some], draft.identity) for some in rest),
    ]


def next_form(form: Form, error: str) -> Form | None:
    """Return the form to try after Slack's `error`, or None if no other would help."""
    if form is Form.PLAIN or error not in TOO_LONG | MALFORMED:
        return None
    return Form(form + 1) if error in TOO_LONG else Form.PLAIN


def without_cause(draft: Draft, error: str) -> Draft:
    """Return a message less what Slack's `error` may be about, and that its words do not depend on."""
    if error in LINKS_BLOCKED:
        blocks = [_with_texts(block, _unlinked) for block in draft.blocks]
        return replace(draft, text=_unlinked(draft.text), blocks=blocks)
    if error in MALFORMED:
        is_only_buttons = all(block["type"] == "actions" for block in draft.blocks)
        kept = [] if is_only_buttons else [block for block in draft.blocks if block["type"] != CHART]
        return replace(draft, blocks=kept)
    return draft


def _fits(blocks: Sequence[Block], room: int, share: float = 1) -> bool:
    """Slack takes one table in a message, and shows it last."""
    if any(block["type"] == TABLE for block in blocks[:-1]):
        return False
    return len(blocks) <= MOST_BLOCKS * share and size(blocks) <= room * share


def _packed(items: Sequence[T], fits: Callable[[list[T]], bool]) -> list[list[T]]:
    """Group items in order, as many as fit. One that fits nowhere is a group by itself."""
    groups: list[list[T]] = []
    for item in items:
        if groups and fits([*groups[-1], item]):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _cut(blocks: Sequence[Block], room: int) -> list[Block]:
    """Divide the blocks of text that would take much of a message's room."""
    cut: list[Block] = []
    for block in blocks:
        if size([block]) <= room // 3 or not _texts(block):
            cut.append(block)
            continue
        for text in _texts(block):
            shorter = [text | {"text": piece} for piece in _pieces(text, room // 3)]
            cut += [block | ({"text": one} if "text" in block else {"elements": [one]}) for one in shorter]
    return cut


def _pieces(text: Block, most: int) -> list[str]:
    words = text["text"]
    if text["type"] == "mrkdwn":
        return pieces(words, most)
    return [words[at : at + most] for at in range(0, len(words), most)]


def _texts(block: Block) -> list[Block]:
    if block["type"] == "section":
        return [block["text"]]
    return list(block["elements"]) if block["type"] == "context" else []


def _rows(block: Block) -> list[dict[str, str]]:
    rows = (" | ".join(cell["text"] for cell in row) for row in block.get("rows", ()))
    return [{"type": "plain_text", "text": row} for row in rows]


def _with_texts(block: Block, change: Callable[[str], str]) -> Block:
    texts = [one | {"text": change(one["text"])} if one["type"] == "mrkdwn" else one for one in _texts(block)]
    if not texts:
        return block
    return block | ({"text": texts[0]} if "text" in block else {"elements": texts})


def _unlinked(mrkdwn: str) -> str:
    return _LINK.sub(lambda link: link[1] or "(a link)", mrkdwn)


def _plain(draft: Draft) -> list[Draft]:
    def lines() -> Iterator[str]:
        for text in (text for block in draft.blocks for text in _texts(block) or _rows(block)):
            # A character takes up to four bytes.
            mrkdwn = text["text"] if text["type"] == "mrkdwn" else escape(text["text"])
            yield from pieces(mrkdwn, PLAIN_BYTES // 4)

    groups = _packed([*lines()], lambda some: len("\n".join(some).encode()) <= PLAIN_BYTES)
    first, *rest = ["\n".join(group) for group in groups] or [draft.text]
    rows = [block for block in draft.blocks if block["type"] == "actions"]
    buttons = _packed(rows, lambda some: _fits(some, ROOM[Form.SMALL]))
    return [
        replace(draft, text=first, blocks=[]),
        *(Draft(text, identity=draft.identity) for text in rest),
        *(Draft("The buttons for the message above.", some) for some in buttons),
    ]
