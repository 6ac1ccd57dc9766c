"""The routes that manage standups: `/api/standups`."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from aiohttp import web
from pydantic import Field, create_model
from typing_extensions import TypedDict

from bot.discussion.report import full_report
from bot.discussion.request import slack_id
from bot.discussion.run_json import Moment, RunJson
from bot.discussion.spec import MAX_PEOPLE
from bot.errors import BadField, Refusal
from bot.eventlog.snapshot import Snapshot
from bot.eventlog.transaction import Transaction
from bot.flags import FLAGS, STANDUP_FLAGS, STANDUP_SWITCHES, STANDUP_VALUES, StandupFlag
from bot.standups import firing, registry
from bot.standups.plan import MAX_PROMPTS
from bot.standups.registry import StoredStandup
from bot.standups.report import standup_report
from bot.text.flags import unquote
from handlers.web.api.operation import Operation, Query
from handlers.web.api.start import Flagged
from handlers.web.inputs import read_json, read_query
from handlers.web.site import Problem, runtime_of

T = TypeVar("T")

STANDUPS = "/api/standups"
_ONE = STANDUPS + "/{name}"
_Short = Annotated[str, Field(max_length=200)]
_Long = Annotated[str, Field(max_length=10_000)]


class ChannelQuery(Query):
    """The query that picks among standups of the same name."""

    channel: _Short | None = Field(None, description="A channel's name or id, where channels share a name.")


class SkipQuery(ChannelQuery):
    """The query of a request to skip days."""

    days: str = Field("", max_length=500, description="Dates or ranges. By default, the day of the next run.")


class _Scheduled(Flagged):
    name: _Short | None = None
    channel: _Short | None = None
    when: _Short | None = Field(None, description="Such as `weekdays 9:30`, or five cron fields.")
    tz: _Short | None = Field(None, description="Such as `Europe/Berlin`.")


# Any other flag of a standup is a switch or a short text.
_TYPES: dict[str, Any] = {
    "question": str,
    "collect": float | _Short,
    "prompts": Annotated[list[_Long], Field(max_length=MAX_PROMPTS)] | _Long,
    "participants": Annotated[list[_Short], Field(max_length=MAX_PEOPLE)] | _Long,
    "skip": Annotated[list[_Short], Field(max_length=400)] | _Long,
}


def _field(flag: StandupFlag) -> Any:
    about = flag.help if flag.api == "" else flag.api
    return _TYPES.get(flag.name, bool if flag.is_switch else _Short) | None, Field(None, description=about)


if TYPE_CHECKING:

    class _Settings(_Scheduled):
        prompts: list[str] | str | None = None
else:
    _Settings = create_model(
        "Settings", __base__=_Scheduled, **{flag.field: _field(flag) for flag in STANDUP_FLAGS.values()}
    )


class StandupChange(_Settings):
    """Only what is given changes. An empty text or list empties a setting."""

    owner: _Short | None = Field(None, description="The Slack member who is told of trouble.")

    def given(self) -> dict[str, str]:
        given = self.flags(flag for flag in (*FLAGS, *STANDUP_VALUES, *STANDUP_SWITCHES) if flag != "prompts")
        if isinstance(self.prompts, list):
            # The last bar keeps a single prompt from being split at its commas.
            given["prompts"] = "".join(f"{prompt}|" for prompt in self.prompts)
        elif self.prompts is not None:
            given["prompts"] = self.prompts
        return given | ({"owner": self.owner} if self.owner else {})


class NewStandup(StandupChange):
    """`name`, `channel`, `when` and `tz` are needed."""

    name: _Short
    channel: _Short
    when: _Short
    tz: _Short


class SlotJson(TypedDict):
    """A past time at which a standup was due, and what came of it."""

    at: Moment
    outcome: str
    run: str | None
    error: str | None


class StandupJson(TypedDict):
    """A standup, with its next and latest runs."""

    name: str
    channel: str
    owner: str | None
    when: str
    tz: str
    holidays: str | None
    skip: list[date]
    idle_skips: Annotated[list[date], Field(description="Those on which it would not have run anyway.")]
    question: str
    prompts: list[str]
    participants: list[str]
    collect: float
    show_debate: bool
    decide_anyway: bool
    digest_only: bool
    dm: bool
    local: bool
    flags: dict[str, str]
    paused: bool
    paused_because: str | None
    next: list[Moment]
    recent: list[SlotJson]


class StandupsJson(TypedDict):
    """A list of standups."""

    standups: list[StandupJson]


class RemovedJson(TypedDict):
    """The name of the standup that was deleted."""

    removed: str


async def list_standups(request: web.Request) -> web.Response:
    """List standups, each with its next and latest runs."""
    channel = read_query(request, ChannelQuery).channel
    return web.json_response({"standups": await runtime_of(request).log.read(lambda v: reports(v, channel))})


async def add_standup(request: web.Request) -> web.Response:
    """Set up a standup."""
    return web.json_response(await add(request, await read_json(request, NewStandup)), status=201)


async def get_standup(request: web.Request) -> web.Response:
    """Get a standup."""
    log = runtime_of(request).log
    report = await log.read(lambda snapshot: standup_report(snapshot, named(request, snapshot)))
    return web.json_response(report)


async def edit_standup(request: web.Request) -> web.Response:
    """Change a standup. A `channel` in the body moves it."""
    return web.json_response(await edit(request, await read_json(request, StandupChange)))


async def pause_standup(request: web.Request) -> web.Response:
    """Stop opening a standup until it is resumed."""
    return web.json_response(await _revise(request, registry.pause))


async def resume_standup(request: web.Request) -> web.Response:
    """Open a standup again from its next slot."""
    return web.json_response(await _revise(request, registry.resume))


async def skip_standup(request: web.Request) -> web.Response:
    """Leave out some days."""
    return await _change_days(request, registry.skip)


async def unskip_standup(request: web.Request) -> web.Response:
    """Take back the skipping of some days, or with no `days` of all."""
    return await _change_days(request, registry.unskip)


async def _change_days(
    request: web.Request, change: Callable[[Transaction, StoredStandup, str], tuple[StoredStandup, object]]
) -> web.Response:
    days = read_query(request, SkipQuery).days

    def skip(tx: Transaction) -> dict[str, Any]:
        entry, _ = change(tx, named(request, tx, SkipQuery), days)
        return standup_report(tx, entry)

    try:
        return web.json_response(await runtime_of(request).log.write(skip))
    except Refusal as refusal:
        raise (BadField("days", str(refusal)) if days.strip() else refusal) from None


async def run_standup(request: web.Request) -> web.Response:
    """Open a standup now, outside its schedule."""
    config = runtime_of(request).config
    state = await _act(request, lambda tx, entry: firing.run_now(tx, config, entry))
    return web.json_response(full_report(state), status=201)


async def remove_standup(request: web.Request) -> web.Response:
    """Delete a standup. Its threads and decisions stay."""

    def remove(tx: Transaction, entry: StoredStandup) -> str:
        registry.remove(tx, entry)
        return entry.name

    return web.json_response({"removed": await _act(request, remove)})


def reports(snapshot: Snapshot, channel: str | None = None) -> list[dict[str, Any]]:
    return [standup_report(snapshot, entry) for entry in registry.every(snapshot, channel)]


def named(
    request: web.Request, snapshot: Snapshot, query: type[ChannelQuery] = ChannelQuery
) -> StoredStandup:
    """Find the standup whose name is in the path."""
    name, channel = unquote(request.match_info["name"]), read_query(request, query).channel
    try:
        # With no name, `find` would take a channel's only standup.
        return registry.find(snapshot, name if unquote(name) else "?", channel)
    except Refusal as refusal:
        raise Problem(404, str(refusal), "name") from None


async def add(request: web.Request, new: NewStandup) -> dict[str, Any]:
    """Store a new standup, and return it as JSON."""
    runtime, given, owner = runtime_of(request), new.given(), slack_id(new.owner or "")
    if new.owner and not owner:
        raise BadField("owner", "`owner` takes a Slack member id, such as `U012AB3CD`.")
    return await runtime.log.write(
        lambda tx: standup_report(tx, registry.add(tx, runtime.config, given, new.channel, owner))
    )


async def edit(request: web.Request, wanted: StandupChange) -> dict[str, Any]:
    """Change the standup whose name is in the path, and return it as JSON."""
    config, given = runtime_of(request).config, wanted.given()
    given |= {"move-to": wanted.channel} if wanted.channel and wanted.channel.strip("# ") else {}
    return await _revise(request, lambda tx, entry: registry.edit(tx, config, entry, given))


async def _revise(
    request: web.Request, work: Callable[[Transaction, StoredStandup], StoredStandup]
) -> dict[str, Any]:
    return await _act(request, lambda tx, entry: standup_report(tx, work(tx, entry)))


async def _act(request: web.Request, work: Callable[[Transaction, StoredStandup], T]) -> T:
    return await runtime_of(request).log.write(lambda tx: work(tx, named(request, tx)))


OPERATIONS = (
    Operation("GET", STANDUPS, list_standups, StandupsJson, ChannelQuery),
    Operation("POST", STANDUPS, add_standup, StandupJson, body=NewStandup, statuses={201: "Set up."}),
    Operation("GET", _ONE, get_standup, StandupJson, ChannelQuery),
    Operation("PATCH", _ONE, edit_standup, StandupJson, ChannelQuery, StandupChange),
    Operation("DELETE", _ONE, remove_standup, RemovedJson, ChannelQuery),
    Operation("POST", f"{_ONE}/pause", pause_standup, StandupJson, ChannelQuery),
    Operation("POST", f"{_ONE}/resume", resume_standup, StandupJson, ChannelQuery),
    Operation("POST", f"{_ONE}/skip", skip_standup, StandupJson, SkipQuery),
    Operation("POST", f"{_ONE}/unskip", unskip_standup, StandupJson, SkipQuery),
    Operation("POST", f"{_ONE}/run", run_standup, RunJson, ChannelQuery, statuses={201: "Opened."}),
)
