"""A run's start, its waits and its end."""

from typing import Literal

from bot.discussion.facts.events import Quoted
from bot.discussion.spec import Origin, Person, Place, Precedent, Spec
from bot.discussion.stored import Kept, Prose, Reason, Stored

Final = Literal["completed", "no-op", "stalled", "exhausted", "failed", "cancelled"]


class Queued(Quoted):
    """The run was stored. Always its first event."""

    type: Literal["queued"] = "queued"
    spec: Spec
    origin: Origin = Origin()
    text: Prose = ""
    """Background for the panel."""
    options: tuple[Kept, ...] = ()
    """In a follow-up, the options that the earlier panel found."""
    ballots: dict[str, Kept] = {}  # noqa: RUF012
    """In a follow-up, what each panelist last backed."""
    first_fact: int = 0
    """The number of its first fact. With 0, as in a chat, it has no fact sheet."""


class Located(Quoted):
    """The channel was found fit for a debate."""

    type: Literal["located"] = "located"
    place: Place
    precedents: tuple[Precedent, ...] = ()
    zone: Kept | None = None
    """The decider's time zone."""
    text: Prose = ""
    """The channel's background."""
    roll: tuple[Person, ...] = ()
    """Who is expected at a standup, or is asked."""
    away: tuple[Kept, ...] = ()


class Started(Stored):
    """The run began, and gets its card."""

    type: Literal["started"] = "started"


class CutShort(Stored):
    """The run came near its cap, so the talk ended early."""

    type: Literal["cut_short"] = "cut_short"


class FloorOpened(Stored):
    """The panel stopped to wait for people."""

    type: Literal["floor_opened"] = "floor_opened"


class WindowStarted(Stored):
    """The invitation to people is in the thread, so their time runs."""

    type: Literal["window_started"] = "window_started"
    until: float
    ts: Kept | None = None
    """The invitation's."""


class Reminded(Stored):
    """Only in format 0001, where it stood for what `PeopleAsked` now does."""

    type: Literal["reminded"] = "reminded"


class Extended(Stored):
    """Someone gave people more time."""

    type: Literal["extended"] = "extended"
    by: Person
    until: float


class FloorClosed(Stored):
    """The wait for people ended."""

    type: Literal["floor_closed"] = "floor_closed"


class DecideNow(Stored):
    """Someone asked for the verdict without more talk."""

    type: Literal["decide_now"] = "decide_now"
    by: Person


class StopRequested(Stored):
    """Someone asked to cancel the run."""

    type: Literal["stop_requested"] = "stop_requested"
    by: Person | None = None
    reason: Reason = ""


class OutageBegan(Stored):
    """A model stopped answering. The calls that are open are made again until it is back."""

    type: Literal["outage_began"] = "outage_began"
    detail: Prose


class OutageEnded(Stored):
    """The model answered again, or the run no longer waits for it."""

    type: Literal["outage_ended"] = "outage_ended"


class Closed(Stored):
    """The thread's decision was made while this run was only listening."""

    type: Literal["closed"] = "closed"


class Ended(Stored):
    """The run ended. Its `type` is the final status."""

    type: Final
    error: Prose | None = None
    channel_lost: bool = False
    """The channel is archived, or the bot cannot get into it."""


RunEvent = (
    Queued
    | Located
    | Started
    | CutShort
    | FloorOpened
    | WindowStarted
    | Reminded
    | Extended
    | FloorClosed
    | DecideNow
    | StopRequested
    | OutageBegan
    | OutageEnded
    | Closed
    | Ended
)
