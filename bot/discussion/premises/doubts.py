"""Says which premises of a decision are watched, and which are in doubt for a given reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.discussion.blockers.events import checksum
from bot.discussion.premises.events import Doubted
from bot.discussion.state import State
from bot.discussion.verdicts import standing
from bot.discussion.verdicts.brief import Premise
from bot.text.copies import REMOVED

MOST_PREMISES, PREMISE_WIDTH = 5, 240

MayRead = Callable[[Doubted], bool]
"""Tells whether some readers may see news from another channel than the decision's."""


@dataclass(frozen=True)
class Doubt:
    """A premise that nobody has answered for, and the news against it."""

    premise: Premise
    news: Doubted
    at: float


def can_be_watched(state: State) -> bool:
    """Tell whether the run holds a person's decision that stands. A standup's or a loop's is for one day."""
    ruling = state.current_verdict
    return bool(ruling and ruling.by and not (ruling.superseded or state.spec.standup or state.spec.loop))


def is_watched(state: State) -> bool:
    return can_be_watched(state) and not state.is_unwatched


def decided_at(state: State) -> float:
    """Return when a person made or accepted the verdict. What was said before is no news to them."""
    return max([state.verdicts[-1].at, *(act.at for act in state.history if act.action == "accepted")])


def watched_premises(state: State) -> dict[int, Premise]:
    """Return, by their checksums, the premises that news can still put in doubt."""
    premises = state.verdicts[-1].verdict.premises if is_watched(state) else ()
    whole = {checksum(one.text): one for one in premises if one.text and REMOVED not in one.text}
    return {key: one for key, one in whole.items() if key not in state.held_premises}


def every_doubt(state: State) -> list[Doubt]:
    """Return the open doubts, oldest first, whoever may see them. A premise may have several."""
    premises = watched_premises(state) if state.doubts else {}
    return [
        Doubt(premises[news.premise], news, at)
        for seq, (news, at) in state.doubts.items()
        if seq > state.watched_since and news.text and news.premise in premises
    ]


def open_doubts(state: State, may_read: MayRead | None = None) -> list[Doubt]:
    """Return the first doubt on each premise that readers may see. By default `state.readable` says which.

    One that they may not is left out whole, since the premise alone would give the news away.
    """
    first: dict[int, Doubt] = {}
    for doubt in every_doubt(state):
        news = doubt.news
        if news.premise not in first and (
            news.origin == "own" or (may_read(news) if may_read else news.channel in state.readable)
        ):
            first[news.premise] = doubt
    return [*first.values()]


def in_words(doubts: Sequence[Doubt], opening: str = standing.IN_DOUBT) -> str:
    """Say in plain text that a decision is in doubt, and why, if it is."""
    return standing.in_doubt(
        [standing.why_in_doubt(d.premise.text, d.news.text, d.news.name) for d in doubts], opening
    )


def is_public(news: Doubted) -> bool:
    """What readers outside Slack may see: JSON, exports and webhooks."""
    return news.origin == "public"
