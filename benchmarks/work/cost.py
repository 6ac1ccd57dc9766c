"""The time to a verdict and the input tokens, on a mock whose calls take a second each."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.work.overlap import quoted, words
from benchmarks.work.proxy import Model
from benchmarks.work.runner import Runner, token_ratio
from tests.support.model_server import ModelServer, Request
from tests.support.panel import scripted

LATENCY, SOURCES, PARAGRAPHS = 1, 5, 80
_TOPIC = "Should we renew the contract with our supplier?"
_SUBJECTS = ("The supplier", "The customer", "The auditor", "Either party", "The carrier", "The insurer")
_DUTIES = ("reports on", "pays for", "inspects", "keeps a record of", "may refuse", "gives notice of")
_THINGS = ("late deliveries", "spare parts", "price changes", "damaged goods", "night work", "storage")


def long_source(number: int) -> str:
    """Return about 5,000 tokens of made-up clauses, no two alike."""
    chance = random.Random(number)

    def sentence() -> str:
        subject, duty, thing = map(chance.choice, (_SUBJECTS, _DUTIES, _THINGS))
        site, days = chance.randrange(1000), chance.randrange(2, 90)
        return f"{subject} {duty} {thing} at site {site} within {days} days."

    return "\n\n".join(" ".join(sentence() for _ in range(4)) for _ in range(PARAGRAPHS))


def mock(every: int, seconds: float = LATENCY) -> Callable:
    """Return a model that picks one passage in `every` of a source, and looks nothing up."""
    usual = scripted()

    async def script(request: Request) -> object:
        await asyncio.sleep(seconds)
        if request.schema_name == "sift":
            return {"under_review": False, "passages": re.findall(r"\[(\d+)\] ", request.user)[::every]}
        return await usual(request)

    return script


async def run(checkout: Path, repeats: int, every: int) -> None:
    """Print the median of `repeats` debates with no source, and of as many with five. They run one by one."""
    sources = {f"terms-{number}.txt": long_source(number) for number in range(1, SOURCES + 1)}
    server = await ModelServer(mock(every)).start()
    try:
        for title, material in (("Nothing to look up", {}), ("Five long sources", sources)):
            done = [await _timed(Model(server.url, "mock", 60), checkout, material) for _ in range(repeats)]
            middle = {key: median(one[key] for one in done) for key in ("seconds", "whole", "waves", "calls")}
            print(
                f"{title}: verdict in {middle['seconds']:.1f} s ({middle['whole']:.1f} s with start-up), "
                f"{middle['waves']:g} waves, {middle['calls']:g} calls"
            )
    finally:
        await server.stop()
    document = words("\n".join(sources.values()))
    sheet = quoted(document, (fact["text"] for fact in done[0]["run"]["facts"]))
    print(f"{token_ratio(done[:1])}, with {len(sheet) / len(document):.0%} of them on the sheet")


async def _timed(model: Model, checkout: Path, material: dict[str, str]) -> dict:
    with TemporaryDirectory() as out:
        began = time.monotonic()
        done = await Runner(model, Path(out), checkout=checkout).debate("timed", _TOPIC, material)
    if not done.run["verdict"]:
        raise SystemExit(f"A debate ended {done.run['status']}, with no verdict. {done.run['error']}")
    if not all(call.is_answered for call in done.calls):
        raise SystemExit(
            "The mock could not answer a call, so the figures would be wrong. Teach `mock` that call."
        )
    start, end = (datetime.fromisoformat(done.run[key]) for key in ("created_at", "ended_at"))
    return {
        "seconds": (end - start).total_seconds(),
        "whole": time.monotonic() - began,
        **done.summary(material),
    }
