"""Which messages an event calls for. Asking again for one that Slack has means editing it."""

from dataclasses import dataclass
from typing import Literal

from bot.discussion import events as e
from bot.discussion.kinds import kind_of
from bot.discussion.kinds.standup import absent, answered
from bot.discussion.replies import is_asked
from bot.discussion.spec import PERSON
from bot.discussion.state import State, Turn
from storage.posts import DIRECT

What = Literal[
    "card",
    "status",
    "turn",
    "floor",
    "verdict",
    "announcement",
    "proposal",
    "reopening",
    "ending",
    "digest",
    "review",
    "invitation",
    "reminder",
    "assignment",
    "nudge",
    "question",
    "step",
    "note",
]

ROOT_DELAY = 0.75
"""Long enough for a bad model key to be refused, so that it leaves no thread behind."""
NOTES = "note"


@dataclass(frozen=True)
class Post:
    what: What
    ref: str = ""
    recipient: str | None = None
    """Set for a direct message."""
    delay: float = 0

    def id(self, state: State) -> str:
        owner = state.card if self.what == "card" else state.thread if self.what == "status" else state.id
        return f"{owner}:{self.what}:{self.ref}"

    def lane(self, channel: str) -> str:
        if self.recipient:
            return DIRECT
        return f"status:{channel}" if self.what == "status" else channel_lane(channel)


CARD, STATUS, FLOOR = Post("card"), Post("status"), Post("floor")
_AWAITING: tuple[What, ...] = ("invitation", "reminder")


def channel_lane(channel: str) -> str:
    return f"post:{channel}"


def called_for(state: State, event: e.Event) -> list[Post]:
    """Return the Slack posts to create or edit after `event`. `state` already holds it."""
    return [post for post in _in_a_debate(state, event) if kind_of(state).shows_post(post.what)]


def outdated_by(state: State, event: e.Event) -> tuple[What, ...]:
    """Return the kinds of post, anywhere in the thread, that ask for something `event` may have settled."""
    match event:
        case e.Started() if state.origin.thread:
            return ("ending",)
        case e.Collected():
            return ("nudge",)
        case e.Ended() if state.listed:
            never_collected = state.collects and state.collected == state.seq
            return (*_AWAITING, "nudge") if never_collected else _AWAITING
        case e.Extended():
            return _AWAITING
        case e.Advised():
            return (*_AWAITING, "digest")
        case e.Ruled():
            return ("digest",)
        case e.Overridden() | e.Superseded():
            return (*_AWAITING, "assignment", "review")
        case e.Assigned():
            return ("assignment",)
        case e.ReviewSet():
            return ("review",)
    return ()


def _is_posted(state: State, turn: Turn) -> bool:
    """A turn that answers or calls on a person is posted. Otherwise no repeat is, and in a quiet run none."""
    if turn.repeats or state.spec.quiet:
        return is_asked(state, turn.call) or turn.handoff == PERSON
    return bool(turn.call.answers) or not state.quiet


def _while_listening(state: State, event: e.Event) -> list[Post]:
    """Talk after a verdict may get one panelist's answer, which leaves the card as it is."""
    match event:
        case e.TurnCompleted():
            return [Post("turn", str(state.seq))]
        case e.TurnStarted() | e.TurnSkipped() | e.TurnResumed():
            return [STATUS]
        case e.Asked():
            return [Post("question", str(state.seq)), STATUS]
        case e.AskOpened() | e.Answered() | e.ToolFinished() | e.Ended():
            return [Post("question", str(ask)) for ask in state.asks]
    return []


def _in_a_debate(state: State, event: e.Event) -> list[Post]:
    if state.place is None:
        return []
    if isinstance(event, e.Message):
        return [Post("proposal", event.key)] if event.proposal else [CARD] if state.collecting else []
    if isinstance(event, e.SourceAdded | e.SourceRead):
        return [CARD] if state.started or state.origin.card else []
    if not state.started:
        return _while_listening(state, event)
    verdict = Post("verdict", str(len(state.verdicts) - 1))
    replaced = [Post("verdict", str(len(state.verdicts) - 2))] if len(state.verdicts) > 1 else []
    decider = state.spec.deciding_user
    match event:
        case e.Started() if state.origin.card:
            return [CARD, *([Post("reopening")] if state.history else [])]
        case e.Started():
            return [Post("card", delay=ROOT_DELAY)]
        case e.Excused() | e.Collected() | e.WindowStarted() if state.collects and not state.round:
            return [CARD]
        case e.Reminded() if state.collecting:
            return [Post("nudge", person.id, recipient=person.id) for person in absent(state)]
        case e.TurnCompleted():
            return (
                [Post("turn", str(state.seq)), CARD] if _is_posted(state, state.turns[-1]) else [CARD, STATUS]
            )
        case e.TurnStarted() | e.TurnSkipped() | e.JudgeStarted() | e.DecideNow() | e.StopRequested():
            return [CARD, STATUS]
        case e.Asked():
            return [Post("question", str(state.seq)), CARD, STATUS]
        case e.AskOpened() | e.Answered():
            return [Post("question", str(event.ask)), CARD]
        case e.ToolFinished():
            approvals = (
                ask
                for ask in state.asks.values()
                if ask.use and state.tool_calls[ask.use].call in state.paused
            )
            return [Post("question", str(ask.id)) for ask in approvals]
        case e.PickStarted() | e.ReadingStarted() | e.TurnResumed() | e.ToolStarted():
            return [CARD, STATUS]
        case e.OutageBegan():
            return [*_digest(state), CARD, STATUS]
        case e.OutageEnded():
            return [CARD, STATUS]
        case e.FloorOpened() | e.FloorClosed():
            return [FLOOR, CARD]
        case e.WindowStarted() if state.spec.asking:
            return [CARD]
        case e.Advised() if state.spec.asking and decider:
            return [*replaced, verdict, CARD, Post("invitation", recipient=decider)]
        case e.WindowStarted() | e.Extended() if state.spec.named_decider:
            first = isinstance(event, e.WindowStarted) and decider
            return [verdict, CARD, *([Post("invitation", recipient=decider)] if first else [])]
        case e.WindowStarted():
            return [FLOOR, CARD]
        case e.Reminded() if decider:
            return [Post("reminder", recipient=decider)]
        case e.Voted() if state.floor == "open" and not state.end:
            return [FLOOR]
        case e.Voted() | e.ReviewSet() if state.verdicts:
            return [verdict]
        case e.Accepted() | e.Ruled(adopts_advice=True):
            return [verdict, Post("announcement", verdict.ref), CARD]
        case e.Advised() | e.Ruled() | e.Overridden():
            return [*replaced, verdict, CARD]
        case e.Superseded() | e.Reworded() | e.PlanKept():
            return [verdict, CARD]
        case e.Ended(type="no-op"):
            return [CARD]
        case e.Ended():
            ending = [] if event.type == "completed" else [Post("ending"), STATUS]
            ending += [
                Post("question", str(ask.id)) for ask in state.asks.values() if ask.use or not ask.closed
            ]
            return [
                *([FLOOR] if state.floor == "open" else []),
                *([verdict] if state.advice else []),
                *(_digest(state) if event.type in ("completed", "failed", "exhausted") else []),
                *ending,
                CARD,
            ]
        case e.Assigned(owner=str(owner), done=False):
            return [verdict, Post("assignment", f"{verdict.ref}.{event.step}.{owner}", recipient=owner)]
        case e.Assigned():
            return [verdict]
        case e.ReviewAsked() | e.Reaffirmed() | e.Reopened() if state.review_date:
            return [Post("review", state.review_date or "")]
    return []


def _digest(state: State) -> list[Post]:
    """A standup's updates are part of its verdict, but are people's own words and need not wait for one."""
    return [Post("digest")] if state.collects and answered(state) and not state.verdicts else []
