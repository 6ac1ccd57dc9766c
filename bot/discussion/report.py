"""A run as JSON: its types, which the OpenAPI document is made from, and the functions that fill them.

This is public: fields may be added, never renamed or removed. `TurnJson` is published as `Turn`, and so on.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal, NotRequired, cast

from pydantic import Field, JsonValue
from typing_extensions import TypedDict  # Before Python 3.12, pydantic cannot read `typing`'s.

from bot.discussion import updates, votes
from bot.discussion.collecting import attendance
from bot.discussion.events import Reaffirmed, Voted
from bot.discussion.facts import Fact, FactKind, fact_sheet, thread_sources
from bot.discussion.sources import ReadStatus, Source, SourceKind
from bot.discussion.state import ActionItem, HistoryEntry, Reply, State, Turn, VerdictRecord
from bot.discussion.usage import Usage
from bot.discussion.verdict import Verdict

Status = Literal[
    "queued", "running", "waiting", "completed", "no-op", "stalled", "exhausted", "failed", "cancelled"
]
Standing = Literal["recommended", "decided", "superseded"]
Moment = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class TurnJson(TypedDict):
    """One thing said, by a panelist, a person or another bot."""

    round: int
    speaker: str
    name: str
    kind: Literal["agent", "person", "bot"]
    text: str
    ballot: str | None
    model: Annotated[str | None, Field(description="The model that wrote it, if one did and that is known.")]
    repeats: NotRequired[
        Annotated[bool, Field(description="It repeats an earlier turn, and was not posted.")]
    ]
    approves: NotRequired[Annotated[bool, Field(description="The critic's answer in a review.")]]
    handoff: NotRequired[Annotated[str, Field(description="In a swarm: a panelist, `person` or `end`.")]]
    tools: NotRequired[
        Annotated[list[dict[str, str | None]], Field(description="Each call's `name`, `outcome` and `run`.")]
    ]


class FactSourceJson(TypedDict):
    """Who or what said a fact."""

    kind: FactKind
    name: str
    url: str | None
    place: NotRequired[Annotated[str, Field(description="Where in a source it is, such as `page 30`.")]]


class RunSourceJson(TypedDict):
    """A file, a link or a Slack message that the debate was pointed to."""

    name: str
    kind: SourceKind
    url: str | None
    status: ReadStatus
    why: Annotated[str | None, Field(description="What was not read, and what to do.")]


class FactJson(TypedDict):
    """A numbered quotation. It is what its source said, which may be wrong."""

    id: str
    text: str
    source: FactSourceJson


class ActionJson(TypedDict):
    """A next step that follows from a verdict."""

    text: str
    owner: str | None
    done: bool
    due: NotRequired[Annotated[str, Field(description="A date.")]]


class ReviewJson(TypedDict):
    """The answer, at its review, to whether a decision held."""

    held: bool
    reason: str
    by: str
    name: str
    at: Moment


class VoteJson(TypedDict):
    """A person's vote."""

    by: str
    name: str
    option: str
    choices: NotRequired[
        Annotated[
            list[str], Field(description="When they chose several, all of them; a ranking's best first.")
        ]
    ]


class BlockerJson(TypedDict):
    """A sentence of a standup update that says what holds its author up."""

    text: str
    person: str
    since: Annotated[Moment, Field(description="When it was first reported, perhaps at an earlier standup.")]


class AskedJson(TypedDict):
    """The people who were asked in private. Their answers become facts and votes once it is not `sealed`."""

    people: list[str]
    answered: int
    sealed: bool
    no_answer: Annotated[list[str] | None, Field(description="Null while sealed, and if anonymous.")]


class VerdictInBriefJson(TypedDict):
    """A decision, its reasons and its author."""

    source: Literal["judge", "person", "bot"]
    decided_by: str
    decision: str
    recommendation: str
    reasoning: str


class ActJson(TypedDict):
    """An entry in a run's history: who did what, and when."""

    action: str
    at: Moment
    by: str | None
    name: str | None
    detail: str | None
    replaced: Annotated[VerdictInBriefJson | None, Field(description="The verdict that this one replaced.")]


class VerdictJson(VerdictInBriefJson):
    """A verdict, with what people have since done about it."""

    summary: str
    rests_on: Annotated[list[str], Field(description="The ids of the facts that settle it.")]
    would_change: str
    conditions: list[str]
    caveats: list[str]
    dissent: list[str]
    people_dissent: list[VoteJson]
    agreed: Annotated[str, Field(description="What those who were asked agree on.")]
    split: Annotated[str, Field(description="What they split over.")]
    minority: Annotated[str | None, Field(description="The id of the fact that is the minority's reason.")]
    vote_result: Annotated[
        list[list[str]], Field(description="People's choices from first place to last. A tie shares a place.")
    ]
    tally: dict[str, int]
    against_tally: bool
    missing: list[str]
    actions: list[ActionJson]
    accepted_by: str | None
    standing: Standing
    review_date: str | None
    relies_on: str | None
    contradicts: str | None
    review: ReviewJson | None
    supersedes: Annotated[
        list[str], Field(description="The ids of other threads' decisions that it replaced.")
    ]
    superseded_by: str | None
    status: Annotated[str, Field(description="An imported record's status, as its file has it.")]


class UsageJson(TypedDict):
    """The model calls of a run, in total."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: Annotated[float | None, Field(description="Null when a model's price is unknown.")]
    estimated: bool


class RunSummaryJson(TypedDict):
    """A run without its turns."""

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
    created_at: Moment
    ended_at: Moment | None
    error: str | None
    verdict: VerdictJson | None
    advice: Annotated[
        VerdictJson | None, Field(description="The judge's view, while a named decider has yet to decide.")
    ]
    votes: list[VoteJson]
    history: list[ActJson]
    usage: UsageJson
    standup: Annotated[str | None, Field(description="The name of the standup that opened it.")]


class RunJson(RunSummaryJson):
    """A run with its turns."""

    turns: list[TurnJson]
    facts: list[FactJson]
    sources: list[RunSourceJson]
    blockers: list[BlockerJson]
    asked: NotRequired[AskedJson]
    variables: NotRequired[Annotated[dict[str, JsonValue], Field(description="A swarm's shared context.")]]
    digest: NotRequired[
        Annotated[
            dict[str, JsonValue], Field(description="A standup's `updates`, `absent`, `away`, `passed`.")
        ]
    ]


def report(state: State) -> RunSummaryJson:
    """Return a run without its turns, as lists show it."""
    spec, place = state.spec, state.place
    return {
        "id": state.id,
        "status": cast(Status, state.status),
        "topic": spec.topic,
        "pattern": "record" if spec.is_record else spec.pattern,
        "panelists": [] if spec.is_record else [persona.id for persona in spec.panelists],
        "judge": spec.judge.id,
        "rounds": spec.rounds,
        "options": [] if spec.is_record else list(state.options),
        "starter": state.origin.starter,
        "decider": spec.decider,
        "channel": place.channel if place else state.origin.channel,
        "thread_ts": state.thread_ts,
        "link": state.link,
        "follows": state.origin.follows,
        "parent": state.origin.parent,
        "created_at": moment(state.created_at),
        "ended_at": moment(state.ended_at) if state.ended_at else None,
        "error": state.end.error if state.end else None,
        "verdict": _verdict(state, state.current_verdict) if state.current_verdict else None,
        "advice": _verdict(state, state.advice) if state.advice else None,
        "votes": [_vote(vote) for vote in state.votes.values()],
        "history": [_act(act) for act in state.history],
        "usage": usage_report(state.usage),
        "standup": spec.standup.name if spec.standup else None,
    }


def full_report(state: State, history: Sequence[State] = ()) -> RunJson:
    """Return a run with its turns and facts. `history`, its thread's earlier runs, holds facts too."""
    run = cast(RunJson, report(state))
    run["turns"] = [_turn(state, entry) for entry in state.talk()]
    run["facts"] = [fact_report(fact) for fact in fact_sheet(state, history)]
    run["sources"] = [source_report(source) for source in thread_sources(state, history)]
    run["blockers"] = [
        {"text": one.text, "person": one.blocker.owner.id, "since": moment(one.blocker.since)}
        for one in updates.blockers(state)
    ]
    if state.asks_people:
        run["asked"] = asked_report(state)
    if state.variables:
        run["variables"] = state.variables
    if state.collects:
        run["digest"] = _digest(state)
    return run


def asked_report(state: State) -> AskedJson:
    """Say how many have answered. Who has not is told only once the answers are out, under their names."""
    answered, people = attendance(state).answered, [person.id for person in state.participants]
    sealed = not state.is_released
    silent = None if sealed or state.spec.anonymous else [user for user in people if user not in answered]
    return {"people": people, "answered": len(answered), "sealed": sealed, "no_answer": silent}


def fact_report(fact: Fact) -> FactJson:
    """Return a fact as JSON."""
    source: FactSourceJson = {"kind": fact.kind, "name": fact.name, "url": fact.url}
    if fact.place:
        source["place"] = fact.place
    return {"id": fact.id, "text": fact.text, "source": source}


def source_report(source: Source) -> RunSourceJson:
    """Return a source as JSON. One that is still being read is unread so far."""
    ref, content = source.ref, source.content
    status, why = (content.status, content.why) if content else ("unread", "It is being read.")
    return {"name": ref.name, "kind": ref.kind, "url": ref.url, "status": status, "why": why}


def usage_report(usage: Usage) -> UsageJson:
    """Return calls, tokens and cost as JSON."""
    return {
        "calls": usage.calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost_usd": usage.cost_usd,
        "estimated": usage.estimated,
    }


def moment(at: float) -> str:
    """Format a timestamp as ISO 8601 in UTC."""
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def standing(ruling: VerdictRecord) -> Standing:
    """Say whether a verdict is the judge's recommendation, a person's decision, or superseded."""
    return "superseded" if ruling.superseded else "decided" if ruling.by else "recommended"


def _digest(state: State) -> dict[str, JsonValue]:
    present, blockers = attendance(state), updates.blockers(state)
    return {
        "updates": [
            {
                "by": u.person.id,
                "name": u.person.name,
                "text": u.text,
                "late": u.late,
                "blockers": [one.text for one in blockers if one.blocker.owner.id == u.person.id],
            }
            for u in updates.updates(state)
        ],
        "absent": [person.id for person in present.absent],
        "away": [person.id for person in present.away],
        "passed": [person.id for person in present.passed],
    }


def _turn(state: State, entry: Turn | Reply) -> TurnJson:
    if isinstance(entry, Reply):
        author = entry.message.author
        return {
            "round": entry.round,
            "speaker": author.id,
            "name": author.name,
            "kind": author.kind,
            "text": entry.message.text,
            "ballot": None,
            "model": None,
        }
    turn: TurnJson = {
        "round": entry.call.round,
        "speaker": entry.call.speaker.id,
        "name": entry.call.speaker.name,
        "kind": "agent",
        "text": entry.text,
        "ballot": entry.ballot,
        "model": entry.model,
    }
    if entry.repeats:
        turn["repeats"] = True
    if entry.approves is not None:
        turn["approves"] = entry.approves
    if entry.handoff is not None:
        turn["handoff"] = entry.handoff.lstrip(",")
    if calls := state.tool_calls_in(entry.call.id):
        turn["tools"] = [{"name": call.name, "outcome": call.status, "run": call.child} for call in calls]
    return turn


def _verdict(state: State, ruling: VerdictRecord) -> VerdictJson:
    verdict = ruling.verdict
    return {
        **_in_brief(verdict),
        "summary": verdict.summary,
        "rests_on": list(verdict.rests_on),
        "would_change": verdict.would_change,
        "conditions": list(verdict.conditions),
        "caveats": list(verdict.caveats),
        "dissent": list(verdict.dissent),
        "people_dissent": [_vote(vote) for vote in votes.dissenters(state, verdict.decision)],
        "agreed": verdict.agreed,
        "split": verdict.split,
        "minority": verdict.minority,
        "vote_result": votes.result(state),
        "tally": verdict.tally,
        "against_tally": verdict.against_tally,
        "missing": list(verdict.missing),
        "actions": [*map(_action, ruling.steps)],
        "accepted_by": ruling.by.id if ruling.by and ruling.accepted else None,
        "standing": standing(ruling),
        "review_date": state.review_date,
        "relies_on": verdict.relies_on.run if verdict.relies_on else None,
        "contradicts": verdict.contradicts.run if verdict.contradicts else None,
        "review": _review(*state.review) if state.review else None,
        "supersedes": [*state.supersedes],
        "superseded_by": state.superseded_by,
        "status": verdict.status,
    }


def _action(step: ActionItem) -> ActionJson:
    action: ActionJson = {"text": step.text, "owner": step.owner, "done": step.done}
    return {**action, "due": step.due} if step.due else action


def _review(answer: Reaffirmed, at: float) -> ReviewJson:
    by = answer.by
    return {"held": answer.held, "reason": answer.reason, "by": by.id, "name": by.name, "at": moment(at)}


def _in_brief(verdict: Verdict) -> VerdictInBriefJson:
    return cast(VerdictInBriefJson, verdict.model_dump(include=set(VerdictInBriefJson.__annotations__)))


def _vote(vote: Voted) -> VoteJson:
    given: VoteJson = {"by": vote.by.id, "name": vote.by.name, "option": vote.option}
    if vote.also:
        given["choices"] = list(vote.choices)
    return given


def _act(act: HistoryEntry) -> ActJson:
    return {
        "action": act.action,
        "at": moment(act.at),
        "by": act.by.id if act.by else None,
        "name": act.by.name if act.by else None,
        "detail": act.detail,
        "replaced": _in_brief(act.replaced) if act.replaced else None,
    }
