"""What the API answers, for the OpenAPI document. The tests hold real answers against it."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from bot.debates.listing import Status


class Output(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Error(Output):
    error: str = Field(description="The cause and the fix.")
    field: str | None = Field(description="The field, parameter or header at fault.")


class Turn(Output):
    round: int
    speaker: str
    name: str
    kind: Literal["agent", "person", "bot"]
    text: str
    ballot: str | None
    approves: bool | None = Field(None, description="The critic's answer in a review.")
    handoff: str | None = Field(None, description="In a swarm: a panelist, `person` or `end`.")
    tools: list[dict[str, str | None]] | None = Field(
        None, description="Each call's `name`, `outcome` and `run`."
    )


class Action(Output):
    text: str
    owner: str | None
    done: bool


class Vote(Output):
    by: str
    name: str
    option: str


class Act(Output):
    action: str
    at: datetime
    by: str | None
    name: str | None
    detail: str | None


class Verdict(Output):
    decision: str
    standing: Literal["recommended", "decided", "superseded"]
    recommendation: str
    summary: str
    reasoning: str
    conditions: list[str]
    caveats: list[str]
    dissent: list[str]
    people_dissent: list[Vote]
    tally: dict[str, int]
    against_tally: bool
    missing: list[str]
    actions: list[Action]
    source: Literal["judge", "person", "bot"]
    decided_by: str
    accepted_by: str | None
    review_date: str | None
    relies_on: str | None
    contradicts: str | None


class Usage(Output):
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null when a model's price is unknown.")
    estimated: bool


class RunSummary(Output):
    id: str
    status: Status
    topic: str
    pattern: str
    panelists: list[str]
    judge: str
    rounds: int
    options: list[str]
    starter: str | None
    decider: str | None
    channel: str | None
    thread_ts: str | None
    link: str | None
    follows: str | None
    parent: str | None
    created_at: datetime
    ended_at: datetime | None
    error: str | None
    verdict: Verdict | None
    advice: Verdict | None = Field(description="The judge's view, while a named decider has yet to decide.")
    votes: list[Vote]
    history: list[Act]
    usage: Usage
    standup: str | None = Field(description="The name of the standup that opened it.")


class Run(RunSummary):
    turns: list[Turn]
    variables: dict[str, JsonValue] | None = Field(None, description="A swarm's shared context.")
    digest: dict[str, JsonValue] | None = Field(
        None, description="A standup's `updates`, `absent` and `away`."
    )


class Runs(Output):
    runs: list[RunSummary]
    next: str | None


class Decision(Verdict):
    id: str = Field(description="Its run's id.")
    topic: str
    why: str
    by_name: str | None
    decided_at: datetime
    channel: str | None
    channel_name: str | None
    link: str | None


class Decisions(Output):
    decisions: list[Decision]
    next: str | None


class Slot(Output):
    at: datetime
    outcome: str
    run: str | None
    error: str | None


class Standup(Output):
    name: str
    channel: str
    owner: str | None
    when: str
    tz: str
    holidays: str | None
    skip: list[date]
    question: str
    prompts: list[str]
    participants: list[str]
    collect: float
    show_debate: bool
    decide_anyway: bool
    flags: dict[str, str]
    paused: bool
    paused_because: str | None
    next: list[datetime]
    recent: list[Slot]


class Standups(Output):
    standups: list[Standup]


class Removed(Output):
    removed: str
