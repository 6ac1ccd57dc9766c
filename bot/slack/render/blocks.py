"""Builds the Block Kit that messages are made of. Builders take escaped mrkdwn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from bot.slack.markup import clip, line

Block = dict[str, Any]

MAX_TEXT = 3000
MAX_LABEL = 75
CHART, TABLE = "data_visualization", "table"
MAX_BARS, MAX_BAR_LABEL = 20, 20

_USER_ID = re.compile(r"[UW][A-Z0-9_]+")
_BOT_ID = re.compile(r"B[A-Z0-9_]+")
_ADDRESS = re.compile(r"https?://[^\s<>|]{1,500}")
_CUT_SHORT = re.compile(r"<[^<>]*\Z|&[a-z]*\Z")


@dataclass(frozen=True)
class Draft:
    """A message before it is sent."""

    text: str
    """Escaped; what notifications and screen readers use."""
    blocks: list[Block] = field(default_factory=list)
    identity: dict[str, str] = field(default_factory=dict)
    """A persona's name and icon. Empty for the bot's own."""
    broadcast: bool = False
    decision: str | None = None
    """Set on a verdict that stands, since other programs take such a message for a result."""
    request: dict[str, str] | None = None
    """Set on a loop's question, for the programs that may answer it."""
    only_as_edit: bool = False
    """It says that something is settled, which is not worth a message of its own."""
    is_read_in_order: bool = False
    """If it is split, its end goes with its last part."""


def section(mrkdwn: str) -> Block:
    return {"type": "section", "text": _mrkdwn(mrkdwn)}


def sections(mrkdwn: str) -> list[Block]:
    """Split text over as many sections as it needs, between lines or words where it can."""
    return [section(piece) for piece in pieces(mrkdwn, MAX_TEXT)]


def pieces(mrkdwn: str, most: int) -> list[str]:
    """Split text into pieces of at most `most` characters."""
    found = []
    while len(mrkdwn) > most:
        found.append(head := _head(mrkdwn, most))
        mrkdwn = mrkdwn[len(head) :].lstrip()
    return [*found, mrkdwn] if mrkdwn else found


def context(*mrkdwn: str) -> Block:
    """Build a block of small print. Empty texts are left out."""
    return {"type": "context", "elements": [_mrkdwn(text) for text in mrkdwn if text] or [_mrkdwn("")]}


def small_print(*lines: str) -> list[Block]:
    """Build small print from the lines that are not empty, or no block if all are."""
    text = "\n".join(filter(None, lines))
    return [context(text)] if text else []


def plain(text: str, limit: int = MAX_TEXT) -> Block:
    """Build a text object from unescaped text: Slack reads no markup in it."""
    return {"type": "plain_text", "text": clip(text, limit) or " ", "emoji": True}


def button(
    label: str,
    action_id: str,
    value: str,
    style: Literal["primary", "danger"] | None = None,
    confirm: Block | None = None,
) -> Block:
    """Build a button. `confirm` comes from `confirmation`."""
    text = plain(" ".join(label.split()), MAX_LABEL)
    optional = {"value": value, "style": style, "confirm": confirm}
    return {"type": "button", "text": text, "action_id": action_id} | {k: v for k, v in optional.items() if v}


def confirmation(title: str, text: str, yes: str, no: str = "Cancel") -> Block:
    return {"title": plain(title, 100), "text": plain(text, 300), "confirm": plain(yes), "deny": plain(no)}


def actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}


def bar_chart(title: str, labels: Sequence[str], series: Mapping[str, Sequence[int]]) -> list[Block]:
    """Build a chart from unescaped labels, or none if two look alike once they are cut to fit."""
    shown = [clip(label, MAX_BAR_LABEL) for label in labels[:MAX_BARS]]
    if len(set(shown)) < len(shown):
        return []
    drawn = [
        {"name": name, "data": [{"label": label, "value": values[at]} for at, label in enumerate(shown)]}
        for name, values in series.items()
    ]
    chart = {"type": "bar", "series": drawn, "axis_config": {"categories": shown}}
    return [{"type": CHART, "title": title, "chart": chart}]


def when(epoch: float) -> str:
    """Format a moment so that Slack shows it in each reader's own time zone."""
    utc = datetime.fromtimestamp(epoch, UTC)
    return f"<!date^{int(epoch)}^{{date_short_pretty}} at {{time}}|{utc.day} {utc:%b %Y at %H:%M} UTC>"


def mention(slack_id: str) -> str:
    """Mention a user. Slack can mention a bot's user, but not a bot's own id."""
    if _USER_ID.fullmatch(slack_id):
        return f"<@{slack_id}>"
    return f"the bot `{slack_id}`" if _BOT_ID.fullmatch(slack_id) else line(slack_id, 80)


def link(address: str | None, label: str) -> str:
    """Format a link, or the label alone where there is no address that Slack could open."""
    return f"<{address}|{label}>" if address and _ADDRESS.fullmatch(address) else label


def _mrkdwn(text: str) -> Block:
    fitted = text if len(text) <= MAX_TEXT else _head(text, MAX_TEXT) + "…"
    # Without `verbatim`, Slack turns a bare @here or group name into a ping.
    return {"type": "mrkdwn", "text": fitted or " ", "verbatim": True}


def _head(text: str, most: int) -> str:
    """What fits in `most` characters with one to spare, and ends inside no token or entity."""
    head = text[: most - 1]
    gap = next((at for at in (head.rfind("\n"), head.rfind(" ")) if at > most // 2), len(head))
    return _CUT_SHORT.sub("", head[:gap]) or head
