"""A result typed by someone who may not decide, offered to those who may."""

from bot.discussion import payloads
from bot.discussion.state import HistoryEntry, Reply, State
from bot.discussion.thread import Thread
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, context, section

_DECIDING = ("decided", "accepted", "overridden")


def proposal(state: State, ref: str, thread: Thread) -> Draft | None:
    reply = state.replies.get(ref)
    # An ended run takes no more events, so a reply deleted by then shows only as erased text.
    if reply is None or reply.message.proposal is None or not reply.message.text:
        return None
    if reply.message.author.kind == "person" and payloads.proposed(state, reply.message) is None:
        return None
    author, proposed = words.name(reply.message.author.name), words.option(reply.message.proposal)
    act = _decision_since(reply, thread)
    if act and act.by and act.detail:
        by = words.name(act.by.name)
        agreed = act.detail == reply.message.proposal
        outcome = f"{by} confirmed it." if agreed else f"{by} then decided: {words.option(act.detail)}"
        return Draft(f"{author} proposed {proposed}", [context(f"{author} proposed *{proposed}*. {outcome}")])
    ask = f"{author} proposes *{proposed}*. {words.sentence(words.deciders(state))} can confirm it."
    confirm = button("Confirm", "confirm", f"{state.id}|{ref}")
    return Draft(f"{author} proposes {proposed}", [section(ask), actions(confirm)])


def _decision_since(reply: Reply, thread: Thread) -> HistoryEntry | None:
    """Runs share no sequence, so times are compared. At the very same time, only agreement settles it."""
    acts = [act for run in thread.runs for act in run.history if act.action in _DECIDING]
    later = [a for a in acts if a.at > reply.at or (a.at == reply.at and a.detail == reply.message.proposal)]
    return min(later, key=lambda act: act.at, default=None)
