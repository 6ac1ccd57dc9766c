"""Applies people's messages, and what each turns out to mean, to a run's state."""

from dataclasses import replace

from bot.discussion import events as e
from bot.discussion.replies import is_no_fact
from bot.discussion.state import State
from bot.discussion.talk import Reply

_NEWS = ("fact", "objection", "update")


def number_facts(state: State, key: str, passages: int) -> None:
    """An edit keeps its text's numbers, and takes more only if the text has grown."""
    numbers = state.fact_numbers.get(key, ())
    if state.next_fact and (more := passages - len(numbers)) > 0:
        state.fact_numbers[key] = (*numbers, *range(state.next_fact, state.next_fact + more))
        state.next_fact += more


def record_message(state: State, event: e.Message, at: float) -> None:
    """Take in a new or edited message. One that is unread is a fact, and as yet asks nothing of the panel."""
    earlier = state.replies.get(event.key)
    state.replies[event.key] = (
        replace(earlier, message=event) if earlier else Reply(state.seq, at, state.round, event)
    )
    number_facts(state, event.key, event.passages)
    if earlier:
        state.retracted = state.seq
    if earlier or not (event.meaning == "unread" or is_no_fact(event, state.spec.topic)):
        state.sheet_changed = state.seq
    if event.meaning != "unread":
        _put_to_panel(state, event)


def fold_readings(state: State, event: e.RepliesRead, at: float) -> None:
    """Give each message its meaning, and what follows from that."""
    if state.calls.pop(event.call, None) and set(event.meanings.values()) == {"unclear"}:
        state.reading_failed_at = at
    for key, meaning in event.meanings.items():
        if (reply := state.replies.get(key)) is None or reply.message.meaning != "unread":
            continue
        said = reply.message
        to = said.to or next((p for p in state.spec.panelists if p.id == event.addressees.get(key)), None)
        is_update, calls = said.update and _is_update(state, meaning), said.summons or to is not None
        wants_answer = (
            said.wants_answer and meaning != "thanks" and (calls or not (is_update or meaning == "chatter"))
        )
        said = said.model_copy(
            update={"meaning": meaning, "to": to, "update": is_update, "wants_answer": wants_answer}
        )
        state.replies[key] = replace(reply, message=said)
        if not is_no_fact(said, state.spec.topic):
            state.sheet_changed = state.seq
        _put_to_panel(state, said)


def recount(state: State, event: e.Recounted) -> None:
    """Follow a changed private answer. What a verdict said of who agrees and who splits no longer holds."""
    backs = {"backs": next(iter(event.backs), None), "also_backs": event.backs[1:]}
    for key in state.replies.keys() & set(event.keys):
        state.replies[key] = replace(
            state.replies[key], message=state.replies[key].message.model_copy(update=backs)
        )
    state.votes.pop(event.voter or "", None)
    state.sheet_changed = state.retracted = state.seq
    outdated = {"agreed": "", "split": "", "minority": None}
    state.verdicts = [
        replace(one, verdict=one.verdict.model_copy(update=outdated))
        if one.verdict.source == "judge"
        else one
        for one in state.verdicts
    ]


def _is_update(state: State, meaning: e.Meaning) -> bool:
    """Once a standup has a verdict, a fact or an objection is talk about that."""
    has_no_verdict = state.spec.kind == "digest" or not state.origin.card
    return meaning in ("update", "unclear") or (meaning in _NEWS and has_no_verdict)


def _put_to_panel(state: State, said: e.Message) -> None:
    reply = state.replies[said.key]
    state.replies[said.key] = replace(reply, was_put_to_panel=said.wants_answer)
    if not said.wants_answer:
        state.unanswered.pop(said.key, None)
        return
    state.input_count += 1
    is_summons = said.summons and said.to is None
    state.summoned |= is_summons
    state.addressed |= said.to is not None
    state.substantial |= said.meaning is not None
    state.only_asked |= said.meaning in ("question", "unclear")
    if is_summons or said.meaning in _NEWS:
        state.last_news = state.seq
    if not reply.was_put_to_panel:
        state.unanswered[said.key] = None
