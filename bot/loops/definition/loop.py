"""A checked `agh.loop/v1` definition, as it is stored. `docs/loop-format.md` describes the file.

"Settled" marks a field that may name inputs, and that `starts.resolve` fills in at the start.
"Template" marks one that is rendered when its node runs.
"""

from datetime import date
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from bot.calendar.schedule import Schedule
from bot.discussion.loop_outcomes import Final
from bot.discussion.stored import Stored
from bot.discussion.verdicts.result_schema import ResultSchema
from bot.text.durations import DAY

API_VERSION = "agh.loop/v1"
JUDGE = "judge"
FINAL_STATES: tuple[str, ...] = get_args(Final)

Value = bool | int | float | str
InputType = Literal["string", "integer", "number", "boolean", "agent"]


class InputSpec(Stored):
    """The declaration of one input."""

    type: InputType = "string"
    required: bool = False
    default: Value | None = None
    description: str = ""


class InputNode(Stored):
    """A node whose output is an input's value."""

    kind: Literal["input"] = "input"
    id: str
    input_ref: str


class AskNode(Stored):
    """A node that puts a question to a channel. Its output is the harvested payload."""

    kind: Literal["agh__network_send"] = "agh__network_send"
    id: str
    channel: str
    """Settled."""
    thread_id: str | None = None
    """Settled. None opens a new thread."""
    workspace_id: str | None = None
    """Settled."""
    text: str
    """Template."""
    panelists: tuple[str, ...] | None = None
    """Settled to persona ids. None is the channel's panel, and empty is no panel."""
    window: float
    responder: str | None = None
    """Settled to `JUDGE` or a Slack id. None is the judge, or whoever may decide."""
    demand: ResultSchema = Field(default_factory=ResultSchema)


class JudgeCriterion(Stored):
    """A gate's check by a persona, against a rubric."""

    type: Literal["agent-judge"] = "agent-judge"
    id: str
    agent: str
    """Settled to a persona's id."""
    rubric: str
    """Template."""


class HumanCriterion(Stored):
    """A gate's approval by a person."""

    type: Literal["human"] = "human"
    id: str
    prompt: str
    """Template."""
    approvers: tuple[str, ...] = ()
    """Settled to user ids or `anyone`, one of whom is enough. Empty is whoever may decide."""
    window: float = DAY


Criterion = Annotated[JudgeCriterion | HumanCriterion, Field(discriminator="type")]


class Gate(Stored):
    """A node that ends the run unless it passes. Output: `{"approved_by": [ids], "revisions": count}`."""

    kind: Literal["gate"] = "gate"
    id: str
    criteria: tuple[Criterion, ...]
    """All must pass, in this order."""
    max_revisions: int = 1


class Branch(Stored):
    """A node that evaluates a condition. Output: `{"result": bool}`."""

    kind: Literal["branch"] = "branch"
    id: str
    condition: str


class RunAgent(Stored):
    """A node that gives a persona a task. Output: `{"text": what it said, "tools": [those called]}`."""

    kind: Literal["run-agent"] = "run-agent"
    id: str
    agent: str
    """Settled to a persona's id."""
    prompt: str
    """Template."""


class Webhook(Stored):
    """A node that sends a signed request. Output: `{"status": the HTTP status}`."""

    kind: Literal["webhook"] = "webhook"
    id: str
    url: str
    secret_env: str
    body: dict[str, Any]
    """Each string in it is a template."""
    unattended: bool = False
    """Said on the node, or for the whole file."""


Node = Annotated[InputNode | AskNode | Gate | Branch | RunAgent | Webhook, Field(discriminator="kind")]


class Edge(Stored):
    """A dependency: `target` runs after `source`."""

    source: str
    target: str
    when: bool | None = None
    """The side of a branch. None exactly when the source is no branch."""


class Budget(Stored):
    """The tokens and time that a run may use. Zero is no limit."""

    tokens: int = 0
    wall_clock_sec: int = 0
    on_exceeded: Literal["halt", "escalate"] = "halt"


class Contract(Stored):
    """A loop's goal and limits."""

    goal: str = ""
    """Template, of inputs only."""
    definition_of_done: str = ""
    """Template, of inputs only."""
    iteration_cap: int = 1
    """Of no effect, like `terminal_states`: the format has it, but a run passes through its graph once."""
    no_progress: int = 0
    """How many repeats of the same blocking issues stall the run. Zero is off."""
    budget: Budget = Field(default_factory=Budget)
    terminal_states: tuple[str, ...] = FINAL_STATES


class DirectStart(Stored):
    """A way in which the loop may be started on request."""

    kind: Literal["manual", "cli", "http", "uds", "native_tool"]


class ScheduledStart(Stored):
    """A schedule on which the loop starts, with fixed inputs."""

    kind: Literal["schedule"] = "schedule"
    cron: str
    every_weeks: int = 1
    tz: str
    holidays: str | None = None
    inputs: dict[str, Value] = Field(default_factory=dict)

    def schedule(self, published: date) -> Schedule:
        """Build the schedule. `every other Tuesday` counts from the day of publication."""
        return Schedule(
            cron=self.cron,
            zone=self.tz,
            start=published,
            every_weeks=self.every_weeks,
            holidays=self.holidays,
        )


Start = Annotated[DirectStart | ScheduledStart, Field(discriminator="kind")]


class Catalog(Stored):
    """The text that helps people find a loop."""

    use_when: str = ""
    keywords: tuple[str, ...] = ()
    category: str = ""


class Loop(Stored):
    """A whole definition, checked."""

    name: str
    description: str = ""
    catalog: Catalog = Field(default_factory=Catalog)
    concurrency: Literal["forbid", "queue", "allow"] = "forbid"
    inputs: dict[str, InputSpec] = Field(default_factory=dict)
    contract: Contract = Field(default_factory=Contract)
    nodes: tuple[Node, ...]
    """In running order: each after all that it depends on, and otherwise as in the file."""
    edges: tuple[Edge, ...] = ()
    start: tuple[Start, ...]

    def node(self, name: str) -> Node:
        return next(node for node in self.nodes if node.id == name)

    def allows(self, start: str) -> bool:
        return any(allowed.kind == start for allowed in self.start)
