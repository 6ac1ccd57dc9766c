"""Debates and standups in a real `moot serve` while things break. Is anything lost or doubled?

The seed fixes which faults come in which order. Timing is the machine's, so two runs still differ.
"""

import argparse
import asyncio
import random
import sqlite3
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.config.config import Config
from bot.discussion.state import State
from bot.runtime.runtime import Runtime
from bot.runtime.view import View
from handlers.cli.show import MANIFEST
from handlers.playground.server import Playground
from storage import posts, runs
from tests.support.model_server import ModelServer, Request, error
from tests.support.panel import scripted
from tests.support.shell import Shell

CHANNELS = [f"C0ROOM{number}" for number in range(8)]
PATTERNS = ("panel", "panel", "round_robin", "manager", "review", "pair", "swarm", "random")
METHODS = ("chat.postMessage",) * 3 + ("chat.update", "conversations.replies", "conversations.history")
SETTLE_SECONDS = 300


class Campaign:
    def __init__(self, folder: str, seed: int) -> None:
        self.chance, self.panel = random.Random(seed), scripted(substantial=False)
        self.slack, self.model, self.moot = (
            Playground(MANIFEST),
            ModelServer(self.answer),
            Shell(Path(folder)),
        )
        self.replies: dict[str, str] = {}
        self.faults: Counter[str] = Counter()
        self.acknowledged: list[str] = []
        self._model_chance = random.Random(seed)

    async def answer(self, request: Request) -> Any:
        fault = self._model_chance.choices(["", "500", "hang", "garbage"], [40, 2, 1, 2])[0]
        self.faults[f"model {fault}"] += bool(fault)
        await asyncio.sleep(60 if fault == "hang" else self._model_chance.random())
        return {"500": error(500, "Oops"), "garbage": '{"text": '}.get(fault) or await self.panel(request)

    async def serve(self) -> None:
        self.server = await self.moot.start("serve")
        assert self.server.stderr
        self._log = asyncio.create_task(self._watch(self.server.stderr))
        await self.slack.connected()

    async def _watch(self, log: asyncio.StreamReader) -> None:
        async for line in log:
            if b'"stack"' in line:
                print("The server logged:", line.decode().strip())

    async def begin(self, number: int) -> None:
        channel, topic = self.chance.choice(CHANNELS), f"Question {number}?"
        flags = f"--pattern {self.chance.choice(PATTERNS)} --rounds 1 --round-timeout 10s"
        line = f"/debate {topic} {flags}"
        if number % 5 == 4:
            setup = f"--when 0 0 29 2 * --question {topic} --collect 5s --decide-anyway {flags}"
            await self.slack.command("U0ALEX", channel, f"/moot standup add s{number} {setup}")
            line = f"/moot standup run s{number}"
        ack = await self.slack.command(self.chance.choice(["U0ALEX", "U0SAM", "U0KIM"]), channel, line)
        if ack.ok and "You typed" not in ack.body.get("text", ""):
            self.acknowledged.append(topic)

    async def reply(self) -> None:
        roots = [(c, m["ts"]) for c in CHANNELS for m in self.slack.messages(c)[-1:] if "subtype" not in m]
        if roots:
            channel, root = self.chance.choice(roots)
            text = f"Fact {len(self.replies)}."
            self.replies[f"{channel}/{await self.slack.say('U0SAM', channel, text, root)}"] = text

    async def break_something(self, fault: str) -> None:
        self.faults[fault] += 1
        match fault:
            case "kill -9":
                self.server.kill()
                await self.server.wait()
                await self.reply()
                await self.serve()
            case "socket gap":
                await self.slack.disconnect(refuse=True)
                await self.reply()
                self.slack.accept_connections()
                await self.slack.connected()
            case "repeated events":
                await self.slack.redeliver(min(3, len(self.replies)), new_id=self.chance.random() < 0.5)
            case "locked database":
                with closing(sqlite3.connect(self.moot.folder / "moot.db", timeout=30)) as db:
                    db.execute("BEGIN IMMEDIATE")
                    await asyncio.sleep(self.chance.choice([1, 6]))
            case _:
                self.slack.fail(self.chance.choice(METHODS), fault)

    def violations(self, view: View) -> list[str]:
        listed = [view.load(run["id"]) for run in view.page(10**6)["runs"]]
        every = [view.load(row.id) for run in listed for row in runs.in_thread(view.db, run.id)]
        firsts = Counter(run.spec.topic for run in listed if not run.origin.follows)
        found = [f"{topic} has {firsts[topic]} runs" for topic in self.acknowledged if firsts[topic] != 1]
        found += [f"Run {run.id} is still {run.status}" for run in every if not run.end]
        heard = {key: reply.message.text for run in every for key, reply in run.replies.items()}
        found += [f"The reply {key} is lost" for key, text in self.replies.items() if heard.get(key) != text]
        shown = Counter(
            _post(m) for room in self.slack.slack.workspace.channels.values() for m in room.messages.values()
        )
        found += [
            f"The post {post} is there {count} times" for post, count in shown.items() if post and count > 1
        ]
        return found + [
            f"Run {run.id} has not its posts in order" for run in listed if not self._in_order(run)
        ]

    def _in_order(self, run: State) -> bool:
        if not (run.place and run.thread_ts):
            return not run.started
        wanted = [f"{run.id}:turn:{turn.seq}" for turn in run.turns if not run.quiet or turn.call.answers]
        wanted += [f"{run.id}:verdict:0"] * bool(run.rulings)
        shown = map(_post, self.slack.thread(run.place.channel, run.thread_ts))
        return [post for post in shown if post.startswith((f"{run.id}:turn", f"{run.id}:verdict"))] == wanted


def _post(message: dict[str, Any]) -> str:
    return str(message.get("metadata", {}).get("event_payload", {}).get("post", ""))


def _is_settled(view: View) -> bool:
    unposted = set(posts.lanes(view.db)) - {posts.EDITS}
    return not (runs.live(view.db) or unposted or runs.next_behind(view.db, ()))


async def campaign(folder: str, seed: int, count: int, kills: int) -> list[str]:
    trial = Campaign(folder, seed)
    chance, slack, moot = trial.chance, trial.slack, trial.moot
    await slack.start()
    for channel in CHANNELS:
        slack.add_channel(channel, channel.lower())
    moot.use_slack(slack)
    moot.use_model(await trial.model.start())
    others = ["429", "500", "drop_before", "drop_after", "drop_after", "socket gap", "repeated events"]
    faults = ["kill -9"] * kills + ["locked database"] * (count // 20) + chance.choices(others, k=count - 1)
    chance.shuffle(faults)
    try:
        await trial.serve()
        for number in range(count):
            await trial.begin(number)
            for fault in faults[number::count]:
                await asyncio.sleep(chance.random() * 1.5)
                await trial.reply()
                await trial.break_something(fault)
        async with Runtime.open(moot.env["MOOT_DATABASE_URL"], Config()) as runtime:
            with suppress(TimeoutError):
                async with asyncio.timeout(SETTLE_SECONDS):
                    await asyncio.sleep(3)
                    while not await runtime.log.view(_is_settled):  # noqa: ASYNC110
                        await asyncio.sleep(1)
            print(
                f"{len(trial.acknowledged)} runs, {len(trial.replies)} replies, faults: {dict(+trial.faults)}"
            )
            return await runtime.log.view(trial.violations)
    finally:
        trial.server.kill()
        await trial.server.wait()
        await trial.model.stop()
        await slack.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in {"seed": 1, "runs": 60, "kills": 15}.items():
        parser.add_argument(f"--{name}", type=int, default=usual)
    given = parser.parse_args()
    with TemporaryDirectory() as directory:
        wrong = asyncio.run(campaign(directory, given.seed, given.runs, given.kills))
    print("\n".join(wrong) or "No violation.")
    sys.exit(bool(wrong))
