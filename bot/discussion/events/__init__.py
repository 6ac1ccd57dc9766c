"""The events of a discussion. Every fact about a run is one of these.

Only an event's `type` is stored, not its class's name. The field `text` is stored apart from its event, so
that it can be erased.
"""

from typing import Annotated

from pydantic import Field

from bot.discussion import blocker, collection
from bot.discussion.events.inputs import (
    Amended,
    AnswerReadStarted,
    Collected,
    Excused,
    FactsChanged,
    Message,
    MessageDeleted,
    Recounted,
    RepliesRead,
    SourceAdded,
    SourceRead,
    StanceRead,
)
from bot.discussion.events.inputs import Meaning as Meaning
from bot.discussion.events.inputs import quotable as quotable
from bot.discussion.events.inputs import source_read as source_read
from bot.discussion.events.judging import (
    Advised,
    JudgeDismissed,
    JudgeStarted,
    ReadingCompleted,
    ReadingStarted,
    Recorded,
    Ruled,
    Triaged,
    TriageStarted,
    Upheld,
)
from bot.discussion.events.lifecycle import (
    Closed,
    DecideNow,
    Ended,
    Extended,
    FloorClosed,
    FloorOpened,
    Located,
    OutageBegan,
    OutageEnded,
    Queued,
    Reminded,
    Started,
    StopRequested,
    WindowStarted,
)
from bot.discussion.events.lifecycle import Final as Final
from bot.discussion.events.pauses import (
    Answered,
    Asked,
    AskOpened,
    ToolFinished,
    ToolInterrupted,
    ToolRequested,
    ToolStarted,
    TurnResumed,
)
from bot.discussion.events.pauses import AskKind as AskKind
from bot.discussion.events.sign_off import (
    Accepted,
    Assigned,
    Confirmed,
    FactsEdited,
    Overridden,
    PlanKept,
    Reaffirmed,
    Reimported,
    Removed,
    Reopened,
    Restored,
    ReviewAsked,
    ReviewSet,
    Reworded,
    StepReminded,
    Superseded,
    Supersedes,
    Voted,
)
from bot.discussion.events.turns import (
    Picked,
    PickStarted,
    RoundStarted,
    Summarised,
    TurnCompleted,
    TurnSkipped,
    TurnStarted,
)
from bot.discussion.events.turns import Quote as Quote

VERSION = 1
"""Stored with each event. A change that old events would not survive raises it, and converts them."""


Pause = (
    ToolRequested | ToolStarted | ToolFinished | ToolInterrupted | TurnResumed | Asked | AskOpened | Answered
)


SignOff = (
    Voted
    | Reopened
    | Accepted
    | Confirmed
    | FactsEdited
    | Overridden
    | Reworded
    | PlanKept
    | Superseded
    | Supersedes
    | Restored
    | Removed
    | Reimported
    | StepReminded
    | Assigned
    | ReviewSet
    | ReviewAsked
    | Reaffirmed
    | Amended
    | Recounted
    | StanceRead
    | AnswerReadStarted
    | collection.Event
    | blocker.Event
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
    | FactsChanged
    | SourceAdded
    | SourceRead
    | Excused
    | Collected
    | RepliesRead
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
    | ReadingStarted
    | ReadingCompleted
    | JudgeStarted
    | JudgeDismissed
    | OutageBegan
    | OutageEnded
    | Advised
    | Recorded
    | Ruled
    | Upheld
    | Ended
    | SignOff
)


TaggedEvent = Annotated[Event, Field(discriminator="type")]
