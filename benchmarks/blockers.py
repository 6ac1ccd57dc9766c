"""Scores how well a model finds blockers: `MOOT_MODEL=local python -m benchmarks.blockers FILE`.

A line of the file is a language, then an update with ` / ` for its line breaks and ⟦ ⟧ around each blocker.
A sentence that the model points at is right if it overlaps a marked one.
"""

import asyncio
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import platformdirs

from bot.agents.blockers import read_update
from bot.clock import Clock
from bot.config.file import load_config
from bot.config.settings import load_settings
from bot.discussion import events as e
from bot.discussion.builtin_personas import BUILT_IN
from bot.discussion.fold import begin, fold
from bot.discussion.request import build_spec
from bot.discussion.spec import Person, Standup
from bot.models.call import Meter
from bot.models.client import Models
from bot.standups.plan import StandupPlan

AUTHOR = Person(id="U1", name="Sam")


async def found_in(models: Models, text: str) -> list[str]:
    """Return the sentences that Moot would list as blockers."""
    standup = Standup(name="daily", **StandupPlan().model_dump())
    spec = build_spec("?", {}, BUILT_IN).model_copy(update={"standup": standup})
    state = begin("run", e.Queued(spec=spec), 0)
    fold(state, e.Message(key="C1/1.0", author=AUTHOR, text=text, update=True), 0)
    fold(state, e.AnswerReadStarted(kind="blockers", user=AUTHOR.id), 0)
    read = await read_update(models, state, state.calls[state.seq], Meter())
    return [blocker.words_in(text) for blocker in read.found]


async def main(path: Path) -> None:
    """Print each mistake, then precision and recall by language."""
    models = Models(load_config(load_settings()).providers, Clock(), platformdirs.user_cache_path("moot"))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    lines = path.read_text(encoding="utf-8").splitlines()  # noqa: ASYNC240
    try:
        await models.prepare()
        began = time.monotonic()
        for line in lines:
            language, _, marked = line.replace(" / ", "\n").partition(" ")
            true, found = re.findall("⟦(.*?)⟧", marked), await found_in(models, re.sub("[⟦⟧]", "", marked))
            wrong = [one for one in found if not any(one in other or other in one for other in true)]
            missed = [one for one in true if not any(one in other or other in one for other in found)]
            for name in (language, "all"):
                counts[name].update(found=len(found), wrong=len(wrong), true=len(true), missed=len(missed))
            for kind, texts in {"wrong": wrong, "missed": missed}.items():
                print(*(f"{kind}: {text}\n" for text in texts), sep="", end="", flush=True)
    finally:
        await models.close()
    for name, count in sorted(counts.items()):
        precision = f"{count['found'] - count['wrong']}/{count['found']}"
        print(f"{name}: precision {precision}, recall {count['true'] - count['missed']}/{count['true']}")
    print(f"{(time.monotonic() - began) / len(lines):.1f} s an update")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
