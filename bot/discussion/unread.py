"""Decides when a model reads what people wrote. Each message is read once, and its meaning is stored."""

from bot.discussion import events as e
from bot.discussion.asking.collection import AnswerRead, Collection
from bot.discussion.blockers.updates import GIVE_UP_SECONDS
from bot.discussion.state import State, World

BATCH = 10
"""Replies that one call reads."""
AT_ONCE = 4


def replies(state: State) -> list[e.Message]:
    """List the thread's messages that have yet to be read. Until a debate begins, only some need to be."""
    found = (reply.message for reply in state.replies.values() if reply.message.meaning == "unread")
    has_panel = bool(state.spec.panelists)
    is_needed = (
        one
        for one in found
        if one.update or one.summons or (has_panel and (state.started or one.wants_answer))
    )
    return [] if state.end else [*is_needed]


def answers(state: State) -> dict[str, Collection]:
    """Map those who have a direct message that has yet to be read to the first collection that holds one."""
    if state.status == "cancelled" or (state.end and state.asks_people and not state.is_released):
        return {}
    holding = reversed([one for one in state.collections.values() if one.takes_words])
    return {user: one for one in holding for user, answer in one.answers.items() if answer.unread}


def answer_events(state: State, world: World, *, is_capped: bool) -> list[e.Event]:
    """Start reading direct messages. Where no model can be asked, nothing is guessed."""
    busy = {call.user for call in state.calls.values() if call.kind == "stance"}
    waiting = [user for user in answers(state) if user not in busy]
    if is_capped or (state.collecting and not state.open_collections and _has_just_failed(state, world)):
        return [unclear(state, user) for user in waiting]
    return [e.AnswerReadStarted(kind="stance", user=user) for user in waiting[: AT_ONCE - len(busy)]]


def reply_events(state: State, world: World, *, is_capped: bool) -> list[e.Event]:
    """Start reading the thread's messages. One that brought a source is read with it."""
    calls = [call for call in state.calls.values() if call.kind == "triage"]
    busy: set[str | None] = {key for call in calls for key in call.answers}
    busy |= {
        source.message
        for source in state.sources.values()
        if source.id in state.calls or source.awaits_sifting
    }
    if not (keys := tuple(one.key for one in replies(state) if one.key not in busy)):
        return []
    if is_capped or (state.collecting and _has_just_failed(state, world)):
        return [e.RepliesRead(meanings=dict.fromkeys(keys, "unclear"))]
    return [e.TriageStarted(keys=keys[:BATCH])] if len(calls) < AT_ONCE else []


def unclear(state: State, user: str, call: int = 0) -> e.Event:
    """Return the event for a person's next message, when no model could read it."""
    if (collection := answers(state).get(user)) is None:
        return e.StanceRead(call=call)
    part = collection.answer(user).unread
    assert part
    if (read := collection.readings.get(part.key)) is None:
        return AnswerRead(collection=collection.id, key=part.key, meaning="unclear", call=call)
    # It is being read again. What it chose stands if that owed nothing to the earlier choice.
    is_own = set(read.choices or ()).isdisjoint(read.before or ())
    return read.model_copy(update={"choices": read.choices if is_own else None, "before": None, "call": call})


def _has_just_failed(state: State, world: World) -> bool:
    """Many people's words must not each wait out a model that is down, while the rest wait for them."""
    return world.now < state.reading_failed_at + GIVE_UP_SECONDS
