"""What the database and Slack hold at the end, as plain data for the checks."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import select

from benchmarks.faults.model import CODE_WORD
from benchmarks.faults.people import Place, Removal, Said
from benchmarks.faults.research import Research
from benchmarks.faults.sightings import Sighting
from benchmarks.faults.teams import Team
from benchmarks.faults.voters import Poll
from benchmarks.faults.watchers import Notice, Watched
from benchmarks.faults.workload import Start
from bot.discussion.asking.collection import OBJECTION
from bot.discussion.blockers import updates
from bot.discussion.state import State
from bot.eventlog.codec import event_of
from bot.eventlog.snapshot import Snapshot
from bot.loops import store
from bot.server import recaps
from bot.slack.incoming import version_of
from bot.slack.posts import Post, nudge, request
from bot.standups import registry
from handlers.playground.server import Playground
from handlers.playground.text import visible
from storage import events, listing, schedules, tables

_REPLIES = ("discussion.message", "discussion.amended")
"""The second is a standup's late update."""
_COUNTED = re.compile(r"^Counted(?: so far)?: (\w+)", re.MULTILINE)


@dataclass
class Run:
    id: str
    kind: str
    """`debate`, `standup` or `loop` if it has a label, and else `follow-up` or `step`."""
    status: str
    label: str | None = None
    error: str | None = None
    skips: list[str] = field(default_factory=list)
    thread: Place | None = None
    posts: list[tuple[float, str]] = field(default_factory=list)
    """The turns and verdicts that its thread should show, each with the time of its event."""
    replies: list[str] = field(default_factory=list)
    handed_on: list[str] = field(default_factory=list)
    """Replies that came too late for its judge. The run that follows takes them up, so has them too."""
    reasons: list[str] = field(default_factory=list)
    """Those of the results that people gave."""
    actions: list[str] = field(default_factory=list)
    """Those that are on record as done."""
    approved: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    """Turns that are posted only if they answer a question, which may have been deleted since."""
    deadline: float | None = None
    """For a result."""
    votes: dict[str, str] = field(default_factory=dict)
    closed_at: float = math.inf
    """When it took no more private answers."""
    released_at: float = math.inf
    is_taken_back: bool = False
    unclear: list[str] = field(default_factory=list)
    """The ts of each private answer that the model failed to read."""
    is_removed: bool = False
    notices: dict[str, str] = field(default_factory=dict)
    """By post, who is owed each direct message of its nudges and of its check with people."""
    checked_at: float = math.inf
    """When the answers to that check came out."""
    objections: list[str] = field(default_factory=list)
    research: Research | None = None


@dataclass
class Evidence:
    starts: list[Start]
    said: list[Said]
    runs: list[Run]
    shown: dict[Place, list[str]]
    """The ids of Moot's posts in each thread, in Slack's order."""
    slots: dict[str, list[float | None]]
    """By a standup's label. None is a run by hand."""
    actions: Counter[str]
    crashes: list[str]
    left: dict[str, float]
    """When each person who left a private channel did."""
    direct: dict[str, list[float]]
    """By person, when each of Moot's direct messages was last written."""
    code_words: set[str]
    """Those that the database holds, or that Moot's own posts show."""
    polls: list[Poll]
    receipts: dict[str, list[str]]
    """By person, the choices that they were told are counted, oldest first."""
    sightings: list[Sighting]
    removals: dict[str, Removal]
    on_log: set[str]
    """The ids of the runs that the decision log has."""
    answers: dict[str, int]
    """By person, how many answers they got to their one question, if Moot took it in."""
    watched: list[Watched]
    notices: list[Notice]
    teams: list[Team] = field(default_factory=list)
    sent: dict[str, list[str]] = field(default_factory=dict)
    """By person, the ids of the posts that they have as direct messages."""
    recaps: dict[str, list[str]] = field(default_factory=dict)
    """By channel, the outcomes of its recap's slots."""


def recorded_runs(snapshot: Snapshot) -> list[Run]:
    states = sorted(
        map(snapshot.load, _ids(snapshot, "discussion")), key=lambda state: snapshot.row(state.id).number
    )
    loops = [_loop(snapshot, run_id) for run_id in _ids(snapshot, "loop")]
    return [_discussion(snapshot, state) for state in states] + loops


def recorded_slots(snapshot: Snapshot) -> dict[str, list[float | None]]:
    return {
        entry.plan.question: [row.slot for row in schedules.history(snapshot.db, entry.row.number, 1000)]
        for entry in registry.every(snapshot)
    }


def recorded_recaps(snapshot: Snapshot) -> dict[str, list[str]]:
    return {
        row.channel: [slot.outcome for slot in schedules.history(snapshot.db, row.number, 1000)]
        for row in schedules.every(snapshot.db, recaps.KIND)
    }


def logged_decisions(snapshot: Snapshot) -> set[str]:
    return set(snapshot.db.scalars(select(tables.decisions.c.run_id)))


def answered_questions(slack: Playground, askers: list[str], snapshot: Snapshot) -> dict[str, int]:
    """Nothing catches up on a question that Slack gave up delivering."""
    heard = set(snapshot.db.scalars(select(tables.messages.c.channel)))
    rooms = {user: slack.slack.workspace.dm(user) for user in askers}
    return {
        user: sum("bot_id" in message for message in room.messages.values())
        for user, room in rooms.items()
        if room.id in heard
    }


def shown_receipts(slack: Playground) -> dict[str, list[str]]:
    rooms = (room for room in slack.slack.workspace.channels.values() if room.kind == "im")
    return {
        room.members[0]: [
            choice.lower()
            for message in room.messages.values()
            for choice in _COUNTED.findall(visible(message))
        ]
        for room in rooms
    }


def shown_posts(slack: Playground) -> dict[Place, list[str]]:
    shown: dict[Place, list[str]] = {}
    for room in slack.slack.workspace.channels.values():
        for ts, message in room.messages.items():
            if post := message.get("metadata", {}).get("event_payload", {}).get("post"):
                shown.setdefault((room.id, message.get("thread_ts", ts)), []).append(post)
    return shown


def sent_posts(slack: Playground) -> dict[str, list[str]]:
    sent: dict[str, list[str]] = {}
    for (channel, _), posts in shown_posts(slack).items():
        if (room := slack.slack.workspace.channel(channel)).kind == "im":
            sent.setdefault(room.members[0], []).extend(posts)
    return sent


def direct_messages(slack: Playground) -> dict[str, list[float]]:
    rooms = (room for room in slack.slack.workspace.channels.values() if room.kind == "im")
    return {room.members[0]: [float(version_of(m)) for m in room.messages.values()] for room in rooms}


def shown_code_words(slack: Playground) -> set[str]:
    rooms = slack.slack.workspace.channels.values()
    own = (m for room in rooms for m in room.messages.values() if m.get("bot_id") == slack.bot_id)
    return {word for message in own for word in CODE_WORD.findall(visible(message))}


def _ids(snapshot: Snapshot, kind: str, prefix: str = "") -> Iterator[str]:
    """Of every run. The lists leave some out, such as one that failed before its first word."""
    if prefix and len(found := listing.ids_starting(snapshot.db, kind, prefix)) < 2:
        yield from found
    else:
        for digit in "0123456789abcdef":
            yield from _ids(snapshot, kind, prefix + digit)


def _discussion(snapshot: Snapshot, state: State) -> Run:
    rows, origin = events.after(snapshot.db, state.id, 0), state.origin
    is_first = not (origin.follows or origin.parent)
    kind = "follow-up" if origin.overheard else "step" if origin.parent else "debate"
    passed_back = {key for key, reply in state.replies.items() if reply.message.update and state.origin.card}
    late = [state.replies[key] for key in state.unanswered if state.replies[key].seq > state.judge_began]
    late += [
        one for one in state.replies.values() if one.message.meaning == "unread" and one.message.wants_answer
    ]
    tickets = {use.id: use.arguments.split('"')[-2] for use in state.tool_calls.values()}
    gathering, times = state.gathering, {row.seq: row.at for row in rows}
    was_released = state.is_released or state.is_taken_back
    check = state.check if state.check and state.check.is_released else None
    objecting = [one for one in check.answers.values() if OBJECTION in one.choices] if check else []
    readings = gathering.readings.values() if gathering else ()
    return Run(
        state.id,
        "standup" if is_first and state.spec.standup else kind,
        state.status,
        label=state.spec.topic.removesuffix("?") if is_first else None,
        error=state.end.error if state.end else None,
        skips=[skip.detail for skip in state.skips],
        thread=(state.place.channel, state.thread_ts) if state.place and state.thread_ts else None,
        posts=_posts(state, times),
        # From the events, since the fold would make one reply of two.
        # A late update is read in a follow-up, and then belongs to its standup.
        replies=[row.body for row in rows if row.name in _REPLIES and row.text_key not in passed_back],
        handed_on=[reply.message.text for reply in late if state.status == "completed"],
        reasons=[ruling.verdict.reasoning for ruling in state.verdicts if ruling.by],
        actions=[tickets[use.id] for use in state.tool_calls.values() if use.status == "done"],
        approved=[
            tickets[ask.use] for ask in state.questions.values() if ask.use and ask.answer == "approve"
        ],
        repeats=[f"{state.id}:turn:{turn.seq}" for turn in state.turns if turn.repeats],
        deadline=state.window[1] if state.window and state.spec.named_decider else None,
        votes={user: vote.option for user, vote in state.votes.items()},
        closed_at=(gathering and gathering.closed_at) or math.inf,
        released_at=times[state.collected] if state.asks_people and was_released else math.inf,
        is_taken_back=state.is_taken_back,
        unclear=[read.key.partition("/")[2] for read in readings if read.meaning == "unclear"],
        is_removed=bool(state.removed),
        research=Research.of(state, [*map(event_of, rows)]) if state.sources else None,
        notices={post.id(state): str(post.recipient) for post in _notices(state)},
        checked_at=(check and check.closed_at) or math.inf,
        objections=[part.text for answer in objecting for part in answer.parts],
    )


def _notices(state: State) -> Iterator[Post]:
    """A blocker that was nudged about has had its offer, though its words may be gone by now."""
    for (name, user), nudged in state.nudges.items():
        yield from (nudge("offer", nudged.by.id, name), nudge("ask", user, name))
        yield from [nudge("done", nudged.by.id, name)] * (name in state.nudges_done)
    for one in updates.blockers(state):
        if one.waits_on and one.blocker.key in state.replies:
            yield nudge("offer", one.blocker.owner.id, one.mark)
    if state.check:
        yield from (request(state.check.id, one.user) for one in state.check.opened.invitees)


def _posts(state: State, times: dict[int, float]) -> list[tuple[float, str]]:
    if state.place is None or state.spec.task or state.spec.is_record:
        return []
    turns = [turn for turn in state.turns if not turn.repeats and (turn.call.answers or not state.quiet)]
    return [(times[turn.seq], f"{state.id}:turn:{turn.seq}") for turn in turns] + [
        (ruling.at, f"{state.id}:verdict:{number}") for number, ruling in enumerate(state.verdicts)
    ]


def _loop(snapshot: Snapshot, run_id: str) -> Run:
    run = store.load(snapshot, run_id)
    label = str(run.queued.inputs["question"])
    answers = [asked.answered.answer for asked in run.questions.values() if asked.answered]
    return Run(
        run.id,
        "loop",
        run.status,
        label=label,
        error=run.end.error if run.end else None,
        actions=[label] * ("hook" in run.outputs),
        approved=[label] * ("approve" in answers),
    )
