"""What a run's state shows to a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.agents.exhibit import Exhibit, Worth
from bot.discussion.state import Reply, Ruling, State, Turn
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


def small_allowance(parts: Sequence[str | Exhibit], base: int) -> int:
    """The built-in model reads slowly, so only what people wrote earns it a longer prompt."""
    written = sum(len(part.text) for part in parts if isinstance(part, Exhibit) and part.tag != "turn")
    return base + min(written, _SMALL_EXTRA)


def with_unread(verdict: Verdict, state: State, history: Sequence[State], *, small: bool) -> Verdict:
    """Says so when what people gave the panel was more than a prompt holds."""
    replies = (reply.message.text for run in (*history, state) for reply in run.replies.values())
    given = sum(len(part.text) for part in setting(state, history)) + sum(map(len, replies))
    room = 2 * _SMALL_EXTRA if small else allowance(state)
    if given <= room:
        return verdict
    note = f"The panel read at most {max(100 * room // given, 1)}% of the background and replies, for length."
    return verdict.model_copy(update={"caveats": (note, *verdict.caveats)})


def setting(state: State, history: Sequence[State]) -> list[Exhibit]:
    """The topic, and what was known before anyone spoke."""
    runs = [*history, state]
    channel = next((run.background for run in reversed(runs) if run.background), "")
    texts = dict.fromkeys([channel, *(run.context for run in runs)])
    return [
        Exhibit("topic", state.spec.topic, Worth.VITAL),
        *(Exhibit("background", text, Worth.BACKGROUND) for text in texts if text),
        *(
            Exhibit(
                "precedent",
                f"{precedent.topic}\n{precedent.why}",
                Worth.PRECEDENT,
                {"id": f"D{number}", "date": precedent.date, "decision": precedent.decision},
            )
            for number, precedent in enumerate(state.precedents, 1)
        ),
    ]


def talk(
    state: State,
    history: Sequence[State],
    said: Sequence[Turn | Reply],
    show: Callable[[Turn | Reply, Worth], Exhibit],
) -> list[Exhibit]:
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
                exhibits.append(show(entry, Worth.TURN if fresh else Worth.OLD_TURN))
            elif is_newest and entry.message.text:
                exhibits.append(show(entry, Worth.REPLY))
        if run.id in standing:
            exhibits.append(_verdict(run.rulings[-1]))
    return exhibits


def plainly(entry: Turn | Reply, worth: Worth) -> Exhibit:
    if isinstance(entry, Turn):
        about = {"by": entry.call.speaker.name, "round": entry.call.round, "ballot": entry.ballot}
        return Exhibit("turn", entry.text, worth, about)
    message = entry.message
    kind = "bot" if message.author.kind == "bot" else None
    return Exhibit("reply", message.text, worth, {"by": message.author.name, "kind": kind})


def briefly(exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """For the short prompts: each speaker's last word only."""
    return [
        replace(exhibit, about={key: value for key, value in exhibit.about.items() if key != "round"})
        for exhibit in exhibits
        if exhibit.worth is not Worth.OLD_TURN
    ]


def votes(state: State, history: Sequence[State]) -> list[Exhibit]:
    """Each person's latest vote in the thread."""
    cast = {key: vote for run in (*history, state) for key, vote in run.votes.items()}
    if not cast:
        return []
    lines = [
        f"{option} ({len(people)}): {', '.join(' '.join(person.name.split()) for person in people)}"
        for option, people in voters(replace(state, votes=cast)).items()
    ]
    return [Exhibit("votes", "\n".join(lines), Worth.VITAL)]


def _source(entry: Turn | Reply) -> tuple[str, str]:
    return ("turn", entry.call.speaker.id) if isinstance(entry, Turn) else ("reply", entry.message.key)


def _verdict(ruling: Ruling) -> Exhibit:
    verdict = ruling.verdict
    status = f"decided by {ruling.by.name}" if ruling.by else "recommended"
    text = " ".join(filter(None, [verdict.recommendation, verdict.reasoning, *verdict.conditions]))
    return Exhibit("verdict", text, Worth.VITAL, {"decision": verdict.decision, "status": status})
