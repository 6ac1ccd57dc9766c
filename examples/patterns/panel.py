"""Everyone speaks at once, round by round. The default."""

import asyncio

from moot import discuss


async def main() -> None:
    run = await discuss("Should we move to Postgres this quarter?", context="We have 40 GB and no DBA.")
    print(run.verdict.decision, "-", run.verdict.recommendation)


asyncio.run(main())
