"""The tables, declared with SQLModel. Queries use them through SQLAlchemy Core."""

from sqlalchemy import BigInteger, Index, Integer, MetaData
from sqlmodel import Field, SQLModel


class _Table(SQLModel):
    """Keeps these tables apart from those of a program that imports Moot."""

    metadata = MetaData()


class RunTable(_Table, table=True):
    """A summary of a run's events, written with them, and who drives it."""

    __tablename__ = "runs"
    __table_args__ = (
        Index("runs_by_slack_thread", "channel", "thread_ts"),
        Index("runs_by_status", "status", "number"),
        Index("runs_by_age", "erased", "ended_at"),
        Index("runs_by_parent", "parent"),
        Index(
            "runs_for_lists",
            "kind",
            "listed",
            "number",
            "status",
            "decision",
            "channel",
            "created_at",
            "judge",
            "topic",
        ),
        Index("runs_by_decision", "decision"),
        Index("runs_by_judge", "judge"),
        Index("runs_by_start", "created_at"),
    )

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    kind: str
    request_key: str | None = Field(unique=True)
    """Makes a start that is delivered twice one run."""
    status: str
    listed: bool
    topic: str
    decision: str | None
    standing: str | None
    starter: str | None = Field(index=True)
    decider: str | None
    judge: str | None
    team: str | None
    channel: str | None
    thread_ts: str | None
    thread: str = Field(index=True)
    """The id of the first run in the same thread."""
    parent: str | None
    created_at: float
    ended_at: float | None
    seq: int
    summary: str
    usage: str
    served: bool
    """It belongs to whichever server is running, rather than to the process that started it."""
    owner: str | None
    epoch: int
    behind: int = Field(index=True)
    """Above zero while its thread may hold messages that were missed."""
    wake_at: float | None = Field(index=True)
    """When an ended run next has something to do."""
    reply_url: str | None
    """Where a slash command can be answered in private, until the run ends."""
    erased: bool
    awaited_at: float | None = Field(index=True)
    """When a person last started it or acted on it. For a moment its thread then goes first."""


class EventTable(_Table, table=True):
    """The event log: one row for each thing that happened in a run."""

    __tablename__ = "events"

    run_id: str = Field(primary_key=True)
    seq: int = Field(primary_key=True)
    at: float
    name: str
    version: int
    data: str
    text_key: str | None


class TextTable(_Table, table=True):
    """The words of an event. There is one copy, so deleting the row erases them everywhere."""

    __tablename__ = "texts"

    key: str = Field(primary_key=True)
    run_id: str = Field(index=True)
    body: str


class MessageTable(_Table, table=True):
    """A Slack message that has been dealt with."""

    __tablename__ = "messages"
    __table_args__ = (Index("messages_by_thread", "channel", "thread_ts"),)

    team: str = Field(primary_key=True)
    channel: str = Field(primary_key=True)
    ts: str = Field(primary_key=True)
    thread_ts: str
    version: str
    """The ts of its last edit, or its own."""
    deleted: bool


class CitationTable(_Table, table=True):
    """Something that a run took from Slack or from the log, and that may be deleted or turn private there."""

    __tablename__ = "citations"

    target: str = Field(primary_key=True)
    """A message's key, a file's id, or the id of a decision's run."""
    kind: str = Field(primary_key=True)
    run_id: str = Field(primary_key=True, index=True)
    channel: str | None = Field(index=True)
    """The message's or the decision's."""


class PostTable(_Table, table=True):
    """The outbox: a message that Slack should show. Its content is rendered from the log when it is sent."""

    __tablename__ = "posts"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    run_id: str
    thread: str = Field(index=True)
    what: str
    ref: str
    channel: str | None
    recipient: str | None = Field(index=True)
    note: str | None
    """Until it is sent: the text of a private notice, or the people whose words an edit takes out."""
    lane: str | None = Field(index=True)
    """The queue that it waits in; null when Slack is up to date."""
    revision: int
    not_before: float
    attempted_at: float | None
    """Set before sending: from then on, Slack may have it."""
    ts: str | None


class InboxTable(_Table, table=True):
    """What a person has asked for outside any run, until its answer is in the outbox."""

    __tablename__ = "inbox"

    id: str = Field(primary_key=True)
    at: float
    data: str


class SpendTable(_Table, table=True):
    """The ledger: what one turn or verdict used, retries included."""

    __tablename__ = "spend"

    number: int | None = Field(default=None, primary_key=True)
    run_id: str = Field(index=True)
    at: float = Field(index=True)
    kind: str
    speaker: str
    model: str
    seconds: float
    calls: int
    input_tokens: int
    output_tokens: int
    priced_usd: float
    unpriced: bool


class DayTable(_Table, table=True):
    """The ledger's total for a UTC day, which the daily caps read."""

    __tablename__ = "days"

    day: str = Field(primary_key=True)
    tokens: int
    priced_usd: float


class DecisionTable(_Table, table=True):
    """A run's verdict, as search reads it."""

    __tablename__ = "decisions"
    __table_args__ = (
        # A search or a list may have to check every decision, and these two spare it the wide rows.
        Index("decisions_in_brief", "number", "channel", "standing", "at", "by_name", "owners"),
        Index("decisions_by_time", "at", "number", "channel", "standing", "by_name", "owners"),
        Index("decisions_by_decider", "by_name"),
        Index("decisions_by_owner", "owners"),
    )

    number: int | None = Field(default=None, primary_key=True)
    run_id: str = Field(unique=True)
    thread: str
    channel: str | None = Field(index=True)
    """`decisions.WORKSPACE` for one that was recorded or imported with no channel."""
    topic: str
    decision: str
    why: str
    """The verdict in one sentence."""
    body: str
    """The rest of the verdict's words."""
    standing: str
    by_name: str | None
    at: float
    link: str | None
    owners: str | None
    """The ids of those who own a next step, with a space on either side of each."""
    split_heading: str | None
    """The topic and decision as they are indexed, where that differs: see `terms.split`."""
    split_rest: str | None
    facts: str | None
    """Its fact sheet, or the file that it was imported from, as that is indexed."""


class PreferenceTable(_Table, table=True):
    """A setting made from Slack: a persona, or a channel's name, defaults or background."""

    __tablename__ = "preferences"

    kind: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    data: str
    set_by: str
    set_at: float


class ScheduleTable(_Table, table=True):
    """A standup, or a loop's timed start."""

    __tablename__ = "schedules"
    __table_args__ = (
        Index("schedules_by_time", "kind", "next_at"),
        Index("schedules_by_name", "kind", "name"),
    )

    number: int | None = Field(default=None, primary_key=True)
    kind: str
    name: str
    channel: str | None
    owner: str | None
    schedule: str
    data: str
    paused: str | None
    """Why."""
    next_at: float | None


class SlotTable(_Table, table=True):
    """The outcome of one of a schedule's times."""

    __tablename__ = "slots"
    __table_args__ = (Index("slots_once", "schedule", "slot", unique=True),)

    number: int | None = Field(default=None, primary_key=True)
    schedule: int
    slot: float | None
    """Null for a run that was started by hand."""
    at: float
    outcome: str = Field(index=True)
    detail: str | None
    run_id: str | None = Field(index=True)


class LoopTable(_Table, table=True):
    """One version of a loop's definition."""

    __tablename__ = "loops"

    name: str = Field(primary_key=True)
    version: int = Field(primary_key=True)
    definition: str
    published_at: float


class AbsenceTable(_Table, table=True):
    """A day on which standups do not wait for someone."""

    __tablename__ = "absences"

    user: str = Field(primary_key=True)
    since: float = Field(primary_key=True)
    until: float


metadata = _Table.metadata
runs = metadata.tables["runs"]
events = metadata.tables["events"]
texts = metadata.tables["texts"]
messages = metadata.tables["messages"]
citations = metadata.tables["citations"]
posts = metadata.tables["posts"]
inbox = metadata.tables["inbox"]
spend = metadata.tables["spend"]
days = metadata.tables["days"]
decisions = metadata.tables["decisions"]
preferences = metadata.tables["preferences"]
schedules = metadata.tables["schedules"]
slots = metadata.tables["slots"]
loops = metadata.tables["loops"]
absences = metadata.tables["absences"]
TABLES = tuple(metadata.tables.values())

for _column in (column for table in TABLES for column in table.c if isinstance(column.type, Integer)):
    _column.type = Integer().with_variant(BigInteger(), "postgresql")
