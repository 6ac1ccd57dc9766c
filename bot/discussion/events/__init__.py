"""Every fact about a run. The field `text` is stored apart from its event, so that it can be erased."""

from typing import Annotated

from pydantic import Field

from bot.discussion.events.course import (
    Advised,
    Closed,
    Collected,
    DecideNow,
    Ended,
    Excused,
    Extended,
    Final,
    FloorClosed,
    FloorOpened,
    JudgeDismissed,
    JudgeStarted,
    Located,
    Message,
    MessageDeleted,
    Picked,
    PickStarted,
    Queued,
    Reminded,
    RoundStarted,
    Ruled,
    Started,
    StopRequested,
    Summarised,
    Triaged,
    TriageStarted,
    TurnCompleted,
    TurnSkipped,
    TurnStarted,
    WindowStarted,
)
from bot.discussion.events.pauses import (
    Answered,
    Asked,
    AskKind,
    AskOpened,
    ToolFinished,
    ToolInterrupted,
    ToolRequested,
    ToolStarted,
    TurnResumed,
)
from bot.discussion.events.signoff import (
    Accepted,
    Amended,
    Assigned,
    Overridden,
    Reaffirmed,
    Reopened,
    ReviewAsked,
    ReviewSet,
    Superseded,
    Voted,
)

__all__ = [
    "VERSION",
    "Accepted",
    "Advised",
    "Amended",
    "Answered",
    "AskKind",
    "AskOpened",
    "Asked",
    "Assigned",
    "Closed",
    "Collected",
    "DecideNow",
    "Ended",
    "Event",
    "Excused",
    "Extended",
    "Final",
    "FloorClosed",
    "FloorOpened",
    "JudgeDismissed",
    "JudgeStarted",
    "Located",
    "Message",
    "MessageDeleted",
    "Overridden",
    "Pause",
    "PickStarted",
    "Picked",
    "Queued",
    "Reaffirmed",
    "Reminded",
    "Reopened",
    "ReviewAsked",
    "ReviewSet",
    "RoundStarted",
    "Ruled",
    "SignOff",
    "Started",
    "StopRequested",
    "Summarised",
    "Superseded",
    "TaggedEvent",
    "ToolFinished",
    "ToolInterrupted",
    "ToolRequested",
    "ToolStarted",
    "TriageStarted",
    "Triaged",
    "TurnCompleted",
    "TurnResumed",
    "TurnSkipped",
    "TurnStarted",
    "Voted",
    "WindowStarted",
]

VERSION = 1
"""Stored with each event. A change that old events would not survive raises it, and converts them."""

Pause = (
    ToolRequested | ToolStarted | ToolFinished | ToolInterrupted | TurnResumed | Asked | AskOpened | Answered
)

SignOff = (
    Voted
    | Reopened
    | Accepted
    | Overridden
    | Superseded
    | Assigned
    | ReviewSet
    | ReviewAsked
    | Reaffirmed
    | Amended
)
"""The only events that may follow the final one."""

Event = (
    Queued
    | Located
    | Started
    | RoundStarted
    | TurnStarted
    | TurnCompleted
    | TurnSkipped
    | PickStarted
    | Picked
    | Summarised
    | Pause
    | Message
    | MessageDeleted
    | Excused
    | Collected
    | DecideNow
    | StopRequested
    | TriageStarted
    | Triaged
    | Closed
    | FloorOpened
    | WindowStarted
    | Reminded
    | Extended
    | FloorClosed
    | JudgeStarted
    | JudgeDismissed
    | Advised
    | Ruled
    | Ended
    | SignOff
)
TaggedEvent = Annotated[Event, Field(discriminator="type")]
