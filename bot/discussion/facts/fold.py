"""Applies messages, what each turns out to mean, and sources to a run's state."""

from dataclasses import replace
from typing import assert_never

from bot.discussion import events as e
from bot.discussion.facts.sources import EXCERPTS, Content, Source, SourceRef
from bot.discussion.facts.state import Reply
from bot.discussion.run import Call
from bot.discussion.state import State
from bot.discussion.talk.replies import is_no_fact

_NEWS = ("fact", "objection", "update")


def number_facts(state: State, key: str, passages: int) -> None:
    """An edit keeps its text's numbers, and takes more only if the text has grown."""
    numbers = state.fact_numbers.get(key, ())
    if state.next_fact and (more := passages - len(numbers)) > 0:
        state.fact_numbers[key] = (*numbers, *range(state.next_fact, state.next_fact + more))
        state.next_fact += more


def _take_message(state: State, event: e.Message, at: float) -> None:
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


def _take_readings(state: State, event: e.RepliesRead, at: float) -> None:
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
        # After a verdict, a mention that nobody could read may be no more than a request for a summary.
        is_guess = meaning == "unclear" and said.summons and to is None and state.origin.overheard
        if said.is_for_moot or (is_guess and not state.started):
            said = said.model_copy(update={"wants_answer": False})
        state.replies[key] = replace(reply, message=said)
        if not is_no_fact(said, state.spec.topic):
            state.sheet_changed = state.seq
        _put_to_panel(state, said)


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


def apply(state: State, event: e.FactEvent, at: float) -> None:
    """Apply one of this feature's events."""
    match event:
        case e.Message():
            _take_message(state, event, at)
        case e.MessageDeleted():
            gone, state.sheet_changed = state.replies.pop(event.key, None), state.seq
            state.retracted = state.seq
            state.unanswered.pop(event.key, None)
            state.input_count += bool(gone and gone.message.wants_answer)
        case e.FactsChanged():
            state.sheet_changed = state.retracted = state.seq
            state.input_count += 1
        case e.SourceAdded():
            state.calls[state.seq] = Call(state.seq, "source", state.spec.judge, state.round)
            if event.text:
                state.sources[state.seq] = Source(
                    state.seq, SourceRef.model_validate_json(event.text), event.message
                )
        case e.SourceRead():
            _read_source(state, event)
        case e.SiftStarted():
            state.calls[state.seq] = Call(
                state.seq, "sift", state.spec.judge, state.round, sources=event.sources
            )
        case e.Sifted():
            state.calls.pop(event.call, None)
            for sifted in event.sources:
                _take_sifted(state, sifted)
        case e.LookedUp():
            state.lookups.append(event)
            state.picked.update(event.picked)
            state.precedents += event.precedents
            number_facts(state, "precedents", len(state.precedents) * bool(event.precedents))
            state.sheet_changed = state.seq if event.picked or event.precedents else state.sheet_changed
        case e.Calculated():
            state.calculations[state.seq] = event
            state.picked.update(event.uses)
            number_facts(state, f"calculation:{state.seq}", 1)
            # The reading that asked for it is not outdated by it.
            if state.calls[event.call].kind != "reading":
                state.sheet_changed = state.seq
        case e.TriageStarted():
            state.calls[state.seq] = Call(state.seq, "triage", state.spec.judge, answers=event.keys)
        case e.RepliesRead():
            _take_readings(state, event, at)
        case e.Triaged():
            del state.calls[event.call]
            state.substantial, state.only_asked = event.substantial, event.only_asks
            if event.substantial and not event.only_asks:
                state.last_news = state.seq
            if not event.substantial:
                replies = (state.replies[key] for key in state.unanswered)
                state.unanswered = {
                    r.message.key: None for r in replies if r.seq > event.call or r.message.calls
                }
        case e.Amended():
            late = {name: getattr(event, name) for name in ("key", "author", "text", "private", "prompt")}
            _take_message(state, e.Message(**late, passages=int(event.is_fact), update=True), at)
        case _:
            assert_never(event)


def _read_source(state: State, event: e.SourceRead) -> None:
    del state.calls[event.call]
    number_facts(state, f"source:{event.call}", event.passages)
    state.sheet_changed = state.seq if event.passages else state.sheet_changed
    if source := state.sources.get(event.call):
        excerpts = EXCERPTS.validate_json(event.text or "[]")
        content = Content(status=event.status, why=event.why, excerpts=excerpts)
        state.sources[event.call] = replace(
            source,
            content=content,
            read_at=state.seq,
            is_long=event.is_long,
            awaits_sifting=event.is_long and bool(excerpts),
        )
        if source.ref.is_clicked and event.passages:
            state.last_news = state.seq


def _take_sifted(state: State, sifted: e.SiftedSource) -> None:
    state.picked.update(sifted.picked)
    state.sheet_changed = state.seq
    if not ((source := state.sources.get(sifted.id)) and (content := source.content)):
        return
    unread = ""
    if 0 < sifted.percent < 100:
        unread = f"It is long, so {100 - sifted.percent}% of it was not read. The panel can search that part."
    elif not sifted.percent and len(sifted.picked) < len(content.excerpts):
        unread = (
            f"No model read it, so {len(sifted.picked)} of its {len(content.excerpts):,} passages were "
            "picked by their words. The panel can search the rest."
        )
    if sifted.is_under_review and len(sifted.picked) < len(content.excerpts):
        unread += (
            f" It is too long to review whole, so the sheet has the {len(sifted.picked):,} of its "
            f"{len(content.excerpts):,} passages that matter most. Have it reviewed in parts."
        )
    if unread and content.excerpts:
        content = content.model_copy(
            update={"status": "partly", "why": f"{unread} {content.why or ''}".strip()}
        )
    state.sources[sifted.id] = replace(
        source, content=content, awaits_sifting=False, is_under_review=sifted.is_under_review
    )
