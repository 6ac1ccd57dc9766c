"""Speakers are drawn by lot. The same seed gives the same order."""

import asyncio

from moot import discuss


async def main() -> None:
    run = await discuss("Should we adopt a four-day week?", pattern="random", seed=7)
    print([turn.speaker for turn in run.turns], run.verdict.decision)


asyncio.run(main())
