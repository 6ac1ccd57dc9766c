"""Phrases that several messages share. All but `option_name` and `listing` return escaped mrkdwn."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from bot.calendar.dates import is_whole_day, utc_day, whole_day
from bot.discussion.events import Removed
from bot.discussion.persona import Persona
from bot.discussion.spec import ANYONE, NO_CONSENSUS, USUAL_OPTIONS, Precedent
from bot.discussion.state import State
from bot.discussion.usage import Usage
from bot.discussion.verdicts.state import Ruling
from bot.slack.markup import clip, escape, line, mrkdwn
from bot.slack.render.blocks import Draft, context, link, mention, when

DOT = "  ·  "
HOW_TO_DECIDE = "`RESULT: option — reason`"

_ENDINGS = {"cancelled": "Stopped", "failed": "Failed", "stalled": "Stalled", "exhausted": "Out of budget"}
_EMOJI = re.compile(r":[\w+'-]{1,100}:")
_EDGE_UNDERSCORE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_SENTENCES = re.compile(r".*(?:[.!?](?= )|[。！？])")


def inline(text: str, limit: int) -> str:
    """Fit someone's text into a line, whose emphasis it cannot open or close.

    mrkdwn has no way to escape its marks, so those that would act are swapped for look-alikes.
    """
    text = line(text, limit).replace("*", "∗")
    if text.count("`") % 2 or "``" in text:
        text = text.replace("`", "ˋ")
    if text.count("~") > 1:
        text = text.replace("~", "∼")
    return _EDGE_UNDERSCORE.sub("ˍ", text) if len(_EDGE_UNDERSCORE.findall(text)) > 1 else text


def bold(text: str, limit: int) -> str:
    return f"*{shown}*" if (shown := inline(text, limit)) else ""


def prose(text: str, limit: int) -> str:
    """Show a model's words as one paragraph. If too long, it ends at a sentence unless that loses half."""
    text = " ".join(text.replace("```", "`").split())
    if len(text) > limit and (whole := _SENTENCES.match(text[:limit])) and whole.end() > limit // 2:
        text = whole[0]
    return mrkdwn(text, limit)


def option_name(option: str) -> str:
    """Capitalize Moot's own options. Others stay as they were typed, since `npm` is not `Npm`."""
    built_in = option in (*USUAL_OPTIONS, NO_CONSENSUS)
    return option.replace("_", " ").capitalize() if built_in else option


def option(text: str) -> str:
    return inline(option_name(text), 220) or "?"


def name(text: str) -> str:
    """Name a person or persona, without a ping."""
    return inline(text, 40) or "someone"


def listing(items: Sequence[str], most: int = 8) -> str:
    """Join items as `A, B and C`, or `A, B and 7 more`."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(iso: str) -> str:
    parsed = date.fromisoformat(iso[:10])
    return f"{parsed.day} {parsed:%B %Y}"


def readers_day(moment: str) -> str:
    """Format the day of a moment so that Slack shows it in each reader's own time zone."""
    if is_whole_day(moment):
        return whole_day(moment)
    return f"<!date^{int(datetime.fromisoformat(moment).timestamp())}^{{date_short}}|{utc_day(moment)}>"


def decided_on(earlier: Precedent) -> str:
    return readers_day(earlier.at) if earlier.at else inline(earlier.date, 30)


def badge(persona: Persona) -> str:
    """Show a persona's emoji and name. A picture cannot go inside a line, so it becomes the usual emoji."""
    icon = persona.icon if _EMOJI.fullmatch(persona.icon) else ":speech_balloon:"
    return f"{icon} {name(persona.name)}"


def identity(persona: Persona) -> dict[str, str]:
    key = "icon_url" if persona.icon.startswith("https://") else "icon_emoji"
    return {"username": clip(" ".join(persona.name.split()), 80), key: persona.icon}


def standing(ruling: Ruling) -> str:
    """Say whether a verdict was advice, recommended or decided, even if it has been replaced since."""
    if ruling.by:
        return f"Decided by {name(ruling.by.name)}"
    return "Advice" if ruling.advisory else "Recommended"


def headline(ruling: Ruling) -> str:
    return f"{standing(ruling)}: {option(ruling.verdict.decision)}"


def title(ruling: Ruling) -> str:
    return f"{':white_check_mark:' if ruling.by else ':scales:'} *{headline(ruling)}*"


def removal(removed: Removed) -> str:
    who = name(removed.by.name) if removed.by else "Whoever runs Moot"
    return f"{who} removed this decision from the log."


def ending(state: State) -> str:
    return _ENDINGS.get(state.status, "Ended with no decision")


def deciders(state: State) -> str:
    """Name whoever may decide this run."""
    return authority(state.spec.decider, state.origin.starter)


def authority(decider: str | None, starter: str | None) -> str:
    """Say in words, with mentions, what `harvest.has_authority` checks."""
    if decider and decider != ANYONE:
        return mention(decider)
    if decider == ANYONE or starter is None:
        return "any member of this workspace"
    return f"{mention(starter)} or an admin"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def cost(usage: Usage) -> str:
    if not usage.calls:
        return ""
    parts = [count(usage.calls, "call"), count(usage.tokens, "token")]
    if dollars := usage.cost_usd:
        parts.append(f"${dollars:,.2f}" if dollars >= 0.01 else "under $0.01")
    return ", ".join(parts) + (" (estimated)" if usage.estimated else "")


def dotted(*parts: str) -> str:
    return DOT.join(filter(None, parts))


def thread_link(state: State) -> str:
    return link(state.link, "Open the thread") if state.link else ""


def until(state: State) -> str:
    """Return " until TIME" to follow a word, or nothing while no time runs."""
    return f" until {when(state.window[1])}" if state.window else ""


def settled(state: State, text: str) -> Draft:
    """Draw what a direct message becomes once it asks for nothing."""
    return Draft(text, [context(dotted(text, thread_link(state)))], only_as_edit=True)


def clickable(escaped: str, given: Iterable[str | None]) -> str:
    """Make links of the addresses in escaped text that a person gave, where they stand whole."""
    wanted = sorted(
        {re.escape(escape(url)) for url in given if url and "|" not in url}, key=len, reverse=True
    )
    return re.sub(f"(?:{'|'.join(wanted)})(?![\\w/…])", r"<\g<0>>", escaped) if wanted else escaped
