"""The operations that the CLI and MCP share, on this machine's database or on the server in MOOT_URL."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from bot.discussion.spec import NO_CONSENSUS, USUAL_OPTIONS
from bot.discussion.state import State
from bot.discussion.verdicts.results import match_option
from bot.errors import Refusal
from bot.models.call import Progress
from bot.sources.given import Attachment

if TYPE_CHECKING:
    from bot.decisions.records import DecisionJson

Json = Mapping[str, Any]
StandupAction = Literal["edit", "pause", "resume", "skip", "unskip", "run", "remove"]

STOP_SECONDS = 5


@dataclass(frozen=True)
class NewDebate:
    """A debate to start. `flags` are those of `/debate`, as typed."""

    topic: str
    flags: Mapping[str, str]
    context: str
    channel: str | None
    expect: str | None = None
    """The start is refused if this could never be the decision."""
    attach: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Debate:
    """A run's JSON, and its state if it is in this machine's database."""

    json: Json
    state: State | None = None
    """Only for what the JSON leaves out, such as skipped turns and calls under way."""

    @property
    def fixed_options(self) -> Sequence[str]:
        """The options that it was started with. An open question has none."""
        if self.state:
            return self.state.spec.options
        options: list[str] = self.json["options"]
        return () if tuple(options[: len(USUAL_OPTIONS)]) == USUAL_OPTIONS else options


class Service(Protocol):
    """Debates, decisions, standups and loops, as the JSON of the HTTP API.

    Bad input raises Refusal, and a database or server that cannot be reached raises Unavailable.
    """

    database_path: Path | None

    async def start_debate(self, new: NewDebate, progress: Progress | None = None) -> Debate:
        """Start a debate. `progress` is told of fetching the built-in model."""

    async def get_debate(self, run_id: str, *, current: bool = False) -> Debate:
        """Return a run, or with `current` the run whose verdict now stands in its thread."""

    async def get_brief(self, run_id: str) -> Json:
        """Return the newest brief of a run's debate."""

    async def list_debates(self, query: Json) -> Json:
        """Return a page of runs. `query` holds fields of `listing.Filters`."""

    def follow_debate(self, debate: Debate) -> AsyncGenerator[Debate, None]:
        """Yield the run as it is, then as it changes, to its end."""

    async def cancel_debate(self, run_id: str, *, wait: bool = False) -> Debate:
        """Tell a run to stop, and with `wait` give it a few seconds to do so."""

    async def leave_debate(self, debate: Debate) -> Debate:
        """Cancel a debate that this process started, as it exits. One in Slack goes on."""

    async def search_decisions(self, query: Json) -> Json:
        """Return a page of decisions. `query` holds checked fields of `Search`."""

    async def record_decision(self, fields: Json) -> Json:
        """Put a decision on record. `fields` are those of `POST /api/decisions`."""

    async def remove_decision(self, run_id: str) -> Json:
        """Take a decision off the log."""

    async def ask_decisions(self, fields: Json) -> Json:
        """Answer a question from the record. `fields` are those of `POST /api/decisions/ask`."""

    async def recap_decisions(self, fields: Json) -> Json:
        """Give a recap. `fields` are those of `POST /api/decisions/recap`."""

    async def import_decisions(self, path: Path) -> Json:
        """Import a folder of decision records, and say what became of its files."""

    def all_decisions(self) -> AsyncIterator["DecisionJson"]:
        """Yield every decision, oldest first."""

    async def list_standups(self, channel: str | None) -> Json: ...

    async def add_standup(self, channel: str, flags: Mapping[str, str]) -> Json: ...

    async def act_on_standup(
        self, action: StandupAction, name: str, channel: str | None, flags: Mapping[str, str]
    ) -> Json:
        """Do one thing to a standup and return it. `run` returns the new run, and `remove` the name."""

    async def publish_loop(self, file: str, workspace: str | None) -> Json: ...

    async def list_loops(self) -> Json: ...

    async def get_loop(self, name: str) -> Json: ...

    async def start_loop(self, name: str, kind: str, inputs: Json, workspace: str | None = None) -> Json:
        """Start a run. A remote server knows only the way that a start came in, so there `kind` is `http`."""

    async def list_loop_runs(self, name: str, limit: int, cursor: int | None) -> Json: ...

    async def get_loop_run(self, run_id: str) -> Json: ...

    def follow_loop_run(self, run: Json) -> AsyncGenerator[Json, None]:
        """Yield the run as it is, then as it changes, to its end."""

    async def cancel_loop_run(self, run_id: str) -> Json: ...


def check_expectation(expect: str | None, options: Sequence[str]) -> None:
    """Refuse an `--expect` that could never be the decision."""
    if expect is not None and options and not match_option(expect, [*options, NO_CONSENSUS]):
        raise Refusal(f"`--expect {expect[:60]}` is not among the options: {', '.join(options)}.")
