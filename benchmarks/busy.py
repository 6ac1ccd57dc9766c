"""A real `moot serve` under Slack's rate limits, in a workspace of 5,000 people and 1,000 channels.

Each case is timed from the person's action until Slack shows the result.
"""

import argparse
import asyncio
import random
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from benchmarks.peers.mock import Mock, mock_server
from benchmarks.served import CHANNEL, PEOPLE, Served, served
from bot.config.config import Config
from bot.debates import starts
from bot.discussion import events as e
from bot.discussion.spec import Origin, Person, Place
from bot.discussion.verdicts.verdict import Verdict
from bot.eventlog.transaction import Transaction
from bot.standups import registry
from handlers.playground.server import Playground
from handlers.playground.text import visible
from handlers.playground.workspace import TEAM_ID, UserGroup
from storage import posts, runs, schedules

STAFF = [f"U{number:05}" for number in range(5000)]
ROOMS = [f"C{number:05}" for number in range(1000)]
"""The bot is in them all. Every tenth is private."""
SUBJECTS = [
    "billing",
    "hiring",
    "storage",
    "pricing",
    "support",
    "travel",
    "search",
    "audit",
    "mobile",
    "lease",
]
TEAM, CROWD, STANDUPS, REPLIES, OPEN = 10, 200, 60, 500, 60
LATENCY, SLACK_LATENCY = 1, 0.15
"""Seconds for a model call, and for a call to Slack."""
PATIENCE = 300

Result = tuple[str, float, float]
"""A case, its seconds and its target."""


def team_of(room: int) -> list[str]:
    return [STAFF[(room * 5 + seat) % len(STAFF)] for seat in range(TEAM)]


def furnish(slack: Playground) -> None:
    slack.gateway.latency = SLACK_LATENCY
    for user in STAFF:
        slack.add_user(user, f"Person {user}")
    for number, room in enumerate(ROOMS):
        slack.add_channel(room, room.lower(), private=number % 10 == 9, members=[*PEOPLE, *team_of(number)])
        slack.slack.workspace.groups[f"S{number:05}"] = UserGroup(
            f"S{number:05}", room, tuple(team_of(number))
        )
    slack.add_channel("C0ALL", "all", members=[*PEOPLE, *STAFF])
    slack.slack.workspace.groups["S0CROWD"] = UserGroup("S0CROWD", "crowd", tuple(STAFF[:CROWD]))


def fill_log(tx: Transaction) -> None:
    """Give every channel a decision, so that searches and recall reach across channels."""
    spec, by = starts.default_spec(tx, starts.Request(""), Config()), Person(id=PEOPLE[0], name="Alex")
    chance = random.Random(1)
    for number, room in enumerate(ROOMS):
        topic = f"Should we change {chance.choice(SUBJECTS)} for project {number}?"
        state = tx.create(
            e.Queued(spec=spec.model_copy(update={"topic": topic}), origin=Origin(channel=room))
        )
        ruled = e.Ruled(verdict=Verdict(decision="yes", source="person", decided_by=by.id), by=by)
        tx.append(state, e.Located(place=Place(team=TEAM_ID, channel=room)), e.Started(), ruled)
        tx.append(state, e.Ended(type="completed"))
        tx.awaited.clear()
        tx.flush()
        tx.touched.clear()
        posts.drop_thread(tx.db, state.thread)


def open_standups(where: dict[str, str], tx: Transaction) -> None:
    """Make a standup due now in each channel, for its group."""
    for number, (room, group) in enumerate(where.items()):
        question = f"Should we change billing for project {number}?"
        given = {
            "name": "daily",
            "when": "daily 9:00",
            "participants": group,
            "question": question,
            "tz": "UTC",
        }
        schedules.change(tx.db, registry.add(tx, Config(), given, room, None).row.number, next_at=tx.now)


async def timed(action: Awaitable[object], slack: Playground, done: Callable[[], object]) -> float:
    began = time.monotonic()
    await action
    await slack.until(done, PATIENCE)
    return time.monotonic() - began


async def debate(moot: Served, channel: str, topic: str) -> float:
    def has_root() -> bool:
        return any(topic in message["text"] for message in moot.slack.messages(channel))

    return await timed(moot.slack.command(PEOPLE[1], channel, f"/debate {topic}"), moot.slack, has_root)


async def search(moot: Served, user: str, word: str) -> float:
    began, slack, channel = time.monotonic(), moot.slack, "C0ALL"
    if "decisions for" not in visible((await slack.command(user, channel, f"/moot search {word}")).body):
        await slack.until(
            lambda: any("decisions for" in visible(m) for m in slack.ephemerals(user)), PATIENCE
        )
    return time.monotonic() - began


def shown(slack: Playground, channel: str, words: str) -> Iterator[str]:
    """Yield the ts of each message in the channel, replies included, that holds these words."""
    return (ts for ts, m in slack.slack.workspace.channel(channel).messages.items() if words in m["text"])


async def big_standup(moot: Served) -> list[Result]:
    slack = moot.slack
    await debate(moot, CHANNEL, "Should we renew the lease?")
    await slack.until(lambda: len(list(shown(slack, CHANNEL, "Recommended"))) == 2, PATIENCE)
    verdict = max(shown(slack, CHANNEL, "Recommended"))
    await moot.log.write(partial(open_standups, {"C0ALL": "S0CROWD"}))
    await asyncio.sleep(0.15)

    def is_accepted() -> bool:
        return "Decided by" in slack.message(CHANNEL, verdict)["text"]

    seconds = await asyncio.gather(
        timed(slack.click(PEOPLE[2], CHANNEL, verdict, "Accept"), slack, is_accepted),
        search(moot, STAFF[-1], "billing"),
        debate(moot, "C0ALL", "Should we change pricing?"),
    )
    await slack.until(lambda: any("Waiting for" in visible(m) for m in slack.messages("C0ALL")), PATIENCE)
    cases = ("Accept", "A search", "/debate")
    return [
        (f"{case} while a standup of {CROWD} starts", s, 3) for case, s in zip(cases, seconds, strict=True)
    ]


async def many_standups(moot: Served) -> list[Result]:
    rooms = {room: f"S{number:05}" for number, room in enumerate(ROOMS[:STANDUPS])}
    opening = moot.log.write(partial(open_standups, rooms))

    def are_open() -> bool:
        return all(any(shown(moot.slack, room, "Standup")) for room in rooms)

    async def meanwhile() -> float:
        await asyncio.sleep(5)
        return await debate(moot, ROOMS[0], "Should we change travel?")

    last, other = await asyncio.gather(timed(opening, moot.slack, are_open), meanwhile())
    return [(f"{STANDUPS} standups due at once: the last opens", last, 60), ("/debate during that", other, 3)]


async def long_thread(moot: Served, mock: Mock) -> list[Result]:
    slack = moot.slack
    root = await slack.say(PEOPLE[0], "C0ALL", "Should we change storage?")
    for user in STAFF[:: len(STAFF) // REPLIES]:
        await slack.say(user, "C0ALL", f"We keep {user[1:]} files there.", root)
    mention = slack.say(PEOPLE[0], "C0ALL", "@Moot debate", root)
    seconds = await timed(mention, slack, lambda: mock.counts()["turn"])
    [run] = await moot.log.db.read(runs.live)
    assert len((await moot.log.state(run.id)).replies) > REPLIES
    return [(f"A debate on {REPLIES} replies, until the panel starts", seconds, 5)]


async def restart(moot: Served) -> list[Result]:
    slack, rooms = moot.slack, ROOMS[:OPEN]
    for room in rooms:
        await slack.command(PEOPLE[0], room, "/debate Should we ship? --rounds 1 --wait 1h")
    await slack.until(lambda: all(any(shown(slack, room, "floor is open")) for room in rooms), PATIENCE)
    await moot.restart()
    # Left to itself, the catching up would come to the oldest thread last.
    click = slack.click(PEOPLE[0], rooms[0], slack.messages(rooms[0])[0]["ts"], "Decide now")
    seconds = await timed(click, slack, lambda: any(shown(slack, rooms[0], "Recommended")))
    return [(f"Decide now after a restart, with {OPEN} open", seconds, 5)]


async def searches(moot: Served) -> list[Result]:
    async def one(number: int) -> float:
        await asyncio.sleep(number / 10)
        return await search(moot, STAFF[number * 499], SUBJECTS[number])

    return [("Ten searches within a second", max(await asyncio.gather(*map(one, range(10)))), 3)]


async def measure(mock: Mock, case: Callable[[Served], Awaitable[list[Result]]]) -> bool:
    mock.reset(LATENCY)
    async with served(mock, furnish) as moot:
        await moot.log.write(fill_log)
        pages = -(-len(moot.slack.slack.workspace.users) // 999)
        await moot.slack.until(lambda: sum(c.method == "users.list" for c in moot.slack.calls) >= pages, 60)
        await asyncio.sleep(1)
        results = await case(moot)
        refused = sum(call.error == "ratelimited" for call in moot.slack.calls)
    for name, seconds, target in results:
        print(f"{'met' if seconds <= target else 'MISSED':7}{seconds:5.1f} s (target {target:g})  {name}")
    print(f"{'':7}Slack answered 429 to {refused} calls.", flush=True)
    return all(seconds <= target for _, seconds, target in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ("standup", "standups", "thread", "restart", "searches")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    wanted = parser.parse_args().only
    with mock_server() as mock:
        each = (big_standup, many_standups, partial(long_thread, mock=mock), restart, searches)
        cases = dict(zip(names, each, strict=True))
        met = [asyncio.run(measure(mock, cases[name])) for name in wanted]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
