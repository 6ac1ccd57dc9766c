"""A proposer and a critic, until the critic approves."""

import asyncio

from moot import discuss


async def main() -> None:
    run = await discuss("How should we roll out the new login?", pattern="review", rounds=3)
    print(run.verdict.recommendation, *run.verdict.conditions, sep="\n")


asyncio.run(main())
