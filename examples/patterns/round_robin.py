"""One at a time, with a panelist of your own."""

import asyncio

from moot import Agent, discuss


async def main() -> None:
    legal = Agent("Legal", "You look at what our contracts and the GDPR require.")
    run = await discuss("Keep logs for a year?", panelists=[legal, "security"], pattern="round_robin")
    for turn in run.turns:
        print(f"{turn.name}: {turn.text}")


asyncio.run(main())
