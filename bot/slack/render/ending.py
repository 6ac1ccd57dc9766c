"""Draws the posts for a run that ended without a decision, and for one that was reopened."""

from bot.discussion.state import State
from bot.discussion.thread import Thread
from bot.slack.markup import line
from bot.slack.render import words
from bot.slack.render.blocks import Draft, actions, button, context, section, small_print

_ICONS = {"cancelled": ":octagonal_sign:", "stalled": ":hourglass:"}
_NEXT = {
    "cancelled": f"Reopen to carry on, or decide it with {words.HOW_TO_DECIDE}.",
    "failed": f"Reopen to try again, or decide it with {words.HOW_TO_DECIDE}.",
    "stalled": f"A late result still counts: accept the advice, or reply {words.HOW_TO_DECIDE}.",
    "exhausted": f"Reopen when there is budget for it, or decide it with {words.HOW_TO_DECIDE}.",
}


def ending(state: State, thread: Thread) -> Draft | None:
    """Say why a run ended with no decision, and offer to reopen it."""
    # A loop says for itself how it ended.
    if state.failed_before_posting or state.status not in _NEXT or state.spec.loop:
        return None
    text = _headline(state) + (f". {error}" if (error := _error(state, 500)) else "")
    said, cost = section(why_ended(state, 1500)), words.cost(state.usage)
    latest = thread.latest
    has_moved_on = latest and latest.id != state.id and latest.created_at >= state.created_at
    if has_moved_on or state.spec.kind == "digest":
        return Draft(text, [said, *small_print(cost)])
    reopen = actions(button("Reopen", "reopen", f"{state.id}|"))
    return Draft(text, [said, section(_NEXT[state.status]), reopen, *small_print(cost)])


def why_ended(state: State, limit: int = 300) -> str:
    return f"{_ICONS.get(state.status, ':warning:')} *{_headline(state)}.* {_error(state, limit)}".strip()


def reopening(state: State) -> Draft | None:
    """Say who reopened the debate."""
    by = next((act.by for act in state.history if act.action == "reopened"), None)
    if by is None:
        return None
    text = f"{words.name(by.name)} reopened the debate."
    return Draft(text, [context(f":arrows_counterclockwise: {text}")])


def _headline(state: State) -> str:
    if state.status == "cancelled" and state.stop and state.stop.by:
        return f"Stopped by {words.name(state.stop.by.name)}"
    return words.ending(state)


def _error(state: State, limit: int) -> str:
    return line(state.end.error, limit) if state.end and state.end.error else ""
