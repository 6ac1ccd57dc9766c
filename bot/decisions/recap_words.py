"""Puts a recap into words, for Slack and for a terminal. Each entry gets one line."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import partial

from bot.decisions.entries import EntryJson
from bot.decisions.filters import zone_named
from bot.decisions.questions import read_all
from bot.decisions.recap import Part, Period, RecapJson, is_empty, parse_start, recap_for
from bot.discussion.verdicts import standing
from bot.engine.runtime import Runtime
from bot.slack.render import words
from bot.slack.render.blocks import Draft, link, section, small_print
from bot.text.durations import DAY
from bot.text.sentences import clip, one_line

HEADINGS: Mapping[Part, str] = {
    "decided": "Decided",
    "waiting": "Waiting",
    "due": "Steps due",
    "blockers": "Old blockers",
    "doubts": "In doubt",
}


class ToldRecapJson(RecapJson):
    """A recap, with all of it in plain words as `text`."""

    text: str


@dataclass(frozen=True)
class _Style:
    shown: Callable[[str, int], str]
    """Escapes people's words, and cuts them to a width."""
    linked: Callable[[str | None, str], str]
    zone: tzinfo
    names_channels: bool


def in_slack(found: RecapJson, zone: tzinfo, *, names_channels: bool = False, hint: str = "") -> Draft:
    """Draw a recap. It names people without a ping. `hint` is mrkdwn for its end."""
    style = _Style(words.inline, link, zone, names_channels)
    title = _title(found, style)
    blocks = [section("\n".join([f"*{heading}*", *rows])) for heading, rows in _sections(found, style)]
    footer = small_print(words.dotted(_footnote(found), hint))
    return Draft(title, [section(title if is_empty(found) else f":newspaper: *{title}*"), *blocks, *footer])


def in_text(found: RecapJson, zone: tzinfo, *, names_channels: bool) -> str:
    """Write a recap as plain text. Its links are in the JSON."""
    style = _Style(
        lambda text, width: clip(one_line(text), width), lambda _, label: label, zone, names_channels
    )
    parts = ("\n".join([heading, *rows]) for heading, rows in _sections(found, style))
    return "\n\n".join(filter(None, (_title(found, style), *parts, _footnote(found))))


async def for_operator(
    runtime: Runtime, period: str | None = None, channel: str | None = None, tz: str | None = None
) -> ToldRecapJson:
    """Give the operator, who may see every channel, a recap of one or of all."""
    zone = zone_named(tz)
    wanted = Period(parse_start(period or "", runtime.clock.now(), zone), channel or "", zone)
    found = await recap_for(runtime, partial(read_all, runtime), wanted)
    return {**found, "text": in_text(found, wanted.zone, names_channels=not channel)}


def _title(found: RecapJson, style: _Style) -> str:
    since = _spoken(_day(found["since"], style))
    if not is_empty(found):
        return f"Recap since {since}"
    return f"{'Only standup updates' if found['update_count'] else 'Nothing to recap'} since {since}."


def _footnote(found: RecapJson) -> str:
    cut = ", ".join(f"“{HEADINGS[part]}”" for part in found["cut"])
    unread = f"For {cut} I read only the newest entries, so there may be more." * bool(cut)
    return " ".join(filter(None, (_about_updates(found), unread)))


def _about_updates(found: RecapJson) -> str:
    count = words.count(found["update_count"], "standup update")
    if found["summary"]:
        return f"A model summed up {'the newest ' * found['partial']}{count}."
    return f"{'Over ' * found['partial']}{count} came, with no summary here." * bool(found["update_count"])


def _sections(found: RecapJson, style: _Style) -> Iterator[tuple[str, list[str]]]:
    for name, part in found["parts"].items():
        rows = [f"• {_row(name, one, found, style)}{_where(one, style)}" for one in part["entries"]]
        yield HEADINGS[name] + f" ({len(rows)} of {len(rows) + part['more']})" * bool(part["more"]), rows
    updates = {one["id"]: one for one in found["updates"]}

    def cited(one: EntryJson) -> str:
        return style.linked(
            one["link"], f"{style.shown(one['by_name'] or '', 40)}, {_day(one['at'], style):%a}"
        )

    if lines := found["summary"]:
        sources = ("; ".join(cited(updates[one]) for one in line["entries"]) for line in lines)
        yield (
            "Updates",
            [f"• {style.shown(a['text'], 240)} ({b})" for a, b in zip(lines, sources, strict=True)],
        )


def _row(part: Part, entry: EntryJson, found: RecapJson, style: _Style) -> str:
    shown, today = style.shown, _day(found["until"], style)
    topic = style.linked(entry["link"], shown(entry["title"], 80) or "?")
    owner, choice = shown(entry["owner"] or "", 40), shown(words.option_name(entry["text"]), 80)
    match part:
        case "decided":
            label = standing.label(entry, lambda name: shown(name, 40))
            return (
                f"{topic} ({label})" if entry["title"] == entry["text"] else f"{topic} — {choice} ({label})"
            )
        case "waiting" if entry["kind"] == "decision":
            return f"{topic} — {choice} is recommended, for {owner or 'anyone'} to accept"
        case "waiting":
            state = "has stalled" if entry["standing"] == "stalled" else "is open"
            return f"{topic} — {state}, for {owner or 'anyone'} to decide"
        case "doubts":
            doubt = entry["doubts"][0]
            why = standing.why_in_doubt(
                doubt["premise"], doubt["text"], doubt["name"], partial(_short, style)
            )
            return f"{topic} — {choice}. {why}"
        case "due":
            due = date.fromisoformat(str(entry["due"]))
            step = style.linked(entry["link"], shown(entry["text"], 100))
            return f"{owner or 'Nobody yet'}: {step} ({'was due' if due < today else 'due'} {_spoken(due)})"
    age = datetime.fromisoformat(found["until"]) - datetime.fromisoformat(entry["at"])
    blocker, days = style.linked(entry["link"], shown(entry["text"], 100)), round(age.total_seconds() / DAY)
    return f"{shown(entry['by_name'] or '', 40)}: {blocker} ({words.count(days, 'day')})"


def _short(style: _Style, text: str) -> str:
    return style.shown(text, 120)


def _where(entry: EntryJson, style: _Style) -> str:
    name = entry["channel_name"]
    return f" in #{style.shown(name, 40)}" if name and style.names_channels else ""


def _day(at: str, style: _Style) -> date:
    return datetime.fromisoformat(at).astimezone(style.zone).date()


def _spoken(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"
