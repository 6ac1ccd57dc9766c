"""Turns a run's state into the quoted parts of a prompt."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.agents.prompt_parts import Priority, PromptPart
from bot.discussion.state import Reply, State, Turn, VerdictRecord
from bot.discussion.tally import voters
from bot.discussion.thread import Thread
from bot.discussion.verdict import Verdict

_CHARACTERS_PER_TOKEN = 3
_SPARE_CALLS = 4
_LEAST_ALLOWANCE = 12_000
_SMALL_EXTRA = 900


def allowance(state: State) -> int:
    """Characters for one prompt, such that a long paste does not spend the run's cap before the judge."""
    calls = len(state.spec.panelists) * state.spec.rounds + _SPARE_CALLS
    return max(state.spec.max_tokens * _CHARACTERS_PER_TOKEN // calls, _LEAST_ALLOWANCE)


def small_allowance(parts: Sequence[str | PromptPart], base: int) -> int:
    """The built-in model reads slowly, so only what people wrote earns it a longer prompt."""
    written = sum(len(part.text) for part in parts if isinstance(part, PromptPart) and part.tag != "turn")
    return base + min(written, _SMALL_EXTRA)


def with_unread(verdict: Verdict, state: State, history: Sequence[State], *, small: bool) -> Verdict:
    """Says so when what people gave the panel was more than a prompt holds."""
    replies = (reply.message.text for run in (*history, state) for reply in run.replies.values())
    given = sum(len(part.text) for part in background_parts(state, history)) + sum(map(len, replies))
    room = 2 * _SMALL_EXTRA if small else allowance(state)
    if given <= room:
        return verdict
    note = f"The panel read at most {max(100 * room // given, 1)}% of the background and replies, for length."
    return verdict.model_copy(update={"caveats": (note, *verdict.caveats)})


def background_parts(state: State, history: Sequence[State]) -> list[PromptPart]:
    """The topic, and what was known before anyone spoke."""
    runs = [*history, state]
    channel = next((run.background for run in reversed(runs) if run.background), "")
    texts = dict.fromkeys([channel, *(run.context for run in runs)])
    return [
        PromptPart("topic", state.spec.topic, Priority.VITAL),
        *(PromptPart("background", text, Priority.BACKGROUND) for text in texts if text),
        *(
            PromptPart(
                "precedent",
                f"{precedent.topic}\n{precedent.why}",
                Priority.PRECEDENT,
                {"id": f"D{number}", "date": precedent.date, "decision": precedent.decision},
            )
            for number, precedent in enumerate(state.precedents, 1)
        ),
    ]


def thread_parts(
    state: State,
    history: Sequence[State],
    said: Sequence[Turn | Reply],
    show: Callable[[Turn | Reply, Priority], PromptPart],
) -> list[PromptPart]:
    """The thread's earlier runs with the verdicts that stand, then `said`, which is of this run."""
    runs = [*history, state]
    standing = {run.id for run in Thread(runs).standing}
    talks = [*(run.talk() for run in history), said]
    entries = [entry for entries in talks for entry in entries]
    # A follow-up may have read the same message again.
    newest = {_source(entry): entry for entry in entries}
    argued = {_source(entry): entry for entry in entries if isinstance(entry, Turn) and not entry.call.extra}
    exhibits = []
    for run, entries_of_run in zip(runs, talks, strict=True):
        for entry in entries_of_run:
            is_newest = newest[_source(entry)] is entry
            if isinstance(entry, Turn):
                fresh = is_newest or argued.get(_source(entry)) is entry
                exhibits.append(show(entry, Priority.TURN if fresh else Priority.OLD_TURN))
            elif is_newest and entry.message.text:
                exhibits.append(show(entry, Priority.REPLY))
        if run.id in standing:
            exhibits.append(_verdict(run.verdicts[-1]))
    return exhibits


def as_part(entry: Turn | Reply, priority: Priority) -> PromptPart:
    """Quote a turn or a reply, with who said it."""
    if isinstance(entry, Turn):
        about = {"by": entry.call.speaker.name, "round": entry.call.round, "ballot": entry.ballot}
        return PromptPart("turn", entry.text, priority, about)
    message = entry.message
    kind = "bot" if message.author.kind == "bot" else None
    return PromptPart("reply", message.text, priority, {"by": message.author.name, "kind": kind})


def latest_turns_only(exhibits: Sequence[PromptPart]) -> list[PromptPart]:
    """For the short prompts: each speaker's last word only."""
    return [
        replace(part, about={key: value for key, value in part.about.items() if key != "round"})
        for part in exhibits
        if part.priority is not Priority.OLD_TURN
    ]


def vote_parts(state: State, history: Sequence[State]) -> list[PromptPart]:
    """Each person's latest vote in the thread."""
    cast = {key: vote for run in (*history, state) for key, vote in run.votes.items()}
    if not cast:
        return []
    lines = [
        f"{option} ({len(people)}): {', '.join(' '.join(person.name.split()) for person in people)}"
        for option, people in voters(replace(state, votes=cast)).items()
    ]
    return [PromptPart("votes", "\n".join(lines), Priority.VITAL)]


def _source(entry: Turn | Reply) -> tuple[str, str]:
    return ("turn", entry.call.speaker.id) if isinstance(entry, Turn) else ("reply", entry.message.key)


def _verdict(ruling: VerdictRecord) -> PromptPart:
    verdict = ruling.verdict
    status = f"decided by {ruling.by.name}" if ruling.by else "recommended"
    text = " ".join(filter(None, [verdict.recommendation, verdict.reasoning, *verdict.conditions]))
    return PromptPart("verdict", text, Priority.VITAL, {"decision": verdict.decision, "status": status})
