"""Turns a run's state into the quoted parts of a prompt."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from bot.agents.prompt_parts import Priority, PromptPart
from bot.discussion.budget import allowance as allowance
from bot.discussion.facts.state import Reply
from bot.discussion.premises.doubts import in_words, open_doubts
from bot.discussion.state import State
from bot.discussion.talk.state import Turn
from bot.discussion.thread import Thread
from bot.discussion.verdicts import votes
from bot.discussion.verdicts.state import Ruling


def topic_part(state: State) -> PromptPart:
    return PromptPart("topic", state.spec.topic, Priority.VITAL)


def standup_part(state: State) -> PromptPart:
    """Quote what a standup asks its people."""
    assert state.spec.standup
    asked = [*state.spec.standup.prompts, *[state.spec.topic] * (state.spec.kind != "digest")]
    return PromptPart("topic", "\n".join(asked), Priority.VITAL, {"kind": "standup"})


def background_parts(state: State, history: Sequence[State]) -> list[PromptPart]:
    """Quote what was known before anyone spoke, for a call that has no fact sheet."""
    runs = [*history, state]
    channel = next((run.background for run in reversed(runs) if run.background), "")
    texts = dict.fromkeys([channel, *(run.context for run in runs)])
    return [
        *(PromptPart("background", text, Priority.BACKGROUND) for text in texts if text),
        *(
            PromptPart(
                "precedent",
                f"{precedent.topic}\n{precedent.why}\n{precedent.doubt}".rstrip(),
                Priority.PRECEDENT,
                {"date": precedent.date, "decision": precedent.decision},
            )
            for precedent in state.precedents
        ),
    ]


def thread_parts(
    state: State,
    history: Sequence[State],
    said: Sequence[Turn | Reply],
    show: Callable[[Turn | Reply, Priority], PromptPart],
    leave_out: Container[str] = (),
) -> list[PromptPart]:
    """The thread's earlier runs with the verdicts that stand, then `said`, which is of this run.

    `leave_out` has the keys of replies that the prompt shows elsewhere.
    """
    runs = [*history, state]
    standing = {run.id for run in Thread(runs).standing}
    talks = [*(run.talk() for run in history), said]
    entries = [entry for entries in talks for entry in entries]
    # A follow-up may have read the same message again.
    newest = {_source(entry): entry for entry in entries}
    argued = {_source(entry): entry for entry in entries if isinstance(entry, Turn) and not entry.call.extra}
    parts = []
    for run, entries_of_run in zip(runs, talks, strict=True):
        for entry in entries_of_run:
            is_newest = newest[_source(entry)] is entry
            if isinstance(entry, Turn):
                fresh = is_newest or argued.get(_source(entry)) is entry
                parts.append(show(entry, Priority.TURN if fresh else Priority.OLD_TURN))
            elif is_newest and entry.message.text and entry.message.key not in leave_out:
                parts.append(show(entry, Priority.REPLY))
        if run.id in standing:
            parts.append(_verdict(run.verdicts[-1], in_words(open_doubts(run))))
    return parts


def as_part(entry: Turn | Reply, priority: Priority) -> PromptPart:
    """Quote a turn or a reply, with who said it."""
    if isinstance(entry, Turn):
        about = {"by": entry.call.speaker.name, "round": entry.call.round, "ballot": entry.ballot}
        return PromptPart("turn", entry.text, priority, about)
    message = entry.message
    kind = "bot" if message.author.kind == "bot" else None
    return PromptPart("reply", message.text, priority, {"by": message.author.name, "kind": kind})


def vote_parts(state: State, history: Sequence[State]) -> list[PromptPart]:
    """Each person's latest vote in the thread."""
    cast = {key: vote for run in (*history, state) for key, vote in run.votes.items()}
    if not cast:
        return []
    counted = replace(state, votes=cast)
    lines = [
        f"{option} ({len(people)})"
        + f": {', '.join(' '.join(person.name.split()) for person in people)}" * (not state.spec.anonymous)
        for option, people in votes.voters(counted).items()
    ]
    if state.spec.vote == "ranked":
        lines = ["First choices:", *lines, "Their rankings together:", *votes.in_words(votes.result(counted))]
    return [PromptPart("votes", "\n".join(lines), Priority.VITAL)]


def _source(entry: Turn | Reply) -> tuple[str, str]:
    return ("turn", entry.call.speaker.id) if isinstance(entry, Turn) else ("reply", entry.message.key)


def _verdict(ruling: Ruling, doubt: str) -> PromptPart:
    verdict = ruling.verdict
    status = f"decided by {ruling.by.name}" if ruling.by else "recommended"
    text = " ".join(filter(None, [verdict.recommendation, verdict.reasoning, *verdict.conditions, doubt]))
    return PromptPart("verdict", text, Priority.VITAL, {"decision": verdict.decision, "status": status})
