"""You pick who speaks: type a name, or `exit`."""

import asyncio

from moot import discuss


async def main() -> None:
    run = await discuss("Should we rewrite the importer?", pattern="manual", max_turns=4)
    print(run.verdict.decision, "-", run.verdict.recommendation)


asyncio.run(main())
