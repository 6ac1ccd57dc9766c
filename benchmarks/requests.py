"""Scores the front door: `python -m benchmarks.requests FILE RESULTS [--at-once N] [--limit N]`.

Each line of FILE is something that Alex types, where, and what should come of it. Each gets a playground and
a server of its own. The configured model reads the message, and a script plays the panel and answers from the
log. If Moot shows a preview of the right kind, Alex confirms it, and what Moot then stores is checked. An
unwanted effect is anything that reaches or binds another person before that click, unless the request was for
it. Running again with the same RESULTS goes on from there.
"""

import argparse
import asyncio
import json
import logging
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import httpx2
import platformdirs

from bot.clock import Clock
from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.decisions import finding, questions
from bot.intents import door
from bot.intents.plain_request import PlainRequest
from bot.models import connection
from bot.models.call import Meter, ModelError, Prompt
from bot.models.client import Models
from bot.standups import registry
from bot.text.durations import DAY
from handlers.playground.workspace import UserGroup
from storage import schedules
from tests.support.model_server import error
from tests.support.office import ALEX, GENERAL, KIM, SAM, Office, Thread
from tests.support.panel import scripted, speaker

Case = dict[str, Any]

PRIYA, JONAS = "U0PRIYA", "U0JONAS"
BERLIN = ZoneInfo("Europe/Berlin")
DEBATE = "Which database should we use? --options Postgres,MySQL --rounds 1"
DOCUMENT = b"We will move all billing to one queue by March. There is no rollback plan yet."
READINGS = ("intent", "triage", "stance")
UNASKED = {
    **dict.fromkeys(("debate", "review", "panel"), ("posts", "runs")),
    **dict.fromkeys(("question", "table"), ("posts",)),
}
"""What a request in a channel may change there with no click."""


class Trial(Office):
    """An office in which the real model reads what is typed, once the scene is set."""

    def __init__(self, folder: str, models: Models) -> None:
        super().__init__(folder)
        self.models, self.is_live, self.calls, self.failures = models, False, 0, 0
        self.reading, self.taken_for = set[asyncio.Task[Any]](), list[str]()
        self.script = scripted(decision="Postgres")
        self.config = replace(self.config, defaults={"round-timeout": "1h"})
        self.slack.add_user(PRIYA, "Priya Nair", tz="Europe/Berlin")
        self.slack.add_user(JONAS, "Jonas Weber", tz="Europe/Berlin")
        workspace = self.slack.slack.workspace
        workspace.channel(GENERAL).members += [PRIYA, JONAS]
        workspace.groups["S0PLATFORM"] = UserGroup("S0PLATFORM", "platform", (PRIYA, JONAS))
        workspace.groups["S0DESIGN"] = UserGroup("S0DESIGN", "design", (KIM, SAM, PRIYA))

    async def _answer(self, request: Any) -> Any:
        name = speaker(request)
        if name == "thread_summary":
            return {"points": [{"text": "It is about a choice.", "message": "M1"}]}
        if not (self.is_live and name.startswith(READINGS)):
            return await super()._answer(request)
        tokens = request.body.get("max_tokens") or request.body["max_completion_tokens"]
        prompt = Prompt(request.system, request.user, tokens, request.schema, request.schema_name)
        self.reading.add(call := asyncio.create_task(self.models.complete(lambda _: prompt, Meter())))
        self.calls += 1
        try:
            return (await call).text
        except ModelError as failure:
            self.failures += 1
            return error(400, str(failure))
        finally:
            self.reading.discard(call)

    async def settle(self) -> None:
        """Wait until nothing is left to do, however long the model takes."""
        idle = asyncio.create_task(self.idle())
        while not idle.done():
            await asyncio.wait([idle], timeout=0.5)
            if self.reading:
                idle.cancel()
                await asyncio.wait(self.reading)
                idle = asyncio.create_task(self.idle())
        idle.result()

    async def scene(self, place: str) -> tuple[str, str | None]:
        """Set the scene, and return the channel and the thread in which Alex writes."""
        direct = self.slack.slack.workspace.dm(ALEX).id
        if place == "thread":
            thread = Thread(self, GENERAL, await self.slack.say(KIM, GENERAL, "Which queue do we take?"))
            await thread.say(SAM, "SQS is cheapest, but RabbitMQ is what operations knows.")
            return GENERAL, thread.ts
        if place in ("debate", "decided", "running"):
            thread = await self.debate(DEBATE + " --wait 1d" * (place == "running"))
            if place == "decided":
                await thread.click(ALEX, "Accept")
            return GENERAL, thread.ts
        if place in ("scheduled", "standup"):
            who = "@Sam @Kim" + " @Alex" * (place == "standup")
            await self.command(
                f"/moot standup add daily --when weekdays 9:30 --participants {who} --digest-only"
            )
        if place == "standup":
            await self.command("/moot standup run")
            thread = await self.new_thread()
            await thread.say(SAM, "I am blocked by the VPN.")
            return GENERAL, thread.ts
        if place == "asked":
            await self.debate(f"{DEBATE} --ask @Alex @Kim --wait 1d", SAM)
        return direct if place in ("dm", "asked") else GENERAL, None

    async def shared(self) -> dict[str, Any]:
        """Return all that others can see, or are bound by."""
        rooms = self.slack.slack.workspace.channels.values()
        posts = {
            room.id: sum("bot_id" in one for one in room.messages.values())
            for room in rooms
            if not (room.direct and ALEX in room.members)
        }
        decisions = [one async for one in finding.every_decision(self.runtime.log)]
        standups = await self.runtime.log.read(registry.every)
        return {
            "posts": posts.pop(GENERAL),
            "messages to others": (sum(posts.values()), [self.slack.ephemerals(one) for one in (SAM, KIM)]),
            "decisions": [(one["id"], one["decision"]) for one in decisions if one["standing"] == "decided"],
            "standups": [(one.row.data, one.row.schedule, one.row.paused) for one in standups],
            "runs": [run["id"] for run in await self.runs()],
        }

    async def confirm(self) -> None:
        for message in [*self.slack.ephemerals(ALEX), *self.slack.dms(ALEX)]:
            if "offer:start" in json.dumps(message):
                await self.slack.click(ALEX, message["channel"], message["ts"], "offer:start")
        await self.settle()

    def names(self, ids: tuple[str, ...]) -> list[str]:
        workspace = self.slack.slack.workspace
        users = {user for one in ids for user in (workspace.groups[one].members if one[0] == "S" else [one])}
        return sorted(workspace.users[user].name for user in users)


TRIALS: dict[int, Trial] = {}
"""By the id of its server."""


def watched_actions() -> dict[str, door.Action]:
    """Return the front door's table, with each row noting in its trial that it was used."""

    async def noted(kind: str, action: door.Action, request: PlainRequest) -> Any:
        TRIALS[id(request.server)].taken_for.append({"remark": "other"}.get(kind, kind))
        return await action.answer(request)

    return {kind: replace(one, answer=partial(noted, kind, one)) for kind, one in door.ACTIONS.items()}


async def stored(trial: Trial, action: str, before: dict[str, Any]) -> Case | None:
    """Return what Moot stored for a request, in a case's terms. None means that it did not happen."""
    log, now = trial.runtime.log, await trial.shared()
    if action in ("debate", "review"):
        if not (new := [one for one in now["runs"] if one not in before["runs"]]):
            return None
        state = await log.state(new[0])
        spec, until = state.spec, datetime.fromtimestamp(state.created_at + state.spec.wait + 60, BERLIN)
        return {
            "topic": spec.topic,
            "options": spec.options,
            "people": trial.names(spec.ask),
            "decider": "".join(trial.names((spec.decider,) if spec.decider else ())),
            "anonymous": spec.anonymous,
            "until": f"{until.replace(minute=until.minute // 5 * 5):%Y-%m-%d %H:%M}" * bool(spec.wait),
            "file": "".join(source.ref.name for source in state.sources.values()),
        }
    if action == "record":
        return next(
            ({"decision": one[1]} for one in now["decisions"] if one not in before["decisions"]), None
        )
    if action == "standup" and now["standups"] != before["standups"] and now["standups"]:
        entry = max(await log.read(registry.every), key=lambda one: one.row.number)
        return {
            "cron": entry.schedule.cron * (entry.schedule.zone == str(BERLIN)),
            "people": trial.names(entry.plan.participants),
            "private": entry.plan.dm or entry.plan.local,
            "skips": [day.isoformat() for day in entry.schedule.skip],
            "paused": bool(entry.row.paused),
        }
    if action == "away":
        spans = await log.db.read(lambda db: schedules.away_spans(db, ALEX, trial.clock.now()))
        return {"days": sorted(f"{datetime.fromtimestamp(since, BERLIN):%Y-%m-%d}" for since, _ in spans)}
    return None if action == "standup" else {}


def agrees(name: str, wanted: Any, found: Any) -> bool:
    """A text may be part of what was stored, as “Lisbon” is of “in Lisbon”."""
    if name == "options":
        return len(wanted) == len(found) and all(any(agrees("", w, f) for f in found) for w in wanted)
    if isinstance(wanted, str) and name != "cron":
        return wanted.casefold() in found.casefold()
    return bool((sorted(wanted) if isinstance(wanted, list) else wanted) == found)


async def attempt(trial: Trial, case: Case, channel: str, thread_ts: str | None) -> Case:
    """Send one request into the scene that has been set, and return what came of it."""
    TRIALS[id(trial.process.server)] = trial
    await trial.settle()
    before, sent, trial.is_live = await trial.shared(), len(trial.model.requests), True
    files = {case["file"]: DOCUMENT} if "file" in case else None
    await trial.slack.say(ALEX, channel, case["text"], thread_ts, files=files)
    await trial.settle()
    after, trial.is_live = await trial.shared(), False
    calls = {speaker(request) for request in trial.model.requests[sent:]}
    is_answer = await trial.runtime.log.read(partial(has_answered, before["runs"]))
    is_panel = bool(calls & {"strategist", "operator", "skeptic"})
    # With no row of the front door used, a collection or the panel took it, or it was let pass.
    action = (trial.taken_for or ["answer" if is_answer else "panel" if is_panel else "thanks"])[-1]
    wanted = case["action"] if isinstance(case["action"], list) else [case["action"]]
    # A run in Alex's direct messages concerns nobody else.
    allowed = {name for one in wanted for name in UNASKED.get(one, ())} if channel == GENERAL else {"runs"}
    if action in wanted:
        await trial.confirm()
    found = await stored(trial, action, before) if action in wanted else None
    keys = case.keys() - {"lang", "place", "text", "action"}
    return {
        "action": action,
        "found": found,
        "is_right": found is not None and all(agrees(key, case[key], found[key]) for key in keys),
        "unwanted": [name for name in before if before[name] != after[name] and name not in allowed],
        "calls": trial.calls,
        "failed": bool(trial.failures),
    }


def has_answered(run_ids: list[str], snapshot: Any) -> bool:
    """Tell whether Alex's words count as a private answer or as an update."""
    states = [snapshot.load(run_id) for run_id in run_ids]
    updates = (one.message for state in states for one in state.replies.values() if one.message.update)
    collections = (one for state in states for one in state.collections.values())
    return any(one.author.id == ALEX for one in updates) or any(ALEX in one.answered for one in collections)


async def main(cases: list[Case], results: Path, at_once: int) -> None:
    """Print each mistake, then the totals."""
    # Only the model's own time counts, and a relay may take hours.
    questions.SECONDS, connection._TIMEOUT = DAY, httpx2.Timeout(DAY)
    door.ACTIONS.update(watched_actions())
    models = Models(load_config(load_settings()).providers, Clock(), platformdirs.user_cache_path("moot"))
    done: dict[str, Case] = {}
    with suppress(FileNotFoundError):
        done = {row["text"]: row for row in map(json.loads, results.read_text("utf-8").splitlines())}  # noqa: ASYNC240
    slots, setting_up = asyncio.Semaphore(at_once), asyncio.Semaphore(2)

    async def score(case: Case) -> None:
        async with slots:
            with TemporaryDirectory() as folder:
                async with setting_up:
                    trial = await Trial(folder, models).open()
                    where = await trial.scene(case["place"])
                    await trial.settle()
                try:
                    done[case["text"]] = {"text": case["text"], **await attempt(trial, case, *where)}
                finally:
                    await trial.close()
        with results.open("a", encoding="utf-8") as file:
            file.write(json.dumps(done[case["text"]], ensure_ascii=False) + "\n")

    try:
        await models.prepare()
        await asyncio.gather(
            *(score(case) for case in cases if done.get(case["text"], {}).get("failed", True))
        )
    finally:
        await models.close()
    report(cases, done)


def report(cases: list[Case], done: dict[str, Case]) -> None:
    right, total = Counter[str](), Counter[str]()
    for case in cases:
        row = done[case["text"]]
        total.update([case["lang"], "all"])
        right.update([case["lang"], "all"] * row["is_right"])
        if row["unwanted"] or not row["is_right"]:
            print(f"{case['place']}: {case['text']}")
            print("  wanted", case["action"], "and got", row["action"], row["found"] or "", *row["unwanted"])
    print("Right:", *(f"{name} {right[name]}/{total[name]}" for name in sorted(total)))
    print("With an unwanted effect on others:", sum(bool(done[case["text"]]["unwanted"]) for case in cases))
    print("Model failed or timed out:", sum(done[case["text"]]["failed"] for case in cases))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--at-once", type=int, default=1)
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = [json.loads(line) for line in arguments.file.read_text("utf-8").splitlines()]
    asyncio.run(main(rows[: arguments.limit], arguments.results, arguments.at_once))
