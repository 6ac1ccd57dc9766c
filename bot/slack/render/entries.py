"""Draws debates and decisions as entries of a list."""

from collections.abc import Sequence

from bot.calendar.dates import is_whole_day, whole_day
from bot.discussion.premises.doubts import Doubt, open_doubts
from bot.discussion.report import moment
from bot.discussion.state import State
from bot.discussion.verdicts import standing
from bot.slack.render import words
from bot.slack.render.blocks import Block, link, section, when
from bot.slack.render.doubts import in_doubt
from storage.decisions import WORKSPACE, DecisionRow

_ICONS = {
    "decided": ":white_check_mark:",
    "recommended": ":scales:",
    "superseded": ":leftwards_arrow_with_hook:",
}


def decision(row: DecisionRow, doubts: Sequence[Doubt]) -> Block:
    icon = _ICONS[row.standing]
    label = standing.label({"standing": row.standing, "by_name": row.by_name}, words.name)
    why = words.inline(row.why, 200)
    outcome = f"{icon} {label}: *{words.option(row.decision)}*" + (f" — {why}" if why else "")
    outcome = "\n".join([outcome, *map(in_doubt, doubts[:1])])
    day = whole_day(moment(row.at)) if is_whole_day(moment(row.at)) else when(row.at)
    return _entry(row.topic, row.link, outcome, channel_name(row.channel), day, f"`{row.run_id}`")


def debate(state: State, detail: str = "", *, with_id: bool = False) -> Block:
    """Draw a debate's entry. `detail` is mrkdwn, and takes the place of its progress."""
    place = state.place
    where = channel_name(place.channel if place else state.origin.channel)
    about = (where, when(state.created_at), f"`{state.id}`" if with_id else "")
    return _entry(title(state), state.link, detail or progress(state), *about)


def title(state: State) -> str:
    """Name a run in plain text. A standup goes by its name, since many share a question or have none."""
    if (standup := state.spec.standup) is None:
        return state.spec.topic
    return f"Standup: {standup.name}" + f" — {state.spec.topic}" * (not standup.digest_only)


def progress(state: State) -> str:
    if state.removed:
        return "Its decision was removed"
    if state.upheld:
        return f"Unchanged: *{words.option(state.upheld.verdict.decision)}*"
    if (ruling := state.current_verdict) and ruling.superseded:
        return f"Superseded: {words.option(ruling.verdict.decision)}"
    if ruling:
        icon = ":white_check_mark:" if ruling.by else ":scales:"
        outcome = f"{icon} {words.standing(ruling)}: *{words.option(ruling.verdict.decision)}*"
        return "\n".join([outcome, *map(in_doubt, open_doubts(state)[:1])])
    if state.end:
        return "Digest posted" if state.ended_with_digest else words.ending(state)
    if state.stop:
        return "Stopping"
    until = words.until(state)
    if state.advice:
        return f"Waiting for {words.deciders(state)}{until}"
    if state.collecting:
        return f"Collecting {'updates' if state.collects else 'answers'}{until}"
    if state.waiting:
        return f"Open for replies and votes{until}"
    if state.judging:
        return "The judge is ruling"
    return f"Round {state.round} of {state.spec.rounds}" if state.round else "Starting"


def channel_name(channel: str | None) -> str:
    if channel == WORKSPACE:
        return "The whole workspace"
    return f"<#{channel}>" if channel and not channel.startswith("D") else "Your direct messages"


def _entry(topic: str, address: str | None, detail: str, *about: str) -> Block:
    """One block, since small print below it would sit as near to the next entry as to this one."""
    return section(f"*{link(address, words.inline(topic, 150) or '?')}*\n{detail}\n{words.dotted(*about)}")
