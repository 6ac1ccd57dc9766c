"""A model picks who speaks, and rules at the end."""

import asyncio

from moot import discuss


async def main() -> None:
    panel = ["proposer", "critic", "specialist"]
    run = await discuss("Refund this order?", panelists=panel, pattern="manager", repeat=False)
    print(run.verdict.decision, f"after {run.usage.calls} calls")


asyncio.run(main())
