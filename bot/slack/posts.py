"""Which messages an event calls for. Asking again for one that Slack has means editing it."""

from dataclasses import dataclass
from typing import Literal

from bot.discussion import events as e
from bot.discussion.asking import collection
from bot.discussion.blockers.updates import replies_by_author
from bot.discussion.kinds import kind_of
from bot.discussion.spec import PERSON
from bot.discussion.state import State
from bot.discussion.talk.replies import is_asked
from bot.discussion.talk.state import Turn
from storage.posts import DIRECT

What = Literal[
    "card",
    "turn",
    "floor",
    "verdict",
    "upheld",
    "brief",
    "brief_file",
    "announcement",
    "proposal",
    "reopening",
    "ending",
    "digest",
    "review",
    "request",
    "answers",
    "assignment",
    "nudge",
    "question",
    "doubt",
    "step",
    "note",
]

BRIEFS: tuple[What, ...] = ("brief", "brief_file")
ROOT_DELAY = 0.75
"""Long enough for a bad model key to be refused, so that it leaves no thread behind."""
NOTES = "note"
NoteButton = tuple[str, str, str]
"""A label, an action and its value."""
_CHANGES_PREMISES = e.PremisesRead | e.PremisesSet | e.Doubted | e.PremiseHeld | e.Unwatched
_SHOWN_IN_A_BRIEF = (
    e.Advised | e.Ruled | e.Upheld | e.Accepted | e.Overridden | e.Superseded | e.Restored | e.Assigned
)


@dataclass(frozen=True)
class Post:
    what: What
    ref: str = ""
    recipient: str | None = None
    """Set for a direct message."""
    delay: float = 0

    def id(self, state: State) -> str:
        owner = state.card if self.what == "card" else state.id
        return f"{owner}:{self.what}:{self.ref}"

    def lane(self, channel: str) -> str:
        return DIRECT if self.recipient else channel_lane(channel)


CARD, FLOOR = Post("card"), Post("floor")


def channel_lane(channel: str) -> str:
    return f"post:{channel}"


def called_for(state: State, event: e.Event) -> list[Post]:
    """Return the Slack posts to create or edit after `event`. `state` already holds it."""
    if isinstance(event, collection.Event):
        return _for_collection(state, event)
    return [post for post in _in_a_debate(state, event) if kind_of(state).shows_post(post.what)]


def shown_as(state: State, post: Post) -> Post:
    """A record is one message, so its card has its verdict."""
    return CARD if state.spec.is_record and post.what == "verdict" else post


def news_of(state: State, event: e.Event) -> Literal["made", "replaced", "removed", "restored"] | None:
    """Say what a webhook should tell of `event`. A recommendation is no news, and nor is an import."""
    if isinstance(event, e.Removed):
        return "removed" if event.was_announced else None
    if isinstance(event, e.Restored):
        return "restored" if state.verdicts[-1].by else None
    if isinstance(event, e.Superseded):
        return "replaced" if state.verdicts[-1].by and (event.link or not state.is_imported) else None
    if isinstance(event, e.Ruled | e.Accepted | e.Overridden) and event.by and not state.is_imported:
        return "replaced" if any(ruling.by for ruling in state.verdicts[:-1]) else "made"
    return None


def request(collection_id: int, user: str, *, again: bool = False) -> Post:
    """Return a collection's direct message to one person, or its reminder."""
    return Post("request", f"{collection_id}.{user}{'.again' * again}", recipient=user)


def request_ref(ref: str) -> tuple[int, str, bool]:
    """Read back what `request` was given."""
    number, user, *again = ref.split(".")
    return int(number), user, bool(again)


def nudge(role: Literal["offer", "ask", "done"], user: str, blocker: str) -> Post:
    """Return a direct message about a blocker: the offer to nudge, the nudge, or the news that it is done."""
    return Post("nudge", f"{role}|{user}|{blocker}", recipient=user)


def nudge_ref(ref: str) -> list[str]:
    """Read back what `nudge` was given."""
    return ref.split("|", 2)


def outdated_by(state: State, event: e.Event) -> tuple[What, ...]:
    """Return the kinds of post, anywhere in the thread, that `event` may have made out of date."""
    if isinstance(event, e.MessageDeleted | e.FactsChanged | e.FactsEdited | e.Removed):
        return (*_settled_by(state, event), *BRIEFS)
    if isinstance(event, _CHANGES_PREMISES):
        return ("card", "verdict", "brief")
    if isinstance(event, _SHOWN_IN_A_BRIEF) and (state.verdicts or state.upheld):
        return (*_settled_by(state, event), "brief")
    if isinstance(event, collection.Event) and state.check and not isinstance(event, collection.PeopleAsked):
        # Later verdicts in the debate show its check with people too.
        return (*_settled_by(state, event), "verdict")
    return _settled_by(state, event)


def _settled_by(state: State, event: e.Event) -> tuple[What, ...]:
    match event:
        case e.Upheld() if event.verdict.source == "judge":
            # Its question takes the place of the verdict's.
            return ("verdict",)
        case collection.CollectionOpened() | collection.Declined() | collection.CollectionClosed() if (
            state.verdicts and state.verdicts[-1].verdict.question
        ):
            return ("verdict", "request")
        case e.Started() if state.origin.thread:
            return ("ending",)
        case collection.CollectionClosed() | e.Extended():
            return ("request",)
        case e.Ended() if state.listed:
            # The rest were closed, and drawn so, before.
            return (
                ("request",) if any(c.closed_at == state.ended_at for c in state.collections.values()) else ()
            )
        case e.Advised():
            return ("digest", "request") if state.spec.deciding_user else ("digest",)
        case e.Ruled():
            return ("digest",)
        case e.Overridden() | e.Superseded() | e.Restored():
            changed: tuple[What, ...] = ("announcement", "assignment", "review")
            return (*changed, "request") if state.spec.decider else changed
        case e.FactsEdited():
            return ("card",) if state.spec.is_record else ("verdict", "upheld")
        case e.Removed():
            return (
                "card",
                "verdict",
                "upheld",
                "announcement",
                "proposal",
                "assignment",
                "review",
                "request",
            )
        case e.UpdateRead() | e.BlockerCarried() | e.BlockerCleared() if state.collected:
            return ("digest", "verdict")
        case e.Assigned():
            return ("assignment",)
        case e.ReviewSet():
            return ("review",)
    return ()


def _for_collection(state: State, event: collection.Event) -> list[Post]:
    match event:
        case collection.PeopleAsked():
            return [request(event.collection, user, again=event.again) for user in event.users]
        case collection.CollectionClosed(is_released=True):
            return [Post("answers", str(event.collection))]
        case collection.WaitProlonged():
            return [CARD] if state.collecting and not state.collects_in_private else []
        case collection.CollectionOpened() | collection.CollectionClosed():
            return [CARD] if state.asks_people and state.collecting else []
        case collection.AnswerRemoved() | collection.Declined():
            user = event.user
        case collection.AnswerRead():
            if (part := state.collections[event.collection].parts.get(event.key)) is None:
                return []
            user = part.author.id
        case collection.AnswerWritten(sent="loose" | "under"):
            return []
        case _:
            user = event.author.id
    asking = state.collections[event.collection]
    shown = [Post("answers", str(asking.id))] if asking.traits.follows_verdict or asking.is_released else []
    shown += [CARD] if state.collecting and not state.collects_in_private else []
    return [*shown, *_sent_to(asking, user)]


def _sent_to(asking: collection.Collection, user: str) -> list[Post]:
    was_asked = [request(asking.id, user)] if user in asking.asked else []
    return [*was_asked, *([request(asking.id, user, again=True)] if user in asking.reminded else [])]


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
        case e.QuestionPut():
            return [Post("question", str(state.seq))]
        case e.QuestionOpened() | e.Answered() | e.ToolFinished() | e.Ended():
            return [Post("question", str(number)) for number in state.questions]
    return []


def _in_a_debate(state: State, event: e.Event) -> list[Post]:
    if state.place is None:
        return []
    if isinstance(event, e.Message):
        return [Post("proposal", event.key)] if event.proposal else [CARD] if state.collecting else []
    if isinstance(event, e.Confirmed):
        return [Post("proposal", event.key)]
    if isinstance(event, e.SourceAdded | e.SourceRead | e.Sifted):
        return [CARD] if state.started or state.origin.card else []
    if not state.started:
        return _while_listening(state, event)
    verdict = Post("verdict", str(len(state.verdicts) - 1))
    replaced = [Post("verdict", str(len(state.verdicts) - 2))] if len(state.verdicts) > 1 else []
    match event:
        case e.Started() if state.origin.card:
            return [CARD, *([Post("reopening")] if state.history else [])]
        case e.Started():
            return [Post("card", delay=0 if state.spec.is_record else ROOT_DELAY)]
        case e.StepReminded():
            step = state.verdicts[-1].steps[event.step]
            return [
                Post(
                    "assignment", f"{verdict.ref}.{event.step}.{step.owner}.{step.due}", recipient=step.owner
                )
            ]
        case e.Nudged():
            return [nudge("ask", event.to.id, event.blocker), nudge("offer", event.by.id, event.blocker)]
        case e.NudgeDone():
            return [nudge("done", state.nudges[event.blocker, event.by.id].by.id, event.blocker)]
        case e.Excused():
            return [CARD]
        case e.RepliesRead() if state.collecting:
            return [CARD]
        case e.Collected() if state.collects:
            return [CARD]
        case e.WindowStarted() if state.collecting:
            return [CARD]
        case e.Collected():
            is_shown = state.gathering and state.gathering.answered and not state.quiet
            return [CARD, *([Post("answers")] if is_shown else [])]
        case e.UpdateRead() | e.BlockerCarried() | e.BlockerCleared():
            return [CARD] if state.collected and (state.collects_in_private or not state.verdicts) else []
        case e.TurnCompleted():
            return [Post("turn", str(state.seq)), CARD] if _is_posted(state, state.turns[-1]) else [CARD]
        case e.TurnStarted() | e.TurnSkipped() | e.JudgeStarted() | e.DecideNow() | e.StopRequested():
            return [CARD]
        case e.QuestionPut():
            return [Post("question", str(state.seq)), CARD]
        case e.QuestionOpened() | e.Answered():
            return [Post("question", str(event.ask)), CARD]
        case e.ToolFinished():
            approvals = (
                question
                for question in state.questions.values()
                if question.use and state.tool_calls[question.use].call in state.paused
            )
            return [Post("question", str(question.id)) for question in approvals]
        case e.PickStarted() | e.ReadingStarted() | e.TurnResumed() | e.ToolStarted() | e.OutageEnded():
            return [CARD]
        case e.OutageBegan():
            return [*_digest(state), CARD]
        case e.FloorOpened() | e.FloorClosed():
            return [FLOOR, CARD]
        case e.WindowStarted() if state.spec.asking:
            return [CARD]
        case e.WindowStarted() | e.Extended() if state.spec.named_decider:
            return [verdict, CARD]
        case e.WindowStarted():
            return [FLOOR, CARD]
        case e.Voted() if state.floor == "open" and not state.end:
            return [FLOOR]
        case e.Voted() | e.ReviewSet() if state.verdicts:
            return [verdict]
        case e.Accepted() | e.Ruled(adopts_advice=True):
            return [verdict, Post("announcement", verdict.ref), CARD]
        case e.Overridden() if state.spec.is_record:
            return [CARD, Post("announcement", verdict.ref)]
        case e.Advised() | e.Ruled() | e.Overridden():
            return [*replaced, verdict, CARD]
        case e.Superseded() | e.Supersedes() | e.Restored() | e.Reworded() | e.PlanKept():
            return [verdict, CARD]
        case e.Upheld() if event.verdict.source == "judge":
            return [Post("upheld")]
        case e.Ended(type="no-op"):
            return [CARD]
        case e.Ended():
            ending = [] if event.type == "completed" else [Post("ending")]
            ending += [
                Post("question", str(question.id))
                for question in state.questions.values()
                if question.use or not question.closed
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
        case e.Reaffirmed():
            return [Post("review", state.review_date or ""), verdict]
        case e.ReviewAsked() | e.Reopened() if state.review_date:
            return [Post("review", state.review_date or "")]
    return []


def _digest(state: State) -> list[Post]:
    """A standup's updates are part of its verdict, but are people's own words and need not wait for one."""
    is_owed = state.collects and not (state.collects_in_private or state.verdicts)
    return [Post("digest")] if is_owed and replies_by_author(state) else []
