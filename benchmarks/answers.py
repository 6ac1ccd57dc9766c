"""Scores how typed answers are counted: `MOOT_MODEL=local python -m benchmarks.answers FILE [AT_ONCE]`.

Each line of the file has a debate, one person's direct messages, and what should be counted after them. The
messages go through the engine as loose ones, each after the last has been read.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from bot.asking import answers
from bot.clock import Clock
from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.debates import starts
from bot.discussion import unread
from bot.discussion.asking.collecting import invite
from bot.discussion.asking.collection import AnswerWritten
from bot.discussion.request import build_spec
from bot.discussion.spec import Person
from bot.discussion.state import State
from bot.engine.runtime import Runtime
from bot.eventlog.transaction import Transaction
from bot.slack.posts import NOTES
from storage import inbox, posts

HOUR = 3600


class StoppedClock(Clock):
    """No collection closes while a slow model reads."""

    began = time.time()

    def now(self) -> float:
        return self.began


async def count(runtime: Runtime, number: int, case: dict[str, Any]) -> dict[str, Any]:
    """Return what is counted after a case's messages, and whether their writer was shown it."""
    writer, config = Person(id=f"U{number}", name="Sam"), runtime.config
    spec = build_spec(case["topic"], {}, config.personas).model_copy(
        update={"options": tuple(case["options"]), "vote": case["vote"], "ask": (writer.id,)}
        | {"wait": HOUR, "round_timeout": HOUR}
    )

    def create(tx: Transaction, *, owner: str | None) -> State:
        state = starts.create(tx, starts.Request(case["topic"]), spec, config, owner)
        tx.append(state, invite("opinion", {writer.id: None}, tx.now, tx.now + HOUR))
        return state

    def write(key: str, text: str, tx: Transaction) -> None:
        part = AnswerWritten(collection=opened, key=key, author=writer, text=text, sent="loose")
        answers.write(tx, answers.Request.of(tx, state.id, opened), part, config.limits)

    state = await runtime.launch(create, served=False)
    opened = max(state.collections)
    for index, text in enumerate(case["messages"]):
        with runtime.log.following(state.id) as follower:
            await runtime.log.write(partial(write, f"D{number}/{index}.0", text))
            while unread.answers(state := await runtime.log.state(state.id)):
                await follower.changed.wait()
                follower.changed.clear()
    collection = state.collections[opened]
    answer = collection.answer(writer.id)
    notes = await runtime.log.db.read(
        lambda db: [posts.get(db, one.id) for one in posts.unsent_notes(db, NOTES)]
    )
    told = [json.loads(note.note)["text"] for note in notes if note and note.recipient == writer.id]
    questions = [key for key in await runtime.log.db.read(inbox.waiting) if key.startswith(f"D{number}/")]
    counted = [text for text in told if text.startswith("Counted:")]
    return {
        "outcome": "answer" if answer.is_given else answer.excuse or "none",
        "choices": list(answer.choices),
        "is_shown": len(told) + len(questions) >= len(case["messages"])
        and all(choice in counted[-1] for choice in answer.choices),
        "is_unread": any(one.meaning == "unclear" for one in collection.readings.values()),
    }


def is_right(case: dict[str, Any], found: dict[str, Any]) -> bool:
    order = sorted if case["vote"] == "multiple" else list
    return bool(found["outcome"] == case["outcome"] and order(found["choices"]) == order(case["choices"]))


async def main(path: Path, at_once: int) -> None:
    """Print each mistake, then the number counted rightly by language, vote and awkwardness."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]  # noqa: ASYNC240
    right, total, slots = Counter[str](), Counter[str](), asyncio.Semaphore(at_once)

    async def score(number: int, case: dict[str, Any]) -> None:
        async with slots:
            found = await count(runtime, number, case)
        groups = ["all", case["lang"], case["vote"], "awkward" if case["awkward"] else "plain"]
        total.update([*groups, *["not shown"] * (not found["is_shown"]), *["not read"] * found["is_unread"]])
        if is_right(case, found):
            right.update(groups)
        else:
            total["a wrong vote"] += bool(found["choices"])
            print(f"line {number}: {case['messages']} is {found['outcome']} {found['choices']}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        async with Runtime.open(
            f"sqlite:///{folder}/moot.db", load_config(load_settings()), StoppedClock()
        ) as runtime:
            await runtime.models.prepare()
            began = time.monotonic()
            await asyncio.gather(*(score(number, case) for number, case in enumerate(cases, 1)))
    for name in sorted(right):
        print(f"{name}: {right[name]}/{total[name]}")
    print(*(f"{name}: {total[name]}" for name in ("a wrong vote", "not shown", "not read")), sep="; ")
    print(f"{(time.monotonic() - began) / len(cases):.1f} s a case")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1))
