"""The runs that a campaign starts. Each has a label of its own for a topic."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, cycle, islice
from typing import Any

from benchmarks.faults.model import TURN_SECONDS
from benchmarks.faults.people import STARTER, People, Removal
from benchmarks.faults.research import FILES, MESSAGE
from benchmarks.faults.stage import Stage
from benchmarks.faults.teams import Team, Teams
from benchmarks.faults.voters import OPTIONS, WAIT_SECONDS, Voters
from benchmarks.faults.watchers import Watchers
from bot.discussion.patterns import PATTERNS
from handlers.playground.text import visible
from tests.support import loops

DEBATES = tuple(PATTERNS)
KINDS = (
    "removed verdict",
    "removed record",
    "long sources and lookups",
    "nudge and recap",
    "check with people",
    "doubted record",
    "doubted record in private",
    "named answers",
    "anonymous answers",
    "named answers in private",
    "anonymous answers in private",
    *DEBATES,
    "two rounds",
    "over HTTP",
    "person's result",
    "decider who leaves",
    "tool",
    "standup by hand",
    "standup by schedule",
    "loop with a panel",
    "loop with a person",
)
RETRY_SECONDS = 0.3
CHECK_SECONDS = 900
"""On the fast clock. No fault lasts so long, so every request of a check has to arrive."""
_UNATTENDED = [pattern for pattern in DEBATES if pattern != "manual"]


@dataclass(frozen=True)
class Start:
    label: str
    kind: str
    acknowledged: bool
    """One that was not may have a run or none, but never two."""


def kinds(runs: int) -> list[str]:
    return list(islice(cycle(KINDS), runs))


class Workload:
    def __init__(self, stage: Stage, people: People) -> None:
        self.starts: list[Start] = []
        self.last_slot = 0.0
        self.voters, self.teams = Voters(stage, people), Teams(stage, people)
        self.watchers = Watchers(stage, people)
        self._stage, self._people, self._numbers = stage, people, count(1)

    async def publish_loops(self) -> None:
        hook = loops.hook(f"{self._stage.receiver.url}/hook")
        hook["params"]["body"] = {"label": "{{ .inputs.question }}"}
        for name in ("panel", "person"):
            nodes = (loops.ask(name == "panel"), loops.CHECK, loops.ROUTE, loops.SIGN, hook)
            source = loops.definition(*nodes, meta={"name": name}, concurrency="allow")
            await self._insist("/api/loops", {"source": source}, name, self._stage.chance(name))

    async def begin(self, kind: str, chance: random.Random) -> None:
        await self._keep_trying(kind, lambda label: self._try(kind, label, chance))

    async def _keep_trying(self, kind: str, attempt: Callable[[str], Awaitable[bool]]) -> None:
        """Tries until a start is acknowledged, as a person would."""
        while True:
            label = f"Case{next(self._numbers):06}"
            acknowledged = await attempt(label)
            self.starts.append(Start(label, kind, acknowledged))
            if acknowledged:
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def _try(self, kind: str, label: str, chance: random.Random) -> bool:
        channel, pattern = chance.choice(self._stage.channels), chance.choice(_UNATTENDED)
        timeout = f"--round-timeout {TURN_SECONDS}s"
        debate, standup = f"/debate {label} {timeout} --rounds", f"/moot standup add {label} --rounds 1"
        standup += f" {timeout} --question {label} --collect 40s --decide-anyway --tz UTC"
        standup += chance.choice(["", " --show-debate"])
        if "answers" in kind:
            return await self._ask(kind, label, f"{debate} 1", chance)
        if "doubted" in kind:
            return await self._doubt(kind, label, chance)
        match kind:
            case "removed verdict":
                word = self._stage.model.reasons[label] = self._people.code_word()
                self._people.to_remove[label] = Removal(word)
                return await self._type(channel, f"{debate} 1")
            case "removed record":
                removal = self._people.to_remove[label] = Removal(self._people.code_word())
                return await self._type(channel, f"/moot record {label}? Yes because of {removal.word}")
            case "long sources and lookups":
                return await self._research(label, chance)
            case "nudge and recap":
                return await self._see_through(kind, self.teams.gather(label))
            case "check with people":
                team = self.teams.gather(label)
                flags = f"--options ship,hold --wait {CHECK_SECONDS}s --ask @{' @'.join(team.users)}"
                if is_acknowledged := await self._type(team.channel, f"{debate} 1 {flags}"):
                    await self.teams.check(team)
                return is_acknowledged
            case "two rounds":
                return await self._type(channel, f"{debate} 2 --pattern {chance.choice(['panel', pattern])}")
            case "over HTTP":
                body = {"topic": label, "pattern": pattern, "rounds": 1, "round_timeout": TURN_SECONDS}
                return await self._insist("/api/discussions/runs", body, label, chance)
            case "person's result":
                # With no decider named, the result races the judge.
                self._people.to_decide.add(label)
                decider = chance.choice(["", f"--decider {STARTER} --wait 90s"])
                return await self._type(channel, f"{debate} 1 {decider}")
            case "decider who leaves":
                decider = self._people.to_leave[label] = f"U0{label.upper()}"
                self._stage.slack.add_user(decider, decider)
                self._stage.slack.invite(self._stage.private_channel, decider)
                return await self._type(
                    self._stage.private_channel, f"{debate} 1 --decider {decider} --wait 3m"
                )
            case "tool":
                return await self._type(channel, f"{debate} 1 --panelists deployer,skeptic")
            case "standup by hand":
                added = await self._type(channel, f"{standup} --when 0 0 29 2 *")
                return added and await self._type(channel, f"/moot standup run {label}")
            case "standup by schedule":
                slot = self.last_slot = (self._stage.clock.now() + 80) // 60 * 60
                when = f"{datetime.fromtimestamp(slot, UTC):%M %H %d %m *}"
                # One that was stored after its minute had passed is not due until next year.
                return (
                    await self._type(channel, f"{standup} --when {when}") and self._stage.clock.now() < slot
                )
            case "loop with a panel":
                body = {"inputs": {"question": label, "channel": channel}}
                return await self._insist("/api/loops/panel/runs", body, label, chance)
            case "loop with a person":
                return await self._type(channel, f"/moot loop run person question={label} channel={channel}")
        return await self._type(channel, f"{debate} 1 --pattern {kind}")

    async def _see_through(self, kind: str, team: Team) -> bool:
        """A standup with a blocker, a record, and a recap of both. Last, the blocker is deleted."""
        label, channel = team.label, team.channel
        flags = f"--question {label} --dm --digest-only --collect {WAIT_SECONDS}s --participants"
        flags += f" {' '.join(team.users[:2])} --when 0 0 29 2 * --tz UTC"
        added = await self._type(channel, f"/moot standup add {label} {flags}")
        if not (added and await self._type(channel, f"/moot standup run {label}")):
            return False
        written = await self.teams.nudge(team)
        await self._keep_trying(kind, lambda label: self._type(channel, f"/moot record {label}"))
        team.wants_recap = await self.teams.shows(team, "Decided by")
        was_in_doubt = False
        while team.wants_recap:
            slot = (self._stage.clock.now() + 80) // 60 * 60
            line = f"/moot recap every {datetime.fromtimestamp(slot, UTC):%M %H %d %m *} --tz UTC"
            is_set = await self._type(channel, line) and self._stage.clock.now() < slot
            # A command that was handed back may yet be carried out, and put its own time in this one's place.
            if is_set and (await self.teams.shows(team, "Recap since") or not was_in_doubt):
                break
            was_in_doubt = not is_set
            await asyncio.sleep(RETRY_SECONDS)
        if written:
            await self.teams.withdraw(team, written)
        return True

    async def _research(self, label: str, chance: random.Random) -> bool:
        """Chance would seldom kill a server in the moment of a lookup, so this does."""
        stage, channel = self._stage, f"C0{label.upper()}"
        stage.slack.add_channel(channel, label.lower())
        await stage.slack.say(STARTER, channel, MESSAGE)
        stage.model.researcher.expect(label)
        body = {"topic": label, "channel": channel, "rounds": 1, "round_timeout": TURN_SECONDS}
        await self._insist("/api/discussions/runs", body | {"search": True, "attach": FILES}, label, chance)
        await stage.model.researcher.asking(label)
        await asyncio.sleep(chance.random() / 10)
        await asyncio.gather(*(server.kill() for server in stage.servers))
        return True

    async def _ask(self, kind: str, label: str, debate: str, chance: random.Random) -> bool:
        """Returns when everyone has had their say."""
        private, *public = self._stage.channels
        channel = private if kind.endswith("in private") else chance.choice(public)
        poll = self.voters.gather(label, channel, is_anonymous=kind.startswith("anonymous"))
        flags = f"--options {','.join(OPTIONS)} --wait {WAIT_SECONDS}s" + " --anonymous" * poll.is_anonymous
        asked = " ".join(f"@{user}" for user in poll.choices)
        if is_acknowledged := await self._type(channel, f"{debate} {flags} --ask {asked}"):
            await self.voters.answer(poll, chance)
        return is_acknowledged

    async def _doubt(self, kind: str, label: str, chance: random.Random) -> bool:
        """Returns when all the news is out."""
        private, *public = self._stage.channels
        channel = private if kind.endswith("in private") else chance.choice(public)
        watched, line = self.watchers.prepare(label, channel)
        if is_acknowledged := await self._type(channel, line, watched.user):
            await self.watchers.undo(watched, chance)
        return is_acknowledged

    async def _type(self, channel: str, line: str, user: str = STARTER) -> bool:
        """Moot hands back a command that it does not vouch for."""
        ack = await self._stage.slack.command(user, channel, line)
        return ack.ok and "You typed" not in visible(ack.body)

    async def _insist(self, path: str, body: dict[str, Any], key: str, chance: random.Random) -> bool:
        """Repeats the request with one idempotency key, so that the repeats must come to one run."""
        while not await self._stage.post(chance.choice(self._stage.servers), path, body, key):  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)
        return True
