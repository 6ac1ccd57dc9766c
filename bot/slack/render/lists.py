"""Draws the answers of `/moot` about past and running debates, and spending."""

from collections.abc import Mapping, Sequence

from bot.discussion.premises.doubts import Doubt
from bot.discussion.state import State
from bot.discussion.usage import Usage
from bot.slack.render import entries, words
from bot.slack.render.blocks import Block, Draft, context, section, small_print
from storage.decisions import DecisionRow

SHOWN = 10


def matches(query: str, rows: Sequence[DecisionRow], doubts: Mapping[str, Sequence[Doubt]]) -> Draft:
    """Draw the decisions that a search found."""
    asked = f"“{words.inline(query, 100)}”"
    if not rows:
        text = f"No decision that you can see matches {asked}."
        return Draft(
            text, [section(text), context("Try other words, or `/moot record` to put one on record.")]
        )
    more = len(rows) > SHOWN
    text = f"{f'The best {SHOWN} decisions' if more else words.count(len(rows), 'decision')} for {asked}"
    found = [entries.decision(row, doubts.get(row.run_id, ())) for row in rows[:SHOWN]]
    return Draft(text, [section(text), *found, *small_print("There are more. Add a word." if more else "")])


def debates(running: Sequence[State], ended: Sequence[State]) -> Draft:
    """Draw the lists of running and lately ended debates."""
    hint = "`/moot cancel ID` stops one. " if running else ""
    blocks = [*_listed("*Running*", running), *_listed("*Ended lately*", ended)]
    text = f"{words.count(len(running[:SHOWN]), 'debate')} running"
    return Draft(text, [*blocks, context(f"{hint}`/moot search WORDS` finds older decisions.")])


def choice(running: Sequence[State]) -> Draft:
    """Ask which debate to cancel."""
    text = "Which one? Type `/moot cancel ID`."
    return Draft(text, _listed(text, running))


def spending(today: str, days: int, channels: Mapping[str, tuple[int, Usage]]) -> Draft:
    """Draw what was spent. `channels` gives each one's number of debates and usage, the most first."""
    total = sum((usage for _, usage in channels.values()), Usage())
    summary = f"*Last {days} days,* in channels that you can see: {_used(total) or 'nothing'}"
    rows = [
        f"{entries.channel_name(channel)}: {words.count(number, 'debate')}, {_used(usage)}"
        for channel, (number, usage) in list(channels.items())[:SHOWN]
    ]
    unpriced = "Some calls went to a model with no known price, and count only as tokens."
    blocks = [section(text) for text in (today, "\n".join([summary, *rows])) if text]
    return Draft(summary, [*blocks, *small_print(unpriced if total.unpriced else "")])


def day_so_far(tokens: int, usd: float, most_tokens: int, most_usd: float) -> str:
    return (
        f"*Today,* in the whole workspace: {tokens:,} of {most_tokens:,} tokens, "
        f"and ${usd:,.2f} of ${most_usd:,.2f}. The count starts again at midnight UTC."
    )


def _used(usage: Usage) -> str:
    return words.cost(usage.model_copy(update={"unpriced": False}))


def _listed(title: str, states: Sequence[State]) -> list[Block]:
    shown = [entries.debate(state, with_id=True) for state in states[:SHOWN]]
    more = small_print("Older ones are not shown." if len(states) > SHOWN else "")
    return [section(title), *shown, *more] if states else []
