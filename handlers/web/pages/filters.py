"""Jinja filters that format numbers, times and options."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from emoji import emojize
from markupsafe import Markup

from bot.calendar.dates import UNDATED
from bot.discussion.persona import Persona
from bot.discussion.verdicts import standing
from bot.slack.render.words import count, option_name
from bot.text.durations import DAY

HUES = 8
_RUN_PAGES = {"discussion": "/runs/{}", "loop": "/loops/runs/{}"}
_TONES = {"yes": "good", "no": "bad", "conditional": "warn", "no_consensus": "plain"}


def when(at: float | str) -> Markup:
    """Format a time, which the page's script puts in the reader's time zone."""
    moment = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at, UTC)
    moment = moment.astimezone(UTC)
    if moment.timestamp() == UNDATED:
        return Markup("<span>Date unknown</span>")
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(), f"{moment:%d %b %Y, %H:%M} UTC")


def span(seconds: float) -> str:
    for unit, size in (("d", DAY), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size * 1.5 or size == 1:
            amount = seconds / size
            return f"{amount:.{1 if amount < 10 else 0}f}".removesuffix(".0") + f" {unit}"
    raise AssertionError


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.{4 if 0 < amount < 0.01 else 2}f}"


def tone(option: str, options: Sequence[str] = ()) -> str:
    """Return the CSS class that gives an option its colour."""
    return _TONES.get(option) or (f"hue-{options.index(option) % HUES}" if option in options else "plain")


def face(persona: Persona) -> str:
    """Return a persona's emoji or initial. A picture would have to be fetched from another site."""
    drawn = emojize(persona.icon, language="alias")
    return persona.name[:1] if ":" in drawn else drawn


def message(text: str) -> Markup:
    """Format one of Moot's own messages, which has `code` in backticks."""
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if index % 2 else part for index, part in enumerate(parts))


def run_page(run_id: str, kind: str | None) -> str | None:
    """Return the path of a run's page, if its kind has one."""
    return _RUN_PAGES[kind].format(run_id) if kind in _RUN_PAGES else None


FILTERS: dict[str, Callable[..., Any]] = {
    "when": when,
    "span": span,
    "dollars": dollars,
    "tone": tone,
    "face": face,
    "run_page": run_page,
    "message": message,
    "option": option_name,
    "standing": standing.label,
    "doubts": standing.doubts,
    "counted": count,
    "number": "{:,}".format,
    "words": lambda name: name.replace("_", " ").capitalize(),
    "web_link": lambda url: url if url and url.startswith(("https://", "http://")) else "",
}
